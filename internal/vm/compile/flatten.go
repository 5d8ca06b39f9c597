package compile

// Flattening runs a function at compile time, and writes down what it cannot compute.
// It follows a branch on a constant, and both sides of any other; it goes round a loop
// until no edge leads back. What is left is one block of scalar primitives.
//
// The optimizer's own unrolling and if-conversion weigh costs, and need its other passes
// to count rounds. Here they are not optional, and must come before those.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

const (
	maxRounds     = 1024    // of one loop
	maxWork       = 1 << 21 // the lanes that flattening visits
	maxFlatValues = 1 << 18
	maxLeaves     = 1 << 12 // of one value or variable
)

type flattener struct {
	emitter
	*vm.Declarations
	function  vm.Function
	source    *ir.Func
	loops     *cfg.Loops
	evaluator ir.Evaluator
	current   ir.Value // the instruction of source in hand
	err       error    // the first one
	work      int

	at       *path       // on which the block in hand runs
	values   [][]ir.Leaf // by value of source
	arrivals [][]arrival // by block
	reach    []cfg.Loop  // by value: the innermost loop around it and all its uses
	rounds   []int       // by loop: how many it has begun
	escaped  map[ir.Value]escapee

	memory
	reads   map[vm.Intrinsic]ir.Value
	stored  map[vm.Intrinsic]ir.Value // by the load that would read it
	effects []pendingEffect
	draws   int
}

// escapee is the latest value of something that is used after its loop, on any path.
type escapee struct {
	arrival
	round int // of the loop that it stays in
}

// pendingEffect is a store or a kill. They are all written last, so that each load reads the old record.
type pendingEffect struct {
	vm.Intrinsic
	value ir.Value
}

func flatten(d *vm.Declarations, function vm.Function, source *ir.Func) (*ir.Func, error) {
	loops, err := cfg.FindLoops(source, cfg.Dominators(source))
	if err != nil {
		return nil, err
	}
	f := &flattener{
		emitter:      emitter{ir.Builder{Func: source.Module.Sibling().NewFunc(source.Name, ir.Void), At: ir.Entry}},
		Declarations: d, function: function, source: source, loops: loops,
		values: make([][]ir.Leaf, source.NumValues()), arrivals: make([][]arrival, source.NumBlocks()),
		rounds: make([]int, loops.Len()), escaped: map[ir.Value]escapee{},
		reads: map[vm.Intrinsic]ir.Value{}, stored: map[vm.Intrinsic]ir.Value{},
		memory: memory{pointers: make([][]target, 1)},
	}
	f.evaluator = ir.Evaluator{Module: source.Module, Machine: f}
	f.findReach()
	f.arrivals[ir.Entry] = []arrival{{path: rootPath()}}
	if f.round(0, loops.Order()); f.err != nil {
		return nil, f.err
	}
	f.writeEffects()
	f.Return()
	return f.Func, nil
}

func (f *flattener) fail(format string, args ...any) {
	if f.err == nil {
		f.err = f.source.Errorf(f.current, format, args...)
	}
}

func (f *flattener) findReach() {
	f.reach = make([]cfg.Loop, f.source.NumValues())
	for b, info := range f.source.Blocks() {
		for v := range info.All() {
			f.reach[v] = f.loops.Of(b)
		}
	}
	for b, info := range f.source.Blocks() {
		for v := range info.All() {
			for i, a := range f.source.Args(v) {
				at := b
				if f.source.Op(v) == ir.OpPhi {
					at = info.Preds[i]
				}
				for f.reach[a] != 0 && !f.loops.Contains(f.reach[a], at) {
					f.reach[a] = f.loops.Parent(f.reach[a])
				}
			}
		}
	}
}

// round runs the blocks of a loop once, and the loops in it to their ends.
func (f *flattener) round(loop cfg.Loop, blocks []ir.Block) {
	f.rounds[loop]++
	for len(blocks) > 0 && f.err == nil {
		inner := f.loops.Of(blocks[0])
		if inner == loop {
			f.block(blocks[0])
			blocks = blocks[1:]
			continue
		}
		header, body := blocks[0], f.loops.Blocks(inner)
		for n := 0; len(f.arrivals[header]) > 0 && f.err == nil; n++ {
			if n > maxRounds {
				f.current = f.placeOfLoop(body)
				f.fail("an effect's loops are unrolled, so this one must count to a constant in at most %d rounds; it may break earlier", maxRounds)
			}
			f.round(inner, body)
		}
		blocks = blocks[len(body):]
	}
}

func (f *flattener) placeOfLoop(blocks []ir.Block) ir.Value {
	for _, b := range blocks {
		for v := range f.source.Block(b).All() {
			if f.source.Op(v) != ir.OpPhi && f.source.Inst(v).Pos != 0 {
				return v
			}
		}
	}
	return 0
}

