package compile

// The ops that stand for several primitives. Each is defined by the very formula
// that is matched here, so only fusing needs to ask whether a bit may change.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// searchBudget bounds the nodes that a search lays out in all its trials, which keeps large functions quick.
const searchBudget = 1 << 17

// matcher is a graph with its counts of uses.
type matcher struct {
	*graph
	uses []int32
}

func (g *graph) matcher() matcher { return matcher{g, g.uses()} }

// lone reports whether n has the op, and only one use.
func (m matcher) lone(n nodeID, op vm.Op) bool { return m.op(n) == op && m.uses[n] == 1 }

func (g *graph) become(n nodeID, op vm.Op, args ...nodeID) {
	g.nodes[n].Op, g.nodes[n].args = op, args
}

// mayMatch reports whether an idiom may end at n. A direct lowering takes only what one line
// spells out, which is how the source's own mix or dot product arrives.
func (g *graph) mayMatch(n nodeID) bool {
	return !g.Direct || slices.ContainsFunc(g.nodes[n].args, func(a nodeID) bool { return g.nodes[a].line == g.nodes[n].line }) ||
		g.op(n) == vm.OpMin || g.op(n) == vm.OpSqrt // a clamp and a length take several lines of package lane
}

func (g *graph) matchIdioms() {
	m := g.matcher()
	for _, n := range g.live() {
		if !g.mayMatch(n) {
			continue
		}
		switch args := g.nodes[n].args; g.op(n) {
		case vm.OpSub:
			if g.op(args[1]) == vm.OpFloor && g.arg(args[1], 0) == args[0] {
				g.become(n, vm.OpFract, args[0])
			}
		case vm.OpMin:
			if m.lone(args[0], vm.OpMax) {
				g.become(n, vm.OpClamp, g.arg(args[0], 0), g.arg(args[0], 1), args[1])
			}
		case vm.OpAdd:
			if m.lone(args[0], vm.OpMul) && m.lone(args[1], vm.OpMul) && !g.matchMix(n, args[0], args[1]) {
				g.matchMix(n, args[1], args[0])
			}
		}
	}
}

// matchMix looks for from = a*(1-t) and to = b*t.
func (g *graph) matchMix(sum, from, to nodeID) bool {
	for i := range 4 {
		rest, t := g.arg(from, i&1), g.arg(to, i>>1)
		if g.op(rest) == vm.OpSub && g.is(g.arg(rest, 0), 1) && g.arg(rest, 1) == t || g.isLiteral(t) && g.is(rest, 1-g.value(t)) {
			g.become(sum, vm.OpMix, g.arg(from, 1-i&1), g.arg(to, 1-i>>1), t)
			return true
		}
	}
	return false
}

// fuse joins sums with their products. It may add literals out of order, which have no arguments to precede them.
func (g *graph) fuse() {
	m := g.matcher()
	fusable := func(n nodeID) bool { return m.lone(n, vm.OpMul) && g.nodes[n].fusable }
	negated := func(literal nodeID) nodeID {
		g.nodes = append(g.nodes, node{Intrinsic: vm.Intrinsic{Op: vm.OpConstant}, bits: math.Float32bits(-g.value(literal))})
		return nodeID(len(g.nodes) - 1)
	}
	for _, n := range g.live() {
		op := g.op(n)
		if op != vm.OpAdd && op != vm.OpSub {
			continue
		}
		switch x, y := g.arg(n, 0), g.arg(n, 1); {
		case op == vm.OpAdd && fusable(y):
			g.become(n, vm.OpFma, g.arg(y, 0), g.arg(y, 1), x)
		case op == vm.OpAdd && fusable(x):
			g.become(n, vm.OpFma, g.arg(x, 0), g.arg(x, 1), y)
		case fusable(x) && g.isLiteral(y):
			g.become(n, vm.OpFma, g.arg(x, 0), g.arg(x, 1), negated(y))
		case fusable(y) && g.isLiteral(g.arg(y, 1)):
			g.become(n, vm.OpFma, g.arg(y, 0), negated(g.arg(y, 1)), x)
		}
	}
}

