package shape_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

// kernel is a loop over chunks as lowering makes it. The immediate of a launch is its place in inputs.
const kernel = `func @main() {
entry:
%begin: u32 = launch 4294967295u, 1
%u: u32 = launch 4294967295u, 0
%lane: u32 = launch 7u, 2
%row: u32 = launch 4294967295u, 3
%v: u32 = launch 4294967295u, 4
jump chunks
chunks: loop merge exit continue next
%position = phi entry: %begin, next: %moved
%left = ult %position, %u
branch %left, start, exit
start:
%on: bool = chunk %position
%x = iadd %position, %lane
%same = ieq %u, 5u
%differs = ieq %v, 5u
BODY
jump next
next:
%moved = iadd %position, 8u
jump chunks
exit:
return
}`

var inputs = []shape.Shape{
	{}, {Zeros: 3}, {Kind: shape.Strided, Zeros: 3, Stride: 1}, {Kind: shape.Strided}, {Kind: shape.Varying},
}

// describe tells of the value named r, as its last use sees it, and of that use's block.
func describe(t *testing.T, body string, guess bool) string {
	t.Helper()
	body = strings.NewReplacer("; ", "\n", "STORE", "storeat %x, true, 1u [buffer 0, scale 4]").Replace(body)
	m, err := irtext.Parse(strings.Replace(kernel, "BODY", body+"\n%seen = copy %r", 1))
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	f := m.Func(1)
	dom := cfg.Dominators(f)
	loops, err := cfg.FindLoops(f, dom)
	if err != nil {
		t.Fatal(err)
	}
	var use, chunk ir.Value
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) == ir.OpCopy {
			use = v
		} else if f.Op(v) == ir.OpChunk {
			chunk = v
		}
	}
	r := shape.Analyze(f, dom, loops, shape.Config{Lanes: 8, Guess: guess, Input: func(v ir.Value) shape.Shape {
		if v == chunk {
			return shape.Shape{}
		}
		return inputs[f.Imm(v)]
	}})
	value, at := f.Arg(use, 0), f.BlockOf(use)
	s := r.At(value, at)
	words := [...]string{shape.Uniform: "uniform", shape.Strided: fmt.Sprint("stride ", s.Stride), shape.Varying: "varying"}[s.Kind]
	if r.Guessed[value] {
		words += ", guessed"
	}
	if r.Collects[at] {
		words += ", collects"
	}
	if r.Class[at] != r.Class[f.BlockOf(chunk)] {
		words += ", masked"
	}
	return words
}

func check(t *testing.T, guess bool, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got := describe(t, c[0], guess); got != c[1] {
			t.Errorf("%s\nis %s, not %s", c[0], got, c[1])
		}
	}
}

func TestArithmetic(t *testing.T) {
	check(t, false, [][2]string{
		{"%r = udiv %u, %position", "uniform"},
		{"%r: f32 = utof %u", "uniform"},
		{"%r = iadd %x, %u", "stride 1"},
		{"%r = isub %row, %x", "stride -1"},
		{"%r = not %x", "stride -1"},
		{"%r = imul 3u, %x", "stride 3"},
		{"%r = shl %x, 34u", "stride 4"},
		{"%r = isub %x, %lane", "stride 0"},
		{"%r = imul %row, %u", "stride 0"},
		{"%r = imul %x, %u", "varying"},
		{"%r = iadd %x, %v", "varying"},
		{"%r: f32 = utof %row", "varying"},
		{"%r = select %same, %x, %lane", "stride 1"},
		{"%r = select %same, %x, %u", "varying"},
		{"%r = ult %x, %u", "varying"},

		// These hold only because the first lane is a multiple of 8.
		{"%r = and %x, 63u", "stride 1"},
		{"%r = and %x, 56u", "stride 0"},
		{"%r = and %x, 6u", "varying"},
		{"%r = xor %x, 8u", "stride 1"},
		{"%r = xor %x, 4u", "varying"},
		{"%r = urem %x, 24u", "stride 1"},
		{"%r = urem %x, 12u", "varying"},
		{"%r = udiv %x, 24u", "stride 0"},
		{"%r = lshr %x, 3u", "stride 0"},
		{"%r = lshr %x, 2u", "varying"},
		{"%y = iadd %x, 1u; %r = lshr %y, 3u", "varying"},
		{"%y = ineg %x; %r = lshr %y, 3u", "varying"},
	})
}

