package arm64

// The encoder's state, the choice among kinds of instruction, and the constants.

import (
	endian "encoding/binary"
	"fmt"

	"github.com/weft/weft/internal/cpu/arm64/a64"
	"github.com/weft/weft/internal/cpu/emit"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// emitter is the target's [emit.Machine].
type emitter struct {
	a64.Assembler
	lse    bool
	f      emit.Function
	writer *emit.Writer[a64.Label, a64.Test]

	pool         a64.Label
	constants    []uint32 // the pool
	placeOf      map[mir.Value]int32
	compressions int32 // 1 + the place of mir.Compressions in the pool, if that is used
	near         near
}

// Encode returns the machine code of an allocated function.
func (t Target) Encode(f emit.Function) ([]byte, error) {
	e := &emitter{lse: t.LSE, f: f, placeOf: map[mir.Value]int32{}}
	e.Far, e.pool, e.writer = t.Far, e.NewLabel(), emit.NewWriter(f, e)
	e.Grow(f.NumValues())
	e.writer.Write()
	switch code, inReach := e.Finish(); {
	case inReach:
		return code, nil
	case t.Far:
		return nil, fmt.Errorf("the kernel takes %d bytes of machine code, more than a branch can cross", len(code))
	}
	t.Far = true
	return t.Encode(f)
}

func (e *emitter) Instructions(rest []mir.Value) int {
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
	default:
		e.access(v, in, args)
	}
	if in.Class == mir.Scalar && e.f.Places[v].Where == regalloc.InReg && e.reg(v) == e.near.base {
		e.near = near{}
	}
	return 1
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

func (e *emitter) Constants() {
	e.Align(halfBytes)
	e.Bind(e.pool)
	e.Data(e.constants...)
}
