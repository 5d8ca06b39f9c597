package interp

// Pointers that step along an array or a vector. One may leave its array and come back, or mark
// its end, so it stays an array and an index until it is used. The arrays are
// numbered as a workgroup meets them, and the leaf holds that number and the index.

import (
	"math"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// elementTag marks the word of such a pointer. No other has the bit.
const elementTag = 1 << 62

// array is a pointer to one, with its type.
type array struct {
	pointer
	typ ir.Type
}

type arrayTable struct {
	arrays  []array
	numbers map[array]uint64
}

func (t *arrayTable) reset() {
	t.arrays = t.arrays[:0]
	clear(t.numbers)
}

// element returns the word of a pointer to an element.
func (t *arrayTable) element(of array, index int64) uint64 {
	number, found := t.numbers[of]
	if !found {
		if t.numbers == nil {
			t.numbers = map[array]uint64{}
		}
		number = uint64(len(t.arrays))
		t.arrays, t.numbers[of] = append(t.arrays, of), number
	}
	return elementTag | number<<32 | uint64(uint32(index))
}

// elementIn takes such a pointer apart.
func (m *machine) elementIn(l ir.Leaf) (of array, index int64, found bool) {
	if l.Word&elementTag == 0 || m.isAddress(l.Type) {
		return of, 0, false
	}
	return m.stepped.arrays[(l.Word&^elementTag)>>32], int64(int32(l.Word)), true
}

// shortIndex brings an index to 32 bits. One that is too large for that stays outside every array.
func shortIndex(index ir.Leaf, signed bool) int64 {
	if signed || index.Type.Bits() >= 32 {
		return min(max(index.Type.SignExtend(index.Word), math.MinInt32), math.MaxInt32)
	}
	return int64(index.Word)
}

// surveyPointers notes what the pointers that are stepped or compared point to, and checks the uses of addresses.
func (d *decoder) surveyPointers() {
	for i := range d.steps {
		s := &d.steps[i]
		d.fn, d.at = d.funcs[s.fn.ID], s.value
		if d.checkAddresses(s.value); s.Op != ir.OpForeign {
			continue
		}
		switch s.foreign.Opcode {
		case spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain, spv.OpPtrEqual, spv.OpPtrNotEqual, spv.OpPtrDiff:
			if d.steppable == nil {
				d.steppable = map[ir.Type]bool{}
			}
			d.steppable[d.module.Elem(s.args[0].typ)] = true
		}
	}
	for _, d.fn = range d.reached {
		for _, info := range d.fn.Blocks() {
			for _, d.at = range info.Phis {
				d.checkAddresses(d.at)
			}
		}
	}
}

// staysElement reports whether a pointer into the t that p points to is kept as an array and an index.
func (m *machine) staysElement(p pointer, t ir.Type) bool {
	if m.steppable == nil || p.wraps || m.regions[p.region].descriptors {
		return false
	}
	info := m.module.Type(t)
	return (info.Kind == ir.KindArray || info.Kind == ir.KindRuntimeArray || info.Kind == ir.KindVector) && m.steppable[info.Elem]
}

// position says where a pointer leads, even if that is outside its array.
func (m *machine) position(l ir.Leaf) pointer {
	if m.isAddress(l.Type) {
		return pointer{region: physicalRegion, offset: l.Word}
	}
	of, index, found := m.elementIn(l)
	if !found {
		return pointerIn(l)
	}
	if of.region != nullRegion {
		of.wraps = true
		return m.part(of.pointer, of.typ, uint64(index))
	}
	return of.pointer
}
