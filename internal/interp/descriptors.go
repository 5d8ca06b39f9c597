package interp

// Arrays of buffer descriptors. A run gives each element a region of its own. On
// the way to one, a pointer's offset is the number of the element so far.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// withElements returns the code with the regions that a dispatch adds, and the buffers of those.
func (c *code) withElements(d *launch.Dispatch) (_ *code, elements [][]byte, err error) {
	if !slices.ContainsFunc(c.regions, func(r region) bool { return r.descriptors }) {
		return c, nil, nil
	}
	longer := *c
	longer.regions = slices.Clone(c.regions)
	for i, r := range c.regions {
		if !r.descriptors {
			continue
		}
		given := d.Elements(slotOf(c.module.Global(r.global)))
		longer.regions[i].first, longer.regions[i].count = len(longer.regions), uint64(len(given))
		r.descriptors = false
		for _, b := range append(slices.Clip(given), launch.Buffer{}) { // the last stands for all that are missing
			r.variable = c.module.NumGlobals() + len(elements)
			longer.regions, elements = append(longer.regions, r), append(elements, b.Data)
		}
	}
	if len(longer.regions) > maxRegions {
		return nil, nil, fmt.Errorf("the interpreter's limit is about %d buffers and variables, and the dispatch has %d", maxRegions, len(longer.regions))
	}
	return &longer, elements, nil
}

// descriptorsIn counts the descriptors in a t that has a fixed size, as far as any dispatch could give them.
func descriptorsIn(m *ir.Module, t ir.Type) uint64 {
	count := uint64(1)
	for ; m.Kind(t) == ir.KindArray; t = m.Elem(t) {
		n, _ := m.NumParts(t)
		count = min(count*min(n, maxRegions), maxRegions)
	}
	return max(count, 1)
}

// descriptor points to part i of the array of descriptors, of type t, that p points to.
func (c *code) descriptor(p pointer, t ir.Type, i uint64) pointer {
	r, part := &c.regions[p.region], c.module.Elem(t)
	if p.offset += min(i, maxRegions) * descriptorsIn(c.module, part); c.module.Kind(part) != ir.KindStruct {
		return p
	}
	return pointer{region: r.first + int(min(p.offset, r.count))}
}
