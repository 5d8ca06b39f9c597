package lower

// The op table and package fmath define their functions against abstract machines.
// The machines here emit instructions, so the code that runs is the definition.

import (
	"fmt"
	"math"

	"github.com/weft/weft/internal/fmath"
	"github.com/weft/weft/internal/ir"
)

const maxUint32 = 1<<32 - 1

func (l *lowering) constant(t ir.Type, bits uint64) ir.Value {
	return l.Const(l.Module.Scalar(t, bits))
}

func (l *lowering) word(x uint32) ir.Value { return l.constant(ir.U32, uint64(x)) }

// op emits a primitive, unless it folds.
func (l *lowering) op(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	var bits [3]uint64
	for i, a := range args {
		var known bool
		if bits[i], known = l.ScalarBits(a); !known {
			return l.Emit(op, t, args...)
		}
	}
	return l.constant(t, op.Eval(t, l.Type(args[0]), bits[0], bits[1], bits[2]))
}

// withWord emits an integer op whose second argument is a constant.
func (l *lowering) withWord(op ir.Op, a ir.Value, b uint32) ir.Value {
	if b == 1 && (op == ir.OpIMul || op == ir.OpUDiv) || b == 0 && op == ir.OpIAdd {
		return a
	}
	return l.op(op, ir.U32, a, l.word(b))
}

// as reads 32 bits as an integer or as a float.
func (l *lowering) as(t ir.Type, v ir.Value) ir.Value {
	if l.Op(v) == ir.OpBitcast {
		v = l.Arg(v, 0)
	}
	if l.Type(v) == t {
		return v
	}
	return l.op(ir.OpBitcast, t, v)
}

// emitter is the [ir.Machine] whose words are values of the lowered function.
type emitter struct{ l *lowering }

func (l *lowering) machine() emitter { return emitter{l} }

func (e emitter) Const(t ir.Type, bits uint64) ir.Leaf {
	if t = e.l.plain(t); isWide(t) {
		return e.l.constantPair(bits).leaf(t)
	}
	return ir.Leaf{Type: t, Word: uint64(e.l.constant(lowered(t), bits))}
}

func (e emitter) Apply(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	t = e.l.plain(t)
	switch l := e.l; {
	case op == ir.OpToHalf:
		return l.halfBits(t, a)
	case op == ir.OpFromHalf:
		return l.floatToFloat(t, leafOf(ir.F16, ir.Value(l.convert(ir.OpUConvert, ir.U16, a).Word)))
	case isWide(t) || isWide(a.Type) || t == ir.F16 || a.Type == ir.F16:
		return l.otherWidth(op, t, a, b, c)
	}
	args := [...]ir.Value{ir.Value(a.Word), ir.Value(b.Word), ir.Value(c.Word)}
	n := len(args)
	for args[n-1] == 0 {
		n--
	}
	if op != ir.OpSelect && (isNarrow(t) || isNarrow(a.Type)) {
		return ir.Leaf{Type: t, Word: uint64(e.l.narrow(op, t, a.Type, args[:n]))}
	}
	return ir.Leaf{Type: t, Word: uint64(e.l.primitive(op, lowered(t), args[:n]))}
}

// otherWidth emits a primitive whose result, or whose first argument, is wide or a float16.
func (l *lowering) otherWidth(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	switch {
	case op == ir.OpBitcast:
		return pairOf(a).leaf(t)
	case op == ir.OpSelect && t == ir.F16:
		return leafOf(t, l.pick(ir.Value(a.Word), ir.Value(b.Word), ir.Value(c.Word)))
	case op == ir.OpSelect:
		return l.pickPair(ir.Value(a.Word), pairOf(b), pairOf(c)).leaf(t)
	case op == ir.OpFConvert:
		return l.floatToFloat(t, a)
	case op == ir.OpUToF, op == ir.OpSToF:
		return l.integerToFloat(op, t, a)
	case op == ir.OpFToU, op == ir.OpFToS:
		return l.floatToInteger(op, t, a)
	case a.Type == ir.F16:
		return l.halfOp(op, t, [3]ir.Leaf{a, b, c})
	case a.Type == ir.F64:
		return l.doubleOp(op, t, pairOf(a), pairOf(b), pairOf(c))
	}
	return l.wide(op, t, a, b)
}

