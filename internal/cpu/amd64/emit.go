package amd64

// Encoding of a function whose values have places: the order of its blocks, its
// branches, and the ways in and out.

import (
	endian "encoding/binary"
	"slices"

	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/blockorder"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

const loopAlignment = 32

type emitter struct {
	x86.Assembler
	f      *mir.Func
	places []regalloc.Place
	frames frame.Frames

	labels               []x86.Label // by block
	pool, pause, abandon x86.Label
	constants            []mir.Words // the pool
	placeOf              map[mir.Words]int32
	folded               mir.Value // a load that the next instruction makes itself
	compressions         x86.Label // the table of Compress, if that is used
	outOfLine            []func()
}

// Encode returns the machine code of an allocated function. Its entry is its first byte.
func (Target) Encode(f *mir.Func, places []regalloc.Place, frames frame.Frames) ([]byte, error) {
	e := &emitter{f: f, places: places, frames: frames, placeOf: map[mir.Words]int32{}}
	e.pool, e.pause, e.abandon = e.NewLabel(), e.NewLabel(), e.NewLabel()
	var order []mir.Block
	order, e.labels = blockorder.LayOut(f, places, e.NewLabel)
	f.Mark(0, mir.Prologue, 0)
	resume := e.prologue()
	for i, b := range order {
		if blockorder.IsLoopHeader(f, b) {
			e.Align(loopAlignment)
		}
		e.Bind(e.labels[b])
		for insts := f.Block(b).Insts; len(insts) > 0; insts = insts[1:] {
			if len(insts) > 1 && e.folds(insts[0], insts[1]) {
				e.folded = insts[0]
			} else {
				f.Mark(e.Len(), mir.Body, insts[0])
				e.instruction(insts[0])
			}
		}
		var next x86.Label
		if i+1 < len(order) {
			next = e.labels[order[i+1]]
		}
		f.Mark(e.Len(), mir.Body, f.Block(b).Term)
		e.terminator(f.Block(b), next)
	}
	for _, emit := range e.outOfLine {
		emit()
	}
	f.Mark(e.Len(), mir.Exits, 0)
	e.exits(resume)
	f.Mark(e.Len(), mir.Data, 0)
	e.Align(mir.VectorBytes)
	e.Bind(e.pool)
	var bytes [mir.VectorBytes]byte
	for _, words := range e.constants {
		for i, w := range words {
			endian.LittleEndian.PutUint32(bytes[4*i:], uint32(w))
		}
		e.Data(bytes[:])
	}
	if e.compressions != 0 {
		e.Bind(e.compressions)
		e.Data(mir.Compressions())
	}
	return e.Finish(), nil
}

// folds reports whether an instruction can take the load before it as its memory operand.
func (e *emitter) folds(load, user mir.Value) bool {
	op, args := e.f.Op(user), e.f.Args(user)
	if in := e.f.Inst(load); in.Op != mir.VLoad || in.Aux != 0 || e.f.Uses(load) != 1 || (op < unary || op > fused) && (op < mir.VAnd || op > mir.VXor) {
		return false
	}
	at := slices.Index(args, load)
	return at >= 0 && e.f.Info(user).Flexible.Has(at) && !slices.ContainsFunc(args, func(a mir.Value) bool { return e.operand(a).IsMem() })
}

func (e *emitter) terminator(info *mir.BlockInfo, next x86.Label) {
	var target x86.Label
	switch e.f.Op(info.Term) {
	case mir.Exit:
		e.leave(frame.Done)
		return
	case mir.Jump:
		target = e.labels[info.Succs[0]]
	case mir.Branch:
		cond, yes, no := e.compare(info.Term), e.labels[info.Succs[0]], e.labels[info.Succs[1]]
		if yes == next {
			cond, yes, no = cond.Not(), no, yes
		}
		e.Jcc(cond, yes)
		target = no
	}
	if target != next {
		e.Jmp(target)
	}
}

func inContext(offset int32) x86.Operand { return x86.At(contextReg, offset) }

// prologue takes the context in RDI. It returns the label that a paused call goes on from.
func (e *emitter) prologue() (resume x86.Label) {
	resume = e.NewLabel()
	e.Push(x86.RBP)
	e.Op(x86.Mov, x86.S64, x86.R(contextReg), x86.R(x86.RDI))
	e.Op(x86.Mov, x86.S32, x86.R(budgetReg), inContext(frame.BudgetAt))
	e.OpImm(x86.Cmp, x86.S64, inContext(frame.ResumeAt), 0)
	e.Jcc(x86.NotEqual, resume)
	e.Op(x86.Lea, x86.S64, x86.R(frameReg), inContext(e.frames.First))
	if e.frames.Count == 1 {
		return resume
	}
	start, again := e.NewLabel(), e.NewLabel()
	e.OpImm(x86.Mov, x86.S32, inContext(frame.ArrivedAt), 0)
	e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), x86.AtLabel(start))
	e.Op(x86.Lea, x86.S64, x86.R(x86.RCX), inContext(e.frames.End()))
	e.Bind(again)
	e.OpImm(x86.Sub, x86.S64, x86.R(x86.RCX), e.frames.Bytes)
	e.Op(x86.Mov, x86.S64, x86.At(x86.RCX, frame.FrameResumeAt), x86.R(x86.RAX))
	e.OpImm(x86.Mov, x86.S32, x86.At(x86.RCX, frame.FrameAwaitsAt), 0)
	e.Op(x86.Cmp, x86.S64, x86.R(x86.RCX), x86.R(frameReg))
	e.Jcc(x86.NotEqual, again)
	e.Bind(start)
	return resume
}

