package particle

// Births and deaths on the CPU. Their cost grows with the particles that come and go, not with those that stay.

import (
	"bytes"

	"github.com/weft/weft/internal/birth"
	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// conceive adds unborn particles as far as there is room, and returns their place among the unborn.
func (p *Pool) conceive(emission *fx.Emission, origin *birth.Origin, row, firstID uint32, count int) (from, to int) {
	fits := min(count, p.Cap()-p.live-p.unborn)
	from, to = p.unborn, p.unborn+fits
	p.unborn, p.dropped = to, p.dropped+uint64(count-fits)
	p.family.population[row] += int32(fits)
	seed := p.family.system.options.Seed
	point, direction := p.birth[vm.ShapePoint.Info().Word:], p.birth[vm.ShapeDirection.Info().Word:]
	for i := from; i < to; i++ {
		id := firstID + uint32(i-from)
		position, velocity := birth.Place(emission, origin, seed, id)
		p.id[p.live+i], p.row[p.live+i] = id, row
		point[0][i], point[1][i], point[2][i] = position.X, position.Y, position.Z
		direction[0][i], direction[1][i], direction[2][i] = velocity.X, velocity.Y, velocity.Z
	}
	return from, to
}

// buryNewborn counts as live those that spawn has run on. One that it killed was never alive, and starts no sub-emitter.
func (p *Pool) buryNewborn(killed []uint8) {
	from := p.live
	p.live, p.unborn = p.live+p.unborn, 0
	p.compact(killed, from, backlog{}, false)
}

// bury removes the particles that update kills.
func (p *Pool) bury(killed []uint8, rest backlog) { p.compact(killed, 0, rest, len(p.effect.Subs) > 0) }

// backlog is the particles that update has yet to run on, if any. Compaction takes pieces off its
// ends as it comes to them, and so finds the places of the dead still in the cache.
type backlog struct {
	*task
	from, to int
}

const piece = 8192 // particles: few enough to stay in the cache, and enough to pay for starting a run

func (b *backlog) update(from, to int) {
	b.job.From, b.job.To = from, to
	b.runner.Run(vm.Update, &b.job)
}

func (b *backlog) takeFirst() {
	from := b.from
	b.from = min(from+piece, b.to)
	b.update(from, b.from)
}

// reach makes sure of a particle, when all after it are done.
func (b *backlog) reach(particle int) {
	if to := b.to; particle >= b.from && particle < to {
		b.to = max(particle/piece*piece, b.from)
		b.update(b.to, to)
	}
}

// move takes a live particle from the end of a pool to the place of a dead one.
type move struct{ from, to int32 }

// compact removes the killed from a place on. It gathers the moves, so as to make them one column at a time.
func (p *Pool) compact(killed []uint8, hole int, rest backlog, withSubs bool) {
	moves := make([]move, 0, 64)
	for hole < p.live {
		end := p.live
		if rest.from < rest.to {
			end = rest.from
		}
		skip := bytes.IndexByte(killed[hole:end], 1)
		if skip < 0 || len(moves) == cap(moves) {
			p.move(moves)
			moves = moves[:0]
		}
		if skip < 0 {
			if hole = end; rest.from < rest.to {
				rest.takeFirst()
			}
			continue
		}
		hole += skip
		for p.discard(hole, withSubs); p.live > hole; p.discard(p.live, withSubs) {
			if rest.reach(p.live); killed[p.live] == 0 {
				moves = append(moves, move{int32(p.live), int32(hole)})
				break
			}
		}
		hole++
	}
	p.move(moves)
}

// discard counts a particle as gone.
func (p *Pool) discard(dead int, withSubs bool) {
	p.live--
	if f := p.family; len(f.emitters) == 1 { // the column of rows stays out of the cache
		f.population[f.emitters[0].row]--
	} else {
		f.population[p.row[dead]]--
	}
	if withSubs {
		p.startSubEmitters(dead)
	}
}

func (p *Pool) move(moves []move) {
	if len(moves) == 0 {
		return
	}
	for _, column := range p.columns {
		moveIn(column, moves)
	}
	moveIn(p.age, moves)
	if moveIn(p.id, moves); len(p.family.emitters) > 1 {
		moveIn(p.row, moves)
	}
}

func moveIn[T float32 | uint32](column []T, moves []move) {
	for _, m := range moves {
		column[m.to] = column[m.from]
	}
}

func (p *Pool) startSubEmitters(dead int) {
	row := p.rowOf(p.row[dead])
	at, q := row[vm.EmitterPosition.Info().Word:], row[vm.EmitterOrientation.Info().Word:]
	position := p.vector(fxsettings.Position, dead, lane.V3(at[0], at[1], at[2]))
	origin := birth.Origin{
		From: position, To: position, Velocity: p.vector(fxsettings.Velocity, dead, lane.Vec3{}),
		Orientation: fx.Quat{X: q[0], Y: q[1], Z: q[2], W: q[3]},
	}
	for way, sub := range p.effect.Subs {
		child := p.family.pools[sub.Effect]
		from, to := child.conceive(&child.effect.Emission, &origin, p.row[dead], birth.FirstID(p.id[dead], uint32(way+1)), sub.Count)
		for lane, column := range sub.Inherited {
			inherited := child.birth[vm.Inherited.Info().Word+lane]
			for i := from; i < to; i++ {
				inherited[i] = p.columns[column][dead]
			}
		}
	}
}

// vector returns an attribute of three lanes of a particle, or otherwise if the effect has none of that name.
func (p *Pool) vector(name string, particle int, otherwise lane.Vec3) lane.Vec3 {
	first, width := p.find(name)
	if width != 3 {
		return otherwise
	}
	return lane.V3(p.columns[first][particle], p.columns[first+1][particle], p.columns[first+2][particle])
}
