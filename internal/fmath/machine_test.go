package fmath

import (
	"fmt"
	"math"
	"testing"
)

// branching is a Machine other than Direct, so it reaches Rare. Like a vector
// in which some other lane is rare, it always runs the rare path.
type branching struct{ Direct }

func (b branching) Rare(cond, usual Word, compute func() Word) Word {
	return b.Select(cond, compute(), usual)
}

func TestRarePathsGiveTheSameBits(t *testing.T) {
	values := specialValues()
	for _, x := range values {
		for _, u := range exactFunctions {
			if got, want := u.function(branching{}, fromFloat(x)).float(), call(u.function, x); !same(got, want) {
				t.Errorf("%s(%g) = %g, but %g directly", u.name, x, got, want)
			}
		}
		for _, y := range values {
			got, want := Pow(branching{}, fromFloat(x), fromFloat(y)), Pow(Direct{}, fromFloat(x), fromFloat(y))
			if !same(got.float(), want.float()) {
				t.Fatalf("Pow(%g, %g) = %g, but %g directly", x, y, got.float(), want.float())
			}
		}
	}
}

func TestDirectDoesNotAllocate(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		for _, u := range exactFunctions {
			call(u.function, 1)
			call(u.function, 1e30)
		}
		Pow(Direct{}, fromFloat(-2), fromFloat(3))
	})
	if allocations != 0 {
		t.Errorf("%g allocations", allocations)
	}
}

func TestDirectEdges(t *testing.T) {
	var d Direct
	const minusOne = 0xffffffff
	for name, c := range map[string]struct{ got, want Word }{
		"Min keeps a NaN in a":  {d.Min(nanBits, oneBits), nanBits},
		"Min drops a NaN in b":  {d.Min(oneBits, nanBits), oneBits},
		"Max of zeros is a":     {d.Max(signBit, 0), signBit},
		"LessEq is ordered":     {d.LessEq(nanBits, nanBits), 0},
		"RoundEven of a tie":    {d.RoundEven(fromFloat(2.5)), fromFloat(2)},
		"ISub wraps":            {d.ISub(0, 1), minusOne},
		"UMulHi is unsigned":    {d.UMulHi(minusOne, minusOne), minusOne - 1},
		"Shl counts mod 32":     {d.Shl(minusOne, 33), minusOne - 1},
		"AShr stays in 32 bits": {d.AShr(signBit, 63), minusOne},
		"SMin is signed":        {d.SMin(minusOne, 0), minusOne},
		"Rare taken":            {d.Rare(1, 5, func() Word { return 7 }), 7},
		"Rare not taken":        {d.Rare(0, 5, nil), 5},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %#x, want %#x", name, c.got, c.want)
		}
	}
}

func BenchmarkDirect(b *testing.B) {
	for _, u := range exactFunctions {
		b.Run(u.name, func(b *testing.B) {
			for b.Loop() {
				call(u.function, 0.75)
			}
		})
	}
}

func ExampleExp2() {
	result := Exp2(Direct{}, Word(math.Float32bits(10)))
	fmt.Println(math.Float32frombits(uint32(result)))
	// Output: 1024
}
