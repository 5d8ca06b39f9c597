package gofront

// Go's predeclared functions.

import (
	"go/ast"
	"go/types"
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

func (c *compiler) builtInCall(name string, e *ast.CallExpr) []value {
	switch name {
	case "len":
		return []value{{c.measure(e.Args[0], lengthLeaf)}}
	case "cap":
		return []value{{c.measure(e.Args[0], capacityLeaf)}}
	case "min", "max":
		args := c.operands(e.Args, slices.Repeat([]*shape{c.shapeOfExpr(e)}, len(e.Args)))
		result := args[0][0]
		for _, arg := range args[1:] {
			result = c.extreme(name == "max", result, arg[0])
		}
		return []value{{result}}
	case "clear":
		c.clear(e)
		return nil
	case "copy":
		return []value{{c.copy(e)}}
	case "panic":
		c.at(e.Pos())
		c.check(launch.FaultPanic, c.boolean(false), 0, 0)
		c.leave(c.exit)
		return nil
	case "make", "new":
		panic(c.refusef(e.Pos(), "a kernel cannot allocate with %s: declare a variable or an array of fixed size, or pass a slice", name))
	case "append":
		panic(c.refusef(e.Pos(), "a kernel cannot allocate with append: use a *lane.Append parameter, or an array and a count"))
	case "print", "println":
		panic(c.refusef(e.Pos(), "a kernel cannot print: store the value in a slice, or run the kernel uncompiled with lane.Run"))
	case "delete":
		panic(c.refusef(e.Pos(), noMaps))
	case "close":
		panic(c.refusef(e.Pos(), noChannels))
	case "recover":
		panic(c.refusef(e.Pos(), "a kernel cannot recover: a panic is an error from the run"))
	}
	panic(c.refusef(e.Pos(), "a kernel has no complex numbers: use a lane.Vec2"))
}

func (c *compiler) measure(e ast.Expr, leaf int) ir.Value {
	c.hoist(e)
	if length, isArray := arrayLength(c.typeOf(e)); isArray {
		return c.integer(length)
	}
	return c.eval(e)[leaf]
}

// arrayLength takes an array or a pointer to one.
func arrayLength(t types.Type) (length int, ok bool) {
	if pointer, is := t.Underlying().(*types.Pointer); is {
		t = pointer.Elem()
	}
	if array, is := t.Underlying().(*types.Array); is {
		return int(min(array.Len(), math.MaxInt32)), true
	}
	return 0, false
}

// extreme is Go's min or max.
func (c *compiler) extreme(greatest bool, x, y ir.Value) ir.Value {
	ops := [2]ir.Op{ir.OpUMin, ir.OpUMax}
	switch t := c.Type(x); {
	case t.IsFloat():
		return c.narrowly(func(v ...ir.Value) ir.Value { return c.floatExtreme(greatest, v[0], v[1]) }, x, y)
	case t.IsSigned():
		ops = [2]ir.Op{ir.OpSMin, ir.OpSMax}
	}
	if greatest {
		return c.op2(ops[1], x, y)
	}
	return c.op2(ops[0], x, y)
}

// floatExtreme gives a NaN if there is one, and has -0 below 0. The IR's ops give
// their first argument in both cases, which is right if the second is another number.
func (c *compiler) floatExtreme(greatest bool, x, y ir.Value) ir.Value {
	if c.ConstOf(x) != 0 {
		x, y = y, x
	}
	t := c.Type(y)
	bits, known := c.ScalarBits(y)
	known = known && !math.IsNaN(t.Float(bits)) && bits != t.SignBit()
	switch {
	case known && !greatest:
		return c.op2(ir.OpFMin, x, y)
	case known && bits != 0:
		return c.op2(ir.OpFMax, x, y)
	case known:
		return c.pick(c.test(ir.OpFLe, x, y), y, x)
	case greatest:
		return c.op1(ir.OpFNeg, c.floatExtreme(false, c.op1(ir.OpFNeg, x), c.op1(ir.OpFNeg, y)))
	}
	// The two orders differ only for zeros and NaNs, whose bits the or keeps.
	one, other := c.bitsOf(c.op2(ir.OpFMin, x, y)), c.bitsOf(c.op2(ir.OpFMin, y, x))
	return c.op(ir.OpBitcast, t, c.op2(ir.OpOr, one, other))
}

func (c *compiler) bitsOf(x ir.Value) ir.Value {
	return c.op(ir.OpBitcast, ir.IntType(c.Type(x).Bits(), false), x)
}

func (c *compiler) sliceOperand(e ast.Expr) (slice value, elem types.Type) {
	slice = c.eval(e)
	return slice, c.typeOf(e).Underlying().(*types.Slice).Elem()
}

func (c *compiler) clear(e *ast.CallExpr) {
	slice, elem := c.sliceOperand(e.Args[0])
	c.at(e.Pos())
	c.count(slice[lengthLeaf], nil, func(i ir.Value) {
		p := c.sliceElement(slice, elem, i, e.Pos())
		c.store(p, c.zero(p.shape))
	})
}

// copy goes backwards where the target starts later than the source, since they may overlap.
// That says nothing of two parameters, so the launch is told to keep those apart.
func (c *compiler) copy(e *ast.CallExpr) ir.Value {
	if c.isSpread(e.Args) {
		panic(c.refusef(e.Pos(), "a kernel's copy takes two arguments: assign the results of the call first"))
	}
	c.hoist(e.Args...)
	to, elem := c.sliceOperand(e.Args[0])
	from, _ := c.sliceOperand(e.Args[1])
	c.at(e.Pos())
	n := c.op2(ir.OpSMin, to[lengthLeaf], from[lengthLeaf])
	backwards := c.test(ir.OpSLt, from[offsetLeaf], to[offsetLeaf])
	last := c.subtract(n, c.integer(1))
	c.count(n, nil, func(i ir.Value) {
		i = c.pick(backwards, c.subtract(last, i), i)
		source, target := c.sliceElement(from, elem, i, e.Pos()), c.sliceElement(to, elem, i, e.Pos())
		source.copied, target.copied = true, true
		c.store(target, c.load(source))
	})
	return n
}
