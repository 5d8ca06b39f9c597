package build

// Types, constants and conversions.

import (
	"fmt"
	"math"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

// Type is the type of a value, or of the elements of a buffer. The zero Type is none.
type Type uint8

// The types, each of which is the Go type of that name, or that of package lane. Vectors are
// for values and variables, and for the attributes and parameters of an [Effect].
const (
	Bool Type = iota + 1
	Int8
	Int16
	Int32
	Uint8
	Uint16
	Uint32
	Float32
	Vec2
	Vec3
	Vec4
	Int64
	Uint64
	Float64
)

var types = [...]struct {
	kind  gokernel.Kind
	ir    ir.Type
	class class
}{
	Bool:    {gokernel.Bool, ir.Bool, booleans},
	Int8:    {gokernel.Int8, ir.I8, signed},
	Int16:   {gokernel.Int16, ir.I16, signed},
	Int32:   {gokernel.Int32, ir.I32, signed},
	Uint8:   {gokernel.Uint8, ir.U8, unsigned},
	Uint16:  {gokernel.Uint16, ir.U16, unsigned},
	Uint32:  {gokernel.Uint32, ir.U32, unsigned},
	Float32: {gokernel.Float32, ir.F32, floats},
	Int64:   {gokernel.Int64, ir.I64, signed},
	Uint64:  {gokernel.Uint64, ir.U64, unsigned},
	Float64: {gokernel.Float64, ir.F64, floats},
	Vec2:    {ir: ir.F32, class: vectors},
	Vec3:    {ir: ir.F32, class: vectors},
	Vec4:    {ir: ir.F32, class: vectors},
}

// class is a set of types.
type class uint8

const (
	booleans class = 1 << iota
	signed
	unsigned
	floats
	vectors

	integers = signed | unsigned
	numbers  = integers | floats
	anyType  = numbers | booleans // but a vector
)

// String returns the type's name in Go.
func (t Type) String() string {
	if t.is(vectors) {
		return fmt.Sprint("lane.Vec", t.width())
	}
	if !t.is(anyType) {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return t.inGo().String()
}

func (t Type) is(c class) bool      { return int(t) < len(types) && types[t].class&c != 0 }
func (t Type) inIR() ir.Type        { return types[t].ir }
func (t Type) inGo() *gokernel.Type { return gokernel.Scalar(types[t].kind) }

// Value is the result of an operation. It never changes; a [Var] does.
type Value struct {
	origin origin
	id     ir.Value
	typ    Type
	rest   [3]ir.Value // the components of a vector after the first
}

// Type returns the type of x, which is zero if the call that should have made x failed.
func (x Value) Type() Type { return x.typ }

func (b *Builder) value(t Type, id ir.Value) Value { return Value{origin: b.here(), id: id, typ: t} }

// everywhere makes a value that no scope ends. It has to be a constant, or in the entry block.
func (b *Builder) everywhere(t Type, id ir.Value) Value {
	return Value{origin: origin{builder: b, place: b.code.Source.Pos}, id: id, typ: t}
}

func (b *Builder) checkType(t Type) bool {
	if t.is(vectors) {
		return b.fail("it takes no %v: use a Float32 for each component, and Vector", t)
	}
	return t.is(anyType) || b.fail("%v is not a type", t)
}

// checkOperands makes sure that the operands are all of one type, which is in c.
func (b *Builder) checkOperands(c class, operands ...Value) bool {
	t := operands[0].typ
	for _, x := range operands[1:] {
		if x.typ != t {
			return b.fail("mismatched types %v and %v: convert one of them", t, x.typ)
		}
	}
	return t.is(c) || b.fail("it is not defined on %v", t)
}

// checkIs makes sure that x, which plays some role in the call, has type t.
func (b *Builder) checkIs(role string, x Value, t Type) bool {
	return x.typ == t || b.fail("the %s has type %v, not %v", role, x.typ, t)
}

func (b *Builder) checkInteger(role string, x Value) bool {
	return x.typ.is(integers) || b.fail("the %s has type %v, which is no integer", role, x.typ)
}

// Const returns a constant. A Float32 is rounded, but must not overflow. An integer
// type has to hold x exactly, and a Bool is 0 for false or 1 for true. Past 2^53 a float64 lacks
// some integers, and [Builder.ConstBits] makes those.
func (b *Builder) Const(t Type, x float64) Value {
	if !b.begin("Const") || !b.checkType(t) {
		return Value{}
	}
	bits, fits := constantBits(t, x)
	if !fits {
		b.fail("%v does not fit in %v", x, t)
		return Value{}
	}
	return b.everywhere(t, b.code.Splat(t.inIR(), bits))
}

// ConstBits returns the number of type t that has the low bits of x, as Go's conversion of an integer to a narrower one does.
func (b *Builder) ConstBits(t Type, x uint64) Value {
	if !b.begin("ConstBits") || !b.checkType(t) || !b.checkOperands(numbers, Value{typ: t}) {
		return Value{}
	}
	return b.integer(t, x&t.inIR().Mask())
}

func constantBits(t Type, x float64) (bits uint64, fits bool) {
	low, beyond := 0.0, 2.0
	switch {
	case t == Float32:
		return ir.F32.FloatBits(x), math.IsInf(float64(float32(x)), 0) == math.IsInf(x, 0)
	case t == Float64:
		return math.Float64bits(x), true
	case t.is(signed):
		low, beyond = -float64(t.inIR().SignBit()), float64(t.inIR().SignBit())
	case t.is(unsigned):
		beyond = 2 * float64(t.inIR().SignBit())
	}
	if x != math.Trunc(x) || x < low || x >= beyond {
		return 0, false
	}
	if x > 0 {
		return uint64(x), true
	}
	return uint64(int64(x)) & t.inIR().Mask(), true
}

// Convert converts a number to another type of number. A float is rounded toward
// zero; where Go leaves the result open, it is the nearest integer that t holds,
// and 0 for a NaN. A Bool converts only to Bool: use [Builder.Select] or [Builder.Ne].
func (b *Builder) Convert(t Type, x Value) Value {
	if !b.begin("Convert", x) || !b.checkType(t) || !b.checkOperands(anyType, x) {
		return Value{}
	}
	if (t == Bool) != (x.typ == Bool) {
		b.fail("%v cannot be converted to %v: use Select or Ne", x.typ, t)
		return Value{}
	}
	return b.convert(t, x)
}

func (b *Builder) convert(t Type, x Value) Value {
	var op ir.Op
	switch {
	case t == x.typ:
		return x
	case t.is(floats):
		op = variants{signed: ir.OpSToF, unsigned: ir.OpUToF, float: ir.OpFConvert}.of(x.typ)
	case x.typ.is(floats):
		op = variants{signed: ir.OpFToS, unsigned: ir.OpFToU}.of(t)
	case t.inIR().Bits() == x.typ.inIR().Bits():
		op = ir.OpBitcast
	default:
		op = variants{signed: ir.OpSConvert, unsigned: ir.OpUConvert}.of(x.typ)
	}
	return b.emit(op, t, x)
}

// toWord brings an index or a count to 32 bits. One that has more is just as far out of range as the nearest that fits.
func (b *Builder) toWord(x Value) Value {
	switch x.typ {
	case Int64:
		x = b.emit(ir.OpSClamp, Int64, x, b.integer(Int64, ^uint64(math.MaxInt32)), b.integer(Int64, math.MaxInt32))
	case Uint64:
		x = b.emit(ir.OpUMin, Uint64, x, b.integer(Uint64, math.MaxUint32))
	}
	if x.typ.is(signed) {
		return b.convert(Int32, x)
	}
	return b.convert(Uint32, x)
}

// Bitcast returns the number of type t that has the bits of x, as math.Float32bits
// and math.Float32frombits do. Both types have the same size.
func (b *Builder) Bitcast(t Type, x Value) Value {
	switch {
	case !b.begin("Bitcast", x) || !b.checkType(t) || !b.checkOperands(numbers, x):
		return Value{}
	case t == Bool || t.inIR().Bits() != x.typ.inIR().Bits():
		b.fail("%v is not a number of the same size as %v", t, x.typ)
		return Value{}
	case t == x.typ:
		return x
	}
	return b.emit(ir.OpBitcast, t, x)
}
