package vulkanize

// Checks. An invocation reports its first fault and ends, since a GPU cannot stop
// a loop that the fault has made endless. One that others may wait for at a
// barrier has to go on, and then takes the first way out of each loop without a barrier.
//
// No atomic is wide enough for a whole record. So an invocation claims a new one
// whenever it is the lowest to have faulted so far, and the host picks the lowest.

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

type faults struct {
	hasBarriers bool
	loops       *cfg.Loops
	waits       map[cfg.Loop]bool // the loops with a barrier in them
	faulted     ir.Value          // a local, if there are barriers

	checked  map[bound]ir.Block // the block of the source in which the latest check of a bound stands
	reporter *ir.Func
}

func (t *translator) surveyBarriers() {
	f := t.source
	t.checked, t.waits = map[bound]ir.Block{}, map[cfg.Loop]bool{}
	if t.loops, t.err = cfg.FindLoops(f, t.dom); t.err != nil {
		return
	}
	for b, block := range f.Blocks() {
		if slices.ContainsFunc(block.Insts, func(v ir.Value) bool { return f.Op(v) == ir.OpBarrier }) {
			t.hasBarriers = true
			for loop := t.loops.Of(b); loop != 0 && !t.waits[loop]; loop = t.loops.Parent(loop) {
				t.waits[loop] = true
			}
		}
	}
	if t.hasBarriers {
		t.faulted = t.newLocal(&variable{}, ir.Bool).local
	}
}

func (t *translator) check(v ir.Value) {
	f, args := t.source, t.source.Args(v)
	failed := t.op(ir.OpNot, t.scalar(args[0]))
	if t.hasBarriers {
		failed = t.op(ir.OpAnd, failed, t.op(ir.OpNot, t.Load(t.faulted)))
	} else if cond := args[0]; f.Op(cond) == ir.OpULt {
		t.checked[bound{t.scalar(f.Arg(cond, 0)), t.scalar(f.Arg(cond, 1))}] = f.BlockOf(v)
	}
	at := f.Module.Position(f.Inst(v).Pos)
	file := slices.Index(t.layout.Files, at.File)
	if file < 0 {
		file, t.layout.Files = len(t.layout.Files), append(t.layout.Files, at.File)
	}
	t.onlyIf(failed, func() {
		t.EmitImm(ir.OpCall, ir.Void, ir.Imm(t.report().ID),
			t.word(uint32(f.Imm(v))), t.word(uint32(file)), t.word(at.Line), t.scalar(args[1]), t.scalar(args[2]))
		if t.hasBarriers {
			t.Store(t.faulted, t.Splat(ir.Bool, 1))
		} else {
			t.Return()
		}
	})
}

// isChecked reports whether only invocations that passed a check of the bound come to the current instruction.
func (t *translator) isChecked(b bound) bool {
	at, found := t.checked[b]
	return found && t.dom.Dominates(at, t.source.BlockOf(t.current))
}

// leaveAfterFault returns the condition for the branch that ends block b.
func (t *translator) leaveAfterFault(b ir.Block, cond ir.Value) ir.Value {
	loop, succs := t.loops.Of(b), t.source.Succs(b)
	switch {
	case !t.hasBarriers || loop == 0 || t.waits[loop]:
	case !t.loops.Contains(loop, succs[0]):
		return t.op(ir.OpOr, cond, t.Load(t.faulted))
	case !t.loops.Contains(loop, succs[1]):
		return t.op(ir.OpAnd, cond, t.op(ir.OpNot, t.Load(t.faulted)))
	}
	return cond
}

// report returns the function that records a fault. It takes the words of the record that follow the invocation.
func (t *translator) report() *ir.Func {
	if t.reporter != nil {
		return t.reporter
	}
	e := &emitter{ir.Builder{Func: t.Module.NewFunc("weft_fault", ir.Void), At: ir.Entry}}
	t.reporter, e.Control = e.Func, spv.FunctionControlDontInline
	var record [FaultWords]ir.Value
	linear := e.word(0)
	for axis := 2; axis >= 0; axis-- {
		record[axis] = t.axis(e, spv.BuiltInGlobalInvocationId, uint32(axis))
		size := e.op(ir.OpIMul, t.axis(e, spv.BuiltInNumWorkgroups, uint32(axis)), e.word(t.kernel.Size[axis]))
		linear = e.op(ir.OpIAdd, e.op(ir.OpIMul, linear, size), record[axis])
	}
	for i := 3; i < FaultWords; i++ {
		record[i] = e.AddParam(ir.U32)
	}
	rank := e.op(ir.OpNot, linear)
	e.onlyIf(e.test(ir.OpULe, e.atomic(ir.OpAtomicUMax, e.wordAt(t.status, e.word(lowestFaultWord)), rank), rank), func() {
		slot := e.atomic(ir.OpAtomicAdd, e.wordAt(t.status, e.word(faultCountWord)), e.word(1))
		e.onlyIf(e.test(ir.OpULt, slot, e.word(MaxFaults)), func() {
			start := e.op(ir.OpIMul, slot, e.word(FaultWords))
			for i, value := range record {
				e.Store(e.wordAt(t.status, e.op(ir.OpIAdd, start, e.word(uint32(t.layout.FaultsOffset/4+i)))), value)
			}
		})
	})
	e.Return()
	return e.Func
}
