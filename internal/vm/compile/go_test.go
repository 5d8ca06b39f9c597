package compile_test

// Loops, integers and arrays as Go has them.

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
)

// The body of update is on line 10, and on the next ones if it has several.
const goEffect = `package test
import ("github.com/weft/weft/lane"; "github.com/weft/weft/particle/fx")
var Test = fx.Effect[dot, params]{Spawn: spawn, Update: update}
type dot struct { Position lane.Vec3; X, Y float32 }
type params struct{ Gain float32 }
var table = [4]float32{10, 20, 30, 40}
func spawn(c *fx.Context, p *dot, in params) {}
func twice(c *fx.Context) float32 { return c.Random() - c.Random() }
func update(c *fx.Context, p *dot, in params) {
%s
}`

func goSource(t *testing.T, body string) *vm.Source {
	t.Helper()
	file := gofront.File{Name: "test.go", Text: fmt.Appendf(nil, goEffect, body)}
	return must(gofront.CompileEffect(&gofront.Source{Package: gofront.Package{Path: "test", Files: []gofront.File{file}}}, ""))(t)[0]
}

// runGo gives Y for particles whose X is -1.5, 0.5, 2 and 9, optimized or not.
func runGo(t *testing.T, body string) (y [4]float32) {
	t.Helper()
	src := goSource(t, body)
	start := vmtest.Result{Declarations: &src.Declarations, Job: vmtest.New(0).Job(&src.Declarations, 4, false)}
	copy(start.Attribute("X")[0][start.From:], []float32{-1.5, 0.5, 2, 9})
	clear(start.Attribute("Y")[0])
	for _, direct := range []bool{true, false} {
		p := must(compile.Source(src, compile.Options{Direct: direct}))(t)
		got := [4]float32(vmtest.Run(must(portable.New(p))(t), &p.Declarations, vm.Update, start).Attribute("Y")[0][start.From:])
		if !direct && got != y {
			t.Errorf("optimizing turns %v into %v", y, got)
		}
		y = got
	}
	return y
}

func TestGoMeansWhatItSays(t *testing.T) {
	const small = "n := int(lane.FMin(lane.FMax(-3, p.X), 3)); "
	for body, want := range map[string][4]float32{
		"x := 1; for { o := x; x++; p.Y = float32(o); if x > 4 { break } }":                            {4, 4, 4, 4},
		"x, y := p.X, float32(7); for k := 0; k < 3; k++ { x, y = y, x }; p.Y = x - y":                 {8.5, 6.5, 5, -2},
		"for range 3 { for x := 0; x < 2; x++ { p.Y++ } }":                                             {6, 6, 6, 6},
		"for { p.Y++; break }; for { p.Y += 10; break }":                                               {11, 11, 11, 11},
		"for range 3 { var v float32; v += p.X; p.Y += v }":                                            {-4.5, 1.5, 6, 27},
		"i := 0; for ; i < 5; i++ { if float32(i) > p.X { break } }; p.Y = float32(i)":                 {0, 1, 3, 5},
		"for i := range 4 { if float32(i) < p.X { continue }; p.Y += table[i] }":                       {100, 90, 70, 0},
		"out: for i := range 3 { for j := range 3 { if float32(i+j) > p.X { break out }; p.Y++ } }":    {0, 1, 5, 9},
		"for i := range 1000 { if p.X < float32(i) { return }; p.Y++; if i == 20 { return } }":         {0, 1, 3, 10},
		"for n := 0; p.X > 1 && n < 2; n++ { p.X /= 2; p.Y++ }":                                        {0, 0, 1, 2},
		"for n, x := 0, p.X; n < 2 && x > 1; n++ { x /= 2; p.Y++ }":                                    {0, 0, 1, 2},
		"for n, x := 0, p.X; ; n++ { if x < 1 || n == 3 { break }; x /= 2; p.Y++ }":                    {0, 0, 2, 3},
		"for n, done := 0, false; !done; n++ { p.Y++; done = p.Y > p.X || n >= 3 }":                    {1, 1, 3, 4},
		"if p.X > 0 { for i := range 3 { for range i { p.Y++ } } }":                                    {0, 3, 3, 3},
		"a, b := float32(1), float32(2); q := &a; if p.X > 1 { q = &b }; *q = 7; p.Y = 10*a + b":       {72, 72, 17, 17},
		"up := p.X > 0; far := lane.Abs(p.X) > 1; if up != far || !up && p.X > 5 { p.Y = 1 }":          {1, 1, 0, 0},
		small + "p.Y = float32((n - 5) % 3)":                                                           {0, -2, 0, -2},
		small + "p.Y = float32(n*7/2 + n<<2 + n>>1 + n&1)":                                             {-7, 0, 16, 24},
		small + "p.Y = 1 / float32(n*-1*0)":                                                            {inf, inf, inf, inf},
		small + "p.Y = table[max(n, 0)]":                                                               {10, 10, 30, 40},
		small + "var a [7]float32; a[n+3] = 5; p.Y = a[2] + 2*a[5]":                                    {5, 0, 10, 0},
		small + "switch n { case -1, 3: p.Y = 1; case 2: p.Y = 2; fallthrough; default: p.Y += 0.25 }": {1, 0.25, 2.25, 1},
		"p.Y = min(table[int(c.Random()*4)], 10)":                                                      {10, 10, 10, 10},
	} {
		if got := runGo(t, body); got != want {
			t.Errorf("%s\ngives %v, want %v", body, got, want)
		}
	}
}

