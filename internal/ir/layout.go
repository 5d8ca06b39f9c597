package ir

// Memory that is laid out by its decorations.

import "github.com/weft/weft/internal/spv"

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
