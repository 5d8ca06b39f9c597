package regalloc

import (
	"testing"

	"github.com/weft/weft/internal/cpu/mir"
)

// interleaved repeats a loop that works on several vectors statement by statement,
// with a cold version of each load, as the vectorizer's output does.
func interleaved(vectors, loops, statements int) *mir.Func {
	const state = 4
	p := newProgram()
	invariants := p.inputs(mir.Vector, 2*vectors)
	constants := []mir.Value{p.vconst(), p.vconst(), p.vconst(), p.vconst(), p.vconst()}
	p.vars = p.inputs(mir.Vector, state*vectors)
	for range loops {
		p.counted(func() {
			p.when(p.input(mir.Scalar), true,
				func() { p.vars[0] = p.vector(vwide, p.vars[0], invariants[0], constants[0], constants[1]) },
				func() { p.vars[0] = p.vector(vadd, p.vars[0], p.input(mir.Vector)) })
			temporaries := make([]mir.Value, vectors)
			for s := range statements {
				at := func(variable, vector int) *mir.Value { return &p.vars[variable%state*vectors+vector] }
				for i := range vectors {
					switch s % 3 {
					case 0:
						temporaries[i] = p.vector(vadd, *at(s, i), *at(s/2+1, i))
					case 1:
						temporaries[i] = p.vector(vfma, temporaries[i], constants[s%len(constants)], invariants[s%2*vectors+i])
					default:
						*at(s, i) = p.vector(vadd, *at(s, i), temporaries[i])
					}
				}
			}
		})
	}
	return p.finish()
}

func BenchmarkAllocate(b *testing.B) {
	for _, bench := range []struct {
		name  string
		build func() *mir.Func
	}{
		{"one vector", func() *mir.Func { return interleaved(1, 6, 90) }},
		{"two vectors", func() *mir.Func { return interleaved(2, 10, 90) }},
		{"four vectors", func() *mir.Func { return interleaved(4, 16, 90) }},
		{"random", func() *mir.Func { return randomProgram(1, withoutMasks, 20, 40, 100) }},
		{"3000 loops", func() *mir.Func { return manyLoops(3000) }},
		{"300 blocks", func() *mir.Func { return interleaved(4, 60, 12) }},
		{"30000 blocks", func() *mir.Func { return interleaved(4, 6000, 12) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			b.ReportAllocs()
			registers, insts := registersOf(15), 0
			for range b.N {
				b.StopTimer()
				f := bench.build()
				for _, id := range f.Order {
					insts += len(f.Block(id).Phis) + len(f.Block(id).Insts) + 1
				}
				b.StartTimer()
				if _, err := Allocate(f, registers, false); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(insts)/float64(b.N), "insts")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(insts), "ns/inst")
		})
	}
}
