package vulkanize

// Appends and reductions, by atomics. So records come in any order, and a sum of
// floats is rounded after each term, in any order.

import (
	"math"

	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/ir"
)

// appendRecord counts every record, and the bound on the element keeps out those that do not fit.
func (t *translator) appendRecord(buffer pointer, record []ir.Leaf) {
	count := t.wordAt(t.status, t.word(uint32(buffer.variable.place.Count)/4))
	t.store(t.part(t.part(buffer, t.word(0)), t.atomic(ir.OpAtomicAdd, count, t.word(1))), record)
}

var integerReductions = [...]ir.Op{
	collect.IntSum: ir.OpAtomicAdd,
	collect.SMin:   ir.OpAtomicSMin, collect.SMax: ir.OpAtomicSMax,
	collect.UMin: ir.OpAtomicUMin, collect.UMax: ir.OpAtomicUMax,
}

func (t *translator) reduce(in ir.Inst, buffer pointer, value ir.Value) {
	word := t.wordAt(buffer.variable, t.word(0))
	switch reduction := collect.Reduction(in.Imm); reduction {
	case collect.FloatSum:
		t.retry(word, ir.F32, func(old ir.Value) ir.Value { return t.op(ir.OpFAdd, old, value) })
	case collect.FloatMin:
		t.extremeFloat(word, value, ir.OpAtomicSMin, ir.OpAtomicUMax, math.MaxUint32)
	case collect.FloatMax:
		t.extremeFloat(word, value, ir.OpAtomicSMax, ir.OpAtomicUMin, math.MaxInt32)
	default:
		t.atomic(integerReductions[reduction], word, value)
	}
}

// extremeFloat uses the order of floats' bits: as signed integers for a positive
// value, and as unsigned ones, reversed, for a negative. A NaN is replaced by the
// one that is beyond all else in that order, so that it wins as in Go.
func (e *emitter) extremeFloat(word, value ir.Value, ifPositive, ifNegative ir.Op, winningNaN uint32) {
	const infinity = 0x7f800000
	bits := e.as(ir.U32, value)
	bits = e.pick(e.test(ir.OpULt, e.word(infinity), e.op(ir.OpAnd, bits, e.word(math.MaxInt32))), e.word(winningNaN), bits)
	negative := e.isNegative(bits)
	e.onlyIf(negative, func() { e.atomic(ifNegative, word, bits) })
	e.onlyIf(e.op(ir.OpNot, negative), func() { e.atomic(ifPositive, word, bits) })
}
