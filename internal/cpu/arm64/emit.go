package arm64

// Encoding of a function whose values have places: its branches, and the ways in and out.

import (
	endian "encoding/binary"
	"fmt"

	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/blockorder"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

const loopAlignment = 32

type emitter struct {
	a64.Assembler
	lse    bool
	f      *mir.Func
	places []regalloc.Place
	frames frame.Frames

	labels               []a64.Label // by block
	pool, pause, abandon a64.Label
	constants            []uint32 // the pool
	placeOf              map[mir.Value]int32
	compressions         int32 // 1 + the place of mir.Compressions in the pool, if that is used
	near                 near
	outOfLine            []func()
}

// Encode returns the machine code of an allocated function. Its entry is its first byte.
func (t Target) Encode(f *mir.Func, places []regalloc.Place, frames frame.Frames) ([]byte, error) {
	e := &emitter{lse: t.LSE, f: f, places: places, frames: frames, placeOf: map[mir.Value]int32{}}
	e.Far = t.Far
	e.Grow(f.NumValues())
	e.function()
	switch code, inReach := e.Finish(); {
	case inReach:
		return code, nil
	case t.Far:
		return nil, fmt.Errorf("the kernel takes %d bytes of machine code, more than a branch can cross", len(code))
	}
	t.Far = true
	return t.Encode(f, places, frames)
}

func (e *emitter) function() {
	e.pool, e.pause, e.abandon = e.NewLabel(), e.NewLabel(), e.NewLabel()
	var order []mir.Block
	order, e.labels = blockorder.LayOut(e.f, e.places, e.NewLabel)
	e.f.Mark(0, mir.Prologue, 0)
	resume := e.prologue()
	for i, b := range order {
		if blockorder.IsLoopHeader(e.f, b) {
			e.Align(loopAlignment)
		}
		e.bind(e.labels[b])
		for insts := e.f.Block(b).Insts; len(insts) > 0; {
			e.f.Mark(e.Len(), mir.Body, insts[0])
			insts = insts[e.instructions(insts):]
		}
		var next a64.Label
		if i+1 < len(order) {
			next = e.labels[order[i+1]]
		}
		e.f.Mark(e.Len(), mir.Body, e.f.Block(b).Term)
		e.terminator(e.f.Block(b), next)
	}
	for _, emit := range e.outOfLine {
		emit()
	}
	e.f.Mark(e.Len(), mir.Exits, 0)
	e.exits(resume)
	e.f.Mark(e.Len(), mir.Data, 0)
	e.Align(halfBytes)
	e.bind(e.pool)
	e.Data(e.constants...)
}

// instructions emits the first of the rest of a block, and returns how many that took along.
func (e *emitter) instructions(rest []mir.Value) int {
	v := rest[0]
	in, args := e.f.Inst(v), e.f.Args(v)
	switch {
	case in.Op == loadStructures:
		return 1 + e.loadStructures(in, args[0], rest[1:])
	case in.Op == load || in.Op == store:
		e.approachRun(rest)
		e.access(v, in, args)
	case in.Op == mir.Move && in.Class == mir.Scalar:
		e.moveScalar(v, args[0])
	case in.Op == mir.Move:
		e.moveVector(v, args[0])
	case in.Op >= mir.Add && in.Op <= mir.Index:
		e.scalar(v, in, args)
	case in.Op >= mir.Broadcast && in.Op <= mir.VBlend, in.Op >= unary && in.Op <= insert, in.Op == firstPair, in.Op == laneOrder:
		e.vector(v, in, args)
	case in.Op == mir.Guard:
		e.BranchIf(e.test(v).Not(), e.abandon)
	case in.Op == mir.Poll:
		e.withImm(a64.Subs, a64.W, budgetReg, budgetReg, in.Imm)
		e.pauseIf(a64.If(a64.Less))
	case in.Op == mir.Pause:
		e.pauseIf(e.test(v))
	case in.Op == mir.Barrier:
		e.barrier()
	case in.Op == mir.Join:
		e.join(in.Imm, in.Aux)
	default:
		e.access(v, in, args)
	}
	if in.Class == mir.Scalar && e.places[v].Where == regalloc.InReg && e.reg(v) == e.near.base {
		e.near = near{}
	}
	return 1
}

func (e *emitter) bind(l a64.Label) {
	e.Bind(l)
	e.near = near{}
}

// constant returns the place in the pool of a constant half.
func (e *emitter) constant(v mir.Value) int32 {
	at, found := e.placeOf[v]
	if !found {
		at = 4 * int32(len(e.constants))
		for _, w := range e.f.Vectors[e.f.Inst(v).Imm][:halfLanes] {
			e.constants = append(e.constants, uint32(w))
		}
		e.placeOf[v] = at
	}
	return at
}

func (e *emitter) compressionsAt() int32 {
	if e.compressions == 0 {
		e.compressions = 1 + 4*int32(len(e.constants))
		for table := mir.Compressions(); len(table) > 0; table = table[4:] {
			e.constants = append(e.constants, endian.LittleEndian.Uint32(table))
		}
	}
	return e.compressions - 1
}

func (e *emitter) terminator(info *mir.BlockInfo, next a64.Label) {
	var target a64.Label
	switch e.f.Op(info.Term) {
	case mir.Exit:
		e.leave(frame.Done)
		return
	case mir.Jump:
		target = e.labels[info.Succs[0]]
	case mir.Branch:
		test, yes, no := e.test(info.Term), e.labels[info.Succs[0]], e.labels[info.Succs[1]]
		if yes == next {
			test, yes, no = test.Not(), no, yes
		}
		e.BranchIf(test, yes)
		target = no
	}
	if target != next {
		e.Branch(target)
	}
}

// prologue takes the context in X0. It returns the label that a paused call goes on from, with the address in firstReg.
func (e *emitter) prologue() (resume a64.Label) {
	resume = e.NewLabel()
	e.Move(contextReg, 0)
	e.FarAddress(poolReg, firstReg, e.pool)
	e.loadOrStore(a64.LoadW, budgetReg, contextReg, frame.BudgetAt)
	e.loadOrStore(a64.LoadX, firstReg, contextReg, frame.ResumeAt)
	e.BranchIf(a64.IfZero(a64.X, firstReg).Not(), resume)
	e.advance(frameReg, contextReg, e.frames.First)
	if e.frames.Count > 1 {
		start, again := e.NewLabel(), e.NewLabel()
		e.loadOrStore(a64.StoreW, a64.Zero, contextReg, frame.ArrivedAt)
		e.Address(firstReg, start)
		e.advance(secondReg, contextReg, e.frames.End())
		e.bind(again)
		e.advance(secondReg, secondReg, -e.frames.Bytes)
		e.loadOrStore(a64.StoreX, firstReg, secondReg, frame.FrameResumeAt)
		e.loadOrStore(a64.StoreW, a64.Zero, secondReg, frame.FrameAwaitsAt)
		e.Op(a64.Subs, a64.X, a64.Zero, secondReg, frameReg)
		e.SkipIf(a64.If(a64.NotEqual), again)
		e.bind(start)
	}
	e.advance(slotsReg, frameReg, e.frames.Slots)
	return resume
}

func (e *emitter) leave(status frame.Status) {
	e.loadOrStore(a64.StoreW, budgetReg, contextReg, frame.BudgetAt)
	e.MoveImm(0, int32(status))
	e.Return()
}

// exits emits the code that abandons a chunk, that pauses at the address in firstReg, and that resumes there.
func (e *emitter) exits(resume a64.Label) {
	eachRegister := func(scalar, vector a64.Access) {
		for i, reg := range append([]a64.Reg{frameReg, slotsReg}, scalarRegs[:]...) {
			e.loadOrStore(scalar, reg, contextReg, frame.ScalarsAt+8*int32(i))
		}
		e.advance(addressReg, contextReg, frame.VectorsAt)
		for reg := range spareVec {
			e.Access(vector, uint8(reg), addressReg, halfBytes*int32(reg))
		}
	}
	e.bind(e.abandon)
	e.leave(frame.Abandoned)

	e.bind(e.pause)
	e.loadOrStore(a64.StoreX, firstReg, contextReg, frame.ResumeAt)
	eachRegister(a64.StoreX, a64.StoreQ)
	e.leave(frame.Paused)

	e.bind(resume)
	eachRegister(a64.LoadX, a64.LoadQ)
	e.BranchTo(firstReg)
}

// unless goes to code after the function when a test holds, and comes back after what usual emits.
func (e *emitter) unless(test a64.Test, usual func(), rare func(back a64.Label)) {
	away, back, owner := e.NewLabel(), e.NewLabel(), e.f.Marked()
	e.BranchIf(test, away)
	usual()
	e.bind(back)
	e.outOfLine = append(e.outOfLine, func() {
		e.f.Mark(e.Len(), mir.OutOfLine, owner)
		e.bind(away)
		rare(back)
		e.Branch(back)
	})
}

func (e *emitter) pauseIf(test a64.Test) {
	e.unless(test, func() {}, func(a64.Label) {
		resumed := e.NewLabel() // the way back may be too far to take its address
		e.Address(firstReg, resumed)
		e.Branch(e.pause)
		e.bind(resumed)
	})
}

// barrier notes where this chunk goes on, and passes control to the next frame in the ring.
func (e *emitter) barrier() {
	after, last := e.NewLabel(), e.NewLabel()
	switchFrames := func() {
		e.loadOrStore(a64.LoadX, firstReg, frameReg, frame.FrameResumeAt)
		e.BranchTo(firstReg)
	}
	e.Address(firstReg, after)
	e.loadOrStore(a64.StoreX, firstReg, frameReg, frame.FrameResumeAt)
	e.advance(frameReg, frameReg, e.frames.Bytes)
	e.advance(secondReg, contextReg, e.frames.End())
	e.Op(a64.Subs, a64.X, a64.Zero, frameReg, secondReg)
	e.SkipIf(a64.If(a64.Equal), last)
	switchFrames()
	e.bind(last)
	e.advance(frameReg, contextReg, e.frames.First)
	switchFrames()
	e.bind(after)
	e.advance(slotsReg, frameReg, e.frames.Slots)
}

// join counts arrivals, because a chunk that returned early has passed fewer barriers than the rest.
func (e *emitter) join(offset, bytes int32) {
	wait := e.NewLabel()
	count := func(base a64.Reg, offset, by int32) {
		e.loadOrStore(a64.LoadW, firstReg, base, offset)
		e.AddImm(a64.W, firstReg, firstReg, by, secondReg)
		e.loadOrStore(a64.StoreW, firstReg, base, offset)
	}
	behind := func() {
		e.loadOrStore(a64.LoadW, firstReg, contextReg, frame.ArrivedAt)
		e.loadOrStore(a64.LoadW, secondReg, frameReg, frame.FrameAwaitsAt)
		e.Op(a64.Subs, a64.W, a64.Zero, firstReg, secondReg)
		e.SkipIf(a64.If(a64.Minus), wait)
	}
	count(frameReg, frame.FrameAwaitsAt, e.frames.Count)
	count(contextReg, frame.ArrivedAt, 1)
	if bytes > 0 {
		behind()
		e.clear(contextReg, offset, bytes)
	}
	e.bind(wait)
	e.barrier()
	behind()
}
