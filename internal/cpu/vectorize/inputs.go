package vectorize

// What the dispatch supplies: ids, and which lanes of a chunk hold an invocation.

import (
	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// vectorZeros is the number of clear low bits in a multiple of mir.Lanes.
const vectorZeros = 3

type inputs struct {
	layout *frame.Layout
	frame.Geometry
}

func (in inputs) chunks() int { return in.layout.Chunks(in.Geometry) }

// isWhole reports whether every lane of every chunk holds an invocation.
func (in inputs) isWhole() bool {
	if in.layout.Cooperates {
		return in.layout.Invocations()%in.Lanes() == 0
	}
	return in.Guessing
}

func (in inputs) shapeOf(f *ir.Func, x ir.Value) shape.Shape {
	varying, perVector := shape.Shape{Kind: shape.Varying}, shape.Shape{Kind: shape.Strided}
	counting := shape.Shape{Kind: shape.Strided, Zeros: vectorZeros, Stride: 1}
	if f.Op(x) == ir.OpChunk {
		if in.isWhole() {
			return shape.Shape{}
		}
		return varying
	}
	switch input := frame.Input(f.Imm(x)); input {
	case frame.Begin, frame.Step:
		if !in.layout.Cooperates {
			return shape.Shape{Zeros: vectorZeros}
		}
	case frame.Lane, frame.LocalIndex:
		return counting
	case frame.VectorX:
		if in.Width() > mir.Lanes {
			perVector.Zeros = vectorZeros
			return perVector
		}
		return shape.Shape{Zeros: vectorZeros}
	case frame.VectorY:
		if in.Height() > 1 {
			perVector.Sweeps = true
			return perVector
		}
	case frame.LocalX, frame.LocalY, frame.LocalZ:
		switch period := in.period(input); {
		case period%mir.Lanes != 0:
			return varying
		case input == frame.LocalX:
			return counting
		case period%in.Lanes() != 0:
			return perVector
		}
	}
	return shape.Shape{}
}

// period is the number of invocations after which x starts again, or y or z goes up.
func (in inputs) period(axis frame.Input) int {
	size := in.layout.LocalSize
	if axis == frame.LocalZ {
		return int(size[0] * size[1])
	}
	return int(size[0])
}

func (v *vectorizer) input(x ir.Value) held {
	h := held{form: inScalars}
	input := frame.Input(v.f.Imm(x))
	for k := range v.Geometry.Vectors {
		switch input {
		case frame.Step:
			if h.scalars[k].add = int32(v.Width()); v.layout.Cooperates {
				h.scalars[k].add = 1
			}
		case frame.Lane:
		case frame.VectorX:
			h.scalars[k].add = int32(k * mir.Lanes % v.Width())
		case frame.VectorY:
			h.scalars[k].add = int32(k % v.Height())
		case frame.LocalX, frame.LocalY, frame.LocalZ, frame.LocalIndex:
			if v.shapes.Of(x).Kind == shape.Varying {
				h.form, h.vectors[k] = inVectors, v.loadVector(v.laneInput(input, k))
			} else {
				h.scalars[k] = v.localID(input, k, h.scalars[0])
			}
		default:
			h.scalars[k].reg = v.Floating(mir.Fixed, frame.InputAt(input))
		}
	}
	return h
}

func (v *vectorizer) laneInput(input frame.Input, k int) Location {
	return Location{v.Floating(mir.Frame, 0), frame.LaneInputAt(input, k)}
}

// localID returns the first lane of vector k. Where every chunk lies alike in its
// workgroup, that is a constant distance from the first lane of the chunk.
func (v *vectorizer) localID(input frame.Input, k int, first affine) affine {
	size, lanes := v.layout.LocalSize, v.Lanes()
	width, plane := int(size[0]), int(size[0]*size[1])
	id := frame.LocalID(size, input, k*mir.Lanes)
	switch {
	case v.chunks() == 1, input == frame.LocalX && lanes%width == 0:
		return affine{add: int32(id)}
	case k > 0 && (input == frame.LocalIndex || width%lanes == 0 || lanes%width == 0 && plane%lanes == 0):
		return affine{first.reg, int32(id)}
	}
	at := v.laneInput(input, k)
	return affine{reg: v.Emit(mir.Inst{Op: mir.LoadFixed, Class: mir.Scalar, Imm: at.Offset}, at.Pointer)}
}

// startChunk returns the lanes that hold an invocation.
func (v *vectorizer) startChunk(x ir.Value) held {
	position := v.register(v.scalar(v.f.Arg(x, 0), 0))
	if v.layout.Cooperates {
		v.join(int32(v.layout.SharedBytes+mir.VectorBytes-1) &^ (mir.VectorBytes - 1))
	}
	if v.Guessing || v.layout.Checks { // after the join, since all chunks share the word
		v.Emit(mir.Inst{Op: mir.Store, Imm: frame.PositionAt}, v.Floating(mir.Context, 0), position)
	}
	if v.isWhole() {
		return uniform(affine{add: -1})
	}
	h := held{form: inVectors}
	for k := range v.Geometry.Vectors {
		index := v.Ramp(int32(k*mir.Lanes), 1)
		count := v.Broadcast(v.Scalar(mir.Sub, v.Floating(mir.Fixed, frame.InputAt(frame.End)), position))
		if v.layout.Cooperates {
			index, count = v.loadVector(v.laneInput(frame.LocalIndex, k)), v.Splat(int32(v.layout.Invocations()))
		}
		h.vectors[k] = v.vectorOp(ir.OpSLt, index, count)
	}
	return h
}

// join waits until the whole workgroup has ended, then zeroes some bytes of shared memory for the next.
func (v *vectorizer) join(bytes int32) {
	if v.chunks() > 1 {
		v.Emit(mir.Inst{Op: mir.Join, Imm: v.layout.Shared, Aux: bytes})
	} else if bytes > 0 {
		v.Emit(mir.Inst{Op: mir.Clear, Imm: v.layout.Shared, Aux: bytes}, v.Floating(mir.Context, 0))
	}
}
