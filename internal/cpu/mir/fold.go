package mir

// The constructors of the common ops. They fold what vectorizing leaves behind:
// masks that are full or empty, and arithmetic on the constants of a chunk's shape.

import "github.com/weft/weft/internal/ir"

// Comparison is a condition on two scalars.
type Comparison struct {
	Cond Cond
	A, B Value
}

// Not returns the opposite comparison.
func (c Comparison) Not() Comparison { return Comparison{c.Cond.Not(), c.A, c.B} }

// Floating returns a floating scalar.
func (b *Builder) Floating(op Op, imm int32) Value {
	return b.Emit(Inst{Op: op, Class: Scalar, Imm: imm})
}

// Const returns a constant scalar.
func (b *Builder) Const(x int32) Value { return b.Floating(Const, x) }

// ConstOf returns the value of a constant scalar.
func (f *Func) ConstOf(v Value) (x int32, known bool) {
	return f.nodes[v].Imm, f.Op(v) == Const
}

// VConst returns a constant vector.
func (b *Builder) VConst(words Words) Value {
	v, found := b.vectors[words]
	if !found {
		v = b.New(0, Inst{Op: VConst, Class: Vector, Imm: int32(len(b.Vectors))})
		b.vectors[words], b.Vectors = v, append(b.Vectors, words)
	}
	return v
}

// Ramp returns the constant whose lane i is start + i*step.
func (b *Builder) Ramp(start, step int32) Value {
	var words Words
	for i := range words {
		words[i] = start + int32(i)*step
	}
	return b.VConst(words)
}

// Splat returns the constant that has x in every lane.
func (b *Builder) Splat(x int32) Value { return b.Ramp(x, 0) }

// SplatOf returns the word of a constant vector that has one in every lane.
func (f *Func) SplatOf(v Value) (x int32, known bool) {
	if f.Op(v) != VConst {
		return 0, false
	}
	w := &f.Vectors[f.nodes[v].Imm]
	return w[0], *w == Words{w[0], w[0], w[0], w[0], w[0], w[0], w[0], w[0]}
}

// Fold computes an op of the IR on constant vectors. Arguments that the op lacks are 0.
func (b *Builder) Fold(op ir.Op, to, from ir.Type, args [3]Value) (result Value, folded bool) {
	var lanes [3]Words
	for i, a := range args {
		if a != 0 && b.Op(a) != VConst {
			return 0, false
		} else if a != 0 {
			lanes[i] = b.Vectors[b.Inst(a).Imm]
		}
	}
	var words Words
	for i := range words {
		word := func(arg int) uint64 { return uint64(uint32(lanes[arg][i])) }
		if words[i] = int32(op.Eval(to, from, word(0), word(1), word(2))); to == ir.Bool {
			words[i] = -words[i]
		}
	}
	return b.VConst(words), true
}

var scalarMeaning = [...]ir.Op{
	Add: ir.OpIAdd, Sub: ir.OpISub, Mul: ir.OpIMul, And: ir.OpAnd, Or: ir.OpOr, Xor: ir.OpXor,
	Shl: ir.OpShl, LShr: ir.OpLShr, AShr: ir.OpAShr, UMulHi: ir.OpUMulHi, SMulHi: ir.OpSMulHi, UDiv: ir.OpUDiv, SDiv: ir.OpSDiv,
}

// Scalar emits an op from Add to SDiv.
func (b *Builder) Scalar(op Op, x, y Value) Value {
	if b.Op(x) == Const && b.Ops[op].Commutative {
		x, y = y, x
	}
	if c, known := b.ConstOf(y); known {
		switch first, both := b.ConstOf(x); {
		case both:
			return b.Const(int32(scalarMeaning[op].Eval(ir.U32, ir.U32, uint64(uint32(first)), uint64(uint32(c)), 0)))
		case c == 0 && (op == Mul || op == And), c == -1 && op == Or:
			return y
		case c == 0 && op <= AShr, c == 1 && op == Mul, c == -1 && op == And:
			return x
		case c == -1 && op == Xor && b.Op(x) == Test:
			return b.Test(b.IsSet(x).Not())
		}
	}
	return b.Emit(Inst{Op: op, Class: Scalar}, x, y)
}

// IsSet returns the comparison of a scalar with zero, or the one that made it.
func (b *Builder) IsSet(x Value) Comparison { return b.simplest(Comparison{Ne, x, b.Const(0)}) }

func (b *Builder) simplest(c Comparison) Comparison {
	if b.Op(c.A) == Const && b.Op(c.B) != Const {
		c = Comparison{c.Cond.Mirrored(), c.B, c.A}
	}
	if zero, known := b.ConstOf(c.B); !known || zero != 0 || c.Cond > Ne || b.Op(c.A) != Test {
		return c
	}
	made := Comparison{b.Inst(c.A).Cond, b.Args(c.A)[0], b.Args(c.A)[1]}
	if c.Cond == Eq {
		return made.Not()
	}
	return made
}

