package kernel

// Unborn particles, with one invocation for each, however few emitters or deaths they come from.

import (
	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// The words of built-ins, which a kernel cannot take from vm's table since that has names in it.
const (
	ShapePointWord         = 0
	ShapeDirectionWord     = 3
	InheritedWord          = 6
	EmitterPositionWord    = 0
	EmitterOrientationWord = 3
)

// Conceive adds the particles of the batches to the unborn.
//
//weft:kernel size=64
func Conceive(t lane.Thread, pass Pass, pools []Pool, memory []uint32, batches []Batch) {
	pool, number := pass.locate(t, pools)
	p := &pools[pool]
	if number < p.Carried || number >= p.Unborn {
		return
	}
	batch := p.Batches.From
	for end := p.Batches.To; end-batch > 1; {
		if middle := (batch + end) / 2; batches[middle].First <= number {
			batch = middle
		} else {
			end = middle
		}
	}
	b, unborn := batches[batch], p.record(memory, number)
	unborn.conceive(&b.Emission, &b.Origin, pass.Seed, b.FirstID+number-b.First, b.Row)
	for i := range uint32(vm.MaxLanes) {
		unborn.set(BirthColumn+InheritedWord+i, 0)
	}
}

func (r record) conceive(emission *fx.Emission, origin *birth.Origin, seed, id, row uint32) {
	position, velocity := birth.Place(emission, origin, seed, id)
	*r.word(UnbornIDColumn), *r.word(UnbornRowColumn) = id, row
	r.setVector(BirthColumn+ShapePointWord, position)
	r.setVector(BirthColumn+ShapeDirectionWord, velocity)
}

// Bequeath gives the pools of sub-emitters their unborn for the next step, as far as they have room.
//
//weft:kernel size=64
func Bequeath(t lane.Thread, pass Pass, pools []Pool, deaths []Deaths, memory []uint32, rows []float32, population []int32, links []Link) {
	pool, number := pass.locate(t, pools)
	p := &pools[pool]
	if own := p.toll(memory, Everyone, &deaths[pool]); number >= p.Capacity-(own.count-own.dead) {
		return
	}
	at, death, sibling := findLink(links, p.Links, deaths, number)
	if at == p.Links.To {
		return
	}
	link := &links[at]
	parent := &pools[link.Parent]
	dead, unborn := parent.record(memory, parent.toll(memory, Everyone, &deaths[link.Parent]).buried(death)), p.record(memory, number)
	row, emission := *dead.word(RowColumn), p.Emission
	origin := parent.origin(dead, rows[parent.Rows+row*parent.RowWords:])
	unborn.conceive(&emission, &origin, pass.Seed, birth.FirstID(*dead.word(IDColumn), link.Way)+sibling, row)
	for i := range uint32(vm.MaxLanes) {
		var inherited float32
		if column := link.Inherited[i]; column != NoColumn {
			inherited = dead.get(column)
		}
		unborn.set(BirthColumn+InheritedWord+i, inherited)
	}
	lane.AtomicAdd(&population[p.Population+row], 1)
}

// findLink returns the link that gives a pool its heir of some number, or the end of them. It also
// says which of the parent's deaths that comes from, and which of the link's particles it is.
func findLink(links []Link, among Range, deaths []Deaths, number uint32) (at, death, sibling uint32) {
	for at = among.From; at < among.To; at++ {
		link := &links[at]
		dead := deaths[link.Parent][Everyone]
		death, sibling = number/link.PerDeath, number%link.PerDeath-link.First
		if death < dead && sibling < link.Count {
			break
		}
		if death >= dead && link.First+link.Count == link.PerDeath {
			number -= dead * link.PerDeath
		}
	}
	return at, death, sibling
}

func (p *Pool) origin(dead record, row []float32) (o birth.Origin) {
	const at, q = EmitterPositionWord, EmitterOrientationWord
	o.From, o.Orientation = lane.V3(row[at], row[at+1], row[at+2]), fx.Quat{X: row[q], Y: row[q+1], Z: row[q+2], W: row[q+3]}
	if p.Position != NoColumn {
		o.From = dead.vector(p.Position)
	}
	if p.Velocity != NoColumn {
		o.Velocity = dead.vector(p.Velocity)
	}
	o.To = o.From
	return o
}
