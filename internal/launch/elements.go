package launch

import "slices"

// Elements returns the buffers of the array of descriptors at a slot's binding.
func (d *Dispatch) Elements(slot Slot) []Buffer {
	slot.Element = 0
	first := slices.IndexFunc(d.Buffers, func(b Buffer) bool { return b.Slot == slot })
	if first < 0 {
		return nil
	}
	end := first
	for ; end < len(d.Buffers) && d.Buffers[end].Slot == slot; end++ {
		slot.Element++
	}
	return d.Buffers[first:end]
}