// Decide returns the outcome of a comparison, if constants or a guard above have settled it.
func (b *Builder) Decide(c Comparison) (holds, known bool) {
	c = b.simplest(c)
	x, xKnown := b.ConstOf(c.A)
	if y, yKnown := b.ConstOf(c.B); xKnown && yKnown || c.A == c.B && c.Cond < PointerLe {
		return c.Cond.Holds(x, y), true
	}
	guard := *b.shared.find(b.Func, Inst{Op: Guard, Cond: c.Cond}, []Value{b.Resolve(c.A), b.Resolve(c.B)})
	return true, guard != 0 && b.available(guard)
}

// Guard abandons the chunk unless c holds.
func (b *Builder) Guard(c Comparison) {
	if holds, known := b.Decide(c); !known || !holds {
		c = b.simplest(c)
		b.Emit(Inst{Op: Guard, Cond: c.Cond}, c.A, c.B)
	}
}

// PauseIf returns to the caller for a moment if c holds.
func (b *Builder) PauseIf(c Comparison) { b.Emit(Inst{Op: Pause, Cond: c.Cond}, c.A, c.B) }

// Test returns all ones if c holds, and otherwise zero.
func (b *Builder) Test(c Comparison) Value { return b.Choose(c, b.Const(-1), b.Const(0)) }

// Choose picks one of two scalars.
func (b *Builder) Choose(c Comparison, yes, no Value) Value {
	c = b.simplest(c)
	switch holds, known := b.Decide(c); {
	case known && holds, yes == no:
		return yes
	case known:
		return no
	case yes == b.Const(-1) && no == b.Const(0):
		return b.Emit(Inst{Op: Test, Class: Scalar, Cond: c.Cond}, c.A, c.B)
	}
	return b.Emit(Inst{Op: Choose, Class: Scalar, Cond: c.Cond}, c.A, c.B, yes, no)
}

// Broadcast puts a scalar in every lane.
func (b *Builder) Broadcast(x Value) Value {
	if c, known := b.ConstOf(x); known {
		return b.Splat(c)
	}
	return b.Vector(Broadcast, x)
}

// FirstLane returns lane 0 of a vector.
func (b *Builder) FirstLane(x Value) Value {
	switch b.Op(x) {
	case VConst:
		return b.Const(b.Vectors[b.Inst(x).Imm][0])
	case Broadcast:
		return b.Args(x)[0]
	}
	return b.Emit(Inst{Op: FirstLane, Class: Scalar}, x)
}

// MaskBits returns one bit for each lane of a mask.
func (b *Builder) MaskBits(mask Value) Value {
	if b.Op(mask) != VConst {
		return b.Emit(Inst{Op: MaskBits, Class: Scalar}, mask)
	}
	var bits int32
	for i, lane := range b.Vectors[b.Inst(mask).Imm] {
		bits |= lane & (1 << i)
	}
	return b.Const(bits)
}

// Vector emits an op that has no immediate and gives a vector.
func (b *Builder) Vector(op Op, args ...Value) Value {
	return b.Emit(Inst{Op: op, Class: Vector}, args...)
}

// negated returns what x is the complement of, or 0.
func (b *Builder) negated(x Value) Value {
	if b.Op(x) == VXor && b.Args(x)[1] == b.Ones {
		return b.Args(x)[0]
	}
	return 0
}

// VAnd returns the bits that are set in both.
func (b *Builder) VAnd(x, y Value) Value {
	switch {
	case x == b.Ones, y == b.Zero, x == y:
		return y
	case y == b.Ones, x == b.Zero:
		return x
	case b.negated(y) != 0:
		return b.VAndNot(x, b.negated(y))
	case b.negated(x) != 0:
		return b.VAndNot(y, b.negated(x))
	}
	return b.Vector(VAnd, x, y)
}

// VAndNot returns x without the bits of y.
func (b *Builder) VAndNot(x, y Value) Value {
	switch {
	case x == b.Zero, y == b.Ones, x == y:
		return b.Zero
	case y == b.Zero:
		return x
	case x == b.Ones:
		return b.VNot(y)
	case b.negated(y) != 0:
		return b.VAnd(x, b.negated(y))
	}
	return b.Vector(VAndNot, x, y)
}

// VOr returns the bits that are set in either.
func (b *Builder) VOr(x, y Value) Value {
	switch {
	case x == b.Zero, y == b.Ones, x == y:
		return y
	case y == b.Zero, x == b.Ones:
		return x
	}
	return b.Vector(VOr, x, y)
}

// VXor returns the bits that differ.
func (b *Builder) VXor(x, y Value) Value {
	if folded, ok := b.Fold(ir.OpXor, ir.U32, ir.U32, [3]Value{x, y}); ok {
		return folded
	}
	return b.Vector(VXor, x, y)
}

// VNot returns the complement.
func (b *Builder) VNot(x Value) Value {
	if inner := b.negated(x); inner != 0 {
		return inner
	}
	return b.VXor(x, b.Ones)
}

// VBlend picks by a mask, lane by lane.
func (b *Builder) VBlend(mask, yes, no Value) Value {
	switch {
	case mask == b.Ones, yes == no:
		return yes
	case mask == b.Zero:
		return no
	case b.negated(mask) != 0:
		return b.VBlend(b.negated(mask), no, yes)
	case no == b.Zero:
		return b.VAnd(yes, mask)
	case yes == b.Zero:
		return b.VAndNot(no, mask)
	case yes == b.Ones:
		return b.VOr(mask, no)
	}
	return b.Vector(VBlend, mask, yes, no)
}
