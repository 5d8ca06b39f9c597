// Package lower rewrites a kernel into the small part of the IR that the
// vectorizer takes: Bool, U32 and F32 scalars, primitive ops, flat memory with
// explicit bounds checks, and a loop over chunks around it all.
//
// The result is still the code of one invocation, so the optimizer can run on it.
// That is how bounds checks go away and math functions fold.
package lower

import (
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// Limits on the work of lowering.
const (
	maxValueLeaves  = 1 << 16
	maxInstructions = 1 << 20
)

// Options steer lowering.
type Options struct {
	FastMath bool
	// CheckBounds reports each access past the end of a buffer as a fault. See [InsertBoundsChecks] for the rest.
	CheckBounds bool
	// Ragged checks each word against the end of its buffer. Without it, there is
	// one check for each index into a runtime array, which is right only for buffers
	// that hold their MinBytes and end with a whole element.
	Ragged bool
	// Dispatch has the formats and the sampler modes to make code for. Without it, usual ones are assumed.
	Dispatch *launch.Dispatch
}

type lowering struct {
	Options
	ir.Builder // of the lowered function

	source  *ir.Func
	current ir.Value // the instruction of source being lowered
	needs   frame.Needs
	err     error // the first one

	leaves    [][]ir.Leaf // by value of source
	spare     []ir.Leaf
	types     []ir.Type
	pointers  map[ir.Value]pointer
	handles   map[ir.Value]handle
	srgbEnd   uint32                 // of that table among the others, once it is there
	searches  map[searchKey]ir.Value // the entries of the regions that addresses were found in
	blocks    *pointer               // to what all shared blocks lie over
	unordered map[ir.Value]bool      // the append buffers whose records do not come in order
	sizes     map[ir.Type]uint64     // of composites, in words
	written   []bool                 // by global
	releases  bool                   // whether some instruction releases writes to other workgroups
	evaluator ir.Evaluator
	arguments []ir.Argument

	first    []ir.Block            // by block of source, where its code starts
	origin   map[ir.Block]ir.Block // the block of source that a lowered block ends
	position ir.Value              // of the chunk
	finish   ir.Block              // where an invocation that returns goes
}

// Kernel lowers an entry point that [opt.BeforeLowering] has prepared. The
// result is the only function of a new module.
func Kernel(m *ir.Module, entry *ir.EntryPoint, options Options) (*ir.Func, *frame.Needs, error) {
	source := m.Func(entry.Func)
	l := &lowering{
		Options: options, source: source,
		Builder:  ir.Builder{Func: m.Sibling().NewFunc(source.Name, ir.Void), At: ir.Entry},
		leaves:   make([][]ir.Leaf, source.NumValues()),
		pointers: map[ir.Value]pointer{},
		written:  make([]bool, m.NumGlobals()),
		first:    make([]ir.Block, source.NumBlocks()),
		sizes:    map[ir.Type]uint64{},
		origin:   map[ir.Block]ir.Block{},
	}
	l.evaluator = ir.Evaluator{Module: m, Machine: l.machine()}
	order := cfg.ReversePostorder(source)
	l.needs.Exact = entry.Exact
	l.readLocalSize(entry)
	globals := l.survey(order)
	l.surveyAppends(order)
	if l.err == nil {
		l.chunkLoop(func() {
			for _, g := range globals {
				l.declareGlobal(g)
			}
			l.body(order)
		})
	}
	if l.err != nil {
		return nil, nil, l.err
	}
	l.Prune()
	return l.Func, &l.needs, nil
}

func (l *lowering) fail(format string, args ...any) {
	if l.err == nil {
		l.err = l.source.Errorf(l.current, format, args...)
	}
}

// survey lists the globals in use, notes which may be written, and whether invocations cooperate or release.
func (l *lowering) survey(order []ir.Block) (globals []ir.Value) {
	f, size := l.source, 0
	root := make([]ir.Global, f.NumValues())
	for _, b := range order {
		size += len(f.Block(b).Insts)
		for _, v := range f.Block(b).Insts {
			l.needs.Cooperates = l.needs.Cooperates || f.Op(v) == ir.OpBarrier || f.InvolvesSubgroup(v)
			l.releases = l.releases || l.releasesAcross(v)
			for i, a := range f.Args(v) {
				if g := f.GlobalOf(a); g != 0 && root[a] == 0 {
					root[a], globals = g, append(globals, a)
					l.needs.Cooperates = l.needs.Cooperates || impliesWorkgroup(f.Module, g)
				}
				switch {
				case i > 0:
				case f.Op(v) == ir.OpAccess, f.Op(v) == ir.OpCopy:
					root[v] = root[a]
				case f.Effects(v)&ir.Writes != 0:
					l.written[root[a]] = true
				}
			}
		}
	}
	l.Grow(3 * size)
	return globals
}

// chunkLoop wraps the code that body emits in the loop over positions.
func (l *lowering) chunkLoop(body func()) {
	header, start, run, latch, exit := l.NewBlock(), l.NewBlock(), l.NewBlock(), l.NewBlock(), l.NewBlock()
	begin, end := l.input(frame.Begin, maxUint32), l.input(frame.End, maxUint32)
	l.Jump(header)

	l.At, l.finish = header, l.NewBlock()
	l.position = l.Emit(ir.OpPhi, ir.U32)
	l.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: exit, Continue: latch}
	// A signed difference stays right when the last step passes 2^32.
	l.Branch(l.Emit(ir.OpSLt, ir.Bool, l.word(0), l.Emit(ir.OpISub, ir.U32, end, l.position)), start, exit)

	l.At = start
	l.Block(start).Header = ir.Header{Construct: ir.Selection, Merge: l.finish}
	l.Branch(l.Emit(ir.OpChunk, ir.Bool, l.position), run, l.finish)
	l.At = run
	body()

	l.At, l.Source, l.With = l.finish, ir.Source{}, 0
	l.Jump(latch)
	l.At = latch
	l.SetArgs(l.position, begin, l.Emit(ir.OpIAdd, ir.U32, l.position, l.input(frame.Step, maxUint32)))
	l.Jump(header)
	l.At = exit
	l.Return()
}

