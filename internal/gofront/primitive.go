package gofront

// The functions of lane, math and math/bits that are known by name.

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

type namedOp struct {
	name string
	op   ir.Op
}

// laneOps are lane's functions that are one instruction. Of AtomicMin and AtomicMax, the signed one is listed.
var laneOps = [...]namedOp{
	{"Abs", ir.OpFAbs}, {"Floor", ir.OpFloor}, {"Ceil", ir.OpCeil}, {"Trunc", ir.OpTrunc}, {"RoundToEven", ir.OpRoundEven},
	{"Sqrt", ir.OpSqrt}, {"FMA", ir.OpFma}, {"FMin", ir.OpFMin}, {"FMax", ir.OpFMax},
	{"Sin", ir.OpSin}, {"Cos", ir.OpCos}, {"Tan", ir.OpTan}, {"Asin", ir.OpAsin}, {"Acos", ir.OpAcos}, {"Atan", ir.OpAtan}, {"Atan2", ir.OpAtan2},
	{"Sinh", ir.OpSinh}, {"Cosh", ir.OpCosh}, {"Tanh", ir.OpTanh}, {"Asinh", ir.OpAsinh}, {"Acosh", ir.OpAcosh}, {"Atanh", ir.OpAtanh},
	{"Exp", ir.OpExp}, {"Exp2", ir.OpExp2}, {"Log", ir.OpLog}, {"Log2", ir.OpLog2}, {"Pow", ir.OpPow},
	{"AtomicLoad", ir.OpAtomicLoad}, {"AtomicStore", ir.OpAtomicStore}, {"AtomicExchange", ir.OpAtomicExchange},
	{"AtomicCompareExchange", ir.OpAtomicCompareExchange}, {"AtomicAdd", ir.OpAtomicAdd}, {"AtomicMin", ir.OpAtomicSMin},
	{"AtomicMax", ir.OpAtomicSMax}, {"AtomicAnd", ir.OpAtomicAnd}, {"AtomicOr", ir.OpAtomicOr}, {"AtomicXor", ir.OpAtomicXor},
	{"toHalf", ir.OpToHalf}, {"fromHalf", ir.OpFromHalf},
	{"Barrier", ir.OpBarrier}, {"Append", ir.OpAppend}, {"Add", ir.OpReduce},
}

var bitsOps = [...]namedOp{
	{"Len32", ir.OpFindUMSB}, {"OnesCount32", ir.OpBitCount}, {"TrailingZeros32", ir.OpFindLSB},
	{"Reverse32", ir.OpBitReverse}, {"Mul32", ir.OpUMulHi},
}

func opNamed(list []namedOp, name string) ir.Op {
	if i := slices.IndexFunc(list, func(o namedOp) bool { return o.name == name }); i >= 0 {
		return list[i].op
	}
	return ir.OpNone
}

func primitiveOp(fn *types.Func) ir.Op {
	if fn.Pkg().Path() == lanePath {
		return opNamed(laneOps[:], fn.Name())
	}
	return opNamed(bitsOps[:], fn.Name())
}

// lowerer emits a function that is no single op. It returns its one result, or nil.
type lowerer func(c *compiler, name string, args []*place) value

// lowererOf returns nil for any other function.
func lowererOf(fn *types.Func) lowerer {
	switch path, name := fn.Pkg().Path(), fn.Name(); {
	case isImageFunc(fn):
		return (*compiler).imageCall
	case path == "math" && slices.Contains(mathPrimitives[:], name):
		return (*compiler).mathCall
	case path == lanePath && slices.Contains(subgroupPrimitives[:], name):
		return (*compiler).subgroupCall
	case path == lanePath && dotOpcode(name) != spv.OpNop:
		return (*compiler).dotCall
	}
	return nil
}

func dotOpcode(name string) spv.Op {
	switch name {
	case "DotInt8":
		return spv.OpSDot
	case "DotUint8":
		return spv.OpUDot
	case "DotInt8Uint8":
		return spv.OpSUDot
	}
	return spv.OpNop
}

func (c *compiler) dotCall(name string, args []*place) value {
	opcode := dotOpcode(name)
	return value{gokernel.PackedDot(&c.Builder, opcode, ir.IntType(32, opcode != spv.OpUDot), args[0].value[0], args[1].value[0])}
}

func isPrimitive(fn *types.Func, d *decl) bool {
	return d.file.pkg.builtIn && (lowererOf(fn) != nil || primitiveOp(fn) != ir.OpNone)
}

func whyNoBody(fn *types.Func, d *decl) string {
	switch d.file.pkg.path {
	case lanePath:
		return fmt.Sprintf("%s is for the host: call it before or after the launch", fn.Name())
	case fxPath:
		return fmt.Sprintf("%s is for particle effects, and not for a kernel or the initializer of a table", fn.Name())
	case "math/bits":
		return fmt.Sprintf("bits.%[1]s needs the upper 32 bits of a uint, which a kernel does not have: use bits.%[1]s32 or bits.%[1]s64", fn.Name())
	case "math":
		return fmt.Sprintf("math.%s gives different bits on different machines, so a kernel does not have it: use %s", fn.Name(), inPlaceOfMath(fn.Name()))
	}
	return fmt.Sprintf("%s has no body in Go: write one for the kernel", fn.Name())
}

