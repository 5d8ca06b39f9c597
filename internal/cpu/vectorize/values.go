package vectorize

// How values of the IR are held, and turned from one form into another. The
// builder shares and hoists the conversions, so asking twice costs nothing.

import (
	"slices"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

// affine is a scalar register, or 0 for none, plus a constant. Keeping the constant
// apart lets neighbouring accesses share one register and one check.
type affine struct {
	reg mir.Value
	add int32
}

type form uint8

const (
	pending   form = iota // not emitted yet
	inScalars             // the first lane of each vector; a boolean is all ones or zero
	inVectors
	deferred // a condition on strided values, computed in vectors only where someone asks
)

type held struct {
	form    form
	vectors parts
	scalars [frame.MaxVectors]affine
}

func uniform(a affine) held {
	return spread(held{form: inScalars, scalars: [frame.MaxVectors]affine{a}}, shape.Shape{})
}

func same(x mir.Value) (p parts) {
	for k := range p {
		p[k] = x
	}
	return p
}

// escape is a value that is used after a divergent loop that defines it.
type escape struct {
	loop cfg.Loop // the outermost such
	// first is the first of the variables in which each lane keeps the value of its last round.
	first ssa.Var
	// step, if not 0, is what a counter of that loop grows by. Its variables then grow too, where lanes go round.
	step int32
}

func (v *vectorizer) findUses() {
	f := v.f
	v.escaping = make([][]ir.Value, v.Loops.Len())
	var order []ir.Value
	for _, b := range v.Loops.Order() {
		for x := range f.Block(b).All() {
			for i, a := range f.Args(x) {
				at := b
				if v.used[a] = true; f.Op(x) == ir.OpPhi {
					at = f.Preds(b)[i]
				}
				if l := v.shapes.Escapes(f.BlockOf(a), at); l != 0 {
					known, found := v.escapes[a]
					if !found {
						order = append(order, a)
					}
					if !found || l < known.loop {
						v.escapes[a] = escape{loop: l}
					}
				}
			}
		}
	}
	for _, x := range order {
		if l := v.escapes[x].loop; !v.keepsItself(x) {
			v.escapes[x] = escape{l, v.newVars(mir.Vector, v.Geometry.Vectors), v.stepOf(x, l)}
			v.escaping[l] = append(v.escaping[l], x)
		}
	}
}

// stepOf returns the constant that each round of a loop adds to x, or 0 if x is no such phi.
func (v *vectorizer) stepOf(x ir.Value, l cfg.Loop) int32 {
	f, header := v.f, v.Loops.Header(l)
	if f.Op(x) != ir.OpPhi || f.BlockOf(x) != header {
		return 0
	}
	next := f.Arg(x, slices.Index(f.Preds(header), v.shapes.Latch(l)))
	if f.Op(next) != ir.OpIAdd || f.Arg(next, 0) != x {
		return 0
	}
	step, _ := f.ScalarBits(f.Arg(next, 1))
	return int32(step)
}

// keepsItself reports whether x is a varying phi that escapes its own loop alone.
// It then needs no second register: the back edge leaves the lanes that are done as they are.
func (v *vectorizer) keepsItself(x ir.Value) bool {
	e, found := v.escapes[x]
	return found && v.f.Op(x) == ir.OpPhi && v.f.BlockOf(x) == v.Loops.Header(e.loop) && v.shapes.Of(x).Kind == shape.Varying
}

func (v *vectorizer) newVars(class mir.Class, n int) (first ssa.Var) {
	first = v.NewVar(class)
	for range n - 1 {
		v.NewVar(class)
	}
	return first
}

func (v *vectorizer) define(x ir.Value, h held) {
	v.values[x] = h
	if h.form == inVectors && v.shapes.Of(x).Kind == shape.Varying {
		v.markParts(h.vectors)
	}
	if len(v.escapes) == 0 {
		return
	}
	if e, found := v.escapes[x]; found && e.step == 0 && !v.keepsItself(x) {
		for k := range v.Geometry.Vectors {
			kept := e.first + ssa.Var(k)
			v.Write(kept, v.VBlend(v.mask[k], v.vector(x, k), v.Read(kept)))
		}
	}
}

func (v *vectorizer) markParts(p parts) {
	for k, x := range p[:v.Geometry.Vectors] {
		v.SetPart(x, mir.FirstPart+mir.Part(k))
	}
}

// shape returns the shape of x in the block in hand.
func (v *vectorizer) shape(x ir.Value) shape.Shape { return v.shapes.At(x, v.block) }

// count is the number of vectors for which a value of the shape is computed.
func (v *vectorizer) count(s shape.Shape) int {
	if s.Kind == shape.Uniform {
		return 1
	}
	return v.Geometry.Vectors
}

// spread repeats the first part of a uniform value.
func spread(h held, s shape.Shape) held {
	if s.Kind == shape.Uniform {
		for k := range h.vectors {
			h.vectors[k], h.scalars[k] = h.vectors[0], h.scalars[0]
		}
	}
	return h
}

// scalar returns the first lane of vector k of a value that does not vary freely.
func (v *vectorizer) scalar(x ir.Value, k int) affine {
	if bits, known := v.f.ScalarBits(x); known && v.f.Type(x) == ir.Bool {
		return affine{add: -int32(bits)}
	} else if known {
		return affine{add: int32(bits)}
	}
	h := &v.values[x]
	if h.form == inVectors {
		return v.affineOf(v.FirstLane(h.vectors[k]))
	}
	return h.scalars[k] // zero for an undefined value, or one from code that never runs
}

// vector returns vector k of any value.
func (v *vectorizer) vector(x ir.Value, k int) mir.Value {
	if v.shapes.Escapes(v.f.BlockOf(x), v.block) != 0 && !v.keepsItself(x) {
		return v.Read(v.escapes[x].first + ssa.Var(k))
	}
	switch h := &v.values[x]; h.form {
	case inVectors:
		return h.vectors[k]
	case deferred:
		return v.computeVector(x, k)
	}
	first, stride := v.scalar(x, k), v.shapes.Of(x).Stride
	ramp := v.Ramp(first.add, stride)
	switch {
	case first.reg == 0:
		return ramp
	case ramp == v.Zero:
		return v.Broadcast(first.reg)
	}
	lanes := v.vectorOp(ir.OpIAdd, v.Broadcast(first.reg), ramp)
	v.SetPart(lanes, mir.FirstPart+mir.Part(k))
	return lanes
}

// register returns a machine value for a scalar.
func (v *vectorizer) register(a affine) mir.Value {
	if a.reg == 0 {
		return v.Const(a.add)
	}
	return v.Scalar(mir.Add, a.reg, v.Const(a.add))
}

func (v *vectorizer) affineOf(x mir.Value) affine {
	if c, known := v.ConstOf(x); known {
		return affine{add: c}
	}
	return affine{reg: x}
}

// isReady reports whether all arguments of x have been emitted.
func (v *vectorizer) isReady(x ir.Value) bool {
	for _, a := range v.f.Args(x) {
		if v.f.BlockOf(a) == v.block && v.values[a].form == pending {
			return false
		}
	}
	return true
}
