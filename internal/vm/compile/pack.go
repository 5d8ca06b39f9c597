package compile

// Packing groups the nodes that one instruction computes, after Larsen and Amarasinghe's
// superword-level parallelism. It starts from the operands that have several lanes
// anyway, and works up: nodes of one op that are wanted together are computed together,
// and then so are their arguments. Two searches mend what that gets wrong, by counting
// the instructions, moves included, with a pack split or with two joined.

import (
	"slices"

	"github.com/weft/weft/internal/vm"
)

// The budget of a search is in nodes visited. Laying one out costs as much as many visits.
const (
	layoutCost    = 16
	packingBudget = layoutCost * searchBudget
)

// packing has one pack for each live node, which it may share with others.
type packing struct {
	*graph
	live  []nodeID
	packs [][]nodeID // by node: all that are computed with it, in the order of their lanes

	visited []int32 // by node: the last search that came by
	search  int32
	stack   []nodeID
	budget  int
}

func (g *graph) pack() *packing {
	p := &packing{graph: g, live: g.live(), packs: make([][]nodeID, len(g.nodes)), visited: make([]int32, len(g.nodes)), budget: packingBudget}
	for i, n := range p.live {
		p.packs[n] = p.live[i : i+1 : i+1]
	}
	p.packByName()
	if g.Direct {
		p.packNeighbours()
		return p
	}
	var wanted [][]nodeID
	for _, n := range slices.Backward(p.live) {
		if p.packs[n][0] == n && (p.op(n) == vm.OpStore || p.op(n).Info().Form == vm.Reduction) {
			wanted = append(wanted, p.operands(p.packs[n])...)
		}
	}
	slices.SortStableFunc(wanted, func(a, b []nodeID) int { return len(b) - len(a) })
	for i := 0; i < len(wanted); i++ { // packing adds to the list
		wanted = p.packTogether(wanted[i], wanted)
	}
	return p
}

func (p *packing) set(pack []nodeID) {
	for _, n := range pack {
		p.packs[n] = pack
	}
}

// operands returns the lanes of each source of a pack that is in slots.
func (p *packing) operands(pack []nodeID) (operands [][]nodeID) {
	first := &p.nodes[pack[0]]
	if info := first.Op.Info(); info.Form == vm.Reduction {
		return slices.Collect(slices.Chunk(first.args, len(first.args)/len(info.Sources)))
	} else if info.OneLane {
		return [][]nodeID{first.args}
	}
	lanes := make([]nodeID, 0, len(first.args)*len(pack))
	for i := range first.args {
		for _, n := range pack {
			lanes = append(lanes, p.arg(n, i))
		}
		operands = append(operands, lanes[len(lanes)-len(pack):])
	}
	return operands
}

// isNamed reports whether a node reads or writes a lane of something that has a name.
func (g *graph) isNamed(n nodeID) bool { return g.op(n).Info().Sources[0] >= vm.BuiltIns }

// packByName groups the lanes of each attribute, built-in and parameter, and of each curve at one time.
func (p *packing) packByName() {
	type name struct {
		op    vm.Op
		index int
		time  nodeID
	}
	groups := map[name][]nodeID{}
	for _, n := range p.live {
		if !p.isNamed(n) {
			continue
		}
		key := name{op: p.op(n), index: p.nodes[n].Index}
		if key.op == vm.OpCurve {
			key.time = p.arg(n, 0)
		}
		group := groups[key]
		if len(group) == vm.MaxLanes {
			group = nil
		}
		group = append(slices.Clip(group), n)
		slices.SortStableFunc(group, func(a, b nodeID) int { return p.nodes[a].Lane - p.nodes[b].Lane })
		groups[key] = group
		p.set(group)
	}
}

// packNeighbours finds the source's own vector operations: runs of one op on one line.
func (p *packing) packNeighbours() {
	var last nodeID
	for _, n := range p.live {
		if p.isNamed(n) {
			continue
		}
		if last != 0 && p.nodes[n].line == p.nodes[last].line && p.canJoin(p.packs[last], p.packs[n]) {
			p.set(slices.Concat(p.packs[last], p.packs[n]))
		}
		last = n
	}
}

// packTogether packs what it can of some lanes, and adds the operands of new packs to wanted.
func (p *packing) packTogether(lanes []nodeID, wanted [][]nodeID) [][]nodeID {
	for i, first := range lanes {
		if len(p.packs[first]) != 1 {
			continue
		}
		for _, n := range lanes[i+1:] {
			if len(p.packs[n]) == 1 && p.canJoin(p.packs[first], p.packs[n]) {
				p.align(n, first)
				p.set(slices.Concat(p.packs[first], p.packs[n]))
			}
		}
		if len(p.packs[first]) > 1 {
			wanted = append(wanted, p.operands(p.packs[first])...)
		}
	}
	return wanted
}

