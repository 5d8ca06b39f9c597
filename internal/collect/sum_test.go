package collect

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestSumIsExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 3000 {
		var halves [2]Sum
		exact := new(big.Float).SetPrec(400)
		low, spread := random.Uint32N(255), random.Uint32N(60)+1
		for i := range random.IntN(40) {
			x := random.Uint32()&^(0xff<<23) | min(low+random.Uint32N(spread), 254)<<23
			if trial%2 == 0 {
				x &^= 1<<21 - 1 // few bits make ties
			}
			halves[i%2].Add(x)
			exact.Add(exact, big.NewFloat(float64(math.Float32frombits(x))))
		}
		halves[0].Merge(halves[1])
		if want, _ := exact.Float32(); halves[0].Bits() != math.Float32bits(want) {
			t.Fatalf("trial %d: got %g, want %g", trial, math.Float32frombits(halves[0].Bits()), want)
		}
	}
}

func TestSumCarries(t *testing.T) {
	var s Sum
	values := make([]uint32, 1<<20)
	for i := range values {
		values[i] = math.Float32bits(-0x1.fffffep1) // its digit takes the largest addend there is
	}
	for range 32 {
		s.Add(values...)
	}
	if got := math.Float32frombits(s.Bits()); got != -0x1.fffffep26 {
		t.Errorf("got %x", got)
	}
}

func TestSumOfInfinities(t *testing.T) {
	var s Sum
	s.Add(FloatMin.Identity(), math.Float32bits(1))
	if got := math.Float32frombits(s.Bits()); !math.IsInf(float64(got), 1) {
		t.Errorf("infinity and 1 gave %g", got)
	}
	s.Add(FloatMax.Identity())
	if got := math.Float32frombits(s.Bits()); !math.IsNaN(float64(got)) {
		t.Errorf("both infinities gave %g", got)
	}
}
