package build

// Go's operators, and its min and max.

import (
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// variants are the instructions for one operation, by the type of its operands. It is not defined where there is none.
type variants struct{ boolean, signed, unsigned, float ir.Op }

func arithmetic(integer, float ir.Op) variants {
	return variants{signed: integer, unsigned: integer, float: float}
}

func bitwise(op ir.Op) variants { return variants{boolean: op, signed: op, unsigned: op} }

func (v variants) of(t Type) ir.Op {
	switch types[t].class {
	case booleans:
		return v.boolean
	case signed:
		return v.signed
	case unsigned:
		return v.unsigned
	}
	return v.float
}

// choose checks the operands of an operation, and picks its instruction.
func (b *Builder) choose(v variants, operands ...Value) (op ir.Op, ok bool) {
	op, defined := v.of(operands[0].typ), anyType|vectors
	if op == ir.OpNone {
		defined = 0
	}
	return op, b.checkOperands(defined, operands...)
}

func (b *Builder) emit(op ir.Op, t Type, operands ...Value) Value {
	return b.byLane(t, func(lane int) ir.Value {
		args := make([]ir.Value, 0, 3)
		for _, x := range operands {
			args = append(args, x.lane(lane))
		}
		return b.code.Emit(op, t.inIR(), args...)
	})
}

func (b *Builder) integer(t Type, n uint64) Value {
	return b.everywhere(t, b.code.Splat(t.inIR(), n))
}

// apply adds an operation whose result has the type of its operands. Like the
// other helpers here, it does nothing unless ok, which is what begin returned.
func (b *Builder) apply(ok bool, v variants, operands ...Value) Value {
	if ok {
		if op, defined := b.choose(v, operands...); defined {
			return b.emit(op, operands[0].typ, operands...)
		}
	}
	return Value{}
}

func (b *Builder) compare(ok bool, v variants, x, y Value) Value {
	if ok && b.checkOperands(anyType, x, y) {
		if op, defined := b.choose(v, x, y); defined {
			return b.emit(op, Bool, x, y)
		}
	}
	return Value{}
}

// Add returns x + y.
func (b *Builder) Add(x, y Value) Value {
	return b.apply(b.begin("Add", x, y), arithmetic(ir.OpIAdd, ir.OpFAdd), x, y)
}

// Sub returns x - y.
func (b *Builder) Sub(x, y Value) Value {
	return b.apply(b.begin("Sub", x, y), arithmetic(ir.OpISub, ir.OpFSub), x, y)
}

// Mul returns x * y.
func (b *Builder) Mul(x, y Value) Value {
	return b.apply(b.begin("Mul", x, y), arithmetic(ir.OpIMul, ir.OpFMul), x, y)
}

// Neg returns -x.
func (b *Builder) Neg(x Value) Value {
	return b.apply(b.begin("Neg", x), arithmetic(ir.OpINeg, ir.OpFNeg), x)
}

// Div returns x / y. The run fails if y is an integer and zero.
func (b *Builder) Div(x, y Value) Value {
	return b.divide(b.begin("Div", x, y), variants{signed: ir.OpSDiv, unsigned: ir.OpUDiv, float: ir.OpFDiv}, x, y)
}

// Rem returns x % y for integers. The run fails if y is zero.
func (b *Builder) Rem(x, y Value) Value {
	return b.divide(b.begin("Rem", x, y), variants{signed: ir.OpSRem, unsigned: ir.OpURem}, x, y)
}

func (b *Builder) divide(ok bool, v variants, x, y Value) Value {
	if ok && y.typ.is(integers) {
		gokernel.Check(&b.code, launch.FaultDivide, b.emit(ir.OpINe, Bool, y, b.integer(y.typ, 0)).id, 0, 0)
	}
	return b.apply(ok, v, x, y)
}

// And returns x & y for integers. For Bools it returns x && y, but both have been computed.
func (b *Builder) And(x, y Value) Value {
	return b.apply(b.begin("And", x, y), bitwise(ir.OpAnd), x, y)
}

// Or returns x | y for integers. For Bools it returns x || y, but both have been computed.
func (b *Builder) Or(x, y Value) Value {
	return b.apply(b.begin("Or", x, y), bitwise(ir.OpOr), x, y)
}

// Xor returns x ^ y for integers, and x != y for Bools.
func (b *Builder) Xor(x, y Value) Value {
	return b.apply(b.begin("Xor", x, y), bitwise(ir.OpXor), x, y)
}

// Not returns ^x for an integer, and !x for a Bool.
func (b *Builder) Not(x Value) Value {
	return b.apply(b.begin("Not", x), bitwise(ir.OpNot), x)
}

// Shl returns x << count. The count is of any integer type, and the run fails if it is negative.
func (b *Builder) Shl(x, count Value) Value {
	return b.shift(b.begin("Shl", x, count), arithmetic(ir.OpShl, ir.OpNone), x, count)
}

// Shr returns x >> count, which keeps the sign of a signed x. The count is as for [Builder.Shl].
func (b *Builder) Shr(x, count Value) Value {
	return b.shift(b.begin("Shr", x, count), variants{signed: ir.OpAShr, unsigned: ir.OpLShr}, x, count)
}

// shift makes up for the instructions, which take the count modulo the width.
func (b *Builder) shift(ok bool, v variants, x, count Value) Value {
	if !ok || !b.checkOperands(integers, x) || !b.checkInteger("count", count) {
		return Value{}
	}
	count = b.toWord(count)
	if count.typ == Int32 {
		gokernel.Check(&b.code, launch.FaultShift, b.emit(ir.OpSLe, Bool, b.integer(Int32, 0), count).id, count.id, 0)
	}
	op, most := v.of(x.typ), b.integer(count.typ, uint64(x.typ.inIR().Bits()-1))
	if op == ir.OpAShr {
		return b.emit(op, x.typ, x, b.emit(ir.OpUMin, count.typ, count, most))
	}
	return b.emit(ir.OpSelect, x.typ, b.emit(ir.OpULe, Bool, count, most), b.emit(op, x.typ, x, count), b.integer(x.typ, 0))
}

var (
	less        = variants{signed: ir.OpSLt, unsigned: ir.OpULt, float: ir.OpFLt}
	lessOrEqual = variants{signed: ir.OpSLe, unsigned: ir.OpULe, float: ir.OpFLe}
)

// Eq returns x == y.
func (b *Builder) Eq(x, y Value) Value {
	return b.compare(b.begin("Eq", x, y), variants{ir.OpIEq, ir.OpIEq, ir.OpIEq, ir.OpFEq}, x, y)
}

// Ne returns x != y, which is the only comparison that holds for a NaN.
func (b *Builder) Ne(x, y Value) Value {
	return b.compare(b.begin("Ne", x, y), variants{ir.OpINe, ir.OpINe, ir.OpINe, ir.OpFUnordNe}, x, y)
}

// Lt returns x < y.
func (b *Builder) Lt(x, y Value) Value {
	return b.compare(b.begin("Lt", x, y), less, x, y)
}

// Le returns x <= y.
func (b *Builder) Le(x, y Value) Value {
	return b.compare(b.begin("Le", x, y), lessOrEqual, x, y)
}

// Gt returns x > y.
func (b *Builder) Gt(x, y Value) Value {
	return b.compare(b.begin("Gt", x, y) && b.checkOperands(numbers, x, y), less, y, x)
}

// Ge returns x >= y.
func (b *Builder) Ge(x, y Value) Value {
	return b.compare(b.begin("Ge", x, y) && b.checkOperands(numbers, x, y), lessOrEqual, y, x)
}

// Min returns Go's min(x, y): a NaN if either is one, and -0 before 0.
func (b *Builder) Min(x, y Value) Value {
	ok := b.begin("Min", x, y)
	if ok && x.typ.is(floats) && y.typ == x.typ {
		return b.floatMin(x, y)
	}
	return b.apply(ok, variants{signed: ir.OpSMin, unsigned: ir.OpUMin}, x, y)
}

// Max returns Go's max(x, y): a NaN if either is one, and 0 before -0.
func (b *Builder) Max(x, y Value) Value {
	ok := b.begin("Max", x, y)
	if ok && x.typ.is(floats) && y.typ == x.typ {
		return b.emit(ir.OpFNeg, x.typ, b.floatMin(b.emit(ir.OpFNeg, x.typ, x), b.emit(ir.OpFNeg, x.typ, y)))
	}
	return b.apply(ok, variants{signed: ir.OpSMax, unsigned: ir.OpUMax}, x, y)
}

// floatMin takes the minimum both ways round. The two differ only for a NaN or for
// both zeros, and then the union of their bits is the NaN or the -0.
func (b *Builder) floatMin(x, y Value) Value {
	bits := Uint32
	if x.typ == Float64 {
		bits = Uint64
	}
	one := b.emit(ir.OpBitcast, bits, b.emit(ir.OpFMin, x.typ, x, y))
	other := b.emit(ir.OpBitcast, bits, b.emit(ir.OpFMin, x.typ, y, x))
	return b.emit(ir.OpBitcast, x.typ, b.emit(ir.OpOr, bits, one, other))
}

// Select returns yes if cond is true, and otherwise no. Both have been computed.
func (b *Builder) Select(cond, yes, no Value) Value {
	if !b.begin("Select", cond, yes, no) || !b.checkIs("condition", cond, Bool) || !b.checkOperands(anyType|vectors, yes, no) {
		return Value{}
	}
	return b.emit(ir.OpSelect, yes.typ, cond, yes, no)
}
