// Package emit turns an allocated function into code, as far as that is the same for
// every target: the order of blocks, branches, guards, pauses and joins, and what
// follows the body. A target encodes the single steps, as a [Machine].
//
// The code is a prologue, the blocks, the rare parts of instructions, the ways out
// and back in, and constants. Its entry is its first byte.
package emit

import (
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

const loopAlignment = 32

// Function is all that an encoder is given.
type Function struct {
	*mir.Func
	Places    []regalloc.Place
	Registers regalloc.File
	Frames    frame.Frames
}

// Condition is what a conditional jump looks at.
type Condition[Test any] interface{ Not() Test }

// Machine encodes for one target. The zero Label is none.
type Machine[Label comparable, Test Condition[Test]] interface {
	Len() int
	NewLabel() Label
	Bind(Label)
	Align(bytes int)
	Jump(Label)
	JumpIf(Test, Label)

	// Instructions emits the first of the rest of a block, and returns how many that took along.
	// It is not asked for those that may leave the running code.
	Instructions(rest []mir.Value) int
	// Test compares the arguments of a branch, a guard or a pause.
	Test(v mir.Value) Test
	// Charge takes from the budget. The test holds if that is spent.
	Charge(cost int32) Test

	// Enter starts a call. If the last one paused, it goes to resume.
	Enter(resume Label)
	// Leave ends a call.
	Leave(frame.Status)
	// PauseAt goes to pause, where Save will note that the code goes on from back.
	PauseAt(back, pause Label)
	// Save stores registers in the context, with the frame and the place to go on from.
	Save(Saved)
	// Restore loads them, and goes on.
	Restore(Saved)

	// Barrier notes where this chunk goes on, and passes control to the next frame in the ring.
	Barrier()
	// Arrive counts this chunk at a join, and notes the count at which all will have come.
	Arrive()
	// Behind tests whether that count is yet to be reached.
	Behind() Test
	// ClearContext zeroes whole vectors.
	ClearContext(offset, bytes int32)

	// Constants emits the data that instructions have asked for.
	Constants()
}

// Writer drives a machine over a function.
type Writer[Label comparable, Test Condition[Test]] struct {
	f Function
	m Machine[Label, Test]

	labels         []Label // by block
	pause, abandon Label
	outOfLine      []func()
}

// NewWriter returns a writer that has emitted nothing yet.
func NewWriter[Label comparable, Test Condition[Test]](f Function, m Machine[Label, Test]) *Writer[Label, Test] {
	return &Writer[Label, Test]{f: f, m: m, pause: m.NewLabel(), abandon: m.NewLabel()}
}

// Write emits the whole function.
func (w *Writer[Label, Test]) Write() {
	order, resume := w.layOut(), w.m.NewLabel()
	w.mark(mir.Prologue, 0)
	w.m.Enter(resume)
	for i, b := range order {
		var next Label
		if i+1 < len(order) {
			next = w.labels[order[i+1]]
		}
		w.block(b, next)
	}
	for _, emit := range w.outOfLine {
		emit()
	}
	w.mark(mir.Exits, 0)
	w.exits(resume)
	w.mark(mir.Data, 0)
	w.m.Constants()
}

// Unless goes to code after the blocks when a test holds. That comes back after what usual emits.
func (w *Writer[Label, Test]) Unless(test Test, usual func(), rare func(back Label)) {
	w.detour(test, usual, func(back Label) {
		rare(back)
		w.m.Jump(back)
	})
}

// detour is Unless for rare code that finds its own way back.
func (w *Writer[Label, Test]) detour(test Test, usual func(), rare func(back Label)) {
	away, back, owner := w.m.NewLabel(), w.m.NewLabel(), w.f.Marked()
	w.m.JumpIf(test, away)
	usual()
	w.m.Bind(back)
	w.outOfLine = append(w.outOfLine, func() {
		w.mark(mir.OutOfLine, owner)
		w.m.Bind(away)
		rare(back)
	})
}

func (w *Writer[Label, Test]) mark(section mir.Section, v mir.Value) {
	if w.f.Trace != nil {
		w.f.Mark(w.m.Len(), section, v)
	}
}

func (w *Writer[Label, Test]) block(b mir.Block, next Label) {
	if isLoopHeader(w.f.Func, b) {
		w.m.Align(loopAlignment)
	}
	w.m.Bind(w.labels[b])
	info := w.f.Block(b)
	for rest := info.Insts; len(rest) > 0; {
		w.mark(mir.Body, rest[0])
		rest = rest[w.instructions(rest):]
	}
	w.mark(mir.Body, info.Term)
	w.terminator(info, next)
}

func (w *Writer[Label, Test]) instructions(rest []mir.Value) int {
	switch v, in := rest[0], w.f.Inst(rest[0]); in.Op {
	case mir.Guard:
		w.m.JumpIf(w.m.Test(v).Not(), w.abandon)
	case mir.Poll:
		w.pauseIf(w.m.Charge(in.Imm))
	case mir.Pause:
		w.pauseIf(w.m.Test(v))
	case mir.Barrier:
		w.m.Barrier()
	case mir.Join:
		w.join(in.Imm, in.Aux)
	default:
		return w.m.Instructions(rest)
	}
	return 1
}

func (w *Writer[Label, Test]) terminator(info *mir.BlockInfo, next Label) {
	if w.f.Op(info.Term) == mir.Exit {
		w.m.Leave(frame.Done)
		return
	}
	target := w.labels[info.Succs[0]]
	if w.f.Op(info.Term) == mir.Branch {
		test, yes, no := w.m.Test(info.Term), target, w.labels[info.Succs[1]]
		if yes == next {
			test, yes, no = test.Not(), no, yes
		}
		w.m.JumpIf(test, yes)
		target = no
	}
	if target != next {
		w.m.Jump(target)
	}
}

func (w *Writer[Label, Test]) pauseIf(test Test) {
	w.detour(test, func() {}, func(back Label) { w.m.PauseAt(back, w.pause) })
}

// join counts arrivals, because a chunk that returned early has passed fewer barriers than the rest.
// The last to come does the clearing.
func (w *Writer[Label, Test]) join(offset, bytes int32) {
	wait := w.m.NewLabel()
	if w.m.Arrive(); bytes > 0 {
		w.m.JumpIf(w.m.Behind(), wait)
		w.m.ClearContext(offset, bytes)
	}
	w.m.Bind(wait)
	w.m.Barrier()
	w.m.JumpIf(w.m.Behind(), wait)
}

// exits emits the code that abandons a chunk, that pauses, and that resumes.
func (w *Writer[Label, Test]) exits(resume Label) {
	saved := Saved{w.f.Registers, w.f.Frames.End()}
	w.m.Bind(w.abandon)
	w.m.Leave(frame.Abandoned)

	w.m.Bind(w.pause)
	w.m.Save(saved)
	w.m.Leave(frame.Paused)

	w.m.Bind(resume)
	w.m.Restore(saved)
}