func TestLoads(t *testing.T) {
	check(t, false, [][2]string{
		{"%r: u32 = loadat %u, %same [buffer 0, scale 4]", "uniform"},
		{"%r: u32 = loadat %row, true [buffer 0, scale 4]", "stride 0"},
		{"%r: f32 = loadat %row, true [buffer 0, scale 4]", "varying"},
		{"%r: u32 = loadat %u, %differs [buffer 0, scale 4]", "varying"},
		{"%r: u32 = loadat %x, true [buffer 0, scale 4]", "varying"},
		{"%r: u32 = loadat %u, true [private, scale 4]", "varying"},
		{"%r: u32 = atomicat %u, true, 1u [buffer 0, scale 4, atomic atomicadd]", "varying"},
	})
}

// choice and loop end in the block after their construct.
func choice(cond, arm string) string {
	return "jump if; if: selection merge end; branch " + cond + ", arm, end; arm:; " + arm + "; jump end; end:; "
}

func loop(body, cond string) string {
	return "jump head; head: loop merge done continue latch; %i = phi start: %u, latch: %j; " + body +
		"; branch " + cond + ", latch, done; latch:; jump head; done:; "
}

func TestFlow(t *testing.T) {
	const count = "%j = iadd %i, 1u"
	check(t, false, [][2]string{
		{choice("%same", "") + "%r = phi if: 1u, arm: %u", "uniform"},
		{choice("%same", "") + "%r = phi if: %x, arm: %lane", "stride 1"},
		{choice("%same", "") + "%r = phi if: %x, arm: %u", "varying"},
		{choice("%differs", "") + "%r = phi if: 1u, arm: %u", "varying, collects"},
		{choice("%differs", "") + "%r = iadd %u, 1u", "uniform, collects"},
		{"%c = ieq %row, 0u; " + choice("%c", "") + "%r = phi if: 1u, arm: 2u", "varying, collects"},
		{"branch %same, on, next; on:; %r = iadd %x, 1u", "stride 1"},
		{"branch %differs, on, next; on:; %r = iadd %x, 1u", "stride 1, collects, masked"},

		{loop(count, "%same") + "%r = iadd %i, 1u", "uniform"},
		{loop(count, "%differs") + "%r = iadd %i, 1u", "varying, collects"},
		{loop(count, "%differs") + "%r = iadd %x, 1u", "stride 1, collects"},
		{loop("%j = iadd %i, %lane", "%same") + "%r = iadd %i, 1u", "varying"},
		// The exit turns out to vary only on the second pass.
		{loop("%j = iadd %i, %v; %c = ult %i, 9u; %r = iadd %u, 1u", "%c"), "varying, collects"},
	})
}

func TestGuesses(t *testing.T) {
	check(t, true, [][2]string{
		{"%r = ult %x, %u", "uniform, guessed"},
		{"%r = sle %u, %x", "uniform, guessed"},
		{"%r = smin %x, %u", "stride 1, guessed"},
		{"%r = urem %x, %u", "stride 1, guessed"},
		{"%r = udiv %u, %x", "varying"},
		{"%r = urem %x, 5u", "varying"},                     // nearly every chunk would fail
		{"%r = ult %lane, %u", "varying"},                   // and here all or none
		{"%y = imul %x, 1000u; %r = ult %y, %u", "varying"}, // and here too many
		{"%r = ult %x, %v", "varying"},

		// A chunk cannot run again once it has had an effect, in any round and on any side of a branch.
		{"%r = ult %x, %u; STORE", "uniform, guessed"},
		{"storeat %u, true, 1u [private, scale 4]; %r = ult %x, %u", "uniform, guessed"},
		{"STORE; %r = ult %x, %u", "varying"},
		{choice("%same", "STORE") + "%r = ult %x, %u", "varying"},
		{loop("%j = iadd %i, 1u; %r = ult %x, %u", "%same"), "uniform, guessed"},
		{loop("%j = iadd %i, 1u; %r = ult %x, %u; STORE", "%same"), "varying"},
		{loop("%j = iadd %i, 1u; %r = ult %x, %i", "%same"), "varying"},
	})
}