// primitive emits an op, or its expansion if no vector unit has it.
func (l *lowering) primitive(op ir.Op, t ir.Type, args []ir.Value) ir.Value {
	switch x := args[0]; op {
	case ir.OpBitcast, ir.OpUConvert, ir.OpSConvert, ir.OpFConvert:
		return l.as(t, x)
	case ir.OpBitCount:
		return l.bitCount(x)
	case ir.OpBitReverse:
		return l.bitReverse(x)
	case ir.OpFindUMSB:
		return l.highestBit(x)
	case ir.OpFindSMSB:
		return l.highestBit(l.op(ir.OpXor, ir.U32, x, l.withWord(ir.OpAShr, x, 31)))
	case ir.OpFindLSB:
		return l.highestBit(l.op(ir.OpAnd, ir.U32, x, l.op(ir.OpINeg, ir.U32, x)))
	}
	if power := l.smallPower(op, args); power != 0 {
		return power
	}
	info := op.Info()
	function := info.Math
	if function == nil {
		return l.op(op, t, args...)
	}
	if l.FastMath && l.With&ir.NoContraction == 0 && info.FastMath != nil {
		function = info.FastMath
	}
	// The functions depend on each rounding, so fast math must leave their insides alone.
	end := l.exactly()
	result := function(mathEmitter{l}, fmath.Word(args[0]), fmath.Word(args[len(args)-1]))
	end()
	return l.as(t, ir.Value(result))
}

// smallPower multiplies out pow(x, n) for fast math, whose own pow takes no negative x. It is 0 for all else.
func (l *lowering) smallPower(op ir.Op, args []ir.Value) ir.Value {
	const most = 8
	if op != ir.OpPow || !l.FastMath || l.With&ir.NoContraction != 0 {
		return 0
	}
	bits, known := l.ScalarBits(args[1])
	n := ir.F32.Float(bits)
	if !known || n < 1 || n > most || n != math.Trunc(n) {
		return 0
	}
	power := args[0]
	for range int(n) - 1 {
		power = l.op(ir.OpFMul, ir.F32, power, args[0])
	}
	return power
}

func (l *lowering) bitCount(x ir.Value) ir.Value {
	for i, mask := range [...]uint32{0x55555555, 0x33333333, 0x0f0f0f0f} {
		x = l.op(ir.OpIAdd, ir.U32, l.withWord(ir.OpAnd, x, mask), l.withWord(ir.OpAnd, l.withWord(ir.OpLShr, x, 1<<i), mask))
	}
	return l.withWord(ir.OpLShr, l.withWord(ir.OpIMul, x, 0x01010101), 24)
}

func (l *lowering) bitReverse(x ir.Value) ir.Value {
	for i, mask := range [...]uint32{0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff, 0x0000ffff} {
		up := l.withWord(ir.OpShl, l.withWord(ir.OpAnd, x, mask), 1<<i)
		x = l.op(ir.OpOr, ir.U32, up, l.withWord(ir.OpAnd, l.withWord(ir.OpLShr, x, 1<<i), mask))
	}
	return x
}

// highestBit reads the exponent of x as a float. Clearing each bit that has a set
// one above it keeps the conversion from rounding up. The exponent field is read
// with the sign, which a set bit 31 turns into a number above 31.
func (l *lowering) highestBit(x ir.Value) ir.Value {
	sparse := l.op(ir.OpAnd, ir.U32, x, l.op(ir.OpNot, ir.U32, l.withWord(ir.OpLShr, x, 1)))
	exponent := l.withWord(ir.OpISub, l.withWord(ir.OpLShr, l.as(ir.U32, l.op(ir.OpSToF, ir.F32, sparse)), 23), 127)
	return l.withWord(ir.OpSMin, l.withWord(ir.OpSMax, exponent, maxUint32), 31)
}

// mathEmitter is the [fmath.Machine] whose words are values of the lowered function.
type mathEmitter struct{ l *lowering }

type word = fmath.Word

func (m mathEmitter) op(op ir.Op, result, from ir.Type, words ...word) word {
	var args [3]ir.Value
	for i, w := range words {
		args[i] = m.l.as(from, ir.Value(w))
	}
	return word(m.l.op(op, result, args[:len(words)]...))
}

func (m mathEmitter) float(op ir.Op, words ...word) word { return m.op(op, ir.F32, ir.F32, words...) }
func (m mathEmitter) integer(op ir.Op, a, b word) word   { return m.op(op, ir.U32, ir.U32, a, b) }

