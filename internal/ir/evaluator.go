package ir

import "slices"

// Leaf is a value that is no composite: its bits, or a [Machine]'s handle for it.
type Leaf struct {
	Type Type
	// Undefined marks bits that SPIR-V leaves open, for a machine that tracks
	// them. Ops that only move leaves keep it; [Direct] does not look at it.
	Undefined bool
	Word      uint64
}

// Machine carries out primitive ops. One that computes serves the interpreter and
// the folder; one that emits instructions splits a kernel into scalars. All three
// thus agree on what a dot product or a matrix inverse is, to the bit.
type Machine interface {
	Const(t Type, bits uint64) Leaf
	// Apply runs an op that has Eval. Arguments that the op lacks are the zero Leaf.
	Apply(op Op, t Type, a, b, c Leaf) Leaf
}

// Direct is the machine that computes.
type Direct struct{}

// Const returns the bits as a leaf.
func (Direct) Const(t Type, bits uint64) Leaf { return Leaf{Type: t, Word: bits} }

// Apply computes an op.
func (Direct) Apply(op Op, t Type, a, b, c Leaf) Leaf {
	if op == OpSelect { // it may choose between pointers, which have no mask
		return Leaf{Type: t, Word: evalSelect(t, a.Type, a.Word, b.Word, c.Word)}
	}
	return Leaf{Type: t, Word: op.Eval(t, a.Type, a.Word, b.Word, c.Word)}
}

// Argument is a value, flattened.
type Argument struct {
	Type   Type
	Leaves []Leaf
}

// call is one evaluation. The types of out are set before the op's definition runs.
type call struct {
	module *Module
	imm    Imm
	args   []Argument
	out    []Leaf
}

// Evaluator runs the ops for which [Op.Computes] holds. It only reads the module.
type Evaluator struct {
	Module  *Module
	Machine Machine

	call  call
	types []Type
}

// Run evaluates a verified instruction whose types are not unsized, and appends
// the leaves of the result to dst.
func (ev *Evaluator) Run(dst []Leaf, in Inst, args []Argument) []Leaf {
	start := len(dst)
	ev.types = ev.Module.AppendLeafTypes(ev.types[:0], in.Type)
	dst = slices.Grow(dst, len(ev.types))
	for _, t := range ev.types {
		dst = append(dst, Leaf{Type: t})
	}
	out, info, e := dst[start:], in.Op.Info(), expr{ev.Machine}
	if info.whole != nil {
		ev.call = call{ev.Module, in.Imm, args, out}
		info.whole(e, &ev.call)
		return dst
	}
	for i := range out {
		var x [4]Leaf
		for j, arg := range args {
			x[j] = arg.Leaves[min(i, len(arg.Leaves)-1)] // a scalar serves every lane
		}
		if info.Eval != nil {
			out[i] = e.Apply(in.Op, out[i].Type, x[0], x[1], x[2])
		} else {
			out[i] = e.as(out[i].Type, info.lane(e, x))
		}
	}
	return dst
}

// maxFoldLeaves bounds the constants that folding flattens.
const maxFoldLeaves = 256

// Fold returns the constant that an instruction gives for constant arguments, or
// 0 if it cannot tell. It reads undefined arguments as zero.
func (m *Module) Fold(in Inst, args []Const) Const {
	if !in.Op.Computes() {
		return 0
	}
	if in.Op == OpExtract { // however large the whole is
		c := args[0]
		for _, i := range m.Path(in.Imm) {
			if c = m.ConstPart(c, i); c == 0 {
				break
			}
		}
		return c
	}
	if slices.ContainsFunc(args, func(c Const) bool { return !m.consts[c].IsPlain() }) {
		return 0
	}
	if in.Op == OpConstruct && m.IsComposite(in.Type) && m.Kind(in.Type) != KindVector {
		return m.Composite(in.Type, args)
	}
	if c := m.foldScalars(in, args); c != 0 {
		return c
	}
	flat := make([]Argument, len(args))
	for i, c := range args {
		if !m.isFoldable(m.consts[c].Type) {
			return 0
		}
		flat[i] = Argument{m.consts[c].Type, m.AppendLeaves(nil, c)}
	}
	if !m.isFoldable(in.Type) {
		return 0
	}
	ev := Evaluator{Module: m, Machine: Direct{}}
	return m.FromLeaves(in.Type, ev.Run(nil, in, flat))
}

// foldScalars is the common case, which allocates nothing.
func (m *Module) foldScalars(in Inst, args []Const) Const {
	if info := in.Op.Info(); info.Eval == nil || info.whole != nil || !in.Type.IsScalar() {
		return 0
	}
	var x [3]uint64
	for i, c := range args {
		x[i] = m.consts[c].Bits
	}
	return m.Scalar(in.Type, in.Op.Eval(in.Type, m.consts[args[0]].Type, x[0], x[1], x[2]))
}

func (m *Module) isFoldable(t Type) bool {
	var room [16]Type
	return m.Leaves(t) <= maxFoldLeaves &&
		!slices.ContainsFunc(m.AppendLeafTypes(room[:0], t), func(leaf Type) bool { return !leaf.IsScalar() })
}

// expr writes formulas on a machine. A result has the type of the first argument.
type expr struct{ Machine }

func (e expr) op1(op Op, a Leaf) Leaf             { return e.Apply(op, a.Type, a, Leaf{}, Leaf{}) }
func (e expr) op2(op Op, a, b Leaf) Leaf          { return e.Apply(op, a.Type, a, b, Leaf{}) }
func (e expr) test(op Op, a, b Leaf) Leaf         { return e.Apply(op, Bool, a, b, Leaf{}) }
func (e expr) convert(op Op, t Type, a Leaf) Leaf { return e.Apply(op, t, a, Leaf{}, Leaf{}) }
func (e expr) pick(cond, yes, no Leaf) Leaf       { return e.Apply(OpSelect, yes.Type, cond, yes, no) }
func (e expr) add(a, b Leaf) Leaf                 { return e.op2(OpFAdd, a, b) }
func (e expr) sub(a, b Leaf) Leaf                 { return e.op2(OpFSub, a, b) }
func (e expr) mul(a, b Leaf) Leaf                 { return e.op2(OpFMul, a, b) }
func (e expr) div(a, b Leaf) Leaf                 { return e.op2(OpFDiv, a, b) }

// float and integer make a constant of the type of like.
func (e expr) float(like Leaf, x float64) Leaf { return e.Const(like.Type, like.Type.FloatBits(x)) }
func (e expr) integer(like Leaf, x int64) Leaf { return e.Const(like.Type, uint64(x)&like.Type.Mask()) }

// as changes the signedness of an integer, or its width without extending the sign.
func (e expr) as(t Type, a Leaf) Leaf {
	switch {
	case a.Type == t:
		return a
	case a.Type.Bits() == t.Bits():
		return e.convert(OpBitcast, t, a)
	}
	return e.convert(OpUConvert, t, a)
}
