package cfg

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

type graph struct{ succs, preds [][]Block }

// newGraph returns a graph of blocks 1 to n, with edges given as pairs.
func newGraph(n int, edges ...Block) *graph {
	g := &graph{make([][]Block, n+1), make([][]Block, n+1)}
	for pair := range slices.Chunk(edges, 2) {
		g.edge(pair[0], pair[1])
	}
	return g
}

func (g *graph) edge(from, to Block) {
	g.succs[from] = append(g.succs[from], to)
	g.preds[to] = append(g.preds[to], from)
}

func (g *graph) NumBlocks() int        { return len(g.succs) }
func (g *graph) Succs(b Block) []Block { return g.succs[b] }
func (g *graph) Preds(b Block) []Block { return g.preds[b] }

// reach marks what can be reached from start without entering avoid.
func (g *graph) reach(start, avoid Block) []bool {
	seen := make([]bool, g.NumBlocks())
	for work := []Block{start}; len(work) > 0; work = work[1:] {
		if b := work[0]; b != avoid && !seen[b] {
			seen[b] = true
			work = append(work, g.succs[b]...)
		}
	}
	return seen
}

// randomGraph mostly draws edges forwards, then adds back edges to dominators,
// so that many graphs are reducible and have nested loops.
func randomGraph(r *rand.Rand) *graph {
	n := 1 + r.IntN(20)
	g := newGraph(n)
	name := append([]int{-1}, r.Perm(n-1)...)
	for i := range n - 1 {
		for range 1 + r.IntN(2) {
			g.edge(Block(name[i]+2), Block(name[min(n-1, i+1+r.IntN(1+r.IntN(5)))]+2))
		}
	}
	wild := r.IntN(3) == 0
	for range r.IntN(2 * n) {
		from, to := Block(1+r.IntN(n)), Block(1+r.IntN(n))
		if wild || !g.reach(Entry, to)[from] {
			g.edge(from, to)
		}
	}
	return g
}

// dominance says by brute force whether one reachable block dominates another.
func dominance(g *graph) (live []Block, dominates [][]bool) {
	reachable := g.reach(Entry, 0)
	for a := range Block(g.NumBlocks()) {
		if reachable[a] {
			live = append(live, a)
		}
		row := g.reach(Entry, a)
		for b := range row {
			row[b] = reachable[b] && !row[b]
		}
		dominates = append(dominates, row)
	}
	return live, dominates
}

func filter(blocks []Block, keep func(Block) bool) []Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool { return !keep(b) })
}

func sameSet(a, b []Block) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// leads reports whether list starts with the blocks of set, in any order.
func leads(list, set []Block) bool {
	return len(set) <= len(list) && sameSet(list[:len(set)], set)
}

func checker(t *testing.T, g *graph) func(ok bool, what string, args ...any) {
	return func(ok bool, what string, args ...any) {
		if !ok {
			t.Fatalf("wrong %s%v in graph %v", what, args, g.succs)
		}
	}
}

func TestDominatorsAgainstBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		g := randomGraph(r)
		check := checker(t, g)
		live, dominates := dominance(g)
		dom, order := Dominators(g), ReversePostorder(g)
		check(sameSet(order, live) && slices.Equal(order, dom.ReversePostorder()), "ReversePostorder")
		nearest := func(candidate func(Block) bool) (best Block) {
			for _, c := range filter(live, candidate) {
				if best == 0 || dominates[best][c] {
					best = c
				}
			}
			return best
		}
		for a := Entry; int(a) < g.NumBlocks(); a++ {
			strict := func(c Block) bool { return c != a && dominates[c][a] }
			check(dom.Reachable(a) == slices.Contains(live, a), "Reachable", a)
			check(dom.Idom(a) == nearest(strict), "Idom", a)
			check(dom.Depth(a) == len(filter(live, strict)), "Depth", a)
			check(slices.Equal(dom.Children(a), filter(order, func(c Block) bool { return dom.Idom(c) == a })), "Children", a)
			check(dom.Common(0, a) == a && dom.Common(a, 0) == a, "Common with 0", a)
			for b := Entry; int(b) < g.NumBlocks(); b++ {
				check(dom.Dominates(a, b) == (a == b || dominates[a][b]), "Dominates", a, b)
			}
		}
		for _, a := range live {
			subtree := filter(live, func(c Block) bool { return dominates[a][c] })
			check(leads(dom.Preorder()[slices.Index(dom.Preorder(), a):], subtree), "Preorder", a)
			for _, b := range live {
				check(dom.Common(a, b) == nearest(func(c Block) bool { return dominates[c][a] && dominates[c][b] }), "Common", a, b)
			}
			for _, b := range g.succs[a] {
				check(slices.Index(order, a) < slices.Index(order, b) || g.reach(b, 0)[a], "order of edge", a, b)
			}
		}
	}
}

// reducible reports whether no cycle is left once back edges are removed.
func reducible(g *graph) bool {
	live, dominates := dominance(g)
	forward := newGraph(g.NumBlocks() - 1)
	for _, a := range live {
		for _, b := range filter(g.succs[a], func(b Block) bool { return !dominates[b][a] }) {
			if forward.edge(a, b); forward.reach(b, 0)[a] {
				return false
			}
		}
	}
	return true
}

func TestLoopsAgainstBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var refused, nested int
	for range 4000 {
		g := randomGraph(r)
		check := checker(t, g)
		loops, err := FindLoops(g, Dominators(g))
		check((err == nil) == reducible(g), "verdict on reducibility", err)
		if bad, ok := errors.AsType[*IrreducibleError](err); ok {
			check(g.reach(bad.To, 0)[bad.From] && slices.Contains(g.succs[bad.From], bad.To), "edge in error", err)
			refused++
			continue
		}
		checkNesting(t, g, loops)
		checkOrder(t, g, loops)
		if loops.Depth(Loop(loops.Len()-1)) > 1 {
			nested++
		}
	}
	if refused < 100 || nested < 100 {
		t.Errorf("only %d irreducible graphs and %d with nested loops were drawn", refused, nested)
	}
}