func (c *compiler) primitive(fn *types.Func, args []*place) []value {
	if lower := lowererOf(fn); lower != nil {
		return []value{lower(c, fn.Name(), args)}
	}
	op := primitiveOp(fn)
	switch op {
	case ir.OpBarrier:
		gokernel.Barrier(&c.Builder)
		return nil
	case ir.OpAppend, ir.OpReduce:
		c.collect(op, c.indirect(args[0], c.pos), args[1])
		return nil
	}
	operands := make([]ir.Value, len(args))
	for i, arg := range args {
		operands[i] = arg.value[0]
	}
	if op.IsAtomic() {
		return []value{{c.atomic(op, c.indirect(args[0], c.pos), operands[1:])}}
	}
	switch x := operands[0]; op {
	case ir.OpFindUMSB:
		return []value{{c.add(c.op(op, ir.I32, x), c.integer(1))}}
	case ir.OpFindLSB: // which has all bits set for 0
		return []value{{c.op2(ir.OpUMin, c.op(op, ir.I32, x), c.integer(32))}}
	case ir.OpBitCount:
		return []value{{c.op(op, ir.I32, x)}}
	case ir.OpToHalf:
		return []value{{c.op(op, ir.U32, x)}}
	case ir.OpFromHalf:
		return []value{{c.op(op, ir.F32, x)}}
	case ir.OpUMulHi:
		return []value{{c.op2(op, x, operands[1])}, {c.op2(ir.OpIMul, x, operands[1])}}
	default:
		return []value{{c.op(op, c.Type(x), operands...)}}
	}
}

// collect adds to a lane.Append or to a reduction.
func (c *compiler) collect(op ir.Op, collector, item *place) {
	whole, role := c.pack(item.shape, c.load(item)), roleOf(collector.goType)
	c.through(collector, access{emit: func(r *root, _ ir.Value) ir.Value {
		switch {
		case r.role != role || c.entry.Params[r.param].Type != item.host: // all collectors have one shape
		case op == ir.OpAppend:
			c.entry.Append(&c.Builder, r.param, c.shapes.module.Encode(&c.Builder, item.host, whole))
		default:
			c.entry.Reduce(&c.Builder, r.param, whole)
		}
		return 0
	}})
}

func (c *compiler) atomic(op ir.Op, p *place, operands []ir.Value) ir.Value {
	a := access{result: p.ir, writes: op != ir.OpAtomicLoad}
	switch {
	case op == ir.OpAtomicStore:
		a.result = ir.Void
	case p.ir.IsFloat():
	case op == ir.OpAtomicSMin && !p.ir.IsSigned():
		op = ir.OpAtomicUMin
	case op == ir.OpAtomicSMax && !p.ir.IsSigned():
		op = ir.OpAtomicUMax
	}
	a.emit = func(r *root, pointer ir.Value) ir.Value {
		scope, relaxed := c.Splat(ir.U32, uint64(spv.ScopeDevice)), c.Splat(ir.U32, 0)
		switch {
		case r.role == gokernel.Shared:
			scope = c.Splat(ir.U32, uint64(spv.ScopeWorkgroup))
		case r.role != gokernel.Slice && r.role != gokernel.Image:
			return c.privateAtomic(op, pointer, operands)
		}
		if combine := floatCombiner(op); p.ir.IsFloat() && combine != ir.OpNone {
			return gokernel.FloatAtomic(&c.Builder, combine, pointer, scope, relaxed, operands[0])
		}
		if op == ir.OpAtomicCompareExchange {
			return c.Emit(op, a.result, pointer, scope, relaxed, relaxed, operands[1], operands[0])
		}
		return c.Emit(op, a.result, append([]ir.Value{pointer, scope, relaxed}, operands...)...)
	}
	return c.through(p, a)
}

// floatCombiner returns what an atomic on integers stands for on floats, or OpNone if it only moves bits.
func floatCombiner(op ir.Op) ir.Op {
	switch op {
	case ir.OpAtomicAdd:
		return ir.OpFAdd
	case ir.OpAtomicSMin:
		return ir.OpNMin
	case ir.OpAtomicSMax:
		return ir.OpNMax
	}
	return ir.OpNone
}

// privateAtomic serves memory that no other invocation writes.
func (c *compiler) privateAtomic(op ir.Op, pointer ir.Value, operands []ir.Value) ir.Value {
	old := c.Load(pointer)
	switch op {
	case ir.OpAtomicLoad:
	case ir.OpAtomicStore, ir.OpAtomicExchange:
		c.Store(pointer, operands[0])
	case ir.OpAtomicCompareExchange:
		c.Store(pointer, c.pick(c.test(ir.OpIEq, old, operands[0]), operands[1], old))
	default:
		combine := op.Info().Combine
		if c.Type(old).IsFloat() {
			combine = floatCombiner(op)
		}
		c.Store(pointer, c.op2(combine, old, operands[0]))
	}
	return old
}
