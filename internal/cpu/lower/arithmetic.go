package lower

// Pointers as numbers: stepping, comparing and converting them. A buffer device
// address is a value like any 64-bit integer. A chain of accesses from one is also
// kept apart as a base and its terms, so that a use can see which part varies.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// plain returns the type that stands for a leaf's: an integer for an address, and otherwise itself.
func (l *lowering) plain(t ir.Type) ir.Type {
	if !t.IsScalar() && l.source.Module.IsAddress(t) {
		return ir.U64
	}
	return t
}

// pointerOf returns the lowered form of a pointer of the source.
func (l *lowering) pointerOf(v ir.Value) pointer {
	p, found := l.pointers[v]
	if m, t := l.source.Module, l.source.Type(v); !found && m.IsAddress(t) {
		if leaves := l.leavesOf(v); len(leaves) > 0 {
			return pointer{pointee: m.Elem(t), space: ir.SpaceBuffer, decorated: true, base: pairOf(leaves[0])}
		}
	}
	return p
}

func (p *pointer) isAddress() bool { return p.base.low != 0 }

// definePointer gives v its meaning, and if it is an address, its value. That is mostly dead code.
func (l *lowering) definePointer(v ir.Value, p pointer) {
	if l.pointers[v] = p; p.isAddress() {
		l.leaves[v] = []ir.Leaf{l.sum(p).leaf(ir.U64)}
	}
}

// sum returns the address of p, or its offset in its space.
func (l *lowering) sum(p pointer) pair {
	total := l.constantPair(p.offset)
	if p.isAddress() {
		total = l.addPairs(p.base, total)
	}
	for _, t := range append(slices.Clip(p.terms), p.element.term) {
		if t.stride != 0 {
			total = l.addPairs(total, l.distance(l.extend(t.index, t.signed || !p.isAddress()), t.stride))
		}
	}
	return total
}

func (l *lowering) distance(index pair, stride uint32) pair {
	return l.multiplyPairs(index, l.constantPair(uint64(stride)))
}

// displaced adds some strides to an address. No array bounds it.
func (l *lowering) displaced(p pointer, index ir.Value, signed bool, stride uint32) pointer {
	t := l.source.Type(index)
	if bits, known := l.source.ScalarBits(index); known {
		if signed {
			bits = uint64(t.SignExtend(bits))
		}
		p.offset += bits * uint64(stride)
		return p
	}
	word := l.scalar(index)
	switch {
	case l.err != nil:
		return p
	case isWide(t):
		x := pairOf(l.leavesOf(index)[0])
		if signed = l.Op(x.high) == ir.OpAShr && l.Arg(x.high, 0) == word && l.Arg(x.high, 1) == l.word(31); !signed && x.high != l.word(0) {
			p.base = l.addPairs(p.base, l.distance(x, stride))
			return p
		}
	case signed:
		word = l.signExtend(t, word)
	}
	p.terms = append(slices.Clip(p.terms), term{word, stride, signed})
	return p
}

// pointerInstruction lowers a foreign instruction, if it is about pointers. The
// verifier knows nothing of these, so it checks the types.
func (l *lowering) pointerInstruction(v ir.Value, in ir.Inst) bool {
	f, m, args := l.source, l.source.Module, l.source.Args(v)
	isPointer := func(arg ir.Value) bool { return m.Kind(f.Type(arg)) == ir.KindPointer }
	switch opcode := m.Foreign(in.Imm).Opcode; opcode {
	case spv.OpPtrAccessChain, spv.OpInBoundsPtrAccessChain:
		if len(args) < 2 || !isPointer(args[0]) || !f.Type(args[1]).IsInt() {
			return false
		}
		return l.step(v, in, args)
	case spv.OpPtrEqual, spv.OpPtrNotEqual, spv.OpPtrDiff:
		if len(args) != 2 || !isPointer(args[0]) || !isPointer(args[1]) || in.Type != ir.Bool && !in.Type.IsInt() || in.Type.IsInt() != (opcode == spv.OpPtrDiff) {
			return false
		}
		l.leaves[v] = []ir.Leaf{l.comparePointers(opcode, in.Type, args[0], args[1])}
	case spv.OpConvertPtrToU, spv.OpConvertUToPtr, spv.OpBitcast:
		if len(args) != 1 || !m.IsAddressConversion(f.Type(args[0]), in.Type) {
			return false
		}
		l.leaves[v] = l.convertAddress(in.Type, l.leavesOf(args[0]))
	default:
		return false
	}
	return true
}