func checkNesting(t *testing.T, g *graph, loops *Loops) {
	check := checker(t, g)
	live, dominates := dominance(g)
	headers := 0
	for _, h := range live {
		latches := filter(g.preds[h], func(p Block) bool { return dominates[h][p] })
		check(loops.IsHeader(h) == (len(latches) > 0), "IsHeader", h)
		if len(latches) == 0 {
			continue
		}
		headers++
		body := filter(live, func(b Block) bool {
			seen := g.reach(b, h)
			return b == h || slices.ContainsFunc(latches, func(l Block) bool { return seen[l] })
		})
		l := loops.Of(h)
		check(loops.Header(l) == h && loops.Blocks(l)[0] == h && sameSet(loops.Blocks(l), body), "Blocks", h)
		check(loops.Parent(l) < l && loops.Depth(l) == loops.Depth(loops.Parent(l))+1, "Parent", h)
	}
	check(loops.Len() == headers+1 && sameSet(loops.Blocks(0), live), "Len")
	for b := range Block(g.NumBlocks()) {
		around := 0
		for l := range Loop(loops.Len()) {
			inside := slices.Contains(loops.Blocks(l), b)
			check(loops.Contains(l, b) == inside, "Contains", l, b)
			check(loops.Encloses(l, loops.Of(b)) == (inside || l == 0), "Encloses", l, b)
			if inside && l != 0 {
				around++
			}
		}
		check(loops.Depth(loops.Of(b)) == around, "Depth", b)
		check(loops.Index(b) == slices.Index(loops.Order(), b), "Index", b)
	}
}

func checkOrder(t *testing.T, g *graph, loops *Loops) {
	check := checker(t, g)
	live, dominates := dominance(g)
	for _, a := range live {
		for _, b := range g.succs[a] {
			check(loops.Index(a) < loops.Index(b) || dominates[b][a], "order of edge", a, b)
		}
		scopes := []Loop{loops.Of(a)}
		if loops.IsHeader(a) {
			scopes = append(scopes, loops.Parent(loops.Of(a)))
		}
		for _, l := range scopes {
			region := filter(loops.Blocks(l), func(b Block) bool { return dominates[a][b] })
			check(leads(loops.Order()[loops.Index(a):], region), "compactness", a, l)
		}
	}
}

func TestOrder(t *testing.T) {
	for _, test := range []struct {
		name string
		g    *graph
		want []Block
	}{
		{"no blocks", newGraph(0), nil},
		{"first successor first", newGraph(4, 1, 3, 1, 2, 2, 4, 3, 4), []Block{1, 3, 2, 4}},
		{"first successor is the join", newGraph(3, 1, 2, 1, 3, 3, 2), []Block{1, 3, 2}},
		{"first successor is the exit", newGraph(4, 1, 2, 2, 3, 2, 4, 4, 2), []Block{1, 2, 4, 3}},
		{"exit from two loops", newGraph(6, 1, 2, 2, 3, 3, 6, 3, 4, 4, 5, 4, 3, 5, 2), []Block{1, 2, 3, 4, 5, 6}},
	} {
		loops, err := FindLoops(test.g, Dominators(test.g))
		if err != nil {
			t.Fatalf("%s: %v", test.name, err)
		}
		if !slices.Equal(loops.Order(), test.want) {
			t.Errorf("%s: got %v, want %v", test.name, loops.Order(), test.want)
		}
	}
}

const large = 100_000

// largeShapes are chains of blocks 1 to large, with more edges from each block b.
var largeShapes = []struct {
	name       string
	extra      func(b Block) Block
	idomOfLast Block
	loops      int
}{
	{"chain", func(Block) Block { return 0 }, large - 1, 0},
	{"join", func(Block) Block { return large }, Entry, 0},
	{"latches", func(Block) Block { return Entry }, large - 1, 1},
	{"nest", func(b Block) Block {
		if b <= large/2 {
			return 0
		}
		return large + 1 - b
	}, large - 1, large/2 - 1},
}

func largeGraph(extra func(Block) Block) *graph {
	g := newGraph(large)
	for b := Entry; b < large; b++ {
		g.edge(b, b+1)
		if to := extra(b); to != 0 {
			g.edge(b, to)
		}
	}
	return g
}

func TestLargeGraphs(t *testing.T) {
	for _, shape := range largeShapes {
		g := largeGraph(shape.extra)
		dom := Dominators(g)
		loops, err := FindLoops(g, dom)
		if err != nil {
			t.Fatalf("%s: %v", shape.name, err)
		}
		if dom.Idom(large) != shape.idomOfLast || loops.Len()-1 != shape.loops || !slices.IsSorted(loops.Order()) {
			t.Errorf("%s: the last block's dominator is %d, with %d loops", shape.name, dom.Idom(large), loops.Len()-1)
		}
		for b := Entry; b < large; b++ {
			if got := dom.Common(large-1, b); got != b {
				t.Fatalf("%s: Common(%d, %d) = %d", shape.name, large-1, b, got)
			}
		}
	}
}

func BenchmarkLargeGraphs(b *testing.B) {
	for _, shape := range largeShapes {
		b.Run(shape.name, func(b *testing.B) {
			g := largeGraph(shape.extra)
			for b.Loop() {
				if _, err := FindLoops(g, Dominators(g)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
