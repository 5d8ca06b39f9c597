package ssa

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weft/weft/internal/cfg"
)

func TestValueDefinedInOneArm(t *testing.T) {
	f := newToy(4, 1, 2, 1, 3, 2, 4, 3, 4)
	b, v := NewBuilder(f), f.constant()
	b.Write(0, 2, v)
	b.SealAll()
	phi := b.Read(0, 4)
	b.Finish()
	if got := f.PhiArgs(f.Resolve(phi)); !slices.Equal(got, []value{v, undefined}) {
		t.Errorf("the join merges %v, want %d and undefined", got, v)
	}
}

func TestNoPhiIsMadeWherePredecessorsAgree(t *testing.T) {
	f := newToy(4, 1, 2, 1, 3, 2, 4, 3, 4)
	b, v := NewBuilder(f), f.constant()
	b.Write(0, 1, v)
	b.SealAll()
	if got := b.Read(0, 4); got != v || f.phisMade != 0 {
		t.Errorf("read %d and made %d phis, want %d and none", got, f.phisMade, v)
	}
}

func TestUnreachableRing(t *testing.T) {
	f := newToy(4, 2, 3, 3, 2, 3, 4)
	b := NewBuilder(f)
	b.SealAll()
	if got := b.Read(0, 4); got != undefined {
		t.Errorf("read %d, want undefined", got)
	}
}

// chain returns blocks 1 to n in a row. It adds an edge from each block b to
// extra(b), unless that is 0.
func chain(n cfg.Block, extra func(b cfg.Block) cfg.Block) *toy {
	f := newToy(int(n))
	for b := cfg.Entry; b < n; b++ {
		f.edge(b, b+1)
		if to := extra(b); to != 0 {
			f.edge(b, to)
		}
	}
	return f
}

// nest returns loops nested depth deep. Block depth+1 is the innermost header.
func nest(depth cfg.Block) *toy {
	return chain(2*depth+2, func(b cfg.Block) cfg.Block {
		if b <= depth+1 {
			return 0
		}
		return 2*depth + 3 - b
	})
}

const large = 100_000

var largeShapes = []struct {
	name  string
	build func() *toy
}{
	{"200 nested loops", func() *toy { return nest(200) }},
	{"deep nest", func() *toy { return nest(large / 2) }},
	{"chain", func() *toy { return chain(large, func(cfg.Block) cfg.Block { return 0 }) }},
	{"ladder", func() *toy { return chain(large, func(b cfg.Block) cfg.Block { return min(b+2, large) }) }},
	{"wide join", func() *toy { return chain(large, func(cfg.Block) cfg.Block { return large }) }},
}

// readEverywhere writes a constant in the entry and reads it in every block,
// last to first. It returns the constant and what was read.
func readEverywhere(f *toy, sealFirst bool) (written value, reads []value) {
	b := NewBuilder(f)
	written = f.constant()
	b.Write(0, cfg.Entry, written)
	if sealFirst {
		b.SealAll()
	}
	for block := cfg.Block(len(f.preds) - 1); block != 0; block-- {
		reads = append(reads, b.Read(0, block))
	}
	b.Finish()
	return written, reads
}

func TestUnchangedValueNeedsNoPhi(t *testing.T) {
	for _, shape := range largeShapes {
		for _, sealFirst := range []bool{true, false} {
			f := shape.build()
			want, reads := readEverywhere(f, sealFirst)
			if slices.ContainsFunc(reads, func(v value) bool { return f.Resolve(v) != want }) || len(f.phis()) != 0 {
				t.Errorf("%s: a read is wrong, or some of %d phis are left", shape.name, len(f.phis()))
			}
		}
	}
}

func TestValueChangedInDeepNest(t *testing.T) {
	const depth = large / 2
	f := nest(depth)
	b := NewBuilder(f)
	b.Write(0, cfg.Entry, f.constant())
	b.Write(0, depth+1, f.constant())
	b.SealAll()
	b.ReadAtStart(0, depth+1)
	b.Finish()
	if got := len(f.phis()); got != depth {
		t.Errorf("%d phis are left, want one for each of %d loops", got, depth)
	}
}

func BenchmarkLargeGraphs(b *testing.B) {
	for _, shape := range largeShapes {
		b.Run(shape.name, func(b *testing.B) {
			f := shape.build()
			for b.Loop() {
				f.values = f.values[:undefined+1]
				readEverywhere(f, true)
			}
		})
	}
}

