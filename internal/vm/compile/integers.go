package compile

// Slots hold floats, so an integer that is no constant becomes the float of the same
// value. That is exact where ranges show it to be small, and refused elsewhere. So is
// a check that ranges cannot decide, since an effect has no way to report a fault.

import (
	"math/bits"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/vm"
)

// maxWhole bounds integers. Below it even a rounded quotient stays on its side of a whole number.
const maxWhole = 1 << 23

const howToBound = "bound a float before converting it, as in int(lane.FMin(lane.FMax(0, x), 3))"

type integerRemover struct {
	emitter
	source *ir.Func
	ranges *analysis.ValueRanges
	made   []ir.Value // by value of source
}

// removeIntegers returns a flat function as one of floats and booleans.
func removeIntegers(f *ir.Func) (*ir.Func, error) {
	r := integerRemover{
		emitter: emitter{ir.Builder{Func: f.Module.Sibling().NewFunc(f.Name, ir.Void), At: ir.Entry}},
		source:  f, ranges: analysis.Ranges(f, cfg.Dominators(f), analysis.RangeOptions{}),
	}
	if err := r.dropChecks(); err != nil {
		return nil, err
	}
	if err := opt.Run(f.Module, []opt.Step{{Pass: opt.DeadCode}}, opt.Options{}); err != nil {
		return nil, err
	}
	r.made = make([]ir.Value, f.NumValues())
	for _, v := range f.Block(ir.Entry).Insts {
		if err := r.rewrite(v); err != nil {
			return nil, err
		}
	}
	r.Return()
	return r.Func, nil
}

var faultCauses = map[launch.FaultKind]string{
	launch.FaultIndex:         "this index may be out of range",
	launch.FaultUnsignedIndex: "this index may be out of range",
	launch.FaultSlice:         "this slice bound may be out of range",
	launch.FaultDivide:        "this integer may be divided by zero",
	launch.FaultOverflow:      "this int may overflow, or come from a NaN (" + howToBound + ")",
	launch.FaultShift:         "this shift count may be negative",
	launch.FaultPanic:         "this may panic",
}

func (r *integerRemover) dropChecks() error {
	f := r.source
	for _, v := range f.Block(ir.Entry).Insts {
		if f.Op(v) != ir.OpCheck {
			continue
		}
		if r.ranges.Int(f.Arg(v, 0)).UMin == 0 {
			return f.Errorf(v, "an effect cannot report a fault, and %s", faultCauses[launch.FaultKind(f.Imm(v))])
		}
		f.Remove(v)
	}
	f.Sweep()
	return nil
}

func (r *integerRemover) rewrite(v ir.Value) error {
	f, in := r.source, r.source.Inst(v)
	r.Source, r.With = in.Source, in.Flags
	if in.Op == ir.OpBitcast && in.Type.IsInt() != f.Type(f.Arg(v, 0)).IsInt() {
		return f.Errorf(v, "an effect cannot work on the bits of a float")
	}
	integers, args := in.Type.IsInt(), make([]ir.Value, 0, 3)
	for _, a := range f.Args(v) {
		if err := r.checkValue(v, a); err != nil {
			return err
		}
		integers, args = integers || f.Type(a).IsInt(), append(args, r.valueFor(a))
	}
	if intrinsic, found := vm.IntrinsicOf(f, v); found {
		r.made[v] = intrinsic.Emit(&r.Builder, args...)
		return nil
	}
	if err := r.checkValue(v, v); err != nil {
		return err
	}
	if !integers {
		r.made[v] = r.Emit(in.Op, in.Type, args...)
		return nil
	}
	r.With = ir.NoContraction
	if r.made[v] = r.integerOp(v, args); r.made[v] == 0 {
		return f.Errorf(v, "an effect keeps integers as floats, and cannot compute %s of these", in.Op)
	}
	return nil
}

// checkValue reports an error at an instruction unless a slot can hold v.
func (r *integerRemover) checkValue(at, v ir.Value) error {
	switch t := r.source.Type(v); {
	case t.IsFloat() && t != ir.F32:
		return r.source.Errorf(at, "an effect has no %d-bit floats", t.Bits())
	case t.IsInt() && (r.ranges.Int(v).SMin <= -maxWhole || r.ranges.Int(v).SMax >= maxWhole):
		return r.source.Errorf(at, "an effect keeps integers as floats, and this one is not known to stay below 2^23: %s", howToBound)
	}
	return nil
}

// valueFor returns what stands for v. An integer is read as signed.
func (r *integerRemover) valueFor(v ir.Value) ir.Value {
	t := r.source.Type(v)
	word, known := r.source.ScalarBits(v)
	switch {
	case !known:
		return r.made[v]
	case t.IsInt():
		return r.float(float32(t.SignExtend(word)))
	}
	return r.Splat(t, word)
}

// sameOnFloats gives the float op for an integer op that reads its arguments as signed.
var sameOnFloats = map[ir.Op]ir.Op{
	ir.OpIAdd: ir.OpFAdd, ir.OpISub: ir.OpFSub, ir.OpIMul: ir.OpFMul, ir.OpINeg: ir.OpFNeg, ir.OpSAbs: ir.OpFAbs,
	ir.OpSMin: ir.OpFMin, ir.OpSMax: ir.OpFMax, ir.OpSelect: ir.OpSelect,
	ir.OpIEq: ir.OpFEq, ir.OpINe: ir.OpFUnordNe, ir.OpSLt: ir.OpFLt, ir.OpSLe: ir.OpFLe,
}

