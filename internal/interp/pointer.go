package interp

// A pointer is one word, so that it can go wherever a scalar goes. It names a
// region and an offset there, and remembers the layout of the matrix that it may
// point to or into, which SPIR-V puts on the struct around and not on the type.
// An index out of bounds gives the null pointer, which is the zero word.

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// The regions that are no global variable.
const (
	nullRegion     = iota
	privateRegion  // the cells of an invocation
	physicalRegion // what buffer device addresses lead to; only a probe has it
	firstGlobalRegion
)

// The fields of a pointer's word, from the low end: offset, region, matrix stride, row-major.
const (
	offsetBits      = 36
	regionBits      = 14
	maxOffset       = 1<<offsetBits - 1
	maxRegions      = 1 << regionBits
	maxMatrixStride = 1<<(63-offsetBits-regionBits) - 1
)

// DescriptorBytes is how far apart a probe puts the buffers in an array of descriptors.
const DescriptorBytes = 1 << 26

type pointer struct {
	region       int
	offset       uint64
	matrixStride uint32
	rowMajor     bool
}

func pointerIn(l ir.Leaf) pointer {
	return pointer{
		int(l.Word >> offsetBits % maxRegions), l.Word & maxOffset,
		uint32(l.Word >> (offsetBits + regionBits) & maxMatrixStride), l.Word>>63 != 0,
	}
}