func (l *lowering) body(order []ir.Block) {
	for _, b := range order {
		l.first[b] = l.NewBlock()
	}
	l.Jump(l.first[ir.Entry])
	for _, b := range order {
		l.At = l.first[b]
		for v := range l.source.Block(b).All() {
			in := l.source.Inst(v)
			l.current, l.Source, l.With = v, in.Source, l.flagsOf(in)
			if v == l.source.Block(b).Term {
				l.terminator(b)
			} else {
				l.instruction(v, in)
			}
			if l.NumValues() > maxInstructions {
				l.fail("the kernel grows past %d scalar instructions", maxInstructions)
			}
			if l.err != nil {
				return
			}
		}
	}
	l.connectPhis(order)
}

func (l *lowering) flagsOf(in ir.Inst) ir.Flags {
	if in.Note != 0 && l.source.Module.Note(in.Note).Has(spv.DecorationFPFastMathMode) {
		return ir.NoContraction
	}
	return in.Flags & ir.NoContraction
}

func (l *lowering) instruction(v ir.Value, in ir.Inst) {
	f, args := l.source, l.source.Args(v)
	switch op := in.Op; {
	case l.imageInstruction(v, in):
	case op == ir.OpForeign && f.InvolvesSubgroup(v):
		l.subgroupOperation(v)
	case op == ir.OpForeign:
		if f.Effects(v)&ir.DebugOnly == 0 && !l.numberInstruction(v, in) && !l.pointerInstruction(v, in) {
			l.fail("%s is not supported%s", f.Module.Foreign(in.Imm), f.OpaqueContext(v))
		}
	case f.Module.Kind(in.Type) == ir.KindPointer && (!f.Module.IsAddress(in.Type) || op == ir.OpAccess || op == ir.OpCopy):
		l.definePointer(v, l.makePointer(v, in))
	case op == ir.OpPhi:
		l.leaves[v] = l.newLeaves(in.Type)
		for i, leaf := range l.leaves[v] {
			l.leaves[v][i] = l.mapWords(leaf, func(ir.Value) ir.Value { return l.Emit(ir.OpPhi, lowered(leaf.Type)) })
		}
	case op == ir.OpLoad:
		l.leaves[v] = l.load(l.pointerOf(args[0]))
	case op == ir.OpStore:
		l.store(l.pointerOf(args[0]), args[1])
	case op == ir.OpCopyMemory:
		l.storeLeaves(l.pointerOf(args[0]), l.load(l.pointerOf(args[1])))
	case op == ir.OpArrayLength:
		l.leaves[v] = []ir.Leaf{l.truncate(in.Type, l.extend(l.arrayLength(l.pointerOf(args[0]), uint32(in.Imm)), false))}
	case op.IsAtomic():
		l.leaves[v] = l.atomic(in, args)
	case op == ir.OpBarrier, op == ir.OpMemoryBarrier:
		l.barrier(op, args)
	case op == ir.OpCheck:
		l.check(launch.FaultKind(in.Imm), l.scalar(args[0]), l.scalar(args[1]), l.scalar(args[2]))
	case op == ir.OpAppend:
		l.appendRecord(args[0], args[1])
	case op == ir.OpReduce:
		l.reduce(collect.Reduction(in.Imm), args[0], args[1])
	case op.Computes():
		l.compute(v, in)
	default:
		l.fail("%s is not supported here", op)
	}
}

