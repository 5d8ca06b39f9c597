package compile

// The graph has a node for each lane that the bytecode computes. Booleans are 1 and 0.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// nodeID names a node, whose arguments all have lower ones. 0 is none.
type nodeID int32

type node struct {
	vm.Intrinsic // the op; and what it reads or writes, if that is not in slots
	// args are one for each source. Of a reduction they are all lanes of the first source, and then of the second.
	args    []nodeID
	bits    uint32 // of an OpConstant, which stands for any literal
	line    int32
	fusable bool // of a product: a sum may take it unrounded
}

type graph struct {
	Options
	nodes   []node
	effects []nodeID // the stores and the kills, in order
}

func (g *graph) clone() *graph {
	c := &graph{g.Options, slices.Clone(g.nodes), slices.Clone(g.effects)}
	for i := range c.nodes {
		c.nodes[i].args = slices.Clone(c.nodes[i].args)
	}
	return c
}

func (g *graph) op(n nodeID) vm.Op          { return g.nodes[n].Op }
func (g *graph) arg(n nodeID, i int) nodeID { return g.nodes[n].args[i] }
func (g *graph) isLiteral(n nodeID) bool    { return g.op(n) == vm.OpConstant }
func (g *graph) value(n nodeID) float32     { return math.Float32frombits(g.nodes[n].bits) }

func (g *graph) is(n nodeID, x float32) bool {
	return g.isLiteral(n) && g.nodes[n].bits == math.Float32bits(x)
}

// uses counts, by node, the arguments that name it among those on which an effect depends. An effect has one.
func (g *graph) uses() []int32 {
	uses := make([]int32, len(g.nodes))
	for _, n := range g.effects {
		uses[n] = 1
	}
	for n := len(g.nodes) - 1; n > 0; n-- {
		if uses[n] > 0 {
			for _, a := range g.nodes[n].args {
				uses[a]++
			}
		}
	}
	return uses
}

// live lists the nodes that need an instruction, in order.
func (g *graph) live() (live []nodeID) {
	for n, count := range g.uses() {
		if count > 0 && !g.isLiteral(nodeID(n)) {
			live = append(live, nodeID(n))
		}
	}
	return live
}

// graphBuilder is the [ir.Machine] whose words are nodes.
type graphBuilder struct {
	*graph
	function vm.Function
	literals map[uint32]nodeID
	line     int32
	refused  ir.Op
}

// opsByMeaning is the table of the instruction set, read backwards.
var opsByMeaning = func() (ops [ir.NumOps]vm.Op) {
	for op := range vm.NumOps {
		if info := op.Info(); info.Form == vm.Lanewise && !info.OneLane && info.IR != ir.OpNone {
			ops[info.IR] = op
		}
	}
	ops[ir.OpAnd], ops[ir.OpOr] = vm.OpMin, vm.OpMax
	ops[ir.OpXor], ops[ir.OpINe], ops[ir.OpIEq] = vm.OpNotEqual, vm.OpNotEqual, vm.OpEqual
	return ops
}()

// graphOf takes a flat function of floats and booleans.
func graphOf(f *ir.Func, function vm.Function, options Options) (*graph, error) {
	b := &graphBuilder{graph: &graph{Options: options, nodes: make([]node, 1)}, function: function, literals: map[uint32]nodeID{}}
	evaluator := ir.Evaluator{Module: f.Module, Machine: b}
	ranges := analysis.Ranges(f, cfg.Dominators(f), analysis.RangeOptions{})
	made, lines := make([]nodeID, f.NumValues()), map[ir.Position]int32{}
	for _, v := range f.Block(ir.Entry).Insts {
		in := f.Inst(v)
		b.line = lineOf(f.Module, lines, in.Pos)
		var args []nodeID
		var flat []ir.Argument
		for _, a := range f.Args(v) {
			if bits, known := f.ScalarBits(a); known {
				made[a] = nodeID(b.Const(f.Type(a), bits).Word)
			}
			args = append(args, made[a])
			flat = append(flat, ir.Argument{Type: f.Type(a), Leaves: []ir.Leaf{{Type: f.Type(a), Word: uint64(made[a])}}})
		}
		switch intrinsic, found := vm.IntrinsicOf(f, v); {
		case found:
			made[v] = b.intrinsic(intrinsic, args)
		case in.Op == ir.OpNClamp && b.op(args[0]) == vm.OpRandom && b.is(args[1], 0) && b.is(args[2], 1-0x1p-24):
			made[v] = args[0]
		default:
			made[v] = nodeID(evaluator.Run(nil, in, flat)[0].Word)
		}
		if b.refused != ir.OpNone {
			return nil, f.Errorf(v, "an effect cannot use %s", b.refused)
		}
		if in.Op == ir.OpFMul && !options.Direct {
			loose := options.FastMath && in.Flags&ir.NoContraction == 0
			b.nodes[made[v]].fusable = loose || isExactProduct(ranges.Float(f.Arg(v, 0)), ranges.Float(f.Arg(v, 1)))
		}
	}
	return b.graph, nil
}

