package vulkanize

// Short ways to write code.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// emitter appends to a function whose only scalars are Bool, U32, U64, F32 and F64.
type emitter struct{ ir.Builder }

func (e *emitter) word(n uint32) ir.Value   { return e.Splat(ir.U32, uint64(n)) }
func (e *emitter) float(x float32) ir.Value { return e.Const(e.Module.Float32(x)) }

// like and floatLike return a constant of the type of v.
func (e *emitter) like(v ir.Value, n uint64) ir.Value       { return e.Splat(e.Type(v), n) }
func (e *emitter) floatLike(v ir.Value, x float64) ir.Value { return e.like(v, e.Type(v).FloatBits(x)) }

// resize gives an unsigned integer another width, by OpUConvert or OpSConvert.
func (e *emitter) resize(op ir.Op, t ir.Type, x ir.Value) ir.Value {
	if e.Type(x) == t {
		return x
	}
	return e.Emit(op, t, x)
}

// op emits an op whose result has the type of its first argument.
func (e *emitter) op(op ir.Op, args ...ir.Value) ir.Value {
	return e.Emit(op, e.Type(args[0]), args...)
}

func (e *emitter) test(op ir.Op, a, b ir.Value) ir.Value { return e.Emit(op, ir.Bool, a, b) }

func (e *emitter) pick(cond, yes, no ir.Value) ir.Value {
	return e.Emit(ir.OpSelect, e.Type(yes), cond, yes, no)
}

// as reads the bits of a number as another type. It keeps the low ones, or adds zeros, if that has another width.
func (e *emitter) as(t ir.Type, v ir.Value) ir.Value {
	switch from := e.Type(v); {
	case from == t:
		return v
	case from.Bits() != t.Bits():
		return e.as(t, e.Emit(ir.OpUConvert, ir.IntType(t.Bits(), false), e.as(ir.IntType(from.Bits(), false), v)))
	}
	return e.Emit(ir.OpBitcast, t, v)
}

// join combines two values, of which either may be absent.
func (e *emitter) join(op ir.Op, a, b ir.Value) ir.Value {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return e.op(op, a, b)
}

// atomic emits a relaxed atomic.
func (e *emitter) atomic(op ir.Op, pointer ir.Value, values ...ir.Value) ir.Value {
	scope, result := spv.ScopeDevice, e.Module.Elem(e.Type(pointer))
	if e.Module.Type(e.Type(pointer)).Storage == spv.StorageClassWorkgroup {
		scope = spv.ScopeWorkgroup
	}
	args := []ir.Value{pointer, e.word(uint32(scope)), e.word(0)}
	switch op {
	case ir.OpAtomicCompareExchange:
		args = append(args, e.word(0))
	case ir.OpAtomicStore:
		result = ir.Void
	}
	return e.Emit(op, result, append(args, values...)...)
}

// inEntry emits at the end of the entry block, which dominates everything.
func (e *emitter) inEntry(emit func()) {
	at := e.At
	e.At = ir.Entry
	emit()
	e.At = at
}

// ownBlock moves on to a new block, since this one may head a loop already.
func (e *emitter) ownBlock() {
	next := e.NewBlock()
	e.Jump(next)
	e.At = next
}

// when emits body behind a branch on cond, or plainly if there is no cond. It
// returns the values that body returns, which are zero where it did not run.
func (e *emitter) when(cond ir.Value, body func() []ir.Value) []ir.Value {
	if cond == 0 {
		return body()
	}
	e.ownBlock()
	then, merge := e.NewBlock(), e.NewBlock()
	e.Block(e.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	e.Branch(cond, then, merge)
	e.At = then
	values := body()
	if e.Block(e.At).Term == 0 {
		e.Jump(merge)
	}
	e.At = merge
	for i, v := range values {
		values[i] = e.Emit(ir.OpPhi, e.Type(v), e.Splat(e.Type(v), 0), v)
	}
	return values
}

// onlyIf is when for a body that gives nothing. The body may return from the function.
func (e *emitter) onlyIf(cond ir.Value, body func()) {
	e.when(cond, func() []ir.Value {
		body()
		return nil
	})
}

// loop emits: for x := start; goOn(x); x = step(x) {}.
func (e *emitter) loop(start ir.Value, goOn, step func(x ir.Value) ir.Value) {
	e.ownBlock()
	header, body, latch, after := e.At, e.NewBlock(), e.NewBlock(), e.NewBlock()
	e.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: after, Continue: latch}
	x := e.Emit(ir.OpPhi, e.Type(start))
	e.Branch(goOn(x), body, after)
	e.At = body
	e.SetArgs(x, start, step(x))
	e.Jump(latch)
	e.At = latch
	e.Jump(header)
	e.At = after
}

// each emits a loop over start, start+stride and so on, below end.
func (e *emitter) each(start ir.Value, end, stride uint32, body func(i ir.Value)) {
	e.loop(start, func(i ir.Value) ir.Value { return e.test(ir.OpULt, i, e.word(end)) }, func(i ir.Value) ir.Value {
		body(i)
		return e.op(ir.OpIAdd, i, e.word(stride))
	})
}