func (l *lowering) compute(v ir.Value, in ir.Inst) {
	out := l.newLeaves(in.Type)
	l.arguments = l.arguments[:0]
	for _, a := range l.source.Args(v) {
		l.arguments = append(l.arguments, ir.Argument{Type: l.source.Type(a), Leaves: l.leavesOf(a)})
	}
	if l.err == nil {
		l.leaves[v] = l.evaluator.Run(out[:0], in, l.arguments)
	}
}

// newLeaves returns the leaves of a value of type t, with only their types set.
func (l *lowering) newLeaves(t ir.Type) []ir.Leaf {
	m := l.source.Module
	if m.Leaves(t) > maxValueLeaves {
		l.fail("a value with more than %d scalars is loaded or copied as a whole: copy its elements in a loop", maxValueLeaves)
		return nil
	}
	l.types = m.AppendLeafTypes(l.types[:0], t)
	if len(l.spare) < len(l.types) {
		l.spare = make([]ir.Leaf, max(len(l.types), 256))
	}
	leaves := l.spare[:len(l.types):len(l.types)]
	l.spare = l.spare[len(leaves):]
	for i, leaf := range l.types {
		if leaves[i].Type = l.plain(leaf); lowered(leaves[i].Type) == ir.Void {
			l.fail("%s are not supported", describe(m, leaf))
			return nil
		}
	}
	return leaves
}

// leavesOf returns the lowered leaves of a value of the source.
func (l *lowering) leavesOf(v ir.Value) []ir.Leaf {
	if c := l.source.ConstOf(v); c != 0 && l.leaves[v] == nil {
		l.leaves[v] = l.constLeaves(c)
	}
	l.checkPassed(v)
	return l.leaves[v]
}

func (l *lowering) constLeaves(c ir.Const) []ir.Leaf {
	m := l.source.Module
	leaves := l.newLeaves(m.Const(c).Type) // which names a type that is the cause
	if !m.Const(c).IsPlain() {
		l.fail("a constant whose value is not known is used")
	}
	if l.err != nil {
		return nil
	}
	for i, leaf := range m.AppendLeaves(leaves[:0], c) {
		leaves[i] = l.machine().Const(leaf.Type, leaf.Word)
	}
	return leaves
}

// scalar returns the lowered form of a scalar of the source.
func (l *lowering) scalar(v ir.Value) ir.Value {
	if leaves := l.leavesOf(v); len(leaves) > 0 {
		return ir.Value(leaves[0].Word)
	}
	return l.word(0) // an error is on record
}

// lowered returns the type that stands for a scalar type, or for each word of a wide one, or Void if none does.
func lowered(t ir.Type) ir.Type {
	switch t {
	case ir.Bool, ir.U32, ir.F32:
		return t
	case ir.I32, ir.U8, ir.I8, ir.U16, ir.I16, ir.F16, ir.U64, ir.I64, ir.F64:
		return ir.U32
	}
	return ir.Void
}
