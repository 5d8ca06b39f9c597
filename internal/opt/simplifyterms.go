// The words in which simplification rules are written: tests of operands, and ways
// to change the current instruction. Those that change it return true, so that a
// rule is a chain of && that ends in one.

package opt

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
)

// from returns the first two operands of v, if it is made by op.
func (s *simplifier) from(v ir.Value, op ir.Op) (a, b ir.Value, found bool) {
	if s.Op(v) != op || s.isDecorated(s.Inst(v)) {
		return 0, 0, false
	}
	args := s.Args(v)
	if len(args) > 1 {
		b = args[1]
	}
	return args[0], b, true
}

// inside returns the first operand of v if it is made by op, or 0.
func (s *simplifier) inside(v ir.Value, op ir.Op) ir.Value {
	a, _, _ := s.from(v, op)
	return a
}

// beside returns the other operand of v, if it is made by a commutative op from one and that; or 0.
func (s *simplifier) beside(v ir.Value, op ir.Op, one ir.Value) ir.Value {
	if a, b, found := s.from(v, op); found && (a == one || b == one) {
		return a ^ b ^ one
	}
	return 0
}

// withConst splits v into a value and a constant, if it is made from those by op.
func (s *simplifier) withConst(v ir.Value, op ir.Op) (a ir.Value, c uint64, found bool) {
	a, b, found := s.from(v, op)
	if found {
		c, found = s.splat(b)
	}
	return a, c, found
}

// splat returns the bits of a constant that is the same in all lanes.
func (s *simplifier) splat(v ir.Value) (bits uint64, known bool) {
	if s.Op(v) != ir.OpConst {
		return 0, false
	}
	info := s.Module.Const(s.ConstOf(v))
	if info.Kind != ir.ConstComposite {
		return info.Bits, info.IsPlain()
	}
	if slices.ContainsFunc(info.Parts, func(c ir.Const) bool { return c != info.Parts[0] }) {
		return 0, false
	}
	return s.Module.ScalarBits(info.Parts[0])
}

// is reports whether v is the integer n in all lanes. For booleans, -1 is true.
func (s *simplifier) is(v ir.Value, n int64) bool {
	c, known := s.splat(v)
	return known && c == uint64(n)&s.Module.ScalarOf(s.Type(v)).Mask()
}

// isFloat reports whether v has the bits of x in all lanes.
func (s *simplifier) isFloat(v ir.Value, x float64) bool {
	c, known := s.splat(v)
	return known && c == s.Module.ScalarOf(s.Type(v)).FloatBits(x)
}

// log2 returns the exponent of a constant power of two.
func (s *simplifier) log2(v ir.Value) (exponent uint64, known bool) {
	c, known := s.splat(v)
	return uint64(bits.TrailingZeros64(c)), known && bits.OnesCount64(c) == 1
}

// mayBeAnything reports whether v is undefined on a target that lets the optimizer choose.
func (s *simplifier) mayBeAnything(v ir.Value) bool {
	return s.Target == TargetSPIRV && s.Op(v) == ir.OpConst && s.Module.Const(s.ConstOf(v)).Kind == ir.ConstUndef
}

// once reports whether v is an instruction that has one use.
func (s *simplifier) once(v ir.Value) bool { return s.BlockOf(v) != 0 && s.uses[v] == 1 }

// constant returns a constant of the current instruction's type.
func (s *simplifier) constant(bits uint64) ir.Value { return s.Splat(s.in.Type, bits) }

// fold returns op(c, d) in the current instruction's type if both are constants, or 0.
func (s *simplifier) fold(op ir.Op, c, d ir.Value) ir.Value {
	return s.foldValues(ir.Inst{Op: op, Type: s.in.Type}, c, d)
}

// become replaces the current instruction by a value, which may differ in
// signedness. Like rewrite, it does nothing and returns false if given no value.
func (s *simplifier) become(by ir.Value) bool {
	if by == 0 {
		return false
	}
	if s.Type(by) != s.in.Type {
		return s.rewrite(ir.OpBitcast, by)
	}
	s.addUses(by, s.uses[s.v])
	s.scratch = append(s.scratch[:0], s.Args(s.v)...)
	s.replaceKeepingNonUniform(s.v, by)
	s.release(s.scratch...)
	return true
}

// remove deletes the current instruction, which has no result.
func (s *simplifier) remove() bool {
	s.scratch = append(s.scratch[:0], s.Args(s.v)...)
	s.Remove(s.v)
	s.release(s.scratch...)
	return true
}

// rewrite gives the current instruction another op and other operands.
func (s *simplifier) rewrite(op ir.Op, args ...ir.Value) bool { return s.rewriteImm(op, 0, args...) }

func (s *simplifier) rewriteImm(op ir.Op, imm ir.Imm, args ...ir.Value) bool {
	if slices.Contains(args, 0) {
		return false
	}
	in := s.in
	in.Op, in.Imm = op, imm
	in.Flags &^= ir.NoSignedWrap | ir.NoUnsignedWrap
	s.scratch = append(s.scratch[:0], s.Args(s.v)...)
	if in.Flags&ir.Relaxed != 0 && op > ir.OpBitcast && slices.ContainsFunc(s.scratch, func(old ir.Value) bool {
		return s.BlockOf(old) != 0 && s.Flags(old)&ir.Relaxed == 0 && s.Type(old) != ir.Bool && !slices.Contains(args, old)
	}) {
		in.Flags &^= ir.Relaxed // it has taken over work that was to be done in full precision
	}
	for _, arg := range args {
		s.addUses(arg, 1)
	}
	s.SetInst(s.v, in)
	s.SetArgs(s.v, args...)
	s.release(s.scratch...)
	return true
}

// setOperand changes one operand of any instruction.
func (s *simplifier) setOperand(v ir.Value, i int, arg ir.Value) bool {
	old := s.Arg(v, i)
	s.addUses(arg, 1)
	s.SetArg(v, i, arg)
	s.release(old)
	return true
}

// emit puts a new instruction before the current one. The rule must use it, and free another.
func (s *simplifier) emit(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	return s.emitImm(op, t, 0, args...)
}

func (s *simplifier) emitImm(op ir.Op, t ir.Type, imm ir.Imm, args ...ir.Value) ir.Value {
	v := s.New(ir.Inst{Op: op, Flags: s.in.Flags & ir.NoContraction, Type: t, Imm: imm, Source: s.in.Source}, args...)
	s.SetBlockOf(v, s.BlockOf(s.v))
	s.added = append(s.added, simplifyAddition{v, s.v})
	for _, arg := range args {
		s.addUses(arg, 1)
	}
	s.addUses(v, 0)
	return v
}

func (s *simplifier) addUses(v ir.Value, n uint32) {
	for int(v) >= len(s.uses) {
		s.uses = append(s.uses, 0)
	}
	s.uses[v] += n
}

// release takes one use from each value, and removes the instructions that are left with none.
func (s *simplifier) release(values ...ir.Value) {
	s.unused = append(s.unused, values...)
	for len(s.unused) > 0 {
		v := s.Resolve(s.unused[len(s.unused)-1])
		s.unused = s.unused[:len(s.unused)-1]
		if s.uses[v]--; s.uses[v] == 0 && s.BlockOf(v) != 0 && s.Effects(v).Removable() {
			s.unused = append(s.unused, s.Args(v)...)
			s.Remove(v)
		}
	}
}
