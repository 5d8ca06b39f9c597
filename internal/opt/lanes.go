// The lanes pass treats each component of a vector as a value of its own.
//
// It follows every live lane back through shuffles, inserts, constructs and
// extracts, and through operations that repeat an earlier one in that lane, to the
// place that first computed it. An instruction whose live lanes can be gathered from
// there in one step, or in none, is rewritten so. Then operations are narrowed to
// their live lanes (lanesnarrow.go), and the swizzles that this leaves are gathered
// in the same way. What has no live lane goes.

package opt

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// laneKey is what one lane computes. A constant argument is value 0, with the constant for an index.
type laneKey struct {
	args   [4]analysis.Lane
	scalar ir.Type
	op     ir.Op
	flags  ir.Flags
}

// laneNumber is the latest lane that was the first in its reach to compute key.
type laneNumber struct {
	key  laneKey
	lane analysis.Lane
}

type laneRewriter struct {
	*unit
	live     []analysis.LaneSet
	first    []uint32        // by value: where its lanes begin in origins, or 0 if each is its own origin
	origins  []analysis.Lane // value 0 for a dead lane
	numbers  []uint32        // indices into numbered, by open addressing and at most half full; nil if none are wanted
	numbered []laneNumber
	wide     [ir.NumOps]bool // the ops that some vector is made by; among scalars alone, the number pass finds as much
	changed  change
}

func lanes(u *unit) change {
	r := &u.work().lanes
	*r = laneRewriter{unit: u, origins: r.origins, numbered: scratch.Zeroed(r.numbered, 1)}
	vectors, lanewise := r.surveyVectors()
	if vectors == 0 {
		return unchanged
	}
	if lanewise > 0 {
		r.numbers = u.work().words.Make(2 << bits.Len(uint(lanewise+u.NumValues())))
	}
	r.live = analysis.LiveLanes(u.Func, u.Dominators())
	r.share()
	if r.numbers = nil; lanewise > 0 && r.narrow() {
		r.live = analysis.LiveLanes(u.Func, u.Dominators())
		r.share()
	}
	return r.changed
}

// surveyVectors counts the vectors, and the lanes of those that are computed lane by lane.
func (r *laneRewriter) surveyVectors() (vectors, lanewise int) {
	for v := range ir.Value(r.NumValues()) {
		if t := r.Type(v); t > ir.F64 && r.Op(v) != ir.OpNone && r.Module.Kind(t) == ir.KindVector {
			if vectors++; analysis.IsLanewise(r.Func, v) {
				r.wide[laneOp(r.Op(v))], lanewise = true, lanewise+r.Module.Lanes(t)
			}
		}
	}
	return vectors, lanewise
}

// laneOp returns what an op does in each lane.
func laneOp(op ir.Op) ir.Op {
	if op == ir.OpScale {
		return ir.OpFMul
	}
	return op
}

func (r *laneRewriter) width(v ir.Value) int { return analysis.Width(r.Module, r.Type(v)) }

// share needs live to be up to date, and leaves it so.
func (r *laneRewriter) share() {
	r.first, r.origins = r.work().words.Make(r.NumValues()), append(r.origins[:0], analysis.Lane{})
	rewrote := false
	for _, b := range r.Dominators().Preorder() {
		for _, v := range r.Block(b).Insts {
			if r.live[v] != 0 && r.trace(v) && r.regather(v) {
				rewrote = true
			}
		}
	}
	if rewrote {
		r.Sweep()
		r.live, r.changed = analysis.LiveLanes(r.Func, r.Dominators()), changedValues
	}
	r.dropDead()
}

func (r *laneRewriter) origin(l analysis.Lane) analysis.Lane {
	if int(l.Value) < len(r.first) && r.first[l.Value] != 0 {
		return r.origins[r.first[l.Value]+l.Index]
	}
	return l
}

// isPlain reports whether v carries nothing that its lanes would lose by coming from elsewhere.
func (r *laneRewriter) isPlain(v ir.Value) bool {
	return r.Flags(v)&ir.NonUniform == 0 && !r.isDecorated(r.Inst(v)) && r.hasValuesOf(r.Type(v))
}

// trace finds the origins of the live lanes of v, and reports whether none is in v itself.
func (r *laneRewriter) trace(v ir.Value) (elsewhere bool) {
	moves := analysis.MovesLanes(r.Func, v)
	if !moves && (r.numbers == nil || !r.wide[laneOp(r.Op(v))] || !analysis.IsLanewise(r.Func, v)) || !r.isPlain(v) {
		return false
	}
	first := len(r.origins)
	r.origins, elsewhere = append(r.origins, make([]analysis.Lane, r.width(v))...), true
	for lane := range r.live[v].All() {
		from := analysis.Lane{Value: v, Index: uint32(lane)}
		if !moves {
			from = r.numberLane(from)
		} else if moved := analysis.MovedFrom(r.Func, v, lane); moved.Value != 0 {
			from = r.origin(moved)
		}
		r.origins[first+lane], elsewhere = from, elsewhere && from.Value != v
	}
	r.first[v] = uint32(first)
	return elsewhere
}

