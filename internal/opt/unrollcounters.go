// Which loops stand between an array and constant indices. This only guides the
// choice of loops, so it need not reach a fixed point.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// unrollCounters tells what would be constant if every loop that can be counted were unrolled.
type unrollCounters struct {
	varies  []bool // by value: it would not
	endless []bool // by header: the loop could not be counted even then
	frees   []bool // by header: unrolling it helps to make the indices of an array constant
}

func (p *unrollPlanner) survey() *unrollCounters {
	if p.counters != nil {
		return p.counters
	}
	c := &unrollCounters{make([]bool, p.NumValues()), make([]bool, p.NumBlocks()), make([]bool, p.NumBlocks())}
	p.counters = c
	for v := range ir.Value(p.NumValues()) {
		c.varies[v] = p.BlockOf(v) == 0 && !p.isPlainConst(v)
	}
	for range 4 {
		if !p.spreadVarying() {
			break
		}
	}
	p.markFreeing(p.countedIndices())
	return c
}

// spreadVarying sweeps forward once, and reports whether a loop needs another look.
func (p *unrollPlanner) spreadVarying() (again bool) {
	c := p.counters
	varies := func(v ir.Value) bool { return c.varies[v] }
	var headers []ir.Block
	for _, b := range p.Dominators().ReversePostorder() {
		info := p.Block(b)
		if p.Loops().IsHeader(b) {
			headers = append(headers, b)
		}
		for v := range info.All() {
			isCounter := p.Op(v) == ir.OpPhi && p.Loops().IsHeader(b) && !c.endless[b]
			c.varies[v] = !isCounter && !p.Op(v).Computes() || slices.ContainsFunc(p.Args(v), varies)
		}
	}
	for _, b := range headers {
		back := p.backEdge(b)
		p.tests = p.loopTests(p.tests[:0], b, p.Preds(b)[back])
		c.endless[b] = !slices.ContainsFunc(p.tests, func(t loopTest) bool { return !varies(t.cond) })
		for _, phi := range p.Block(b).Phis {
			again = again || !varies(phi) && (c.endless[b] || varies(p.Arg(phi, back)))
		}
	}
	return again
}

// countedIndices lists the indices that would be constant, into vectors, tables,
// and the variables that would then have no other.
func (p *unrollPlanner) countedIndices() (indices []ir.Value) {
	var accesses []ir.Value
	variable, stays := make([]ir.Value, p.NumValues()), make([]bool, p.NumValues())
	for _, b := range p.Dominators().ReversePostorder() {
		for _, v := range p.Block(b).Insts {
			switch args := p.Args(v); p.Op(v) {
			case ir.OpExtractDynamic, ir.OpInsertDynamic:
				indices = append(indices, args[len(args)-1])
			case ir.OpAccess:
				root := variable[args[0]]
				if g := p.GlobalOf(args[0]); p.Op(args[0]) == ir.OpLocal || g != 0 && p.Module.Storage(g) == spv.StorageClassPrivate {
					root = args[0]
				}
				if root != 0 {
					variable[v], accesses = root, append(accesses, v)
					stays[root] = stays[root] || slices.ContainsFunc(args[1:], func(i ir.Value) bool { return p.counters.varies[i] })
				}
			}
		}
	}
	for _, v := range accesses {
		if g := p.GlobalOf(variable[v]); !stays[variable[v]] || g != 0 && p.Module.Global(g).Init != 0 {
			indices = append(indices, p.Args(v)[1:]...)
		}
	}
	return indices
}

// markFreeing finds the loops whose counters the values are computed from.
func (p *unrollPlanner) markFreeing(work []ir.Value) {
	c, seen := p.counters, make([]bool, p.NumValues())
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; seen[v] || c.varies[v] {
			continue
		}
		seen[v], work = true, append(work, p.Args(v)...)
		if b := p.BlockOf(v); p.Op(v) == ir.OpPhi && !c.frees[b] {
			c.frees[b] = true
			for _, test := range p.loopTests(p.tests[:0], b, p.Preds(b)[p.backEdge(b)]) {
				work = append(work, test.cond)
			}
		}
	}
}
