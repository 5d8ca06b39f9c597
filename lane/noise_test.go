package lane_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/lane"
)

var noises = []func(lane.Vec3) float32{
	func(p lane.Vec3) float32 { return lane.Noise1(p.X) },
	func(p lane.Vec3) float32 { return lane.Noise2(p.XY()) },
	lane.Noise3,
}

func TestNoiseIsBoundedSmoothAndCentred(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, noise := range noises {
		const samples, step = 50000, 1.0 / 1024
		var sum, squares float64
		for range samples {
			p := lane.V3(random.Float32(), random.Float32(), random.Float32()).Scale(2000).Sub(lane.V3(1000, 1000, 1000))
			n := noise(p)
			sum, squares = sum+float64(n), squares+float64(n*n)
			if lane.Abs(n) > 1 || noise(p.Floor()) != 0 {
				t.Fatalf("Noise%d is %g at %v, and %g at its corner", i+1, n, p, noise(p.Floor()))
			}
			// Step across a face of the cell along each axis.
			for _, axis := range (lane.Mat3{{X: 1}, {Y: 1}, {Z: 1}}) {
				face := p.Sub(p.Sub(p.Floor()).Mul(axis))
				if jump := noise(face) - noise(face.Sub(axis.Scale(step))); lane.Abs(jump) > 3*step {
					t.Fatalf("Noise%d jumps by %g at %v", i+1, jump, face)
				}
			}
		}
		if mean, deviation := sum/samples, math.Sqrt(squares/samples); math.Abs(mean) > 0.02 || deviation < 0.15 {
			t.Errorf("Noise%d has mean %g and deviation %g", i+1, mean, deviation)
		}
	}
}

func TestNoiseFarAway(t *testing.T) {
	for i, noise := range noises {
		if n := noise(lane.V3(-1e30, 0.5, 0.5)); !(lane.Abs(n) <= 1) {
			t.Errorf("Noise%d is %g", i+1, n)
		}
	}
}

// The values are the first words of the known answers for Philox-2x32-10.
func TestRandIsPhilox(t *testing.T) {
	for r, want := range map[lane.Rand]uint32{
		{}: 0xff1dae59,
		{Seed: 0xffffffff, Stream: 0xffffffff, Counter: 0xffffffff}: 0x2c3f628b,
		{Seed: 0x13198a2e, Stream: 0x85a308d3, Counter: 0x243f6a88}: 0xdd7ce038,
	} {
		if got := r.Uint32(); got != want {
			t.Errorf("got %#x, want %#x", got, want)
		}
	}
}

func TestRandIsUniformAcrossStreamsAndDraws(t *testing.T) {
	const side, samples = 16, 1 << 16
	var counts [side][side]float64
	for stream := range uint32(samples) {
		r := lane.Rand{Seed: 7, Stream: stream}
		x, y := r.Float32(), r.Float32()
		counts[int(x*side)][int(y*side)]++
	}
	const expected = samples / side / side
	var chiSquare float64
	for _, row := range counts {
		for _, n := range row {
			chiSquare += (n - expected) * (n - expected) / expected
		}
	}
	if chiSquare < 170 || chiSquare > 350 { // four deviations, for 255 degrees of freedom
		t.Errorf("chi-square is %g", chiSquare)
	}
}
