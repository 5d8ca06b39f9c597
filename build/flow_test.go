package build_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/build"
)

// outcome is how a statement ends.
type outcome int

const (
	goesOn outcome = iota
	breaks
	continues
	returns
)

const numVars = 3

// state is an invocation of a random program, run as plain Go.
type state struct {
	vars [numVars]uint32
	out  uint32
}

type statement func(*state) outcome

// author makes up a program twice at once: by calls, and as closures.
type author struct {
	*build.Builder
	random *rand.Rand
	vars   [numVars]build.Var
	out    build.Buffer
}

func (a *author) number(n uint32) build.Value { return a.Const(build.Uint32, float64(n)) }

func (a *author) block(depth int, inLoop bool) statement {
	list := make([]statement, 1+a.random.IntN(4))
	for i := range list {
		list[i] = a.statement(depth, inLoop)
	}
	return func(s *state) outcome {
		for _, step := range list {
			if end := step(s); end != goesOn {
				return end
			}
		}
		return goesOn
	}
}

func (a *author) statement(depth int, inLoop bool) statement {
	x, y, n := a.random.IntN(numVars), a.random.IntN(numVars), a.random.Uint32N(100)
	switch choice := a.random.IntN(20); {
	case choice < 5 && depth < 4:
		return a.branch(x, depth, inLoop)
	case choice < 7 && depth < 3:
		return a.rangeLoop(x, y, depth)
	case choice < 9 && depth < 3:
		return a.loop(depth)
	case choice == 9 && inLoop:
		a.Break()
		return func(*state) outcome { return breaks }
	case choice == 10 && inLoop:
		a.Continue()
		return func(*state) outcome { return continues }
	case choice == 11 && depth > 1:
		a.Return()
		return func(*state) outcome { return returns }
	case choice < 14:
		was := a.Get(a.vars[x])
		a.Set(a.vars[x], a.Get(a.vars[y]))
		a.Set(a.vars[y], was)
		return func(s *state) outcome { s.vars[x], s.vars[y] = s.vars[y], s.vars[x]; return goesOn }
	case choice < 17:
		return a.record(x)
	}
	a.Set(a.vars[x], a.Add(a.Mul(a.Get(a.vars[y]), a.number(3)), a.number(n)))
	return func(s *state) outcome { s.vars[x] = s.vars[y]*3 + n; return goesOn }
}

func (a *author) record(x int) statement {
	i := a.GlobalID(0)
	a.Store(a.out, i, a.Add(a.Mul(a.Load(a.out, i), a.number(31)), a.Get(a.vars[x])))
	return func(s *state) outcome { s.out = s.out*31 + s.vars[x]; return goesOn }
}

func (a *author) branch(x, depth int, inLoop bool) statement {
	bit := uint32(1) << a.random.IntN(3)
	cond := a.Ne(a.And(a.Get(a.vars[x]), a.number(bit)), a.number(0))
	var yes statement
	no := func(*state) outcome { return goesOn }
	if then := func() { yes = a.block(depth+1, inLoop) }; a.random.IntN(2) == 0 {
		a.If(cond, then)
	} else {
		a.IfElse(cond, then, func() { no = a.block(depth+1, inLoop) })
	}
	return func(s *state) outcome {
		if s.vars[x]&bit != 0 {
			return yes(s)
		}
		return no(s)
	}
}

func (a *author) rangeLoop(x, y, depth int) statement {
	var body statement
	a.Range(a.And(a.Get(a.vars[x]), a.number(3)), func(i build.Value) {
		a.Set(a.vars[y], a.Add(a.Get(a.vars[y]), i))
		body = a.block(depth+1, true)
	})
	return func(s *state) outcome {
		return repeat(s.vars[x]&3, func(i uint32) outcome { s.vars[y] += i; return body(s) })
	}
}

func (a *author) loop(depth int) statement {
	var body statement
	rounds := a.Var(a.number(0))
	a.Loop(func() {
		a.If(a.Eq(a.Get(rounds), a.number(3)), a.Break)
		a.Set(rounds, a.Add(a.Get(rounds), a.number(1)))
		body = a.block(depth+1, true)
	})
	return func(s *state) outcome { return repeat(3, func(uint32) outcome { return body(s) }) }
}

func repeat(rounds uint32, body func(uint32) outcome) outcome {
	for i := range rounds {
		switch body(i) {
		case breaks:
			return goesOn
		case returns:
			return returns
		}
	}
	return goesOn
}

func TestRandomControlFlow(t *testing.T) {
	const invocations = 37
	for seed := range uint64(300) {
		a := author{Builder: build.New("random"), random: rand.New(rand.NewPCG(seed, 0))}
		a.out = a.Output("out", build.Uint32)
		id := a.Convert(build.Uint32, a.GlobalID(0))
		a.vars = [...]build.Var{a.Var(id), a.Var(a.Shr(id, a.number(2))), a.Var(a.number(5))}
		program := []statement{a.block(0, false), a.record(0), a.record(1), a.record(2)}
		onEachDevice(t, a.Builder, func(k *weft.Kernel) {
			got := make([]uint32, invocations)
			run(t, k, invocations, weft.Bind("out", got))
			for i := range uint32(invocations) {
				s := state{vars: [...]uint32{i, i >> 2, 5}}
				repeat(uint32(len(program)), func(step uint32) outcome { return program[step](&s) })
				if got[i] != s.out {
					t.Fatalf("%v, seed %d: invocation %d gives %d, want %d", k.Device(), seed, i, got[i], s.out)
				}
			}
		})
	}
}

func TestRangeOfEachType(t *testing.T) {
	sum := func(b *build.Builder, n build.Value) build.Value {
		total := b.Var(b.Const(build.Int32, 0))
		b.Range(n, func(i build.Value) {
			fresh := b.Var(b.Const(build.Int32, 1))
			b.Set(fresh, b.Add(b.Get(fresh), b.Convert(build.Int32, i)))
			b.Set(total, b.Add(b.Get(total), b.Get(fresh)))
		})
		return b.Get(total)
	}
	triangle := func(n int32) int32 { return max(n, 0) * (n + 1) / 2 }
	unary(t, "Range", samples[int8](), sum, func(n int8) int32 { return triangle(int32(n)) })
	unary(t, "Range", samples[uint8](), sum, func(n uint8) int32 { return triangle(int32(n)) })
	unary(t, "Range", []int32{-5, 0, 1, 1000}, sum, triangle)
}

func TestEndlessLoopIsCancelled(t *testing.T) {
	b := build.New("endless")
	b.Loop(func() {})
	onEachDevice(t, b, func(k *weft.Kernel) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		if err := k.Run(ctx, weft.Launch{Size: []int{1}}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v: the run ended with %v", k.Device(), err)
		}
	})
}

func BenchmarkBuild(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		k := build.New("polynomial")
		i := k.GlobalID(0)
		x := k.Load(k.Input("in", build.Float32), i)
		y := x
		for n := range 30 {
			y = k.Add(k.Mul(y, x), k.Const(build.Float32, float64(n)))
		}
		k.Store(k.Output("out", build.Float32), i, y)
		if _, err := k.Module(); err != nil {
			b.Fatal(err)
		}
	}
}