// chooseReductions tries each chain as a reduction. It pays only if the terms come
// to lie side by side, and the chain is not itself one lane of a vector.
func (g *graph) chooseReductions() {
	m, cost, budget := g.matcher(), 0, searchBudget
	for _, n := range slices.Backward(g.live()) {
		op, args := m.reductionAt(n)
		if args == nil {
			continue
		}
		if budget -= 2 * len(g.nodes); budget < 0 {
			return
		}
		if cost == 0 {
			cost = len(g.pack().layOut().insts)
		}
		before := g.nodes[n]
		g.become(n, op, args...)
		if tried := len(g.pack().layOut().insts); tried < cost {
			m, cost = g.matcher(), tried
		} else {
			g.nodes[n] = before
		}
	}
}

// reductionAt returns the reduction that n could be, if any.
func (m matcher) reductionAt(n nodeID) (vm.Op, []nodeID) {
	if m.uses[n] == 0 || !m.mayMatch(n) {
		return 0, nil
	}
	op := m.op(n)
	if op == vm.OpSqrt && m.lone(m.arg(n, 0), vm.OpAdd) {
		if inner, args := m.reductionAt(m.arg(n, 0)); inner == vm.OpDot && slices.Equal(args[:len(args)/2], args[len(args)/2:]) {
			return vm.OpLength, args[:len(args)/2]
		}
	}
	reduction, found := map[vm.Op]vm.Op{vm.OpAdd: vm.OpSum, vm.OpMin: vm.OpLeast, vm.OpMax: vm.OpGreatest}[op]
	if !found {
		return 0, nil
	}
	terms := m.chain(n)
	switch {
	case op == vm.OpAdd && !slices.ContainsFunc(terms, func(t nodeID) bool { return !m.lone(t, vm.OpMul) }):
		args := make([]nodeID, 2*len(terms))
		for i, t := range terms {
			m.align(t, terms[0])
			args[i], args[len(terms)+i] = m.arg(t, 0), m.arg(t, 1)
		}
		return vm.OpDot, args
	case len(terms) > 2 && !slices.ContainsFunc(terms, func(t nodeID) bool { return m.op(t) != m.op(terms[0]) }):
		return reduction, terms
	}
	return 0, nil
}

// chain returns up to four terms that n joins from the first to the last.
func (m matcher) chain(n nodeID) []nodeID {
	terms := slices.Clone(m.nodes[n].args)
	for op := m.op(n); len(terms) < vm.MaxLanes; {
		if op == vm.OpAdd && !m.lone(terms[0], op) && m.lone(terms[1], op) {
			terms[0], terms[1] = terms[1], terms[0]
		}
		if !m.lone(terms[0], op) {
			break
		}
		terms = append(slices.Clone(m.nodes[terms[0]].args), terms[1:]...)
	}
	return terms
}

// align swaps the first two arguments of a commutative node, if they are then more like those of model.
func (g *graph) align(n, model nodeID) {
	if meaning := g.op(n).Info().IR; g.Direct || !meaning.Is(ir.Commutative) {
		return
	}
	a, b := g.nodes[n].args, g.nodes[model].args
	if g.likeness(a[1], b[0], 2)+g.likeness(a[0], b[1], 2) > g.likeness(a[0], b[0], 2)+g.likeness(a[1], b[1], 2) {
		a[0], a[1] = a[1], a[0]
	}
}

// likeness says how well two nodes would do as lanes of one operand, looking some levels deep.
func (g *graph) likeness(a, b nodeID, depth int) int {
	x, y := &g.nodes[a], &g.nodes[b]
	switch {
	case a == b:
		return 8
	case x.Op != y.Op:
		return 0
	case len(x.args) == 0 && x.Index == y.Index:
		return 6
	case depth == 0 || len(x.args) == 0:
		return 2
	}
	return 2 + (g.likeness(x.args[0], y.args[0], depth-1)+g.likeness(x.args[len(x.args)-1], y.args[len(y.args)-1], depth-1))/4
}
