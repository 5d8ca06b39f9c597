package interp

// A pointer is one word, so that it can go wherever a scalar goes. It names a
// region and an offset there, and remembers the layout of the matrix that it may
// point to or into, which SPIR-V puts on the struct around and not on the type.
// An index out of bounds gives the null pointer, which is the zero word. address.go
// and elements.go have the two other forms that the word can take.

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// The regions that are no global variable.
const (
	nullRegion     = iota
	privateRegion  // the cells of an invocation
	physicalRegion // what buffer device addresses lead to
	firstGlobalRegion
)

// The fields of a pointer's word, from the low end: offset, region, matrix stride, [elementTag], row-major.
const (
	offsetBits      = 36
	regionBits      = 14
	maxOffset       = 1<<offsetBits - 1
	maxRegions      = 1 << regionBits
	maxMatrixStride = 1<<(62-offsetBits-regionBits) - 1
)

// DescriptorBytes is how far apart a probe puts the buffers in an array of descriptors.
const DescriptorBytes = 1 << 26

type pointer struct {
	region       int
	offset       uint64
	matrixStride uint32
	rowMajor     bool
	wraps        bool // the offset is an address, which no array bounds
}

func pointerIn(l ir.Leaf) pointer {
	return pointer{
		int(l.Word >> offsetBits % maxRegions), l.Word & maxOffset,
		uint32(l.Word >> (offsetBits + regionBits) & maxMatrixStride), l.Word>>63 != 0, false,
	}
}

// target returns where a pointer leads that is an argument of the step in hand.
func (m *machine) target(in *invocation, l ir.Leaf, arg int) pointer {
	if m.isAddress(l.Type) {
		s := &m.steps[in.pc]
		return addressed(s.fn, s.fn.Arg(s.value, arg), l.Word)
	}
	if of, index, found := m.elementIn(l); found {
		return m.indexed(in, of.pointer, of.typ, ir.Leaf{Type: ir.I32, Word: uint64(uint32(index))}, true)
	}
	return pointerIn(l)
}