// numberLane returns the first lane that computes the same as l and is in reach.
func (r *laneRewriter) numberLane(l analysis.Lane) analysis.Lane {
	v := l.Value
	key := laneKey{scalar: r.Module.ScalarOf(r.Type(v)), op: laneOp(r.Op(v)), flags: r.Flags(v)}
	for i, a := range r.Args(v) {
		key.args[i] = r.origin(analysis.Lane{Value: a, Index: min(l.Index, uint32(r.width(a)-1))})
		if c := r.constOfLane(key.args[i]); c != 0 {
			key.args[i] = analysis.Lane{Index: uint32(c)}
		}
	}
	if a, b := key.args[0], key.args[1]; key.op.Is(ir.Commutative) && (a.Value > b.Value || a.Value == b.Value && a.Index > b.Index) {
		key.args[0], key.args[1] = b, a
	}
	earlier := r.laneWith(&key)
	if earlier.Value == 0 || !r.Dominators().Dominates(r.BlockOf(earlier.Value), r.BlockOf(v)) {
		*earlier = l
	}
	return *earlier
}

// laneWith returns where the lane that has a key is kept. It has value 0 if the key is new.
func (r *laneRewriter) laneWith(key *laneKey) *analysis.Lane {
	const golden = 0x9e3779b97f4a7c15
	hash := uint64(key.op) | uint64(key.scalar)<<8
	for _, arg := range key.args {
		hash = bits.RotateLeft64(hash*golden, 29) + uint64(arg.Value)<<32 + uint64(arg.Index)
	}
	for i := (hash ^ hash>>32) * golden >> 32; ; i++ {
		at := &r.numbers[i&uint64(len(r.numbers)-1)]
		if *at == 0 {
			*at, r.numbered = uint32(len(r.numbered)), append(r.numbered, laneNumber{key: *key})
		}
		if entry := &r.numbered[*at]; entry.key == *key {
			return &entry.lane
		}
	}
}

// regather makes v take its lanes straight from their origins, if one instruction can.
func (r *laneRewriter) regather(v ir.Value) (changed bool) {
	g := r.gather(r.Type(v), r.origins[r.first[v]:][:r.width(v)])
	in := r.Inst(v)
	switch {
	case g.same != 0:
		r.Replace(v, g.same)
		return true
	case g.op == ir.OpNone:
		return r.bypass(v)
	case g.op == in.Op && g.imm == in.Imm && slices.Equal(g.arguments(), r.Args(v)):
		return false
	case g.op == ir.OpShuffle && in.Op == ir.OpConstruct && slices.Contains(r.Args(v), g.args[0]) && slices.Contains(r.Args(v), g.args[1]):
		return false // it would take more words to say the same
	}
	in.Op, in.Imm, in.Flags = g.op, g.imm, in.Flags&ir.Relaxed
	r.SetInst(v, in)
	r.SetArgs(v, g.arguments()...)
	return true
}

// bypass drops an insert into a dead lane, or a copy.
func (r *laneRewriter) bypass(v ir.Value) bool {
	if r.Op(v) == ir.OpCopy || r.Op(v) == ir.OpInsert && !r.live[v].Has(int(r.Path(v)[0])) {
		r.Replace(v, r.Arg(v, 0))
		return true
	}
	return false
}

// dropDead removes the instructions that have no live lane. Only one that moves
// lanes can still name them, for lanes of its own that are dead.
func (r *laneRewriter) dropDead() {
	isDead := func(v ir.Value) bool { return r.BlockOf(v) != 0 && r.live[v] == 0 }
	anyDead := false
	for _, info := range r.Blocks() {
		anyDead = anyDead || slices.ContainsFunc(info.Phis, isDead) || slices.ContainsFunc(info.Insts, isDead)
	}
	if !anyDead {
		return
	}
	for _, info := range r.Blocks() {
		for v := range info.All() {
			if isDead(v) {
				r.Remove(v)
				continue
			}
			for i, a := range r.Args(v) {
				if isDead(a) {
					r.SetArg(v, i, r.filler(v, r.Type(a), isDead))
				}
			}
		}
	}
	r.Sweep()
	r.live, r.changed = append(r.live, make([]analysis.LaneSet, r.NumValues()-len(r.live))...), changedValues
}

// filler returns any value of type t that v may use.
func (r *laneRewriter) filler(v ir.Value, t ir.Type, isDead func(ir.Value) bool) ir.Value {
	for _, a := range r.Args(v) {
		if r.Type(a) == t && !isDead(a) {
			return a
		}
	}
	return unsetValue(r.Func, r.Options, t)
}