const numVars = 3

// access is a write of a constant to a variable, or a read and its result.
type access struct {
	variable Var
	write    bool
	value    value
}

// program is a function with the accesses of each block.
type program struct {
	*toy
	code [][]access
}

// randomProgram may be irreducible, and have unreachable blocks and repeated edges.
func randomProgram(r *rand.Rand) program {
	n := 2 + r.IntN(12)
	p := program{newToy(n), make([][]access, n+1)}
	for b := 1; b <= n; b++ {
		if b < n && r.IntN(8) > 0 {
			p.edge(cfg.Block(b), cfg.Block(b+1))
		}
		for range r.IntN(4) / 2 * (1 + r.IntN(2)) {
			p.edge(cfg.Block(b), cfg.Block(2+r.IntN(n-1)))
		}
		for range r.IntN(4) {
			a := access{variable: Var(r.IntN(numVars)), write: r.IntN(3) == 0}
			if a.write {
				a.value = p.constant()
			}
			p.code[b] = append(p.code[b], a)
		}
	}
	return p
}

// build fills the blocks in a random order, and seals them at random times.
func (p program) build(r *rand.Rand) {
	b := NewBuilder(p.toy)
	filled := make([]bool, len(p.code))
	for _, i := range r.Perm(len(p.code) - 1) {
		for block := cfg.Entry; int(block) < len(p.code); block++ {
			if r.IntN(2) == 0 && !slices.ContainsFunc(p.preds[block], func(pred cfg.Block) bool { return !filled[pred] }) {
				b.Seal(block)
			}
		}
		block := cfg.Block(i + 1)
		for j, a := range p.code[block] {
			if a.write {
				b.Write(a.variable, block, a.value)
			} else {
				p.code[block][j].value = b.Read(a.variable, block)
			}
		}
		filled[block] = true
	}
	b.Finish()
}

// repair follows the recipe in the package's documentation.
func (p program) repair(r *rand.Rand) {
	b := NewBuilder(p.toy)
	for block, code := range p.code {
		for _, a := range code {
			if a.write {
				b.Write(a.variable, cfg.Block(block), a.value)
			}
		}
	}
	b.SealAll()
	for _, block := range r.Perm(len(p.code)) {
		var above [numVars]value
		for j, a := range p.code[block] {
			switch {
			case a.write:
				above[a.variable] = a.value
			case above[a.variable] != 0:
				p.code[block][j].value = above[a.variable]
			default:
				p.code[block][j].value = b.ReadAtStart(a.variable, cfg.Block(block))
			}
		}
	}
	b.Finish()
}

// run follows a random path, with real variables beside the phis.
func (p program) run(t *testing.T, r *rand.Rand) {
	variables := slices.Repeat([]value{undefined}, numVars)
	held := make([]value, len(p.values)) // 0 until a value's definition has run
	held[undefined] = undefined
	phis, block := p.phis(), cfg.Entry
	for range 30 {
		for _, a := range p.code[block] {
			if a.write {
				variables[a.variable], held[a.value] = a.value, a.value
			} else if got := held[p.Resolve(a.value)]; got != variables[a.variable] {
				t.Fatalf("block %d reads %d, want %d: %v %v", block, got, variables[a.variable], p.succs, p.code)
			}
		}
		if len(p.succs[block]) == 0 {
			return
		}
		next := p.succs[block][r.IntN(len(p.succs[block]))]
		before := slices.Clone(held)
		for _, phi := range phis {
			if def := p.values[phi]; def.phiOf == next {
				held[phi] = before[p.Resolve(def.args[slices.Index(p.preds[next], block)])]
			}
		}
		block = next
	}
}

func TestRandomPrograms(t *testing.T) {
	for name, convert := range map[string]func(program, *rand.Rand){"build": program.build, "repair": program.repair} {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(3, 4))
			for range 3000 {
				p := randomProgram(r)
				convert(p, r)
				for _, phi := range p.phis() {
					if def := p.values[phi]; len(def.args) != len(p.preds[def.phiOf]) {
						t.Fatalf("a phi has %d arguments for %d predecessors", len(def.args), len(p.preds[def.phiOf]))
					}
				}
				checkMinimal(t, p.toy)
				for range 10 {
					p.run(t, r)
				}
			}
		})
	}
}