// mayJoin is [packing.canJoin] without the search for a dependence.
func (p *packing) mayJoin(a, b []nodeID) bool {
	op := p.op(a[0])
	if a[0] == b[0] || op != p.op(b[0]) || len(a)+len(b) > vm.MaxLanes || op.Info().Form != vm.Lanewise || p.isNamed(a[0]) {
		return false
	}
	if op != vm.OpRandom {
		return true
	}
	low, high := p.drawRange(slices.Concat(a, b))
	return high-low < vm.MaxLanes
}

func (g *graph) drawRange(pack []nodeID) (low, high int) {
	low = vm.MaxDraws
	for _, n := range pack {
		low, high = min(low, g.nodes[n].Index), max(high, g.nodes[n].Index)
	}
	return low, high
}

func (p *packing) canJoin(a, b []nodeID) bool {
	return p.mayJoin(a, b) && !p.dependsOn(a, b) && !p.dependsOn(b, a)
}

// dependsOn reports whether one pack needs the result of another, by way of any packs.
func (p *packing) dependsOn(user, used []nodeID) bool {
	p.search++
	for p.stack = append(p.stack[:0], user...); len(p.stack) > 0; {
		n := p.stack[len(p.stack)-1]
		p.stack, p.budget = p.stack[:len(p.stack)-1], p.budget-1
		for _, a := range p.nodes[n].args {
			if p.isLiteral(a) || p.visited[p.packs[a][0]] == p.search {
				continue
			}
			if p.packs[a][0] == used[0] {
				return true
			}
			p.visited[p.packs[a][0]], p.stack = p.search, append(p.stack, p.packs[a]...)
		}
	}
	return false
}

// improve searches for a shorter layout. A join that gains nothing may open the way for
// one that does, so joins are first kept even then, and last undone unless they paid.
func (p *packing) improve() *layout {
	best := p.layOut()
	for cost := 0; cost != len(best.insts); {
		cost = len(best.insts)
		if best = p.trySplits(best, shorter); !p.Direct {
			best = p.tryJoins(best, shorter)
		}
	}
	if p.Direct {
		return best
	}
	p.budget = packingBudget
	best = p.tryJoins(best, noLonger)
	p.budget = packingBudget
	return p.trySplits(p.trySplits(best, shorter), noLonger)
}

// demand is how many instructions a change must save.
type demand int

const (
	noLonger demand = iota
	shorter
)

// try lays out the code with some packs changed, and keeps them only if it meets the demand.
func (p *packing) try(best *layout, wanted demand, old, changed [][]nodeID) *layout {
	if p.budget -= layoutCost * len(p.live); p.budget < 0 {
		return best
	}
	for _, pack := range changed {
		p.set(pack)
	}
	if tried := p.layOut(); len(tried.insts)+int(wanted) <= len(best.insts) {
		return tried
	}
	for _, pack := range old {
		p.set(pack)
	}
	return best
}

func (p *packing) trySplits(best *layout, wanted demand) *layout {
	for _, n := range p.live {
		// In a direct lowering, neighbours that were no vector in the source must not cost swizzles.
		if pack := p.packs[n]; len(pack) > 1 && pack[0] == n && !p.isNamed(n) && (best.costly[n] || p.Direct || wanted == noLonger) {
			best = p.try(best, wanted, [][]nodeID{pack}, slices.Collect(slices.Chunk(pack, 1)))
			for i := 0; len(pack) > 2 && i < len(pack) && len(p.packs[n]) == len(pack); i++ {
				best = p.try(best, wanted, [][]nodeID{pack}, [][]nodeID{pack[i : i+1], slices.Concat(pack[:i], pack[i+1:])})
			}
		}
	}
	return best
}

func (p *packing) tryJoins(best *layout, wanted demand) *layout {
	const window = 32 // how many earlier packs of its op each one is tried with
	var earlier [vm.NumOps][]nodeID
	for _, n := range p.live {
		if p.packs[n][0] != n || p.budget < 0 {
			continue
		}
		others := earlier[p.op(n)]
		for _, other := range slices.Backward(others[max(len(others)-window, 0):]) {
			a, b := p.packs[other], p.packs[n]
			if p.mayJoin(a, b) && best.readNeighbours(a[0], b[0], wanted == noLonger) && p.canJoin(a, b) {
				best = p.try(best, wanted, [][]nodeID{a, b}, [][]nodeID{slices.Concat(a, b)})
			}
		}
		earlier[p.op(n)] = append(others, n)
	}
	return best
}
