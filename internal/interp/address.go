package interp

// Buffer device addresses. In a dispatch, such a pointer is its address and nothing
// more: a chain only adds to it, and each scalar is looked for among the regions.

import (
	"sort"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// isAddress reports whether the leaves of type t hold a plain address.
func (m *machine) isAddress(t ir.Type) bool {
	return m.device != nil && m.module.IsAddress(t)
}

// addressed returns the pointer that the value v of a function is, given its address.
func addressed(f *ir.Func, v ir.Value, address uint64) pointer {
	p := pointer{region: physicalRegion, offset: address, wraps: true}
	if m := f.Module; m.Kind(m.Innermost(m.Elem(f.Type(v)))) != ir.KindStruct {
		p.enter(m, lastMember(f, v))
	}
	return p
}

// pathOf returns the indices by which v leads on from its first argument, if it is such a pointer.
func pathOf(f *ir.Func, v ir.Value) (path []ir.Value, derived bool) {
	switch f.Op(v) {
	case ir.OpAccess, ir.OpCopy:
		return f.Args(v)[1:], true
	case ir.OpForeign:
		if op := f.Module.Foreign(f.Imm(v)).Opcode; op == spv.OpPtrAccessChain || op == spv.OpInBoundsPtrAccessChain {
			return f.Args(v)[2:], true
		}
	}
	return nil, false
}

// lastMember returns the last member of a struct that the chain which ends in v passes through, or an empty one.
func lastMember(f *ir.Func, v ir.Value) *ir.Member {
	var last *ir.Member
	for path, derived := pathOf(f, v); derived && last == nil; path, derived = pathOf(f, v) {
		v = f.Arg(v, 0)
		t := f.Module.Elem(f.Type(v))
		for _, index := range path {
			i, _ := f.ScalarBits(index)
			if info := f.Module.Type(t); info.Kind == ir.KindStruct {
				last = &info.Members[i]
			}
			t = f.Module.Part(t, uint32(i))
		}
	}
	if last == nil {
		return &noMember
	}
	return last
}

var noMember ir.Member

// checkAddresses refuses what v would do with an address that needs more than the address.
func (d *decoder) checkAddresses(v ir.Value) {
	f, m := d.fn.Func, d.module
	path, derived := pathOf(f, v)
	for i, arg := range f.Args(v) {
		info := m.Type(f.Type(arg))
		if info.Storage != spv.StorageClassPhysicalStorageBuffer || f.Effects(v)&ir.DebugOnly != 0 {
			continue
		}
		d.checkLayout("what a device address leads to", info.Elem)
		p, op := addressed(f, arg, 0), f.Op(v)
		follows := len(path) > 0 || op == ir.OpLoad || op == ir.OpCopyMemory || op == ir.OpStore && i == 0
		switch {
		case op == ir.OpArrayLength:
			d.refuse("the length of an array behind a device address is not known")
		case follows && p.matrixStride == 0 && m.Kind(m.Innermost(info.Elem)) == ir.KindMatrix,
			!follows && !derived && op != ir.OpForeign && p.rowMajor && m.Kind(info.Elem) == ir.KindVector:
			d.refuse("a device address of a matrix or of its column is not supported apart from the struct that gives its layout")
		}
	}
}

// convertAddress goes between addresses and integers or vectors of them.
func (m *machine) convertAddress(in *invocation, s *step) {
	var address uint64
	for i, l := range m.leaves(in, s.args[0]) {
		address |= l.Word << (8 * uint64(i) * LeafBytes(l.Type))
	}
	t := m.module.ScalarOf(s.Type)
	for i := range s.out.size {
		l := ir.Leaf{Type: t, Word: address}
		if t.IsScalar() {
			l.Word = address >> (uint(i) * t.Bits()) & t.Mask()
		}
		in.values[s.out.at+i] = l
	}
}

// spanAt returns the bytes of a scalar at an address, or nil unless it is aligned and inside one region.
func spanAt(regions []launch.Region, address, size uint64) []byte {
	i := sort.Search(len(regions), func(i int) bool { return regions[i].Address > address }) - 1
	if i < 0 || address%size != 0 {
		return nil
	}
	data, offset := regions[i].Data, address-regions[i].Address
	if offset >= uint64(len(data)) || size > uint64(len(data))-offset {
		return nil
	}
	return data[offset:][:size]
}
