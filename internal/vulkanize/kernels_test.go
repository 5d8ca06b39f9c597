package vulkanize_test

// The tests run these as Go, and compile this file's text.

import (
	"math/bits"

	"github.com/weft/weft/lane"
)

//weft:kernel size=64
func integers(t lane.Thread, in []int32, out [][10]int32) {
	a, b := in[t.Global.X], in[t.Global.Y]
	r := &out[t.Global.Y*len(in)+t.Global.X]
	r[0], r[1] = int32((t.Global.X-5)%3), a<<(uint32(b)&63)
	r[2], r[3] = a>>uint32(b), int32(uint32(a)>>uint8(b))
	if b != 0 {
		r[4], r[5], r[6] = a/b, a%b, int32(uint32(a)%uint32(b))
	}
	if n := int8(b); n != 0 {
		r[7] = int32(int8(a)/n) + int32(int8(a)%n)<<8
	}
	r[8] = int32(int16(a)*int16(b)>>3) + int32(uint8(a)-uint8(b))
	r[9] = int32(bits.LeadingZeros8(uint8(a)) + bits.TrailingZeros32(uint32(b))<<8 + int(bits.Reverse16(uint16(a)))<<14)
}

type odd struct {
	Flag  bool
	Small int16
	At    lane.Vec3
	Count int
	Bytes [3]uint8
}

//weft:kernel size=8
func layouts(t lane.Thread, bias odd, in, out []odd, triples [][3]uint8, halves []int16) {
	i := t.Global.X
	x := in[i]
	x.Flag, x.Count, x.At = x.Flag != bias.Flag, x.Count+bias.Count, x.At.Add(bias.At)
	out[i] = x
	out[i].Small -= bias.Small
	out[i].Bytes[i%3] = bias.Bytes[i%3]
	triples[i] = [3]uint8{triples[i][2], uint8(i), x.Bytes[0]}
	halves[i] >>= 1
}

//weft:kernel size=8
func wholePixels(t lane.Thread, pixels []struct{ R, G, B, A uint8 }) {
	pixels[t.Global.X] = struct{ R, G, B, A uint8 }{uint8(t.Global.X), 2, 3, 255}
}

var primes = [...]uint16{2, 3, 5, 7, 11, 13, 17, 19}

//weft:kernel size=4,2
func tables(t lane.Thread, weights [40]float32, out []float32) {
	i := t.Global.Z*15 + t.Global.Y*5 + t.Global.X
	for round := range 3 {
		var counts [100]int32
		var seen [7]bool
		lane.AtomicAdd(&counts[i+round], 2)
		seen[i%7] = true
		if seen[round] {
			out[i]++
		}
		out[i] += float32(float32(counts[i]+int32(primes[i&7])) * weights[i])
	}
}

//weft:kernel size=16
func cooperate(t lane.Thread, in, out []uint32, bins *lane.Shared[[40]uint32], last *lane.Shared[[16]uint8]) {
	if t.Global.X < len(in) {
		lane.AtomicAdd(&bins.Value[in[t.Global.X]%40], 1)
		last.Value[t.Index] = uint8(in[t.Global.X])
	}
	t.Barrier()
	out[t.Global.X] = bins.Value[39-t.Index] + uint32(last.Value[15-t.Index])<<8
}

type hit struct {
	Row uint16
	Tag uint8
}

//weft:kernel size=32
func gather(t lane.Thread, in []float32, hits *lane.Append[hit], bytes *lane.Append[uint8],
	sum *lane.Sum[float32], low *lane.Min[float32], high *lane.Max[float32], count *lane.Sum[uint32], least *lane.Min[int32], most *lane.Max[uint32],
) {
	x := in[t.Global.X]
	if x > 0 {
		hits.Append(hit{uint16(t.Global.X), 7})
		bytes.Append(9)
		count.Add(1)
	}
	sum.Add(x)
	low.Add(x)
	high.Add(x)
	least.Add(int32(t.Global.X) - 3)
	most.Add(uint32(t.Global.X) << 26)
}

//weft:kernel size=64
func floats(t lane.Thread, in []float32, out [][4]float32) {
	x, y := in[t.Global.X], in[t.Global.Y]
	out[t.Global.Y*len(in)+t.Global.X] = [4]float32{lane.Pow(x, y), lane.Atan2(x, y), min(x, y), float32(x*y) + lane.FMax(x, y)}
}

//weft:kernel size=8
func search(t lane.Thread, in []int32, out []int) {
	i := t.Global.X
	for in[i] != 7 {
		i++
	}
	out[t.Global.X] = 100 / (i - 2) * int(in[0])
}

//weft:kernel size=8
func searchTogether(t lane.Thread, in []int32, out []int) {
	i := t.Global.X
	for in[i] != 7 {
		i++
	}
	t.Barrier()
	out[t.Global.X] = i
}
