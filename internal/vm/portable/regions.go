package portable

// A region is the particles of a batch for which a condition holds. Its values are
// gathered into the first lanes of columns, so its steps cost only what those
// particles need, and its results are scattered back.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm/lift"
)

// endOfList follows the last lane of a region.
const endOfList = math.MaxUint32

type region struct {
	parent   *region // nil for the whole batch
	number   int32
	lanes    value // its particles, by their lanes in the parent
	gathered map[value]value

	key      value                 // of its particles' draws, once one is made
	segments map[[2]value][2]value // by curve and time: the time within the curve, and its key
}

func (d *decoder) newRegion(lanes value) *region {
	d.regions++
	return &region{parent: d.region, number: d.regions - 1, lanes: lanes, gathered: map[value]value{}, segments: map[[2]value][2]value{}}
}

// enter starts a region within the current one.
func (d *decoder) enter(cond value) *region {
	lanes := d.call(nil, cond)
	d.region = d.newRegion(lanes)
	d.values[lanes].uniform, d.values[lanes].opens = false, d.region
	return d.region
}

// within returns a value of a region, or of one around it, as that region needs it.
func (d *decoder) within(r *region, v value) value {
	if def := &d.values[v]; def.uniform || def.region == r || r.parent == nil {
		return v
	}
	if r.gathered[v] == 0 {
		r.gathered[v] = d.define(definition{run: gather, args: [3]value{d.within(r.parent, v), r.lanes}, region: r})
	}
	return r.gathered[v]
}

// scatter returns usual, but for the particles of a region that has just ended.
func (d *decoder) scatter(usual, special value, r *region) value {
	args := [3]value{d.within(d.region, usual), special, r.lanes}
	return d.define(definition{run: scatter, args: args, region: d.region, scatters: true})
}

func (d *decoder) branch(f *ir.Func, b *lift.Branch) {
	var regions [2]*region
	results := make([][2]value, len(b.Selects))
	for side, arm := range b.Arms {
		cond := d.valueOf(f, b.Cond)
		if side == 1 {
			cond = d.apply(ir.OpNot, cond)
		}
		whole := d.region
		if len(arm) > 0 {
			regions[side] = d.enter(cond)
		}
		for _, v := range arm {
			d.instruction(f, v)
		}
		for i, v := range b.Selects {
			results[i][side] = d.within(d.region, d.valueOf(f, f.Arg(v, 1+side)))
		}
		d.region = whole
	}
	for i, v := range b.Selects {
		d.made[v] = d.literal(0)
		if side := slices.Index(regions[:], nil); side >= 0 {
			d.made[v] = results[i][side]
		}
		for side, r := range regions {
			if r != nil {
				d.made[v] = d.scatter(d.made[v], results[i][side], r)
			}
		}
	}
}

// listLanes writes the lanes whose flag is set, and counts them. The list may take the place of the flags.
func listLanes(list, flags []uint32) (count int) {
	for lane, flag := range flags {
		list[count] = uint32(lane)
		count += int(flag >> 29)
	}
	list[count] = endOfList
	return count
}

// gather may work in place, since no lane is before its place in the list.
func gather(d, from, list, _ []float32) {
	eachOne(words(d), words(list), func(lane uint32) uint32 { return words(from)[lane] })
}

func scatter(d, usual, special, list []float32) {
	if &d[0] != &usual[0] {
		copy(d, usual)
	}
	for i, lane := range words(list) {
		if lane == endOfList {
			return
		}
		d[lane] = special[i]
	}
}
