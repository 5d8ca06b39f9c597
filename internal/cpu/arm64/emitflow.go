package arm64

// Jumps, barriers, and the ways in and out. The address to go on from after a pause travels in firstReg.

import (
	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/emit"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// Bind forgets what nearReg holds, since another way leads here.
func (e *emitter) Bind(l a64.Label) {
	e.Assembler.Bind(l)
	e.near = near{}
}

func (e *emitter) Jump(to a64.Label)                  { e.Branch(to) }
func (e *emitter) JumpIf(test a64.Test, to a64.Label) { e.BranchIf(test, to) }

func (e *emitter) Charge(cost int32) a64.Test {
	e.withImm(a64.Subs, a64.W, budgetReg, budgetReg, cost)
	return a64.If(a64.Less)
}

// Enter takes the context in X0.
func (e *emitter) Enter(resume a64.Label) {
	e.Move(contextReg, 0)
	e.FarAddress(poolReg, firstReg, e.pool)
	e.loadOrStore(a64.LoadW, budgetReg, contextReg, frame.BudgetAt)
	e.loadOrStore(a64.LoadX, firstReg, contextReg, frame.ResumeAt)
	e.BranchIf(a64.IfZero(a64.X, firstReg).Not(), resume)
	e.advance(frameReg, contextReg, e.f.Frames.First)
	if e.f.Frames.Count > 1 {
		start, again := e.NewLabel(), e.NewLabel()
		e.loadOrStore(a64.StoreW, a64.Zero, contextReg, frame.ArrivedAt)
		e.Address(firstReg, start)
		e.advance(secondReg, contextReg, e.f.Frames.End())
		e.Bind(again)
		e.advance(secondReg, secondReg, -e.f.Frames.Bytes)
		e.loadOrStore(a64.StoreX, firstReg, secondReg, frame.FrameResumeAt)
		e.loadOrStore(a64.StoreW, a64.Zero, secondReg, frame.FrameAwaitsAt)
		e.Op(a64.Subs, a64.X, a64.Zero, secondReg, frameReg)
		e.SkipIf(a64.If(a64.NotEqual), again)
		e.Bind(start)
	}
	e.advance(slotsReg, frameReg, e.f.Frames.Slots)
}

func (e *emitter) Leave(status frame.Status) {
	e.loadOrStore(a64.StoreW, budgetReg, contextReg, frame.BudgetAt)
	e.MoveImm(0, int32(status))
	e.Return()
}

func (e *emitter) PauseAt(back, pause a64.Label) {
	resumed := e.NewLabel() // the way back may be too far to take its address
	e.Address(firstReg, resumed)
	e.Branch(pause)
	e.Bind(resumed)
	e.Branch(back)
}

func (e *emitter) eachSaved(saved emit.Saved, scalar, vector a64.Access) {
	saved.Each(func(class mir.Class, reg regalloc.Reg, offset int32) {
		if class == mir.Scalar {
			e.loadOrStore(scalar, a64.Reg(reg), contextReg, offset)
		} else {
			e.loadOrStoreVector(vector, a64.VReg(reg), contextReg, offset)
		}
	})
	e.loadOrStore(scalar, frameReg, contextReg, saved.FrameAt())
}

func (e *emitter) Save(saved emit.Saved) {
	e.loadOrStore(a64.StoreX, firstReg, contextReg, frame.ResumeAt)
	e.eachSaved(saved, a64.StoreX, a64.StoreQ)
}

func (e *emitter) Restore(saved emit.Saved) {
	e.eachSaved(saved, a64.LoadX, a64.LoadQ)
	e.advance(slotsReg, frameReg, e.f.Frames.Slots)
	e.BranchTo(firstReg)
}

func (e *emitter) Barrier() {
	after, last := e.NewLabel(), e.NewLabel()
	switchFrames := func() {
		e.loadOrStore(a64.LoadX, firstReg, frameReg, frame.FrameResumeAt)
		e.BranchTo(firstReg)
	}
	e.Address(firstReg, after)
	e.loadOrStore(a64.StoreX, firstReg, frameReg, frame.FrameResumeAt)
	e.advance(frameReg, frameReg, e.f.Frames.Bytes)
	e.advance(secondReg, contextReg, e.f.Frames.End())
	e.Op(a64.Subs, a64.X, a64.Zero, frameReg, secondReg)
	e.SkipIf(a64.If(a64.Equal), last)
	switchFrames()
	e.Bind(last)
	e.advance(frameReg, contextReg, e.f.Frames.First)
	switchFrames()
	e.Bind(after)
	e.advance(slotsReg, frameReg, e.f.Frames.Slots)
}

func (e *emitter) Arrive() {
	count := func(base a64.Reg, offset, by int32) {
		e.loadOrStore(a64.LoadW, firstReg, base, offset)
		e.AddImm(a64.W, firstReg, firstReg, by, secondReg)
		e.loadOrStore(a64.StoreW, firstReg, base, offset)
	}
	count(frameReg, frame.FrameAwaitsAt, e.f.Frames.Count)
	count(contextReg, frame.ArrivedAt, 1)
}

func (e *emitter) Behind() a64.Test {
	e.loadOrStore(a64.LoadW, firstReg, contextReg, frame.ArrivedAt)
	e.loadOrStore(a64.LoadW, secondReg, frameReg, frame.FrameAwaitsAt)
	e.Op(a64.Subs, a64.W, a64.Zero, firstReg, secondReg)
	return a64.If(a64.Minus)
}

func (e *emitter) ClearContext(offset, bytes int32) { e.clear(contextReg, offset, bytes) }