func (p pointer) leaf(t ir.Type) ir.Leaf {
	word := p.offset | uint64(p.region)<<offsetBits | uint64(p.matrixStride&maxMatrixStride)<<(offsetBits+regionBits)
	return ir.Leaf{Type: t, Word: word | truth(p.rowMajor)<<63}
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// advance moves p by index steps of a size.
func (p pointer) advance(index, size uint64) pointer {
	high, distance := bits.Mul64(index, size)
	if high != 0 || distance > maxOffset-p.offset {
		return pointer{}
	}
	p.offset += distance
	return p
}

// LeafBytes is the room that a leaf takes in a buffer.
func LeafBytes(t ir.Type) uint64 {
	switch {
	case t == ir.Bool:
		return 4
	case t.IsScalar():
		return uint64(t.Bits() / 8)
	}
	return 8
}

// part points to part i of the composite of type t that p points to.
func (c *code) part(p pointer, t ir.Type, i uint64) pointer {
	m := c.module
	info := m.Type(t)
	if n, bounded := m.NumParts(t); p.region == nullRegion || bounded && i >= n {
		return pointer{}
	}
	if !c.regions[p.region].explicit {
		if info.Kind == ir.KindStruct {
			before, _ := m.LeafOffset(t, uint32(i))
			return p.advance(1, before)
		}
		return p.advance(i, m.Leaves(info.Elem))
	}
	switch info.Kind {
	case ir.KindStruct:
		member := &info.Members[i]
		p.matrixStride, p.rowMajor = member.MatrixStride, false
		if member.RowMajor {
			p.rowMajor = m.Kind(innermost(m, member.Type)) == ir.KindMatrix
		}
		return p.advance(1, uint64(member.Offset))
	case ir.KindMatrix, ir.KindVector:
		if (info.Kind == ir.KindMatrix) != p.rowMajor {
			return p.advance(i, uint64(p.matrixStride))
		}
		return p.advance(i, LeafBytes(m.ScalarOf(t)))
	}
	if info.Stride == 0 {
		return p.advance(i, DescriptorBytes)
	}
	return p.advance(i, uint64(info.Stride))
}

// chain follows indices from p, which points to a t.
func (m *machine) chain(in *invocation, s *step, p pointer, t ir.Type, indices []operand) {
	undefined := m.scalar(in, s.args[0]).Undefined
	for _, o := range indices {
		index := m.scalar(in, o)
		undefined = undefined || index.Undefined
		if m.checksBounds {
			var outside bool
			if p, outside = m.stray(in, p, t, index, o.typ.IsSigned()); outside {
				break
			}
		}
		// A probe's runtime arrays have no end, yet the sign of an index's type must not matter there.
		if (o.typ.IsSigned() || m.world != nil && o.typ.Bits() >= 32) && index.Word&o.typ.SignBit() != 0 {
			p = pointer{}
		}
		p, t = m.part(p, t, index.Word), m.module.Part(t, uint32(index.Word))
	}
	in.values[s.out.at] = p.leaf(s.Type)
	in.values[s.out.at].Undefined = undefined
}

func (m *machine) access(in *invocation, s *step) {
	base := pointerIn(m.scalar(in, s.args[0]))
	m.chain(in, s, base, m.module.Elem(s.args[0].typ), s.args[1:])
	// Outside its variable, a pointer to one could be taken for a pointer to any part of it.
	if out := &in.values[s.out.at]; base.region == privateRegion && out.Word == 0 {
		out.Undefined = true
	}
}

// stepPointer is OpPtrAccessChain, whose first index is signed and steps over whole pointees.
func (m *machine) stepPointer(in *invocation, s *step) {
	p, element := pointerIn(m.scalar(in, s.args[0])), m.scalar(in, s.args[1])
	size := m.pointeeSize(p, s.args[0].typ)
	if n := element.Type.SignExtend(element.Word); n >= 0 {
		p = p.advance(uint64(n), size)
	} else if back := (pointer{region: p.region}).advance(-uint64(n), size); back.region != nullRegion && back.offset <= p.offset {
		p.offset -= back.offset
	} else {
		p = pointer{}
	}
	m.chain(in, s, p, m.module.Elem(s.args[0].typ), s.args[2:])
	if element.Undefined {
		in.values[s.out.at].Undefined = true
	}
}

// pointeeSize is the distance between the things that pointers of type t, like p, point to.
func (c *code) pointeeSize(p pointer, t ir.Type) uint64 {
	if c.regions[p.region].explicit {
		return uint64(c.module.Type(t).Stride)
	}
	return c.module.Leaves(c.module.Elem(t))
}

func (m *machine) comparePointers(in *invocation, s *step) {
	a, b := m.scalar(in, s.args[0]), m.scalar(in, s.args[1])
	p, q := pointerIn(a), pointerIn(b)
	result := ir.Leaf{Type: s.Type, Undefined: a.Undefined || b.Undefined}
	if s.foreign.Opcode != spv.OpPtrDiff {
		result.Word = truth((p.region == q.region && p.offset == q.offset) == (s.foreign.Opcode == spv.OpPtrEqual))
	} else if size := m.pointeeSize(p, s.args[0].typ); size != 0 && p.region == q.region {
		result.Word = uint64(int64(p.offset-q.offset)/int64(size)) & s.Type.Mask()
	}
	in.values[s.out.at] = result
}

// convertPointer goes between buffer device addresses and integers or vectors of them.
func (m *machine) convertPointer(in *invocation, s *step) {
	var address uint64
	undefined := false
	for i, l := range m.leaves(in, s.args[0]) {
		if undefined = undefined || l.Undefined; l.Type.IsScalar() {
			address |= l.Word << (uint(i) * l.Type.Bits())
		} else if s.Type.IsScalar() || m.module.Kind(s.Type) == ir.KindVector {
			address = pointerIn(l).offset
		} else {
			in.values[s.out.at] = ir.Leaf{Type: s.Type, Undefined: undefined, Word: l.Word}
			return
		}
	}
	t := m.module.ScalarOf(s.Type)
	for i := range s.out.size {
		l := Address(t, address)
		if t.IsScalar() {
			l.Word = address >> (uint(i) * t.Bits()) & t.Mask()
		}
		l.Undefined = undefined
		in.values[s.out.at+i] = l
	}
}

// Address returns the pointer, of type t, that a buffer device address stands for.
func Address(t ir.Type, address uint64) ir.Leaf {
	return pointer{region: physicalRegion, offset: address & maxOffset}.leaf(t)
}