// step lowers OpPtrAccessChain. The optimizer has made plain chains of those that go along an array in a variable.
func (l *lowering) step(v ir.Value, in ir.Inst, args []ir.Value) bool {
	f, m, p := l.source, l.source.Module, l.pointerOf(args[0])
	stride := m.Type(f.Type(args[0])).Stride
	if element, known := f.ScalarBits(args[1]); !known || element != 0 {
		if !p.isAddress() {
			l.fail("OpPtrAccessChain is not supported on a pointer that may be to no element of an array or a vector with its stride")
		} else if stride == 0 || stride >= 1<<30 {
			l.fail("OpPtrAccessChain is not supported on a pointer with a stride of %d bytes", stride)
		}
		p = l.displaced(p, args[1], true, stride)
	}
	for _, index := range args[2:] {
		member, known := f.ScalarBits(index)
		if info := m.Type(p.pointee); !m.IsComposite(p.pointee) || !f.Type(index).IsInt() ||
			info.Kind == ir.KindStruct && (!known || member >= uint64(len(info.Members))) {
			return false
		}
		p = l.follow(p, index)
	}
	l.definePointer(v, p)
	return m.Kind(in.Type) == ir.KindPointer && m.Elem(in.Type) == p.pointee && m.IsAddress(in.Type) == p.isAddress()
}

func (l *lowering) comparePointers(opcode spv.Op, t ir.Type, a, b ir.Value) ir.Leaf {
	m, p, q := l.source.Module, l.pointerOf(a), l.pointerOf(b)
	together := l.constant(ir.Bool, 0)
	if p.root == q.root {
		if together = l.constant(ir.Bool, 1); p.number != q.number {
			together = l.test(ir.OpIEq, p.number, q.number)
		}
	}
	x, y := l.sum(p), l.sum(q)
	switch opcode {
	case spv.OpPtrEqual:
		return leafOf(t, l.both(together, l.equalPairs(x, y)))
	case spv.OpPtrNotEqual:
		return leafOf(t, l.not(l.both(together, l.equalPairs(x, y))))
	}
	stride := 4 * l.words(p.pointee)
	if p.decorated {
		stride = m.PointeeStride(l.source.Type(a), l.holderOf(a))
	}
	elements := l.wideInteger(ir.OpSDiv, l.subtractPairs(x, y), l.constantPair(max(stride, 1)))
	return l.truncate(t, l.pickPair(together, elements, l.constantPair(0)))
}

// holderOf returns the type of what the last index of a chain is into, or Void. An address has none.
func (l *lowering) holderOf(v ir.Value) (holder ir.Type) {
	f, m := l.source, l.source.Module
	for ; holder == ir.Void && !m.IsAddress(f.Type(v)) && (f.Op(v) == ir.OpAccess || f.Op(v) == ir.OpCopy); v = f.Arg(v, 0) {
		t := m.Elem(f.Type(f.Arg(v, 0)))
		for _, index := range f.Args(v)[1:] {
			member, _ := f.ScalarBits(index)
			holder, t = t, m.Part(t, uint32(member))
		}
	}
	return holder
}

// convertAddress goes between addresses and integers or vectors of them, whose first component is the lowest.
func (l *lowering) convertAddress(t ir.Type, from []ir.Leaf) []ir.Leaf {
	words := [2]ir.Value{l.word(0), l.word(0)}
	for i, leaf := range from {
		if x, bit := pairOf(leaf), uint32(i)*uint32(leaf.Type.Bits()); isWide(leaf.Type) {
			words = [2]ir.Value{x.low, x.high}
		} else if bit%32 == 0 {
			words[bit/32] = x.low
		} else {
			words[bit/32] = l.integer(ir.OpOr, words[bit/32], l.withWord(ir.OpShl, x.low, bit%32))
		}
	}
	leaves := l.newLeaves(t)
	for i, leaf := range leaves {
		bit := uint32(i) * uint32(leaf.Type.Bits())
		x := pair{words[bit/32], words[1]}
		if bit%32 != 0 {
			x.low = l.withWord(ir.OpLShr, x.low, bit%32)
		}
		leaves[i] = l.truncate(leaf.Type, x)
	}
	return leaves
}

// checkPassed refuses an address that goes where the layout of its matrix would be forgotten.
func (l *lowering) checkPassed(v ir.Value) {
	m, t := l.source.Module, l.source.Type(v)
	if l.plain(t) != t && m.Kind(m.Elem(t)) == ir.KindVector && l.pointers[v].rowMajor && l.source.Op(l.current) != ir.OpForeign {
		l.fail("a device address of a matrix or of its column is not supported apart from the struct that gives its layout")
	}
}
