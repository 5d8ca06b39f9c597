package machine

// Random draws, noise and curves as IR. The tests hold each to its definition in Go:
// vm.Draw, lane.Noise1 to Noise3, and vm.Curve.At.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/vm"
)

// builder writes formulas. A result has the type of the first argument.
type builder struct{ ir.Builder }

func (b *builder) float(x float32) ir.Value { return b.Const(b.Module.Float32(x)) }
func (b *builder) word(x uint32) ir.Value   { return b.Splat(ir.U32, uint64(x)) }

func (b *builder) op(op ir.Op, args ...ir.Value) ir.Value {
	return b.Emit(op, b.Type(args[0]), args...)
}

func (b *builder) add(x, y ir.Value) ir.Value { return b.op(ir.OpFAdd, x, y) }
func (b *builder) sub(x, y ir.Value) ir.Value { return b.op(ir.OpFSub, x, y) }
func (b *builder) mul(x, y ir.Value) ir.Value { return b.op(ir.OpFMul, x, y) }

func (b *builder) with(op ir.Op, x ir.Value, word uint32) ir.Value { return b.op(op, x, b.word(word)) }

func (b *builder) pick(cond, yes, no ir.Value) ir.Value {
	return b.Emit(ir.OpSelect, b.Type(yes), cond, yes, no)
}

// stir is all of vm.Scramble but its last step, which changes only the low half.
func (b *builder) stir(x ir.Value) ir.Value {
	x = b.with(ir.OpIMul, b.op(ir.OpXor, x, b.with(ir.OpLShr, x, 16)), vm.ScrambleFirst)
	return b.with(ir.OpIMul, b.op(ir.OpXor, x, b.with(ir.OpLShr, x, 15)), vm.ScrambleSecond)
}

func (b *builder) scramble(x ir.Value) ir.Value {
	x = b.stir(x)
	return b.op(ir.OpXor, x, b.with(ir.OpLShr, x, 16))
}

func (b *builder) draw(stepKey, id ir.Value, number uint32) ir.Value {
	key := b.op(ir.OpXor, b.scramble(b.with(ir.OpIAdd, id, vm.DrawStride)), stepKey)
	bits := b.with(ir.OpLShr, b.scramble(b.with(ir.OpIAdd, key, number*vm.DrawStride)), 8)
	return b.mul(b.Emit(ir.OpSToF, ir.F32, bits), b.float(0x1p-24))
}

var noiseSteps = [3]uint32{0x9e3779b1, 0x85ebca77, 0xc2b2ae3d}

// noiseAxis is a coordinate within its cell.
type noiseAxis struct {
	from [2]ir.Value // the way from the lower and from the upper corner
	fade ir.Value
}

func (b *builder) noise(point []ir.Value) ir.Value {
	cell, axes := b.word(0), make([]noiseAxis, len(point))
	for i, x := range point {
		whole := b.op(ir.OpFloor, x)
		// A NaN may get any cell, since the result is a NaN anyway. This order of the maximum spares the conversion a test for it.
		index := b.Emit(ir.OpFToS, ir.U32, b.op(ir.OpFClamp, b.float(-0x1p30), whole, b.float(0x1p30)))
		cell = b.op(ir.OpIAdd, cell, b.with(ir.OpIMul, index, noiseSteps[i]))
		t := b.sub(x, whole)
		quadratic := b.add(b.mul(t, b.sub(b.mul(t, b.float(6)), b.float(15))), b.float(10))
		axes[i] = noiseAxis{[2]ir.Value{t, b.sub(t, b.float(1))}, b.mul(b.mul(b.mul(t, t), t), quadratic)}
	}
	result := b.blend(cell, noiseSteps[2]>>1, axes, nil)
	switch len(point) {
	case 1:
		return b.mul(b.float(2), result)
	case 3:
		return b.op(ir.OpFClamp, result, b.float(-1), b.float(1))
	}
	return result
}

// blend mixes two sides of a cell along the last of axes. The way from the corner is known for the later ones.
func (b *builder) blend(cell ir.Value, offset uint32, axes []noiseAxis, way []ir.Value) ir.Value {
	if len(axes) == 0 {
		return b.corner(b.stir(b.with(ir.OpIAdd, cell, offset)), way)
	}
	last := len(axes) - 1
	low := b.blend(cell, offset, axes[:last], append([]ir.Value{axes[last].from[0]}, way...))
	high := b.blend(cell, offset+noiseSteps[last], axes[:last], append([]ir.Value{axes[last].from[1]}, way...))
	return b.op(ir.OpMix, low, high, axes[last].fade)
}

// corner is the dot product of a corner's gradient with the way from it.
func (b *builder) corner(hash ir.Value, way []ir.Value) (sum ir.Value) {
	for i, along := range way {
		steps := b.with(ir.OpOr, b.with(ir.OpAShr, b.with(ir.OpShl, hash, uint32(10*i)), 22), 1)
		if term := b.mul(b.mul(b.Emit(ir.OpSToF, ir.F32, steps), b.float(0x1p-9)), along); i == 0 {
			sum = term
		} else {
			sum = b.add(sum, term)
		}
	}
	return sum
}

// sample counts the keys that a time has reached, and looks the line up in tables. The
// back end makes one permutation of each, for up to eight keys.
func (k *kernel) sample(curve, lane int, time ir.Value) ir.Value {
	c := &k.src.Curves[curve]
	time = k.op(ir.OpFClamp, k.float(c.Keys[0].Time), time, k.float(c.Keys[len(c.Keys)-1].Time))
	key := k.word(0)
	var starts, values, slopes []ir.Const
	for i, at := range c.Keys {
		if i > 0 {
			key = k.pick(k.Emit(ir.OpFLe, ir.Bool, k.float(at.Time), time), k.word(uint32(i)), key)
		}
		starts, values = append(starts, k.Module.Float32(at.Time)), append(values, k.Module.Float32(at.Value[lane]))
		slopes = append(slopes, k.Module.Float32(c.Slope(i, lane)))
	}
	return k.add(k.lookUp(values, key), k.mul(k.sub(time, k.lookUp(starts, key)), k.lookUp(slopes, key)))
}

func (k *kernel) lookUp(entries []ir.Const, index ir.Value) ir.Value {
	m := k.Module
	t := m.AddType(ir.TypeInfo{Kind: ir.KindArray, Elem: ir.F32, Length: m.Scalar(ir.U32, uint64(len(entries)))})
	table := m.Composite(t, entries)
	if k.tables[table] == 0 {
		k.tables[table] = k.private(t)
		m.Global(k.tables[table]).Init = table
	}
	return k.Load(k.Emit(ir.OpAccess, m.Pointer(spv.StorageClassPrivate, ir.F32), k.Global(k.tables[table]), index))
}