// signedTwins are the ops that give the same as unsigned ones where no argument is negative.
var signedTwins = map[ir.Op]ir.Op{
	ir.OpUMin: ir.OpSMin, ir.OpUMax: ir.OpSMax, ir.OpULt: ir.OpSLt, ir.OpULe: ir.OpSLe, ir.OpUDiv: ir.OpSDiv,
	ir.OpURem: ir.OpSRem, ir.OpSMod: ir.OpSRem, ir.OpLShr: ir.OpAShr, ir.OpUConvert: ir.OpSConvert, ir.OpUToF: ir.OpSToF,
}

// integerOp returns 0 for an op that floats cannot do. The zero of an integer may
// have either sign, until it is converted.
func (r *integerRemover) integerOp(v ir.Value, x []ir.Value) ir.Value {
	f, op, t := r.source, r.source.Op(v), ir.F32
	if f.Type(v) == ir.Bool {
		t = ir.Bool
	}
	first, last := f.Arg(v, 0), f.Arg(v, len(x)-1)
	if twin, found := signedTwins[op]; found && r.ranges.Int(first).SMin >= 0 && r.ranges.Int(last).SMin >= 0 {
		op = twin
	}
	if f.Type(v).IsInt() && r.mayWrap(v) {
		return 0
	}
	if same, found := sameOnFloats[op]; found {
		return r.op(same, t, x...)
	}
	switch op {
	case ir.OpBitcast, ir.OpSConvert:
		if f.Type(v).IsInt() && f.Type(first).IsInt() {
			return x[0]
		}
	case ir.OpSToF:
		return r.op(ir.OpFAdd, t, x[0], r.float(0))
	case ir.OpFToS, ir.OpFToU:
		return r.truncate(op, r.ranges.Float(first), x[0])
	case ir.OpSDiv, ir.OpSRem:
		if r.ranges.Int(last).UMin == 0 {
			return 0
		}
		quotient := r.op(ir.OpTrunc, t, r.op(ir.OpFDiv, t, x[0], x[1]))
		if op == ir.OpSDiv {
			return quotient
		}
		return r.op(ir.OpFSub, t, x[0], r.op(ir.OpFMul, t, quotient, x[1]))
	case ir.OpNot:
		return r.op(ir.OpFSub, t, r.float(-1), x[0])
	case ir.OpShl, ir.OpAShr, ir.OpAnd:
		return r.withPowerOfTwo(op, v, x)
	}
	return 0
}

// mayWrap reports whether an integer result may differ from the one on whole numbers. Sums
// of small integers cannot pass 32 bits, but they can pass 16, and a product can wrap back to a small number.
func (r *integerRemover) mayWrap(v ir.Value) bool {
	f, op := r.source, r.source.Op(v)
	magnitude := func(v ir.Value) int64 { return max(-r.ranges.Int(v).SMin, r.ranges.Int(v).SMax) }
	switch {
	case op == ir.OpSelect, op == ir.OpBitcast:
		return false
	case f.Type(v).Bits() < 32:
		return true
	case op == ir.OpIMul:
		return magnitude(f.Arg(v, 0))*magnitude(f.Arg(v, 1)) >= maxWhole
	case op == ir.OpShl:
		return magnitude(f.Arg(v, 0))<<min(magnitude(f.Arg(v, 1)), 32) >= maxWhole
	}
	return false
}

func (r *integerRemover) truncate(op ir.Op, from analysis.Float, x ir.Value) ir.Value {
	if from.Max >= maxWhole || op == ir.OpFToS && from.Min <= -maxWhole {
		return 0
	}
	if op == ir.OpFToU {
		x = r.op(ir.OpFMax, ir.F32, r.float(0), x)
	} else if from.NaN {
		x = r.pick(r.op(ir.OpFEq, ir.Bool, x, x), x, r.float(0))
	}
	return r.op(ir.OpTrunc, ir.F32, x)
}

// withPowerOfTwo does a shift by a constant, or keeps some low bits.
func (r *integerRemover) withPowerOfTwo(op ir.Op, v ir.Value, x []ir.Value) ir.Value {
	n, known := r.source.ScalarBits(r.source.Arg(v, 1))
	if op == ir.OpAnd && !known {
		n, known = r.source.ScalarBits(r.source.Arg(v, 0))
		x[0] = x[1]
	}
	if op == ir.OpAnd {
		n, known = uint64(bits.Len64(n)), known && n&(n+1) == 0
	}
	if !known || n >= 32 {
		return 0
	}
	power := float32(uint64(1) << n)
	if op == ir.OpShl {
		return r.op(ir.OpFMul, ir.F32, x[0], r.float(power))
	}
	high := r.op(ir.OpFloor, ir.F32, r.op(ir.OpFMul, ir.F32, x[0], r.float(1/power)))
	if op == ir.OpAShr {
		return high
	}
	return r.op(ir.OpFSub, ir.F32, x[0], r.op(ir.OpFMul, ir.F32, high, r.float(power)))
}