func (p pointer) leaf(t ir.Type) ir.Leaf {
	if p.wraps {
		return ir.Leaf{Type: t, Word: p.offset}
	}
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
	if !p.wraps && (high != 0 || distance > maxOffset-p.offset) {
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

// enter takes on the layout that a member gives to its matrices.
func (p *pointer) enter(m *ir.Module, member *ir.Member) {
	p.matrixStride, p.rowMajor = member.MatrixStride, member.RowMajor && m.Kind(m.Innermost(member.Type)) == ir.KindMatrix
}

// length counts the parts of the t that p points to, unless only the end of its memory limits them.
func (c *code) length(p pointer, t ir.Type) (n uint64, bounded bool) {
	if last := &c.regions[p.region].last; p.wraps || t == last.Type && p.offset == uint64(last.Offset) {
		return 0, false
	}
	return c.module.NumParts(t)
}

// part points to part i of the composite of type t that p points to.
func (c *code) part(p pointer, t ir.Type, i uint64) pointer {
	m := c.module
	info := m.Type(t)
	if n, bounded := c.length(p, t); p.region == nullRegion || bounded && i >= n {
		return pointer{}
	}
	if c.regions[p.region].descriptors {
		return c.descriptor(p, t, i)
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
		p.enter(m, &info.Members[i])
		return p.advance(1, uint64(info.Members[i].Offset))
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

// indexed follows one index from p, which points to a t.
func (m *machine) indexed(in *invocation, p pointer, t ir.Type, index ir.Leaf, signed bool) pointer {
	if p.wraps {
		if signed {
			index.Word = uint64(index.Type.SignExtend(index.Word))
		}
		return m.part(p, t, index.Word)
	}
	if m.checksBounds {
		if stray, outside := m.stray(in, p, t, index, signed); outside {
			return stray
		}
	}
	// A probe's runtime arrays have no end, yet the sign of an index's type must not matter there.
	if (signed || m.world != nil && index.Type.Bits() >= 32) && index.Word&index.Type.SignBit() != 0 {
		return pointer{}
	}
	return m.part(p, t, index.Word)
}

// chain follows indices from base, which stands for the step's first argument.
func (m *machine) chain(in *invocation, s *step, base ir.Leaf, indices []operand) {
	out := &in.values[s.out.at]
	if *out = (ir.Leaf{Type: s.Type, Word: base.Word, Undefined: base.Undefined}); len(indices) == 0 {
		return
	}
	p, t := m.target(in, base, 0), m.module.Elem(s.args[0].typ)
	for i, o := range indices {
		index := m.scalar(in, o)
		index.Type, out.Undefined = o.typ, out.Undefined || index.Undefined
		if i == len(indices)-1 && m.staysElement(p, t) {
			out.Word = m.stepped.element(array{p, t}, shortIndex(index, o.typ.IsSigned()))
			return
		}
		p, t = m.indexed(in, p, t, index, o.typ.IsSigned()), m.module.Part(t, uint32(index.Word))
	}
	out.Word = p.leaf(s.Type).Word
}

func (m *machine) access(in *invocation, s *step) {
	base := m.scalar(in, s.args[0])
	m.chain(in, s, base, s.args[1:])
	// Outside its variable, a pointer to one could be taken for a pointer to any part of it.
	if out := &in.values[s.out.at]; m.world != nil && pointerIn(base).region == privateRegion && out.Word == 0 {
		out.Undefined = true
	}
}

// stepPointer is OpPtrAccessChain, whose first index is signed and steps over whole pointees.
func (m *machine) stepPointer(in *invocation, s *step) {
	base, element := m.scalar(in, s.args[0]), m.scalar(in, s.args[1])
	info, n := m.module.Type(s.args[0].typ), element.Type.SignExtend(element.Word)
	switch of, index, isElement := m.elementIn(base); {
	case n == 0:
	case m.isAddress(base.Type):
		base.Word += uint64(n) * uint64(info.Stride)
	case isElement && m.module.StepsAlong(s.args[0].typ, of.typ):
		base.Word = m.stepped.element(of, index+shortIndex(element, true))
	default:
		base.Word = m.stepFreely(m.target(in, base, 0), s.args[0].typ, n).leaf(base.Type).Word
	}
	base.Undefined = base.Undefined || element.Undefined
	m.chain(in, s, base, s.args[2:])
}

// stepFreely steps a pointer of type t that is in no array of its stride. Only its variable bounds it.
func (c *code) stepFreely(p pointer, t ir.Type, n int64) pointer {
	size := c.pointeeSize(p, t, ir.Void)
	switch back := (pointer{region: p.region}).advance(-uint64(n), size); {
	case p.region == nullRegion:
		return p
	case n >= 0:
		return p.advance(uint64(n), size)
	case back.region == nullRegion || back.offset > p.offset:
		return pointer{}
	default:
		p.offset -= back.offset
		return p
	}
}

// pointeeSize is the distance between the things that pointers of type t, like p, point to in a holder.
func (c *code) pointeeSize(p pointer, t, holder ir.Type) uint64 {
	if c.regions[p.region].explicit {
		return c.module.PointeeStride(t, holder)
	}
	return c.module.Leaves(c.module.Elem(t))
}

func (m *machine) comparePointers(in *invocation, s *step) {
	a, b := m.scalar(in, s.args[0]), m.scalar(in, s.args[1])
	p, q := m.position(a), m.position(b)
	holder, _, _ := m.elementIn(a)
	result := ir.Leaf{Type: s.Type, Undefined: a.Undefined || b.Undefined}
	if s.foreign.Opcode != spv.OpPtrDiff {
		result.Word = truth((p.region == q.region && p.offset == q.offset) == (s.foreign.Opcode == spv.OpPtrEqual))
	} else if size := m.pointeeSize(p, s.args[0].typ, holder.typ); size != 0 && p.region == q.region {
		result.Word = uint64(int64(p.offset-q.offset)/int64(size)) & s.Type.Mask()
	}
	in.values[s.out.at] = result
}

// convertPointer goes between buffer device addresses and integers or vectors of them.
func (m *machine) convertPointer(in *invocation, s *step) {
	if m.device != nil {
		m.convertAddress(in, s)
		return
	}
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

// Address returns the pointer, of type t, that a buffer device address stands for in a probe.
func Address(t ir.Type, address uint64) ir.Leaf {
	return pointer{region: physicalRegion, offset: address & maxOffset}.leaf(t)
}
