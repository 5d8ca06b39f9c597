package amd64

// Jumps, barriers, and the ways in and out. The address to go on from after a pause travels in RAX.

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/emit"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

func inContext(offset int32) x86.Operand { return x86.At(contextReg, offset) }

func (e *emitter) Jump(to x86.Label)                  { e.Jmp(to) }
func (e *emitter) JumpIf(cond x86.Cond, to x86.Label) { e.Jcc(cond, to) }

func (e *emitter) Charge(cost int32) x86.Cond {
	e.OpImm(x86.Sub, x86.S32, x86.R(budgetReg), cost)
	return x86.Less
}

// Enter takes the context in RDI.
func (e *emitter) Enter(resume x86.Label) {
	e.Push(x86.RBP)
	e.Op(x86.Mov, x86.S64, x86.R(contextReg), x86.R(x86.RDI))
	e.Op(x86.Mov, x86.S32, x86.R(budgetReg), inContext(frame.BudgetAt))
	e.OpImm(x86.Cmp, x86.S64, inContext(frame.ResumeAt), 0)
	e.Jcc(x86.NotEqual, resume)
	e.Op(x86.Lea, x86.S64, x86.R(frameReg), inContext(e.f.Frames.First))
	if e.f.Frames.Count == 1 {
		return
	}
	start, again := e.NewLabel(), e.NewLabel()
	e.OpImm(x86.Mov, x86.S32, inContext(frame.ArrivedAt), 0)
	e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), x86.AtLabel(start))
	e.Op(x86.Lea, x86.S64, x86.R(x86.RCX), inContext(e.f.Frames.End()))
	e.Bind(again)
	e.OpImm(x86.Sub, x86.S64, x86.R(x86.RCX), e.f.Frames.Bytes)
	e.Op(x86.Mov, x86.S64, x86.At(x86.RCX, frame.FrameResumeAt), x86.R(x86.RAX))
	e.OpImm(x86.Mov, x86.S32, x86.At(x86.RCX, frame.FrameAwaitsAt), 0)
	e.Op(x86.Cmp, x86.S64, x86.R(x86.RCX), x86.R(frameReg))
	e.Jcc(x86.NotEqual, again)
	e.Bind(start)
}

func (e *emitter) Leave(status frame.Status) {
	e.Op(x86.Mov, x86.S32, inContext(frame.BudgetAt), x86.R(budgetReg))
	e.MovImm(x86.RAX, uint64(status))
	e.Op0(x86.Vzeroupper)
	e.Pop(x86.RBP)
	e.Ret()
}

func (e *emitter) PauseAt(back, pause x86.Label) {
	e.Op(x86.Lea, x86.S64, rax, x86.AtLabel(back))
	e.Jmp(pause)
}

func (e *emitter) Save(saved emit.Saved) {
	e.Op(x86.Mov, x86.S64, inContext(frame.ResumeAt), rax)
	e.Op(x86.Mov, x86.S64, inContext(saved.FrameAt()), x86.R(frameReg))
	saved.Each(func(class mir.Class, reg regalloc.Reg, offset int32) {
		if class == mir.Scalar {
			e.Op(x86.Mov, x86.S64, inContext(offset), x86.R(x86.Reg(reg)))
		} else {
			e.VecStore(x86.Vmovups, x86.S256, inContext(offset), x86.Reg(reg))
		}
	})
}

func (e *emitter) Restore(saved emit.Saved) {
	e.Op(x86.Mov, x86.S64, x86.R(frameReg), inContext(saved.FrameAt()))
	saved.Each(func(class mir.Class, reg regalloc.Reg, offset int32) {
		if class == mir.Scalar {
			e.Op(x86.Mov, x86.S64, x86.R(x86.Reg(reg)), inContext(offset))
		} else {
			e.Vec2(x86.Vmovups, x86.S256, x86.Reg(reg), inContext(offset))
		}
	})
	e.JmpIndirect(inContext(frame.ResumeAt))
}

func (e *emitter) Barrier() {
	after := e.NewLabel()
	e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), x86.AtLabel(after))
	e.Op(x86.Mov, x86.S64, x86.At(frameReg, frame.FrameResumeAt), x86.R(x86.RAX))
	e.OpImm(x86.Add, x86.S64, x86.R(frameReg), e.f.Frames.Bytes)
	e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), inContext(e.f.Frames.End()))
	e.Op(x86.Cmp, x86.S64, x86.R(frameReg), x86.R(x86.RAX))
	last := e.NewLabel()
	e.Jcc(x86.Equal, last)
	e.JmpIndirect(x86.At(frameReg, frame.FrameResumeAt))
	e.Bind(last)
	e.Op(x86.Lea, x86.S64, x86.R(frameReg), inContext(e.f.Frames.First))
	e.JmpIndirect(x86.At(frameReg, frame.FrameResumeAt))
	e.Bind(after)
}

func (e *emitter) Arrive() {
	e.OpImm(x86.Add, x86.S32, x86.At(frameReg, frame.FrameAwaitsAt), e.f.Frames.Count)
	e.OpImm(x86.Add, x86.S32, inContext(frame.ArrivedAt), 1)
}

func (e *emitter) Behind() x86.Cond {
	e.Op(x86.Mov, x86.S32, rax, inContext(frame.ArrivedAt))
	e.Op(x86.Cmp, x86.S32, rax, x86.At(frameReg, frame.FrameAwaitsAt))
	return x86.Sign
}

func (e *emitter) ClearContext(offset, bytes int32) { e.clear(contextReg, offset, bytes) }
