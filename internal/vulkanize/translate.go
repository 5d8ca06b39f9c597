package vulkanize

// Walking the kernel. One instruction may need several blocks, so a block of the
// source becomes a run of them: its phis go in the first and its terminator in the last.

import (
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// Limits on the work of translating.
const (
	maxValueLeaves  = 1 << 16
	maxInstructions = 1 << 22
)

type translator struct {
	emitter
	kernel   *gokernel.Kernel
	layout   *Layout
	fastMath bool

	source  *ir.Func
	dom     *cfg.DomTree
	current ir.Value // the instruction of source in hand
	err     error    // the first one

	leaves    [][]ir.Leaf // by value of source
	pointers  []pointer   // likewise
	evaluator ir.Evaluator
	first     []ir.Block            // by block of source, where its code starts
	origin    map[ir.Block]ir.Block // the block of source that a new block ends

	variables
	faults
}

// translate makes a new module of a function that has no calls, and whose pointers are chains of accesses.
func translate(source *ir.Func, k *gokernel.Kernel, layout *Layout, fastMath bool) (*ir.Module, error) {
	m := ir.NewModule()
	m.Capabilities = []spv.Capability{spv.CapabilityShader}
	t := &translator{
		emitter: emitter{ir.Builder{Func: m.NewFunc(k.Name, ir.Void), At: ir.Entry}},
		kernel:  k, layout: layout, fastMath: fastMath, source: source, dom: cfg.Dominators(source),
		leaves: make([][]ir.Leaf, source.NumValues()), pointers: make([]pointer, source.NumValues()),
		first: make([]ir.Block, source.NumBlocks()), origin: map[ir.Block]ir.Block{},
	}
	t.evaluator = ir.Evaluator{Module: source.Module, Machine: machine{t}}
	m.EntryPoints = []*ir.EntryPoint{{Name: "main", Model: spv.ExecutionModelGLCompute, Func: t.ID, Modes: []ir.Mode{{
		Kind: spv.ExecutionModeLocalSize, Operands: []ir.Operand{ir.Literal(k.Size[0]), ir.Literal(k.Size[1]), ir.Literal(k.Size[2])},
	}}}}
	t.ownBlock()
	t.surveyBarriers()
	t.declareVariables()
	if t.err == nil {
		t.prologue()
		t.body()
		t.declareWidths()
	}
	return m, t.err
}

func (t *translator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = t.source.Errorf(t.current, format, args...)
	}
}

// prologue ends the invocations outside an exact launch, or clears shared memory.
func (t *translator) prologue() {
	if t.layout.WholeGroups {
		t.clearShared()
		return
	}
	var outside ir.Value
	for axis := range uint32(3) {
		size := t.argument(uint32(t.layout.SizeOffset)/4 + axis)
		outside = t.join(ir.OpOr, outside, t.test(ir.OpULe, size, t.axis(&t.emitter, spv.BuiltInGlobalInvocationId, axis)))
	}
	t.onlyIf(outside, func() { t.Return() })
}

func (t *translator) body() {
	order := t.dom.ReversePostorder()
	for _, b := range order {
		t.first[b] = t.NewBlock()
	}
	t.Jump(t.first[ir.Entry])
	for _, b := range order {
		t.At = t.first[b]
		for v := range t.source.Block(b).All() {
			t.current, t.With = v, t.source.Flags(v)&ir.NoContraction
			if v == t.source.Block(b).Term {
				t.terminator(b)
			} else {
				t.instruction(v)
			}
			if t.NumValues() > maxInstructions {
				t.fail("the kernel grows past %d scalar instructions", maxInstructions)
			}
			if t.err != nil {
				return
			}
		}
	}
	t.connectPhis(order)
}

func (t *translator) instruction(v ir.Value) {
	in, args := t.source.Inst(v), t.source.Args(v)
	switch op := in.Op; {
	case t.image(v):
	case t.source.Module.Kind(in.Type) == ir.KindPointer:
		t.pointers[v] = t.makePointer(v)
	case op == ir.OpPhi:
		t.leaves[v] = t.newLeaves(in.Type)
		for i, leaf := range t.leaves[v] {
			t.leaves[v][i].Word = uint64(t.Emit(ir.OpPhi, widened(leaf.Type)))
		}
	case op == ir.OpLoad:
		t.leaves[v] = t.load(t.pointerOf(args[0]))
	case op == ir.OpStore:
		t.storeValue(t.pointerOf(args[0]), args[1])
	case op == ir.OpCopyMemory:
		t.store(t.pointerOf(args[0]), t.load(t.pointerOf(args[1])))
	case op == ir.OpArrayLength:
		t.leaves[v] = []ir.Leaf{{Type: in.Type, Word: uint64(t.length(t.pointerOf(args[0]).variable))}}
	case op.IsAtomic():
		t.leaves[v] = t.atomicAccess(in, args)
	case t.source.InvolvesSubgroup(v):
		t.leaves[v] = t.inSubgroup(in, args)
	case op == ir.OpForeign && gokernel.IsCarried(t.source, v):
		t.leaves[v] = t.carried(in, args)
	case op == ir.OpBarrier:
		t.barrier(spv.ScopeWorkgroup, t.orderedMemory())
	case op == ir.OpCheck:
		t.check(v)
	case op == ir.OpAppend:
		t.appendRecord(t.pointerOf(args[0]), t.leavesOf(args[1]))
	case op == ir.OpReduce:
		t.reduce(in, t.pointerOf(args[0]), t.scalar(args[1]))
	case op.Computes():
		t.compute(v)
	default:
		t.fail("%s has no translation for a GPU", op)
	}
}

