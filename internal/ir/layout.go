package ir

// Memory that is laid out by its decorations.

import (
	"cmp"

	"github.com/weft/weft/internal/spv"
)

// maxExtent is larger than any memory, and small enough that sums of it do not wrap.
const maxExtent = 1 << 48

// Extent returns the bytes from the start of a t to the end of the scalar that ends last.
// The member that holds t says how matrices lie. What has no fixed size is huge.
func (m *Module) Extent(t Type, holder Member) uint64 {
	info := m.Type(t)
	count, sized := m.NumParts(t)
	stride := uint64(info.Stride)
	switch {
	case t == Bool:
		return 4
	case t.IsScalar():
		return uint64(t.Bits() / 8)
	case !m.IsComposite(t):
		return 8
	case !sized || count >= 1<<32:
		return maxExtent
	case m.Leaves(t) == 0:
		return 0
	case info.Kind == KindStruct:
		var end uint64
		for _, member := range info.Members {
			end = max(end, uint64(member.Offset)+m.Extent(member.Type, member))
		}
		return min(end, maxExtent)
	case info.Kind == KindVector, info.Kind == KindMatrix:
		if stride = uint64(holder.MatrixStride); (info.Kind == KindMatrix) == (holder.RowMajor && stride != 0) {
			stride = m.Extent(m.ScalarOf(t), holder)
		}
	}
	return min(min((count-1)*stride, maxExtent)+m.Extent(info.Elem, holder), maxExtent)
}

// IsSharedBlock reports whether g is shared memory that is laid out by its decorations.
// All such variables of an entry point start at the same byte.
func (m *Module) IsSharedBlock(g Global) bool {
	return m.Storage(g) == spv.StorageClassWorkgroup && m.Type(m.Elem(m.Global(g).Type)).Has(spv.DecorationBlock) &&
		m.Has(spv.CapabilityWorkgroupMemoryExplicitLayoutKHR)
}

// IsAddress reports whether t is a buffer device address.
func (m *Module) IsAddress(t Type) bool {
	return m.Type(t).Storage == spv.StorageClassPhysicalStorageBuffer
}

// IsAddressConversion reports whether one of two types is an address, and the other
// an address, an integer, or a vector of integers that has 64 bits.
func (m *Module) IsAddressConversion(from, to Type) bool {
	if !m.IsAddress(from) {
		from, to = to, from
	}
	scalar := m.ScalarOf(to)
	return m.IsAddress(from) && (m.IsAddress(to) || to.IsInt() || scalar.IsInt() && m.Leaves(to)*uint64(scalar.Bits()) == 64)
}

// PointeeStride returns the bytes between the things that a pointer type leads to. Unless
// the type says, that is the stride of the holder that they are parts of, or else their size.
func (m *Module) PointeeStride(pointer, holder Type) uint64 {
	if stride := cmp.Or(m.Type(pointer).Stride, m.Type(holder).Stride); stride != 0 {
		return uint64(stride)
	}
	return m.Extent(m.Elem(pointer), Member{})
}

// StepsAlong reports whether OpPtrAccessChain takes a pointer of the given type from
// one part of holder to the next. Only a storage buffer's pointers have a say in their stride.
func (m *Module) StepsAlong(pointer, holder Type) bool {
	info, stride := m.Type(pointer), uint64(m.Type(holder).Stride)
	switch m.Kind(holder) {
	case KindArray, KindRuntimeArray:
	case KindVector:
		stride = m.Extent(m.Elem(holder), Member{})
	default:
		return false
	}
	return info.Storage != spv.StorageClassStorageBuffer || uint64(info.Stride) == stride
}
