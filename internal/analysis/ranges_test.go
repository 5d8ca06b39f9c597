package analysis_test

// Package opt checks these analyses against random programs. Here is how sharp they are.

import (
	"math"
	"testing"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

// returning parses the body of a function, and gives the value that it returns.
func returning(t testing.TB, result, body string) (*ir.Func, ir.Value) {
	t.Helper()
	m, err := irtext.Parse("func @f(%x: u32, %y: f32, %v: vec4<f32>) -> " + result + " {\n" + body + "\nreturn %r\n}")
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	f := m.Func(1)
	for _, info := range f.Blocks() {
		if f.Op(info.Term) == ir.OpReturn {
			return f, f.Arg(info.Term, 0)
		}
	}
	return f, 0
}

const countedByFours = `start:
jump head
head: loop merge done continue body
%r = phi start: 8u, body: %next
%more = slt %r, 64u
branch %more, body, done
body:
%next = iadd %r, 4u
jump head
done:`

func TestIntRanges(t *testing.T) {
	for _, c := range []struct {
		name, body string
		min, max   int64
		lowZeros   int
	}{
		{"unknown", "%r = iadd %x, 1u", math.MinInt32, math.MaxInt32, 0},
		{"launch", "%l: u32 = launch 15u, 0\n%r = imul %l, 24u", 0, 360, 3},
		{"below zero", "%a = and %x, 7u\n%r = isub %a, 3u", -3, 4, 0},
		{"field", "%r = bitfielduextract %x, 4u, 5u", 0, 31, 0},
		{"guarded choice", "%c = ult %x, 10u\n%r = select %c, %x, 3u", 0, 9, 0},
		{"saturated", "%c = fclamp %y, 2.0, 9.5\n%r: u32 = ftou %c", 0, 9, 0}, // a NaN gives 0
		{"counter", countedByFours, 8, 64, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, v := returning(t, "u32", c.body)
			r := analysis.Ranges(f, cfg.Dominators(f), analysis.RangeOptions{}).Int(v)
			if r.SMin != c.min || r.SMax != c.max || r.LowZeros() != c.lowZeros {
				t.Errorf("got %+v, want [%d, %d] with %d low zeros", r, c.min, c.max, c.lowZeros)
			}
		})
	}
}

func TestFloatRanges(t *testing.T) {
	for _, c := range []struct {
		name, body string
		want       analysis.Float
	}{
		{"sign", "%c = flt %y, 0.5\n%s = select %c, 1.0, 0.0\n%d = fmul %s, 2.0\n%r = fsub %d, 1.0", analysis.Float{Min: -1, Max: 1, Whole: true}},
		{"clamp", "%c = fclamp %y, 0.0, 3.0\n%r = floor %c", analysis.Float{Max: 3, Whole: true, NaN: true, NegZero: true}},
		{"clamp that drops a NaN", "%r = nclamp %y, 1.0, 3.0", analysis.Float{Min: 1, Max: 3}},
		{"square", "%r = fmul %y, %y", analysis.Float{Max: math.Inf(1), NaN: true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, v := returning(t, "f32", c.body)
			if got := analysis.Ranges(f, cfg.Dominators(f), analysis.RangeOptions{}).Float(v); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestLiveLanesGoRoundLoops(t *testing.T) {
	f, _ := returning(t, "f32", `start:
jump head
head: loop merge done continue head
%p = phi start: %v, head: %turned
%turned = shuffle %p, %p, 1, 3, 2, 0
%r = extract %p, 0
%more = flt %r, %y
branch %more, head, done
done:`)
	live := analysis.LiveLanes(f, cfg.Dominators(f))
	if x, y, v := live[f.Params[0]], live[f.Params[1]], live[f.Params[2]]; x != 0 || y != 1 || v != 0b1011 {
		t.Errorf("the parameters have lanes %b, %b and %b, want 0, 1 and 1011", x, y, v)
	}
}

func BenchmarkRanges(b *testing.B) {
	f, _ := returning(b, "u32", countedByFours)
	dom := cfg.Dominators(f)
	for b.Loop() {
		analysis.Ranges(f, dom, analysis.RangeOptions{})
	}
}
