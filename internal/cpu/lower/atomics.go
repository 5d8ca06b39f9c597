package lower

// Targets have the integer atomics and float addition on 32 and 64 bits, and can
// compare and exchange 16. Every other atomic is a loop around that.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

func (l *lowering) atomic(in ir.Inst, args []ir.Value) []ir.Leaf {
	operands := args[3:] // past the pointer, the scope and the semantics
	if in.Op == ir.OpAtomicCompareExchange {
		operands = args[4:]
	}
	return l.atomicThrough(args[0], in.Op, operands)
}

// floatAtomic lowers an instruction that combines a float in memory with another by op.
func (l *lowering) floatAtomic(op ir.Op, in ir.Inst, args []ir.Value) []ir.Leaf {
	f, m := l.source, l.source.Module
	if len(args) != 4 || m.Kind(f.Type(args[0])) != ir.KindPointer || m.Elem(f.Type(args[0])) != in.Type || f.Type(args[3]) != in.Type || !in.Type.IsFloat() {
		l.fail("%s on %s is not supported", m.Foreign(in.Imm), m.TypeName(in.Type))
		return nil
	}
	return l.atomicThrough(args[0], op, args[3:])
}

// atomicThrough takes an atomic op, or OpFAdd, OpNMin or OpNMax.
func (l *lowering) atomicThrough(target ir.Value, op ir.Op, operands []ir.Value) []ir.Leaf {
	var values []ir.Leaf
	for _, operand := range operands {
		values = append(values, l.leavesOf(operand)...)
	}
	if l.isTexelPointer(target) {
		return l.texelAtomic(target, op, values)
	}
	p := l.pointerOf(target)
	if !l.usable(p, op != ir.OpAtomicLoad) {
		return nil
	}
	if p.builtIn != nil {
		return l.load(p)
	}
	if p.isAddress() {
		l.needs.Regions.Alignment = max(l.needs.Regions.Alignment, sizeOf(p.pointee))
		return l.throughAddress(p, func(_ int, at place, t ir.Type) ir.Leaf { return l.atomicAt(at, op, t, values...) })
	}
	at, found := l.locate(p)
	if !found {
		return []ir.Leaf{l.machine().Const(p.pointee, 0)}
	}
	if at.Space == ir.SpaceBuffer && isWide(p.pointee) {
		l.needsOf(p).WideAtomics = true
		if !p.keepsAlignment(8) { // x86 would lock the bus, and arm64 kills the process
			l.fail("a 64-bit atomic in a buffer is not at a multiple of 8 bytes")
		}
	}
	return []ir.Leaf{l.atomicAt(at, op, p.pointee, values...)}
}

// keepsAlignment reports whether p is a multiple of some bytes into its buffer, whatever its indices are.
func (p pointer) keepsAlignment(bytes uint32) bool {
	breaks := func(t term) bool { return t.stride%bytes != 0 }
	return p.offset%uint64(bytes) == 0 && !breaks(p.element.term) && !slices.ContainsFunc(p.terms, breaks)
}

// atomicAt returns what the place held before.
func (l *lowering) atomicAt(at place, op ir.Op, t ir.Type, values ...ir.Leaf) ir.Leaf {
	switch {
	case at.Space == ir.SpacePrivate && isWide(t), at.Space == ir.SpaceConstant: // nobody else can write there
		old := l.loadAt(at, t)
		if op != ir.OpAtomicLoad {
			l.storeAt(at, l.updated(op, old, values))
		}
		return old
	case op == ir.OpNMin, op == ir.OpNMax, t == ir.F16 && (op == ir.OpFAdd || op == ir.OpAtomicExchange):
		return l.retrying(at, op, t, values)
	case op >= ir.OpAtomicSMin && op <= ir.OpAtomicUMax && l.mustWrite(at): // a target may skip their write
		l.atomicAt(at, ir.OpAtomicOr, t, l.machine().Const(t, 0))
	}
	var words []ir.Value
	for _, value := range values {
		for _, w := range wordsOf(value) {
			words = append(words, l.as(ir.U32, w))
		}
	}
	if at.Atomic, at.Wide = op, isWide(t); op == ir.OpAtomicStore {
		l.access(ir.OpAtomicAt, ir.Void, at, words...)
		return l.machine().Const(t, 0)
	}
	old := l.access(ir.OpAtomicAt, ir.U32, at, words...)
	if at.Wide {
		return leafOf(t, old, l.Emit(ir.OpAtomicHigh, ir.U32, old))
	}
	return leafOf(t, l.as(lowered(t), old))
}

// updated returns what an atomic leaves in place of old.
func (l *lowering) updated(op ir.Op, old ir.Leaf, values []ir.Leaf) ir.Leaf {
	switch m := l.machine(); {
	case op == ir.OpAtomicCompareExchange:
		return m.Apply(ir.OpSelect, old.Type, l.sameBits(old, values[1]), values[0], old)
	case op == ir.OpAtomicStore, op == ir.OpAtomicExchange:
		return values[0]
	case op.IsAtomic():
		op = op.Info().Combine
	}
	return l.combine(op, old, values[0])
}

func (l *lowering) sameBits(a, b ir.Leaf) ir.Leaf {
	bits := ir.IntType(a.Type.Bits(), false)
	return l.machine().Apply(ir.OpIEq, ir.Bool, l.convert(ir.OpBitcast, bits, a), l.convert(ir.OpBitcast, bits, b), ir.Leaf{})
}

// retrying compares and exchanges until no other write has come between. A lane
// that would change nothing, as is usual for a minimum, writes nothing unless it must.
func (l *lowering) retrying(at place, op ir.Op, t ir.Type, values []ir.Leaf) ir.Leaf {
	defer l.exactly()()
	first := l.atomicAt(at, ir.OpAtomicLoad, t)
	l.ownBlock()
	header, after := l.At, l.NewBlock()
	old := l.mapWords(first, func(w ir.Value) ir.Value { return l.Emit(ir.OpPhi, l.Type(w)) })
	next := l.updated(op, old, values)
	writes := l.constant(ir.Bool, 1)
	if !l.mustWrite(at) {
		writes = l.not(ir.Value(l.sameBits(old, next).Word))
	}
	at.valid = l.both(at.valid, writes)
	seen := l.atomicAt(at, ir.OpAtomicCompareExchange, t, next, old)
	for i, phi := range wordsOf(old) {
		l.SetArgs(phi, wordsOf(first)[i], wordsOf(seen)[i])
	}
	l.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: after, Continue: header}
	l.Branch(l.both(writes, l.not(ir.Value(l.sameBits(old, seen).Word))), header, after)
	l.At = after
	return old
}