var inf = float32(math.Inf(1))

func TestEachCopyOfADrawIsItsOwn(t *testing.T) {
	p := must(compile.Source(goSource(t, "for range 2 { if p.X > 0 { p.Y += twice(c) } else { p.Y -= twice(c) } }"), compile.Options{}))(t)
	var draws []int
	for _, in := range p.Code[vm.Update] {
		for lane := 0; in.Op == vm.OpRandom && lane < int(in.Width); lane++ {
			draws = append(draws, in.Sources[0].At(lane))
		}
	}
	if slices.Sort(draws); !slices.Equal(draws, []int{0, 1, 2, 3, 4, 5, 6, 7}) {
		t.Errorf("the draws are %v", draws)
	}
	if dead, live := runGo(t, "_ = c.Random(); p.Y = c.Random()"), runGo(t, "p.X = c.Random(); p.Y = c.Random()"); dead != live {
		t.Errorf("a draw is %v after one that is unused, and otherwise %v", dead, live)
	}
}

func TestRefusalsNameTheLine(t *testing.T) {
	for body, want := range map[string]string{
		"for p.X < 10 { p.X *= 2 }":                                      "must count to a constant",
		"for { p.Y++ }":                                                  "must count to a constant",
		"for range 100000 { p.Y++ }":                                     "at most 1024 rounds",
		"for i := 0; float32(i) < in.Gain; i++ { p.Y++ }":                "must count to a constant",
		"for range 1000 { for range 1000 { p.Y += p.X } }":               "too large",
		"p.Y = float32(int(p.X))":                                        "bound a float before converting it",
		"p.Y = float32(int32(p.X) + 1)":                                  "not known to stay below 2^23",
		"p.Y = table[int(c.Random()*5)]":                                 "index may be out of range",
		"p.Y = float32(7 / int(c.Random()*5))":                           "divided by zero",
		"p.Y = float32(int(c.Random()*9) ^ 5)":                           "cannot compute xor",
		"n := int(c.Random()*2) * 50000; p.Y = float32(n * n / 7)":       "may overflow",
		"n := int32(c.Random()*2) << 16; p.Y = float32(n * (n + 65536))": "keeps integers as floats",
		`if p.X > 0 { panic("no") }`:                                     "may panic",
	} {
		for _, direct := range []bool{true, false} {
			_, err := compile.Source(goSource(t, "p.Position.X++\n"+body), compile.Options{Direct: direct})
			if err == nil || !strings.Contains(err.Error(), "test.go:11:") || !strings.Contains(err.Error(), want) {
				t.Errorf("%s\ngot %v, want %q at line 11", body, err, want)
			}
		}
	}
}

func TestLimitsAreErrors(t *testing.T) {
	for body, want := range map[string]string{
		"for range 1000 { for range 5 { p.Y = lane.Sin(p.Y) } }":                                                              "and the most is 4096",
		"var a [300]float32; for i := range a { p.X = lane.Sin(p.X); a[i] = p.X }; for i := range a { p.Y = a[299-i] / p.Y }": "and the most is 256",
	} {
		if _, err := compile.Source(goSource(t, body), compile.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", body, err, want)
		}
	}
}
