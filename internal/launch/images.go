package launch

import "sort"

// ImagesAt returns the images at a slot's binding, and where they start in d.Images.
func (d *Dispatch) ImagesAt(slot Slot) (images []Image, first int) {
	first, end := spanOf(len(d.Images), slot, func(i int) Slot { return d.Images[i].Slot })
	return d.Images[first:end], first
}

// SamplersAt returns the samplers at a slot's binding, and where they start in d.Samplers.
func (d *Dispatch) SamplersAt(slot Slot) (samplers []Sampler, first int) {
	first, end := spanOf(len(d.Samplers), slot, func(i int) Slot { return d.Samplers[i].Slot })
	return d.Samplers[first:end], first
}

// spanOf searches slots that are in order for those of one binding.
func spanOf(n int, wanted Slot, at func(int) Slot) (first, end int) {
	key := func(s Slot) uint64 { return uint64(s.Set)<<32 | uint64(s.Binding) }
	return sort.Search(n, func(i int) bool { return key(at(i)) >= key(wanted) }),
		sort.Search(n, func(i int) bool { return key(at(i)) > key(wanted) })
}