func (t *translator) barrier(among spv.Scope, memory spv.MemorySemantics) {
	scope := t.word(uint32(among))
	t.Emit(ir.OpBarrier, ir.Void, scope, scope, t.word(uint32(spv.MemorySemanticsAcquireRelease|memory)))
}

func (t *translator) compute(v ir.Value) {
	out := t.newLeaves(t.source.Type(v))
	arguments := make([]ir.Argument, 0, 4)
	for _, a := range t.source.Args(v) {
		arguments = append(arguments, ir.Argument{Type: t.source.Type(a), Leaves: t.leavesOf(a)})
	}
	if t.err == nil {
		t.leaves[v] = t.evaluator.Run(out[:0], t.source.Inst(v), arguments)
	}
}

func (t *translator) terminator(b ir.Block) {
	f, info := t.source, t.source.Block(b)
	t.origin[t.At] = b
	switch f.Op(info.Term) {
	case ir.OpJump:
		t.Jump(t.first[info.Succs[0]])
	case ir.OpBranch:
		t.Branch(t.leaveAfterFault(b, t.scalar(f.Arg(info.Term, 0))), t.first[info.Succs[0]], t.first[info.Succs[1]])
	case ir.OpSwitch:
		cases := make([]ir.Case, len(info.Cases))
		for i, c := range info.Cases {
			cases[i] = ir.Case{Value: c.Value, Target: t.first[c.Target]}
		}
		t.Switch(t.scalar(f.Arg(info.Term, 0)), t.first[info.Succs[0]], cases)
	default: // SPIR-V's OpUnreachable is undefined behaviour, and the IR's ends the invocation
		t.Return()
	}
	header := ir.Header{Construct: info.Construct, Merge: t.first[info.Merge], Continue: t.first[info.Continue], Control: info.Control}
	switch info.Construct {
	case ir.Selection:
		t.Block(t.At).Header = header
	case ir.Loop:
		t.Block(t.first[b]).Header = header
	}
}

func (t *translator) connectPhis(order []ir.Block) {
	f := t.source
	place := make([]int, f.NumBlocks()) // among the predecessors of the block in hand
	var args []ir.Value
	for _, b := range order {
		for i, p := range f.Preds(b) {
			place[p] = i
		}
		for _, phi := range f.Block(b).Phis {
			for i, leaf := range t.leaves[phi] {
				args = args[:0]
				for _, p := range t.Preds(t.first[b]) {
					args = append(args, ir.Value(t.leavesOf(f.Arg(phi, place[t.origin[p]]))[i].Word))
				}
				t.SetArgs(ir.Value(leaf.Word), args...)
			}
		}
	}
}

// newLeaves returns the leaves of a value of a type, with only their types set.
func (t *translator) newLeaves(of ir.Type) []ir.Leaf {
	m := t.source.Module
	if m.Leaves(of) > maxValueLeaves {
		t.fail("a value with more than %d scalars is handled as a whole: use a pointer to it", maxValueLeaves)
		return nil
	}
	leaves := make([]ir.Leaf, m.Leaves(of))
	for i, leaf := range m.AppendLeafTypes(nil, of) {
		if leaves[i].Type = leaf; widened(leaf) == ir.Void {
			t.fail("%s has no translation for a GPU", m.TypeName(leaf))
			return nil
		}
	}
	return leaves
}

// leavesOf returns the new leaves of a value of the source.
func (t *translator) leavesOf(v ir.Value) []ir.Leaf {
	if c := t.source.ConstOf(v); c != 0 && t.leaves[v] == nil {
		leaves := t.newLeaves(t.source.Type(v))
		if t.err != nil {
			return nil
		}
		for i, leaf := range t.source.Module.AppendLeaves(leaves[:0], c) {
			leaves[i] = machine{t}.Const(leaf.Type, leaf.Word)
		}
		t.leaves[v] = leaves
	}
	return t.leaves[v]
}

// scalar returns the new form of a scalar of the source.
func (t *translator) scalar(v ir.Value) ir.Value {
	if leaves := t.leavesOf(v); len(leaves) > 0 {
		return ir.Value(leaves[0].Word)
	}
	return t.word(0) // an error is on record
}

// widened returns the type that stands for a scalar type, or Void if none does.
// A narrow integer has zeros above it, whatever its sign.
func widened(t ir.Type) ir.Type {
	switch {
	case t == ir.Bool || t == ir.F32 || t == ir.F64:
		return t
	case t.IsInt():
		return ir.IntType(max(t.Bits(), 32), false)
	}
	return ir.Void
}