func (f *flattener) block(b ir.Block) {
	arrivals, info := f.arrivals[b], f.source.Block(b)
	if f.arrivals[b], f.work = nil, f.work+1; len(arrivals) == 0 {
		return
	}
	f.Source, f.With = f.source.Inst(info.Term).Source, 0
	all := f.merge(arrivals)
	f.at = all.path
	for _, phi := range info.Phis {
		n := f.source.Module.Leaves(f.source.Type(phi))
		f.define(phi, all.leaves[:n:n])
		all.leaves = all.leaves[n:]
	}
	for _, v := range append(slices.Clip(info.Insts), info.Term) {
		in := f.source.Inst(v)
		f.current, f.Source, f.With = v, in.Source, in.Flags&ir.NoContraction
		if f.work++; f.work > maxWork || f.NumValues() > maxFlatValues {
			f.fail("the effect is too large once its calls are inlined and its loops unrolled")
		}
		args := f.arguments(v, b)
		if in.Type != ir.Void && f.source.Module.Leaves(in.Type) > maxLeaves {
			f.fail("a value in an effect has at most %d scalars", maxLeaves)
		}
		switch {
		case f.err != nil:
			return
		case v == info.Term:
			f.leave(b, args)
		default:
			f.define(v, f.instruction(v, in, args))
		}
	}
}

func (f *flattener) define(v ir.Value, leaves []ir.Leaf) {
	f.values[v], f.work = leaves, f.work+len(leaves)
	if f.err != nil || f.reach[v] == f.loops.Of(f.source.BlockOf(v)) {
		return
	}
	latest := escapee{arrival{f.at, leaves}, f.rounds[f.reach[v]]}
	if earlier, found := f.escaped[v]; found && earlier.round == latest.round {
		latest.path = commonPath(f.at, earlier.path)
		latest.leaves = f.pickAll(f.condition(f.at, latest.path), leaves, earlier.leaves)
	}
	f.escaped[v] = latest
}

// use returns the leaves of a value, as a block sees them.
func (f *flattener) use(v ir.Value, at ir.Block) []ir.Leaf {
	if home := f.source.BlockOf(v); home != 0 {
		if loop := f.loops.Of(home); loop != 0 && !f.loops.Contains(loop, at) {
			return f.escaped[v].leaves
		}
	} else if f.values[v] == nil {
		f.values[v] = f.outsideValue(v)
	}
	return f.values[v]
}

func (f *flattener) arguments(v ir.Value, at ir.Block) (args []ir.Argument) {
	for _, a := range f.source.Args(v) {
		args = append(args, ir.Argument{Type: f.source.Type(a), Leaves: f.use(a, at)})
	}
	return args
}

// valueOf returns what stands for a scalar.
func valueOf(a ir.Argument) ir.Value { return ir.Value(a.Leaves[0].Word) }

func (f *flattener) instruction(v ir.Value, in ir.Inst, args []ir.Argument) []ir.Leaf {
	if intrinsic, found := vm.IntrinsicOf(f.source, v); found {
		return f.intrinsic(intrinsic, args)
	}
	switch op := in.Op; {
	case op.Computes():
		return f.evaluator.Run(nil, in, args)
	case op == ir.OpCheck:
		holds := f.pick(f.condition(f.at, nil), valueOf(args[0]), f.truth(true))
		if holds != f.truth(true) {
			f.EmitImm(op, ir.Void, in.Imm, holds, valueOf(args[1]), valueOf(args[2]))
		}
	case op >= ir.OpLocal && op <= ir.OpCopyMemory:
		return f.access(in, args)
	case op != ir.OpForeign:
		f.fail("an effect cannot use %s", op)
	case f.source.Effects(v)&ir.DebugOnly == 0:
		f.fail("an effect cannot use %s", f.source.Module.Foreign(in.Imm))
	}
	return nil
}

// leave follows the edges of a block.
func (f *flattener) leave(b ir.Block, args []ir.Argument) {
	info, rest := f.source.Block(b), f.at
	take := func(cond ir.Value, to ir.Block) {
		var taken *path
		if taken, rest = f.fork(rest, cond); taken == nil {
			return
		}
		edge, from := arrival{path: taken}, slices.Index(f.source.Preds(to), b)
		for _, phi := range f.source.Block(to).Phis {
			edge.leaves = append(edge.leaves, f.use(f.source.Arg(phi, from), b)...)
		}
		f.arrivals[to] = append(f.arrivals[to], edge)
	}
	switch f.source.Op(info.Term) {
	case ir.OpBranch:
		take(valueOf(args[0]), info.Succs[0])
		take(f.truth(true), info.Succs[1])
	case ir.OpSwitch:
		for _, c := range info.Cases {
			take(f.op(ir.OpIEq, ir.Bool, valueOf(args[0]), f.Splat(args[0].Type, c.Value)), c.Target)
		}
		fallthrough
	case ir.OpJump:
		take(f.truth(true), info.Succs[0])
	}
}

