package portable

// The decoder is an [fmath.Machine], so a sine becomes the steps of its one definition.

import "github.com/weft/weft/internal/ir"

func (d *decoder) Const(bits uint32) value { return d.inputOf(source{literalInput, bits}) }

func (d *decoder) Add(a, b value) value       { return d.apply(ir.OpFAdd, a, b) }
func (d *decoder) Sub(a, b value) value       { return d.apply(ir.OpFSub, a, b) }
func (d *decoder) Mul(a, b value) value       { return d.apply(ir.OpFMul, a, b) }
func (d *decoder) Div(a, b value) value       { return d.apply(ir.OpFDiv, a, b) }
func (d *decoder) Fma(a, b, c value) value    { return d.apply(ir.OpFma, a, b, c) }
func (d *decoder) Sqrt(a value) value         { return d.apply(ir.OpSqrt, a) }
func (d *decoder) Neg(a value) value          { return d.apply(ir.OpFNeg, a) }
func (d *decoder) Abs(a value) value          { return d.apply(ir.OpFAbs, a) }
func (d *decoder) Floor(a value) value        { return d.apply(ir.OpFloor, a) }
func (d *decoder) RoundEven(a value) value    { return d.apply(ir.OpRoundEven, a) }
func (d *decoder) Min(a, b value) value       { return d.apply(ir.OpFMin, a, b) }
func (d *decoder) Max(a, b value) value       { return d.apply(ir.OpFMax, a, b) }
func (d *decoder) Less(a, b value) value      { return d.apply(ir.OpFLt, a, b) }
func (d *decoder) LessEq(a, b value) value    { return d.apply(ir.OpFLe, a, b) }
func (d *decoder) Eq(a, b value) value        { return d.apply(ir.OpFEq, a, b) }
func (d *decoder) IAdd(a, b value) value      { return d.apply(ir.OpIAdd, a, b) }
func (d *decoder) ISub(a, b value) value      { return d.apply(ir.OpISub, a, b) }
func (d *decoder) IMul(a, b value) value      { return d.apply(ir.OpIMul, a, b) }
func (d *decoder) UMulHi(a, b value) value    { return d.apply(ir.OpUMulHi, a, b) }
func (d *decoder) And(a, b value) value       { return d.apply(ir.OpAnd, a, b) }
func (d *decoder) Or(a, b value) value        { return d.apply(ir.OpOr, a, b) }
func (d *decoder) Xor(a, b value) value       { return d.apply(ir.OpXor, a, b) }
func (d *decoder) Shl(a, b value) value       { return d.apply(ir.OpShl, a, b) }
func (d *decoder) LShr(a, b value) value      { return d.apply(ir.OpLShr, a, b) }
func (d *decoder) AShr(a, b value) value      { return d.apply(ir.OpAShr, a, b) }
func (d *decoder) SMin(a, b value) value      { return d.apply(ir.OpSMin, a, b) }
func (d *decoder) SMax(a, b value) value      { return d.apply(ir.OpSMax, a, b) }
func (d *decoder) IEq(a, b value) value       { return d.apply(ir.OpIEq, a, b) }
func (d *decoder) SLess(a, b value) value     { return d.apply(ir.OpSLt, a, b) }
func (d *decoder) ULess(a, b value) value     { return d.apply(ir.OpULt, a, b) }
func (d *decoder) IntToFloat(a value) value   { return d.apply(ir.OpSToF, a) }
func (d *decoder) Select(a, b, c value) value { return d.apply(ir.OpSelect, a, b, c) }

func (d *decoder) Rare(cond, usual value, compute func() value) value {
	r := d.enter(cond)
	rare := d.within(r, compute())
	d.region = r.parent
	return d.scatter(usual, rare, r)
}
