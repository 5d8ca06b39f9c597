// How to bring given lanes together in one instruction, or in none.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
)

// laneGather is a value that has the lanes already, or an instruction that gives them, or neither.
type laneGather struct {
	same  ir.Value
	op    ir.Op
	imm   ir.Imm
	args  [analysis.MaxLanes]ir.Value
	count int
}

func (g *laneGather) arguments() []ir.Value { return g.args[:g.count] }

func gatherWith(op ir.Op, imm ir.Imm, args ...ir.Value) laneGather {
	g := laneGather{op: op, imm: imm}
	g.count = copy(g.args[:], args)
	return g
}

func (r *laneRewriter) constOfLane(l analysis.Lane) ir.Const {
	c := r.ConstOf(l.Value)
	if c == 0 || r.Type(l.Value).IsScalar() {
		return c
	}
	return r.Module.ConstPart(c, l.Index)
}

// gather plans a value of type t with the given lanes, of which those of value 0 may be anything.
func (r *laneRewriter) gather(t ir.Type, from []analysis.Lane) laneGather {
	some := from[slices.IndexFunc(from, func(l analysis.Lane) bool { return l.Value != 0 })]
	if r.Type(some.Value) == t && countDisplaced(some.Value, from) == 0 {
		return laneGather{same: some.Value}
	}
	if c := r.gatherConst(t, from, some); c != 0 {
		return laneGather{same: r.Const(c)}
	}
	if len(from) == 1 {
		return gatherWith(ir.OpExtract, r.Module.AddPath(some.Index), some.Value)
	}
	if g := r.gatherByConstruct(from); g.op != ir.OpNone {
		return g
	}
	if g := r.gatherByShuffle(from, some); g.op != ir.OpNone {
		return g
	}
	return r.gatherByInsert(t, from)
}

// countDisplaced counts the lanes that v does not have in their places.
func countDisplaced(v ir.Value, from []analysis.Lane) (n int) {
	for i, l := range from {
		if l.Value != 0 && l != (analysis.Lane{Value: v, Index: uint32(i)}) {
			n++
		}
	}
	return n
}

func (r *laneRewriter) gatherConst(t ir.Type, from []analysis.Lane, some analysis.Lane) ir.Const {
	var parts [analysis.MaxLanes]ir.Const
	for i, l := range from {
		if l.Value == 0 {
			l = some
		}
		if parts[i] = r.constOfLane(l); parts[i] == 0 || len(from) > 1 && !r.Module.Const(parts[i]).IsPlain() {
			return 0
		}
	}
	if len(from) == 1 {
		return parts[0]
	}
	return r.Module.Composite(t, parts[:len(from)])
}

// gatherByConstruct strings together scalars and whole vectors.
func (r *laneRewriter) gatherByConstruct(from []analysis.Lane) laneGather {
	g, scalar := laneGather{op: ir.OpConstruct}, ir.Value(0)
	for i := 0; i < len(from); g.count++ {
		part, n := from[i].Value, r.width(from[i].Value)
		if n > 1 && (i+n > len(from) || countDisplaced(part, from[i:i+n]) > 0) {
			c := r.constOfLane(from[i])
			if c == 0 || r.Module.Const(c).Kind == ir.ConstUndef {
				return laneGather{}
			}
			part, n = r.Const(c), 1
		}
		if n == 1 && part != 0 {
			scalar = part
		}
		g.args[g.count], i = part, i+n
	}
	for i, part := range g.arguments() {
		if part == 0 {
			if g.args[i] = scalar; scalar == 0 {
				return laneGather{}
			}
		}
	}
	return g
}

func (r *laneRewriter) gatherByShuffle(from []analysis.Lane, some analysis.Lane) laneGather {
	var path [analysis.MaxLanes]uint32
	first, second := some.Value, some.Value
	for i, l := range from {
		if l.Value == 0 {
			l = some
		}
		if path[i] = l.Index; r.width(l.Value) == 1 || l.Value != first && l.Value != second && second != first {
			return laneGather{}
		}
		if l.Value != first {
			second, path[i] = l.Value, l.Index+uint32(r.width(first))
		}
	}
	return gatherWith(ir.OpShuffle, r.Module.AddPath(path[:len(from)]...), first, second)
}

func (r *laneRewriter) gatherByInsert(t ir.Type, from []analysis.Lane) laneGather {
	base := slices.IndexFunc(from, func(l analysis.Lane) bool { return r.Type(l.Value) == t })
	part := slices.IndexFunc(from, func(l analysis.Lane) bool { return r.Type(l.Value).IsScalar() })
	if base < 0 || part < 0 || countDisplaced(from[base].Value, from) != 1 {
		return laneGather{}
	}
	return gatherWith(ir.OpInsert, r.Module.AddPath(uint32(part)), from[base].Value, from[part].Value)
}
