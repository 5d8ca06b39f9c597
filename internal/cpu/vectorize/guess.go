package vectorize

// Questions about all lanes of a strided value, answered with scalar comparisons
// of its least and its greatest lane.

import (
	"math"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// maxSpan bounds the distance between lanes that one span covers.
const maxSpan = 1 << 24

// span covers the lanes of one or more vectors: they are low plus at most width, modulo 2^32.
type span struct {
	low   affine
	width int32
}

// spans covers a strided value with as few spans as it can, or with none if its lanes are far apart.
func (v *vectorizer) spans(x ir.Value) []span {
	reach := int64(v.shape(x).Stride) * (mir.Lanes - 1)
	if reach < -maxSpan || reach > maxSpan {
		return nil
	}
	spans := make([]span, 0, frame.MaxVectors)
	for k := range v.Geometry.Vectors {
		next := span{v.scalar(x, k), int32(max(reach, -reach))}
		next.low.add += int32(min(reach, 0))
		if k > 0 {
			last := &spans[len(spans)-1]
			if gap := next.low.add - last.low.add; next.low.reg == last.low.reg && gap >= -maxSpan && gap <= maxSpan {
				last.low.add, last.width = last.low.add+min(gap, 0), max(last.width, gap+next.width)-min(gap, 0)
				continue
			}
		}
		spans = append(spans, next)
	}
	return spans
}

func (v *vectorizer) highest(s span) mir.Value {
	return v.register(affine{s.low.reg, s.low.add + s.width})
}

// unwrapped holds if the lanes of a span are in order, for a signed or an unsigned comparison.
func (v *vectorizer) unwrapped(s span, cond mir.Cond) mir.Comparison {
	if s.width == 0 {
		return mir.Comparison{Cond: mir.Eq, A: v.Const(0), B: v.Const(0)}
	}
	if cond >= mir.SLt {
		return mir.Comparison{Cond: mir.SLe, A: v.register(s.low), B: v.Const(math.MaxInt32 - s.width)}
	}
	return mir.Comparison{Cond: mir.ULe, A: v.register(s.low), B: v.Const(^s.width)}
}

// throughout appends comparisons which imply that every lane of s is in the given order to bound.
func (v *vectorizer) throughout(tests []mir.Comparison, s span, cond mir.Cond, bound mir.Value) []mir.Comparison {
	switch cond {
	case mir.ULt: // a bounds check: what depends on the bound alone is computed once
		width := v.Const(s.width)
		room := v.Choose(mir.Comparison{Cond: mir.UGt, A: bound, B: width}, v.Scalar(mir.Sub, bound, width), v.Const(0))
		if s.width == 0 {
			room = bound
		}
		return append(tests, mir.Comparison{Cond: cond, A: v.register(s.low), B: room})
	case mir.ULe, mir.SLt, mir.SLe:
		return append(tests, v.unwrapped(s, cond), mir.Comparison{Cond: cond, A: v.highest(s), B: bound})
	}
	return append(tests, v.unwrapped(s, cond), mir.Comparison{Cond: cond, A: v.register(s.low), B: bound})
}

// sides splits the arguments of x into the strided one and the uniform one, and
// turns cond, which compares the first with the second, to match.
func (v *vectorizer) sides(x ir.Value, cond mir.Cond) (strided, bound ir.Value, turned mir.Cond) {
	a, b := v.f.Arg(x, 0), v.f.Arg(x, 1)
	if v.shape(a).Kind == shape.Uniform {
		return b, a, cond.Mirrored()
	}
	return a, b, cond
}

// everywhere appends comparisons which imply that cond holds in every lane. It
// fails if only a vector can tell.
func (v *vectorizer) everywhere(tests []mir.Comparison, cond ir.Value) (_ []mir.Comparison, found bool) {
	f := v.f
	if s := v.shape(cond); s.Kind != shape.Varying {
		for k := range v.count(s) {
			tests = append(tests, v.IsSet(v.register(v.scalar(cond, k))))
		}
		return tests, true
	}
	if v.values[cond].form != deferred || v.shapes.Escapes(f.BlockOf(cond), v.block) != 0 {
		return tests, false
	}
	if f.Op(cond) == ir.OpAnd {
		if tests, found = v.everywhere(tests, f.Arg(cond, 0)); !found {
			return tests, false
		}
		return v.everywhere(tests, f.Arg(cond, 1))
	}
	order, compares := conditions[f.Op(cond)]
	if !compares {
		return v.farFromOverflow(tests, cond)
	}
	strided, bound, order := v.sides(cond, order)
	spans := v.spans(strided)
	if spans == nil || v.shape(bound).Kind != shape.Uniform {
		return tests, false
	}
	for _, s := range spans {
		tests = v.throughout(tests, s, order, v.register(v.scalar(bound, 0)))
	}
	return tests, true
}

// farFromOverflow appends comparisons which imply that a test for overflow holds in
// every lane. They ask for more than it does, so that operands which differ by a
// small constant can share one.
func (v *vectorizer) farFromOverflow(tests []mir.Comparison, fits ir.Value) (_ []mir.Comparison, found bool) {
	const slack = 1 << 12
	op, operands := v.f.Op(fits), v.f.Args(fits)
	magnitude := int64(1 << 30) // that no operand reaches
	if op == ir.OpSMulFits || op == ir.OpUMulFits {
		factor, known := v.f.ScalarBits(operands[1])
		if !known || factor == 0 || factor > 1<<16 {
			return tests, false
		}
		magnitude, operands = magnitude/int64(factor), operands[:1]
	}
	for _, operand := range operands {
		spans := v.spans(operand)
		if spans == nil {
			return tests, false
		}
		for _, s := range spans {
			low, high := -magnitude, magnitude-int64(s.width)
			if op == ir.OpUAddFits || op == ir.OpUMulFits {
				low = 0
			} else if s.low.reg != 0 && s.low.add > -slack && s.low.add < slack && s.width < slack {
				s.low.add, low, high = 0, -magnitude+slack, magnitude-2*slack
			}
			if high <= low {
				return tests, false
			}
			s.low.add -= int32(low)
			tests = append(tests, mir.Comparison{Cond: mir.ULt, A: v.register(s.low), B: v.Const(int32(high - low))})
		}
	}
	return tests, true
}

// guess emits an instruction in [shape.Result.Guessed], with the guards that it needs.
func (v *vectorizer) guess(x ir.Value) held {
	op := v.f.Op(x)
	cond, compares := conditions[op]
	strided, other, cond := v.sides(x, cond)
	bound, spans := v.register(v.scalar(other, 0)), v.spans(strided)
	guardAll := func(order mir.Cond) {
		for _, s := range spans {
			for _, test := range v.throughout(nil, s, order, bound) {
				v.Guard(test)
			}
		}
	}
	switch {
	case compares && cond > mir.Ne && v.shapes.Expected[x]:
		guardAll(cond)
		return uniform(affine{add: -1})
	case compares:
		return uniform(v.affineOf(v.guessAgreement(spans, cond, bound)))
	case op == ir.OpUMin || op == ir.OpUMax || op == ir.OpSMin || op == ir.OpSMax:
		guardAll(picksFirst[op])
		return v.values[strided]
	}
	h := held{form: inScalars}
	for k := range v.Geometry.Vectors {
		h.scalars[k] = v.guessDivision(op, v.scalar(strided, k), spans, bound)
		if op == ir.OpUDiv || op == ir.OpSDiv {
			v.Guard(mir.Comparison{Cond: mir.Eq, A: v.register(h.scalars[k]), B: v.register(h.scalars[0])})
			h.scalars[k] = h.scalars[0]
		}
	}
	return h
}

// guessAgreement returns the outcome of a comparison that no span straddles.
func (v *vectorizer) guessAgreement(spans []span, cond mir.Cond, bound mir.Value) mir.Value {
	var outcome mir.Value
	for i, s := range spans {
		low := v.register(s.low)
		// The outcome changes just below the bound, just above it, or both.
		from, width := s.low, s.width
		switch cond {
		case mir.Eq, mir.Ne:
			width++
		case mir.ULt, mir.UGe, mir.SLt, mir.SGe:
			from.add++
		}
		if s.width > 0 {
			v.Guard(mir.Comparison{Cond: mir.UGe, A: v.Scalar(mir.Sub, bound, v.register(from)), B: v.Const(width)})
			v.Guard(v.unwrapped(s, cond))
		}
		if test := v.Test(mir.Comparison{Cond: cond, A: low, B: bound}); i == 0 {
			outcome = test
		} else {
			v.Guard(mir.Comparison{Cond: mir.Eq, A: test, B: outcome})
		}
	}
	return outcome
}

// guessDivision divides the first lane of a vector, given that all of its span has one quotient.
func (v *vectorizer) guessDivision(op ir.Op, first affine, spans []span, divisor mir.Value) affine {
	var s span
	for _, s = range spans {
		if s.low.reg == first.reg && uint32(first.add-s.low.add) <= uint32(s.width) {
			break
		}
	}
	low := v.register(s.low)
	v.Guard(mir.Comparison{Cond: mir.ULt, A: low, B: v.Const(math.MaxInt32 - s.width)}) // so signs do not matter
	rest := v.affineOf(v.scalarOp(ir.OpURem, low, divisor, 0))
	v.Guard(mir.Comparison{Cond: mir.SLt, A: v.highest(span{rest, s.width}), B: divisor})
	v.Guard(mir.Comparison{Cond: mir.SGt, A: divisor, B: v.Const(0)})
	if op != ir.OpUDiv && op != ir.OpSDiv {
		return affine{rest.reg, rest.add + first.add - s.low.add}
	}
	return v.affineOf(v.scalarOp(ir.OpUDiv, low, divisor, 0))
}
