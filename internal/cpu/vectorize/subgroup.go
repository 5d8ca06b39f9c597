package vectorize

// A subgroup is one vector of the chunk, and its active lanes are the mask of the
// block in hand. The machine ops take that mask as an argument, so the builder may
// share and hoist them like any others.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

var _ [mir.Lanes]struct{} = [launch.SubgroupSize]struct{}{}

// subgroupsMayWait reports whether the kernel has subgroup operations, and an atomic
// on which a loop may spin. One elected lane can then take a lock for its subgroup and
// release it much later, which would never happen if another subgroup ran in step.
func (k *Kernel) subgroupsMayWait() bool {
	f, meets, spins := k.Func, false, false
	for _, info := range f.Blocks() {
		for x := range info.All() {
			meets = meets || f.InvolvesSubgroup(x)
			for _, a := range f.Args(x) {
				spins = spins || f.Op(a) == ir.OpAtomicAt && k.Loops.Depth(k.Loops.Of(f.BlockOf(a))) > 1
			}
		}
	}
	return meets && spins
}

// acrossLanes emits a subgroup operation.
func (v *vectorizer) acrossLanes(x ir.Value) (h held) {
	f := v.f
	for k := range v.Geometry.Vectors {
		switch value := v.vector(f.Arg(x, 0), k); f.Op(x) {
		case ir.OpBallot:
			h.form, h.scalars[k] = inScalars, v.affineOf(v.MaskBits(v.VAnd(value, v.mask[k])))
		case ir.OpReadLane:
			h.form, h.vectors[k] = inVectors, v.permute(v.VAnd(value, v.mask[k]), v.vector(f.Arg(x, 1), k))
		default:
			h.form, h.vectors[k] = inVectors, v.combineLanes(ir.CombinationOf(f.Imm(x)), value, v.mask[k])
		}
	}
	return spread(h, v.shapes.Of(x))
}

// permuter is a [Target] that has short ways to move lanes in some constant patterns.
type permuter interface {
	// PermuteBy is [mir.Permute] for sources that are all below [mir.Lanes].
	PermuteBy(b *mir.Builder, x mir.Value, sources mir.Words) (_ mir.Value, found bool)
}

func (v *vectorizer) permute(x, sources mir.Value) mir.Value {
	if target, is := v.target.(permuter); is && v.Op(sources) == mir.VConst {
		words := v.Builder.Vectors[v.Inst(sources).Imm]
		for lane := range words {
			words[lane] &= mir.Lanes - 1
		}
		if moved, found := target.PermuteBy(v.Builder, x, words); found {
			return moved
		}
	}
	return v.Vector(mir.Permute, x, sources)
}

// byLane returns the constant that has word(i) in lane i.
func (v *vectorizer) byLane(word func(lane int32) int32) mir.Value {
	var words mir.Words
	for lane := range words {
		words[lane] = word(int32(lane))
	}
	return v.VConst(words)
}

// combineLanes goes up the tree one level at a time: a reduction as a butterfly, and a scan after Sklansky.
func (v *vectorizer) combineLanes(c ir.Combination, x, mask mir.Value) mir.Value {
	t := ir.U32
	if c.OnFloats() {
		t = ir.F32
	}
	neutral := v.Splat(int32(c.Neutral(t)))
	// from moves lanes. Where the source is negative, it gives the neutral word.
	from := func(source func(lane int32) int32) mir.Value {
		moved := v.permute(x, v.byLane(func(lane int32) int32 {
			if source(lane) < 0 {
				return lane // which keeps the pattern simple
			}
			return source(lane)
		}))
		return v.VBlend(v.byLane(func(lane int32) int32 { return ^(source(lane) >> 31) }), moved, neutral)
	}
	x = v.VBlend(mask, x, neutral)
	for width := int32(1); width < int32(c.Cluster); width *= 2 {
		switch {
		case c.Scan != ir.NoScan: // each upper half takes the last lane of its lower half
			x = v.combineTwo(c.Op, from(func(lane int32) int32 {
				if lane&width == 0 {
					return -1
				}
				return lane&-width - 1
			}), x)
		case c.Op.Is(ir.Commutative):
			x = v.combineTwo(c.Op, x, from(func(lane int32) int32 { return lane ^ width }))
		default:
			x = v.combineTwo(c.Op, from(func(lane int32) int32 { return lane &^ width }), from(func(lane int32) int32 { return lane | width }))
		}
	}
	if c.Scan == ir.ExclusiveScan {
		return from(func(lane int32) int32 { return lane - 1 })
	}
	return x
}

func (v *vectorizer) combineTwo(op ir.Op, low, high mir.Value) mir.Value {
	onFloats := func(op ir.Op, a, b mir.Value) mir.Value {
		return v.target.Vector(v.Builder, op, [3]mir.Value{a, b}, false)
	}
	switch op {
	case ir.OpNMin:
		return v.VBlend(onFloats(ir.OpFEq, low, low), onFloats(ir.OpFMin, low, high), high)
	case ir.OpNMax:
		return v.VBlend(onFloats(ir.OpFEq, low, low), onFloats(ir.OpFMax, low, high), high)
	}
	return v.vectorOp(op, low, high)
}