func (f *flattener) intrinsic(in vm.Intrinsic, args []ir.Argument) []ir.Leaf {
	if space := in.Op.Info().Sources[0]; space >= vm.BuiltIns {
		if err := f.CheckLane(space, in.Index, in.Lane); err != nil {
			f.fail("%v", err)
		}
	}
	var result ir.Value
	switch in.Op {
	case vm.OpStore:
		load, value := vm.Intrinsic{Op: vm.OpLoad, Index: in.Index, Lane: in.Lane}, valueOf(args[0])
		f.stored[load] = f.pick(f.condition(f.at, nil), value, f.read(load))
		f.effects = append(slices.DeleteFunc(f.effects, func(e pendingEffect) bool { return e.Intrinsic == in }), pendingEffect{in, f.stored[load]})
		return nil
	case vm.OpKill:
		f.effects = append(f.effects, pendingEffect{in, f.and(f.condition(f.at, nil), valueOf(args[0]))})
		return nil
	case vm.OpRandom:
		if in.Index == vm.Unnumbered {
			if in.Index, f.draws = f.draws, f.draws+1; in.Index >= vm.MaxDraws {
				f.fail("a function draws more than %d random numbers", vm.MaxDraws)
			}
		}
		// The clamp changes nothing. It tells the range analysis what a draw can be, and the graph leaves it out.
		result = f.Emit(ir.OpNClamp, ir.F32, in.Emit(&f.Builder), f.float(0), f.float(1-0x1p-24))
	case vm.OpNoise, vm.OpCurve:
		var values []ir.Value
		for _, a := range args {
			values = append(values, valueOf(a))
		}
		result = in.Emit(&f.Builder, values...)
	default:
		result = f.read(in)
	}
	return []ir.Leaf{{Type: ir.F32, Word: uint64(result)}}
}

// read returns what a built-in, a parameter or an attribute holds now.
func (f *flattener) read(in vm.Intrinsic) ir.Value {
	if v, found := f.stored[in]; found {
		return v
	}
	if in.StartsAsZero(f.function) {
		return f.float(0)
	}
	if f.reads[in] == 0 {
		f.reads[in] = in.Emit(&f.Builder)
	}
	return f.reads[in]
}

func (f *flattener) writeEffects() {
	for _, e := range f.effects {
		e.Emit(&f.Builder, e.value)
	}
}

// Const makes the flattener an [ir.Machine], whose words are values of the flat function, or pointers.
func (f *flattener) Const(t ir.Type, bits uint64) ir.Leaf {
	if !t.IsScalar() {
		return ir.Leaf{Type: t} // a pointer to nothing
	}
	return ir.Leaf{Type: t, Word: uint64(f.Splat(t, bits))}
}

// Apply emits a primitive.
func (f *flattener) Apply(op ir.Op, t ir.Type, a, b, c ir.Leaf) ir.Leaf {
	if op == ir.OpSelect {
		return f.pickLeaf(ir.Value(a.Word), b, c)
	}
	if !t.IsScalar() || !a.Type.IsScalar() {
		f.fail("an effect cannot compute with pointers")
		return f.Const(t, 0)
	}
	switch first, second := ir.Value(a.Word), ir.Value(b.Word); {
	case op == ir.OpAnd && t == ir.Bool: // one known side may decide it, and so end a loop
		return ir.Leaf{Type: t, Word: uint64(f.and(first, second))}
	case op == ir.OpOr && t == ir.Bool:
		return ir.Leaf{Type: t, Word: uint64(f.or(first, second))}
	case op == ir.OpBitcast && t == ir.F32:
		if x, y, found := f.minimumOfBits(first); found {
			return ir.Leaf{Type: t, Word: uint64(f.minimum(x, y))}
		}
	}
	args := slices.DeleteFunc([]ir.Value{ir.Value(a.Word), ir.Value(b.Word), ir.Value(c.Word)}, func(v ir.Value) bool { return v == 0 })
	return ir.Leaf{Type: t, Word: uint64(f.op(op, t, args...))}
}

func (f *flattener) pickLeaf(cond ir.Value, yes, no ir.Leaf) ir.Leaf {
	if !yes.Type.IsScalar() {
		return f.pickPointer(cond, yes, no)
	}
	return ir.Leaf{Type: yes.Type, Word: uint64(f.pick(cond, ir.Value(yes.Word), ir.Value(no.Word)))}
}

func (f *flattener) pickAll(cond ir.Value, yes, no []ir.Leaf) []ir.Leaf {
	picked := make([]ir.Leaf, len(yes))
	for i := range picked {
		picked[i] = f.pickLeaf(cond, yes[i], no[i])
	}
	f.work += len(picked)
	return picked
}
