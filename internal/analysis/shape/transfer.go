package shape

// The shape of each instruction, from those of its arguments. Where the result is
// strided, its first lane is the op applied to the first lanes of the arguments.

import (
	"math/bits"

	"github.com/weft/weft/internal/ir"
)

const (
	// maxGuessedStride keeps a chunk narrow enough that a bound seldom falls inside it.
	maxGuessedStride = 64
	// minGuessedPeriod is the least constant divisor whose multiples seldom do.
	minGuessedPeriod = 256
)

var varying = Shape{Kind: Varying}

// OnScalars reports whether an op of integers or booleans can be done on one scalar for each vector.
func OnScalars(op ir.Op) bool {
	switch op {
	case ir.OpIAdd, ir.OpISub, ir.OpIMul, ir.OpINeg, ir.OpUMulHi, ir.OpSMulHi, ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpSMod,
		ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax, ir.OpSAbs, ir.OpAnd, ir.OpOr, ir.OpXor, ir.OpNot, ir.OpShl, ir.OpLShr, ir.OpAShr,
		ir.OpIEq, ir.OpINe, ir.OpULt, ir.OpULe, ir.OpSLt, ir.OpSLe, ir.OpSelect,
		ir.OpSAddFits, ir.OpSSubFits, ir.OpSMulFits, ir.OpUAddFits, ir.OpUMulFits:
		return true
	}
	return false
}

func (r *Result) transfer(v ir.Value, b ir.Block) Shape {
	f, op := r.Func, r.Func.Op(v)
	r.Guessed[v] = false
	switch op {
	case ir.OpLaunch, ir.OpChunk:
		return r.config.Input(v)
	case ir.OpBallot, ir.OpReadLane, ir.OpCombineLanes:
		return r.acrossLanes(v, b)
	case ir.OpLoadAt, ir.OpAtomicAt:
		kind, index, cond := Strided, r.At(f.Arg(v, 0), b), r.At(f.Arg(v, 1), b)
		if buffer := f.ChosenBuffer(v); buffer != 0 {
			cond = merge(cond, r.At(buffer, b))
		}
		if index.Kind == Uniform && cond.Kind == Uniform {
			kind = Uniform
		}
		if op == ir.OpAtomicAt || f.Address(v).Space == ir.SpacePrivate || !index.IsScalar() || !cond.IsScalar() ||
			kind == Strided && f.Type(v) == ir.F32 {
			return varying
		}
		return Shape{Kind: kind}
	}
	if f.Type(v) == ir.Void {
		return Shape{}
	}
	var args [3]Shape
	result := Shape{}
	for i, a := range f.Args(v) {
		s := r.At(a, b)
		if result.Kind, result.Sweeps = max(result.Kind, s.Kind), result.Sweeps || s.Sweeps; i < len(args) {
			args[i] = s
		}
	}
	switch {
	case result.Kind == Varying:
		return varying
	case !OnScalars(op) || f.Type(v) == ir.F32:
		if result.Kind == Uniform {
			return Shape{}
		}
		return varying
	}
	if guess, made := r.guess(v, args[0], args[1]); made {
		r.Guessed[v] = true
		return guess
	}
	return r.arithmetic(v, result, args)
}

// acrossLanes gives the shape of a subgroup operation. Even of a uniform value,
// the result depends on which lanes of each vector are active.
func (r *Result) acrossLanes(v ir.Value, b ir.Block) Shape {
	agrees := true
	switch f := r.Func; f.Op(v) {
	case ir.OpReadLane:
		agrees = r.At(f.Arg(v, 1), b).IsScalar()
	case ir.OpCombineLanes: // lanes that add two NaNs in opposite orders get different bits
		c := ir.CombinationOf(f.Imm(v))
		agrees = c.Scan == ir.NoScan && int32(c.Cluster) == r.config.Lanes && !c.OnFloats()
	}
	switch {
	case !agrees:
		return varying
	case r.config.OneVector:
		return Shape{}
	}
	return Shape{Kind: Strided}
}

