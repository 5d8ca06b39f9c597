package amd64

// The encoder's state, the choice among kinds of instruction, and the constants.

import (
	endian "encoding/binary"
	"slices"

	"github.com/weft/weft/internal/cpu/amd64/x86"
	"github.com/weft/weft/internal/cpu/emit"
	"github.com/weft/weft/internal/cpu/mir"
)

// emitter is the target's [emit.Machine].
type emitter struct {
	x86.Assembler
	f      emit.Function
	writer *emit.Writer[x86.Label, x86.Cond]

	pool         x86.Label
	constants    []mir.Words // the pool
	placeOf      map[mir.Words]int32
	folded       mir.Value // a load that the next instruction makes itself
	compressions x86.Label // the table of Compress, if that is used
}

// Encode returns the machine code of an allocated function.
func (Target) Encode(f emit.Function) ([]byte, error) {
	e := &emitter{f: f, placeOf: map[mir.Words]int32{}}
	e.pool, e.writer = e.NewLabel(), emit.NewWriter(f, e)
	e.writer.Write()
	return e.Finish(), nil
}

func (e *emitter) Instructions(rest []mir.Value) int {
	v := rest[0]
	switch in, args := e.f.Inst(v), e.f.Args(v); {
	case len(rest) > 1 && e.folds(v, rest[1]):
		e.folded = v
	case in.Op == mir.Move && in.Class == mir.Scalar:
		e.moveScalar(v, args[0])
	case in.Op == mir.Move:
		e.moveVector(e.operand(v), args[0])
	case in.Op >= mir.Add && in.Op <= mir.Index:
		e.scalar(v, in, args)
	case in.Op >= mir.Broadcast && in.Op <= mir.VBlend, in.Op >= unary && in.Op <= fused:
		e.vector(e.reg(v), in, args)
	case in.Op == mir.Fence: // x86 keeps every order that Vulkan can ask for
	default:
		e.access(v, in, args)
	}
	return 1
}

// folds reports whether an instruction can take the load before it as its memory operand.
func (e *emitter) folds(load, user mir.Value) bool {
	op, args := e.f.Op(user), e.f.Args(user)
	if in := e.f.Inst(load); in.Op != mir.VLoad || in.Aux != 0 || e.f.Uses(load) != 1 || (op < unary || op > fused) && (op < mir.VAnd || op > mir.VShuffle) {
		return false
	}
	at := slices.Index(args, load)
	return at >= 0 && e.f.Info(user).Flexible.Has(at) && !slices.ContainsFunc(args, func(a mir.Value) bool { return e.operand(a).IsMem() })
}

// constant returns the place of a vector in the pool that follows the code.
func (e *emitter) constant(words mir.Words) x86.Operand {
	at, found := e.placeOf[words]
	if !found {
		at = int32(len(e.constants))
		e.placeOf[words], e.constants = at, append(e.constants, words)
	}
	return x86.M(x86.Mem{Label: e.pool, Disp: at * mir.VectorBytes})
}

func (e *emitter) Constants() {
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
}
