package program

// Atomics whose order cannot matter, and locks.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

var commutingAtomics = []ir.Op{
	ir.OpAtomicAdd, ir.OpAtomicAdd, ir.OpAtomicSub, ir.OpAtomicSMin, ir.OpAtomicUMin, ir.OpAtomicSMax, ir.OpAtomicUMax,
	ir.OpAtomicAnd, ir.OpAtomicOr, ir.OpAtomicXor,
}

func takesAtomics(t ir.Type) bool { return t.IsScalar() && t.Bits() >= 32 }

func (g *generator) atomic() {
	g.note(Atomics)
	switch g.Weighted(3, choice.If(len(g.regions[tally]) > 0 && !g.reading, 3), 3) {
	case 0:
		g.count(g.region(counter))
	case 1:
		g.count(g.regions[tally][0])
	default:
		if p := g.writable(); g.holds(p.typ, takesAtomics) {
			g.ownAtomic(g.descend(p, varying, takesAtomics))
		}
	}
}

func (g *generator) count(r *region) {
	p := g.anyElement(r, g.anyRegularity())
	g.emitAtomic(r.atomic, p, g.value(r.typ, g.anyRegularity(), 1))
}

// atomicPrefix returns the pointer, the scope and the semantics of a relaxed atomic.
func (g *generator) atomicPrefix(p place) []ir.Value {
	if p.typ.IsInt() && p.typ.Bits() == 64 {
		g.need(spv.CapabilityInt64Atomics)
	}
	scope := spv.ScopeDevice
	if g.storage(p) == spv.StorageClassWorkgroup {
		scope = spv.ScopeWorkgroup
	}
	return []ir.Value{g.pointer(p), g.scopeOf(scope), g.word(0)}
}

func (g *generator) emitAtomic(op ir.Op, p place, args ...ir.Value) ir.Value {
	t := p.typ
	if op == ir.OpAtomicStore {
		t = ir.Void
	}
	return g.Emit(op, t, append(g.atomicPrefix(p), args...)...)
}

// ownAtomic is on memory that nobody else touches, so it may be any, and its result counts.
func (g *generator) ownAtomic(p place) {
	x := g.value(p.typ, g.anyRegularity(), 1)
	var old ir.Value
	switch isInt := p.typ.IsInt(); g.Weighted(1, 1, 1, choice.If(isInt, 4), choice.If(isInt, 2), choice.If(!isInt, 3)) {
	case 0:
		old = g.emitAtomic(ir.OpAtomicExchange, p, x)
	case 1:
		old = g.emitAtomic(ir.OpAtomicLoad, p)
	case 2:
		g.emitAtomic(ir.OpAtomicStore, p, x)
		return
	case 3:
		old = g.emitAtomic(pick(g, commutingAtomics...), p, x)
	case 4:
		expected := g.value(p.typ, varying, 0)
		if g.OneIn(2) {
			expected = g.Emit(ir.OpXor, p.typ, g.load(p), g.Emit(ir.OpAnd, p.typ, expected, g.Splat(p.typ, 1)))
		}
		old = g.emitAtomic(ir.OpAtomicCompareExchange, p, g.word(0), x, expected)
	default:
		old = g.floatAtomic(p, x)
	}
	if g.Weighted(1, 2) == 1 {
		g.mix(g.remember(old, varying))
	}
}

func (g *generator) floatAtomic(p place, x ir.Value) ir.Value {
	opcode := pick(g, spv.OpAtomicFAddEXT, spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT)
	capabilities, extension := [2]spv.Capability{spv.CapabilityAtomicFloat32MinMaxEXT, spv.CapabilityAtomicFloat64MinMaxEXT}, "SPV_EXT_shader_atomic_float_min_max"
	if opcode == spv.OpAtomicFAddEXT {
		capabilities, extension = [2]spv.Capability{spv.CapabilityAtomicFloat32AddEXT, spv.CapabilityAtomicFloat64AddEXT}, "SPV_EXT_shader_atomic_float_add"
	}
	g.need(capabilities[p.typ-ir.F32], extension)
	arg := ir.Operand{Kind: ir.OperandArg}
	imm := g.m.AddForeign(ir.Foreign{Opcode: opcode, Operands: []ir.Operand{arg, arg, arg, arg}, Effects: ir.Reads | ir.Writes | ir.Volatile})
	return g.EmitImm(ir.OpForeign, p.typ, imm, append(g.atomicPrefix(p), x)...)
}

// locked adds to a sum under a lock. It releases that before a break, before the loop's test, or after the loop.
func (g *generator) locked() {
	g.note(Locks)
	_, outer := g.open()
	g.lockstep, g.alone, g.exits, g.depth = false, true, nil, 0
	pair := g.element(g.region(locks), g.Emit(ir.OpAnd, ir.U32, g.value(ir.U32, g.anyRegularity(), 1), g.word(3)))
	lock, sum, device := g.pointer(g.part(pair, 0)), g.pointer(g.part(pair, 1)), g.scopeOf(spv.ScopeDevice)
	critical := func() {
		old := g.Load(sum)
		g.statements(0, 1)
		g.Store(sum, g.Emit(ir.OpIAdd, ir.U32, old, g.value(ir.U32, g.anyRegularity(), 1)))
		g.Emit(ir.OpAtomicExchange, ir.U32, lock, device, g.word(release), g.word(0))
	}
	header, retry, done := g.NewBlock(), g.NewBlock(), g.NewBlock()
	g.Jump(header)
	g.At = header
	g.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: done, Continue: retry}
	held := g.Emit(ir.OpAtomicCompareExchange, ir.U32, lock, device, g.word(orderedBuffers), g.word(acquire), g.word(1), g.word(0))
	mine := g.Emit(ir.OpIEq, ir.Bool, held, g.word(0))
	const beforeBreak, beforeTest, afterLoop = 0, 1, 2
	form := g.Below(3)
	if form == afterLoop {
		g.Branch(mine, done, retry)
	} else {
		test, yes := g.NewBlock(), g.NewBlock()
		g.Jump(test)
		g.enter(test)
		after := g.heads()
		g.Branch(mine, yes, after)
		g.enter(yes)
		critical()
		g.Jump([...]ir.Block{beforeBreak: done, beforeTest: after}[form])
		g.enter(after)
		g.Jump(retry)
	}
	if g.enter(retry); form == beforeTest {
		g.Branch(mine, done, header)
	} else {
		g.Jump(header)
	}
	g.ssa.Seal(header)
	if g.enter(done); form == afterLoop {
		critical()
	}
	g.scope = outer
}