func (e *emitter) leave(status frame.Status) {
	e.Op(x86.Mov, x86.S32, inContext(frame.BudgetAt), x86.R(budgetReg))
	e.MovImm(x86.RAX, uint64(status))
	e.Op0(x86.Vzeroupper)
	e.Pop(x86.RBP)
	e.Ret()
}

// exits emits the code that abandons a chunk, that pauses at the address in RAX, and that resumes.
func (e *emitter) exits(resume x86.Label) {
	eachRegister := func(scalar, vector func(reg x86.Reg, saved x86.Operand)) {
		for i, reg := range append([]x86.Reg{frameReg}, scalarRegs...) {
			scalar(reg, inContext(frame.ScalarsAt+8*int32(i)))
		}
		for reg := x86.Y0; reg < spareVec; reg++ {
			vector(reg, inContext(frame.VectorsAt+mir.VectorBytes*int32(reg-x86.Y0)))
		}
	}
	e.Bind(e.abandon)
	e.leave(frame.Abandoned)

	e.Bind(e.pause)
	e.Op(x86.Mov, x86.S64, inContext(frame.ResumeAt), x86.R(x86.RAX))
	eachRegister(
		func(reg x86.Reg, saved x86.Operand) { e.Op(x86.Mov, x86.S64, saved, x86.R(reg)) },
		func(reg x86.Reg, saved x86.Operand) { e.VecStore(x86.Vmovups, x86.S256, saved, reg) })
	e.leave(frame.Paused)

	e.Bind(resume)
	eachRegister(
		func(reg x86.Reg, saved x86.Operand) { e.Op(x86.Mov, x86.S64, x86.R(reg), saved) },
		func(reg x86.Reg, saved x86.Operand) { e.Vec2(x86.Vmovups, x86.S256, reg, saved) })
	e.JmpIndirect(inContext(frame.ResumeAt))
}

// unless goes to code after the function when cond holds, and comes back after what usual emits.
func (e *emitter) unless(cond x86.Cond, usual func(), rare func(back x86.Label)) {
	away, back, owner := e.NewLabel(), e.NewLabel(), e.f.Marked()
	e.Jcc(cond, away)
	usual()
	e.Bind(back)
	e.outOfLine = append(e.outOfLine, func() {
		e.f.Mark(e.Len(), mir.OutOfLine, owner)
		e.Bind(away)
		rare(back)
	})
}

func (e *emitter) poll(cost int32) {
	e.OpImm(x86.Sub, x86.S32, x86.R(budgetReg), cost)
	e.pauseIf(x86.Less)
}

func (e *emitter) pauseIf(cond x86.Cond) {
	e.unless(cond, func() {}, func(back x86.Label) {
		e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), x86.AtLabel(back))
		e.Jmp(e.pause)
	})
}

// barrier notes where this chunk goes on, and passes control to the next frame in the ring.
func (e *emitter) barrier() {
	after := e.NewLabel()
	e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), x86.AtLabel(after))
	e.Op(x86.Mov, x86.S64, x86.At(frameReg, frame.FrameResumeAt), x86.R(x86.RAX))
	e.OpImm(x86.Add, x86.S64, x86.R(frameReg), e.frames.Bytes)
	e.Op(x86.Lea, x86.S64, x86.R(x86.RAX), inContext(e.frames.End()))
	e.Op(x86.Cmp, x86.S64, x86.R(frameReg), x86.R(x86.RAX))
	last := e.NewLabel()
	e.Jcc(x86.Equal, last)
	e.JmpIndirect(x86.At(frameReg, frame.FrameResumeAt))
	e.Bind(last)
	e.Op(x86.Lea, x86.S64, x86.R(frameReg), inContext(e.frames.First))
	e.JmpIndirect(x86.At(frameReg, frame.FrameResumeAt))
	e.Bind(after)
}

// join counts arrivals, because a chunk that returned early has passed fewer barriers than the rest.
func (e *emitter) join(offset, bytes int32) {
	wait, awaits, arrived := e.NewLabel(), x86.At(frameReg, frame.FrameAwaitsAt), inContext(frame.ArrivedAt)
	behind := func() {
		e.Op(x86.Mov, x86.S32, x86.R(x86.RAX), arrived)
		e.Op(x86.Cmp, x86.S32, x86.R(x86.RAX), awaits)
		e.Jcc(x86.Sign, wait)
	}
	e.OpImm(x86.Add, x86.S32, awaits, e.frames.Count)
	e.OpImm(x86.Add, x86.S32, arrived, 1)
	if bytes > 0 {
		behind()
		e.clear(contextReg, offset, bytes)
	}
	e.Bind(wait)
	e.barrier()
	behind()
}