func (m mathEmitter) Const(bits uint32) word { return word(m.l.word(bits)) }
func (m mathEmitter) Add(a, b word) word     { return m.float(ir.OpFAdd, a, b) }
func (m mathEmitter) Sub(a, b word) word     { return m.float(ir.OpFSub, a, b) }
func (m mathEmitter) Mul(a, b word) word     { return m.float(ir.OpFMul, a, b) }
func (m mathEmitter) Div(a, b word) word     { return m.float(ir.OpFDiv, a, b) }
func (m mathEmitter) Fma(a, b, c word) word  { return m.float(ir.OpFma, a, b, c) }
func (m mathEmitter) Sqrt(a word) word       { return m.float(ir.OpSqrt, a) }
func (m mathEmitter) Neg(a word) word        { return m.float(ir.OpFNeg, a) }
func (m mathEmitter) Abs(a word) word        { return m.float(ir.OpFAbs, a) }
func (m mathEmitter) Floor(a word) word      { return m.float(ir.OpFloor, a) }
func (m mathEmitter) RoundEven(a word) word  { return m.float(ir.OpRoundEven, a) }
func (m mathEmitter) Min(a, b word) word     { return m.float(ir.OpFMin, a, b) }
func (m mathEmitter) Max(a, b word) word     { return m.float(ir.OpFMax, a, b) }
func (m mathEmitter) Less(a, b word) word    { return m.op(ir.OpFLt, ir.Bool, ir.F32, a, b) }
func (m mathEmitter) LessEq(a, b word) word  { return m.op(ir.OpFLe, ir.Bool, ir.F32, a, b) }
func (m mathEmitter) Eq(a, b word) word      { return m.op(ir.OpFEq, ir.Bool, ir.F32, a, b) }
func (m mathEmitter) IAdd(a, b word) word    { return m.integer(ir.OpIAdd, a, b) }
func (m mathEmitter) ISub(a, b word) word    { return m.integer(ir.OpISub, a, b) }
func (m mathEmitter) IMul(a, b word) word    { return m.integer(ir.OpIMul, a, b) }
func (m mathEmitter) UMulHi(a, b word) word  { return m.integer(ir.OpUMulHi, a, b) }
func (m mathEmitter) And(a, b word) word     { return m.integer(ir.OpAnd, a, b) }
func (m mathEmitter) Or(a, b word) word      { return m.integer(ir.OpOr, a, b) }
func (m mathEmitter) Xor(a, b word) word     { return m.integer(ir.OpXor, a, b) }
func (m mathEmitter) Shl(a, n word) word     { return m.integer(ir.OpShl, a, n) }
func (m mathEmitter) LShr(a, n word) word    { return m.integer(ir.OpLShr, a, n) }
func (m mathEmitter) AShr(a, n word) word    { return m.integer(ir.OpAShr, a, n) }
func (m mathEmitter) SMin(a, b word) word    { return m.integer(ir.OpSMin, a, b) }
func (m mathEmitter) SMax(a, b word) word    { return m.integer(ir.OpSMax, a, b) }
func (m mathEmitter) IEq(a, b word) word     { return m.op(ir.OpIEq, ir.Bool, ir.U32, a, b) }
func (m mathEmitter) SLess(a, b word) word   { return m.op(ir.OpSLt, ir.Bool, ir.U32, a, b) }
func (m mathEmitter) ULess(a, b word) word   { return m.op(ir.OpULt, ir.Bool, ir.U32, a, b) }
func (m mathEmitter) IntToFloat(a word) word { return m.op(ir.OpSToF, ir.F32, ir.U32, a) }

func (m mathEmitter) Select(cond, yes, no word) word {
	t := m.l.Type(ir.Value(no))
	return word(m.l.op(ir.OpSelect, t, ir.Value(cond), m.l.as(t, ir.Value(yes)), ir.Value(no)))
}

func (m mathEmitter) Rare(cond, usual word, compute func() word) word {
	t := m.l.Type(ir.Value(usual))
	return word(m.l.when(ir.Value(cond), ir.Value(usual), func() ir.Value { return m.l.as(t, ir.Value(compute())) }))
}

// describe names the values of a type that is no composite, in the plural.
func describe(m *ir.Module, t ir.Type) string {
	if m.Kind(t) == ir.KindPointer {
		return fmt.Sprintf("%s pointers as values", m.Type(t).Storage)
	}
	return "values of " + m.OpaqueName(t)
}