// lineOf numbers the lines of the source.
func lineOf(m *ir.Module, lines map[ir.Position]int32, pos ir.Pos) int32 {
	line := ir.Position{File: m.Position(pos).File, Line: m.Position(pos).Line}
	if lines[line] == 0 {
		lines[line] = int32(len(lines) + 1)
	}
	return lines[line]
}

func isExactProduct(a, b analysis.Float) bool {
	// exactBy holds if multiplying by factor only moves the exponent up, or the sign, or gives zero.
	exactBy := func(x, factor analysis.Float) bool {
		fraction, exponent := math.Frexp(factor.Max)
		return factor.Whole && factor.Min >= -1 && factor.Max <= 1 ||
			factor.Min == factor.Max && math.Abs(fraction) == 0.5 && exponent > 0 && max(-x.Min, x.Max)*math.Abs(factor.Max) <= math.MaxFloat32
	}
	return analysis.ExactProduct(ir.F32, a, b) || exactBy(a, b) || exactBy(b, a)
}

func (b *graphBuilder) add(op vm.Op, args ...nodeID) nodeID {
	b.nodes = append(b.nodes, node{Intrinsic: vm.Intrinsic{Op: op}, args: args, line: b.line})
	return nodeID(len(b.nodes) - 1)
}

func (b *graphBuilder) literal(bits uint32) nodeID {
	if b.literals[bits] == 0 {
		b.literals[bits] = b.add(vm.OpConstant)
		b.nodes[b.literals[bits]].bits = bits
	}
	return b.literals[bits]
}

func (b *graphBuilder) intrinsic(in vm.Intrinsic, args []nodeID) nodeID {
	switch in.Op {
	case vm.OpKill:
		if args[0] = b.nonzero(args[0]); b.is(args[0], 0) {
			return 0
		}
	case vm.OpStore:
		load := vm.Intrinsic{Op: vm.OpLoad, Index: in.Index, Lane: in.Lane}
		if b.nodes[args[0]].Intrinsic == load || load.StartsAsZero(b.function) && b.is(args[0], 0) {
			return 0
		}
	}
	n := b.add(in.Op, args...)
	if b.nodes[n].Intrinsic = in; in.Op.Info().Form == vm.Effect {
		b.effects = append(b.effects, n)
	}
	return n
}

// nonzero returns a node that is other than zero just where a condition holds.
func (b *graphBuilder) nonzero(cond nodeID) nodeID {
	if b.op(cond) == vm.OpNotEqual && b.is(b.arg(cond, 1), 0) {
		return b.arg(cond, 0)
	}
	return cond
}

func (b *graphBuilder) not(cond nodeID) nodeID {
	switch b.op(cond) {
	case vm.OpEqual:
		return b.add(vm.OpNotEqual, b.arg(cond, 0), b.arg(cond, 1))
	case vm.OpNotEqual:
		return b.add(vm.OpEqual, b.arg(cond, 0), b.arg(cond, 1))
	case vm.OpLess:
		return b.add(vm.OpStep, b.arg(cond, 1), b.arg(cond, 0))
	case vm.OpStep:
		return b.add(vm.OpLess, b.arg(cond, 1), b.arg(cond, 0))
	}
	return b.add(vm.OpEqual, cond, b.literal(0))
}

func (b *graphBuilder) pick(cond, yes, no nodeID) nodeID {
	switch {
	case b.is(yes, 1) && b.is(no, 0):
		return cond
	case b.is(yes, 0) && b.is(no, 1):
		return b.not(cond)
	case b.op(cond) == vm.OpEqual && b.is(b.arg(cond, 1), 0):
		return b.add(vm.OpSelect, b.arg(cond, 0), no, yes)
	}
	return b.add(vm.OpSelect, b.nonzero(cond), yes, no)
}

// Const returns a literal.
func (b *graphBuilder) Const(t ir.Type, bits uint64) ir.Leaf {
	if t == ir.Bool {
		bits *= uint64(math.Float32bits(1))
	}
	return ir.Leaf{Type: t, Word: uint64(b.literal(uint32(bits)))}
}

// Apply adds the nodes of a primitive.
func (b *graphBuilder) Apply(op ir.Op, t ir.Type, first, second, third ir.Leaf) ir.Leaf {
	x, y, z := nodeID(first.Word), nodeID(second.Word), nodeID(third.Word)
	var n nodeID
	switch op {
	case ir.OpSelect:
		n = b.pick(x, y, z)
	case ir.OpNot:
		n = b.not(x)
	case ir.OpFUnordLt:
		n = b.not(b.add(vm.OpLessEqual, y, x))
	case ir.OpFUnordLe:
		n = b.add(vm.OpStep, x, y)
	case ir.OpFNe, ir.OpFUnordEq:
		if n = b.add(vm.OpMax, b.add(vm.OpLess, x, y), b.add(vm.OpLess, y, x)); op == ir.OpFUnordEq {
			n = b.not(n)
		}
	case ir.OpBitcast, ir.OpFConvert:
		n = x
	default:
		n = b.add(opsByMeaning[op], []nodeID{x, y, z}[:len(opsByMeaning[op].Info().Sources)]...)
	}
	if b.op(n) == vm.OpHalt || t != ir.F32 && t != ir.Bool {
		b.refused = op
	}
	return ir.Leaf{Type: t, Word: uint64(n)}
}