// arithmetic completes the shape of an integer op whose arguments do not vary freely.
func (r *Result) arithmetic(v ir.Value, s Shape, args [3]Shape) Shape {
	f, x, y := r.Func, args[0], args[1]
	var constant uint64
	known := false
	if len(f.Args(v)) == 2 {
		if constant, known = f.ScalarBits(f.Arg(v, 1)); !known && f.Op(v).Is(ir.Commutative) {
			if constant, known = f.ScalarBits(f.Arg(v, 0)); known {
				x, y = y, x
			}
		}
	}
	// The lanes of x differ from its first in the low bits alone, if those are clear there.
	low := uint8(bits.Len32(uint32(x.Stride * (r.config.Lanes - 1))))
	confined := x.Stride >= 0 && x.Stride < 1<<maxZeros && low <= x.Zeros && y.Stride == 0
	lowBits := uint64(1)<<low - 1
	scalar := x.Stride == 0 && y.Stride == 0 && args[2].Stride == 0

	switch op := f.Op(v); {
	case op == ir.OpIAdd:
		s.Stride, s.Zeros = x.Stride+y.Stride, min(x.Zeros, y.Zeros)
	case op == ir.OpISub:
		s.Stride, s.Zeros = x.Stride-y.Stride, min(x.Zeros, y.Zeros)
	case op == ir.OpINeg:
		s.Stride, s.Zeros = -x.Stride, x.Zeros
	case op == ir.OpNot:
		s.Stride = -x.Stride
	case op == ir.OpIMul && (known || scalar):
		s.Stride, s.Zeros = x.Stride*int32(constant), min(x.Zeros+y.Zeros, maxZeros)
	case op == ir.OpShl && known:
		s.Stride, s.Zeros = x.Stride<<(constant%32), min(x.Zeros+uint8(constant%32), maxZeros)
	case op == ir.OpSelect && x.Stride == 0 && y.Stride == args[2].Stride:
		s.Stride, s.Zeros = y.Stride, min(y.Zeros, args[2].Zeros)
	case op == ir.OpAnd && confined && (low == 0 || known && constant&lowBits == lowBits):
		s.Stride, s.Zeros, s.Sweeps = x.Stride, max(x.Zeros, y.Zeros), s.Sweeps && constant+1 >= minGuessedPeriod
	case op == ir.OpAnd && confined && y.Zeros >= low:
		s.Zeros, s.Sweeps = max(x.Zeros, y.Zeros), false
	case (op == ir.OpOr || op == ir.OpXor) && confined && y.Zeros >= low:
		s.Stride, s.Zeros = x.Stride, min(x.Zeros, y.Zeros)
	case op == ir.OpURem && confined && y.Zeros >= low:
		s.Stride, s.Zeros, s.Sweeps = x.Stride, min(x.Zeros, y.Zeros), s.Sweeps && (!known || constant >= minGuessedPeriod)
	case op == ir.OpUDiv && confined && y.Zeros >= low:
	case (op == ir.OpLShr || op == ir.OpAShr) && confined && known && constant%32 >= uint64(low):
	case !scalar:
		return varying
	}
	return s
}

// guess assumes that a bound which is fixed for the chunk does not fall inside it.
func (r *Result) guess(v ir.Value, x, y Shape) (Shape, bool) {
	f := r.Func
	if !r.repeatable[v] || len(f.Args(v)) != 2 || f.Type(f.Arg(v, 0)) != ir.U32 {
		return varying, false
	}
	bound, swapped := f.Arg(v, 1), x.Kind == Uniform
	if swapped {
		x, y, bound = y, x, f.Arg(v, 0)
	}
	if x.Kind != Strided || !x.Sweeps || x.Stride < -maxGuessedStride || x.Stride > maxGuessedStride || y.Kind != Uniform || y.Sweeps {
		return varying, false
	}
	// A bound that an inner loop moves would meet every chunk sooner or later.
	if !r.isFixed(bound) {
		return varying, false
	}
	constant, known := f.ScalarBits(bound)
	switch f.Op(v) {
	case ir.OpIEq, ir.OpINe, ir.OpULt, ir.OpULe, ir.OpSLt, ir.OpSLe:
		return Shape{}, true
	case ir.OpUMin, ir.OpUMax, ir.OpSMin, ir.OpSMax:
		return x, x.Stride != 0
	case ir.OpURem, ir.OpSRem, ir.OpSMod:
		return Shape{Kind: Strided, Sweeps: true, Stride: 1}, !swapped && x.Stride == 1 && (!known || constant >= minGuessedPeriod) && y.Zeros < 3
	case ir.OpUDiv, ir.OpSDiv:
		return Shape{Sweeps: true}, !swapped && x.Stride == 1 && (!known || constant >= minGuessedPeriod) && y.Zeros < 3
	}
	return varying, false
}

// isFixed reports whether a uniform value stays the same while a chunk runs. It
// looks a short way into inner loops, since nothing has been hoisted out of them.
func (r *Result) isFixed(v ir.Value) bool {
	f, start := r.Func, r.Func.BlockOf(r.chunk)
	var room [16]ir.Value
	work := append(room[:0], v)
	for budget := len(room); len(work) > 0; budget-- {
		v, work = work[len(work)-1], work[:len(work)-1]
		if at := f.BlockOf(v); at == 0 || r.Loops.Of(at) == 0 || r.Loops.Contains(r.Loops.Of(at), start) {
			continue
		}
		if budget <= 0 || f.Op(v) == ir.OpPhi {
			return false
		}
		work = append(work, f.Args(v)...)
	}
	return true
}
