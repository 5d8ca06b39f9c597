package kernels

// 64-bit numbers, float16, packing, and the atomics that are not on 32-bit integers.

import (
	"math"
	"math/bits"

	"github.com/weft/weft/lane"
)

func wrap64[T int64 | uint64](v []T) {
	a, b, n := v[0], v[1], uint8(v[2])%80
	put(v, a+b, a-b, a*b, a/(b|1), a%(b|1), a&^b, -a, ^a, a<<n, a>>n, a<<uint64(b), a>>37, min(a, b), max(a, b, 1<<40),
		T(bit(a < b)+2*bit(a >= b)+4*bit(a != b)), a/3+a%7+a>>uint64(b)+T(uint32(a)<<uint64(b)))
}

//weft:kernel
func WideIntegers(t lane.Thread, signed []int64, unsigned []uint64) {
	wrap64(row(t, signed))
	wrap64(row(t, unsigned))
}

//weft:kernel
func WideConversions(t lane.Thread, words []uint64, floats []float64, ints []int) {
	v, f, n := row(t, words), row(t, floats), row(t, ints)
	x, y := v[0], float64(n[0])*21474836.25
	put(v, uint64(int8(x)), uint64(uint16(x)), uint64(int32(x)), uint64(uint32(x)), uint64(n[0]), uint64(int64(n[0])*1e15), uint64(uint(uint32(x))),
		uint64(int64(y*1e9)), uint64(math.Abs(y)*8e9), uint64(int64(float32(y*1e9))), uint64(uint32(math.Abs(y))), uint64(int32(y)), uint64(int16(y/1e5)),
		math.MaxUint64, 1<<(x&63), uint64(uint32(int(x))))
	put(f, float64(x), float64(int64(x)), float64(float32(x)), float64(float32(int64(x))), float64(uint32(x)), float64(int32(x)), float64(int8(x)),
		float64(float32(f[0])), float64(float32(float64(int64(x)))), float64(float32(float64(uint32(x)))), 0.1, math.Pi, float64(float32(y)*0.1))
	put(n, int(y), int(int64(x)>>32), int(x>>33), int(uint(x>>32)/2), int(bit(uint(int64(n[0])+100) < 50)), int(bit(float64(float32(y)) < 0.1)))
}

//weft:kernel
func Doubles(t lane.Thread, floats, more []float64) {
	v, w := row(t, floats), row(t, more)
	a, b := v[0], v[1]
	c := a
	c++
	c /= b
	put(v, a+b, a-b, float64(a*b)+a, c, -a, min(a, b), max(a, b), min(a, 0), max(0, a), min(1, a), max(a, -1, b), a+0, a*0,
		float64(bit(a == b)+2*bit(a != b)+4*bit(a < b)+8*bit(!(a >= b))), lane.Clamp(a, -0.1, 0.1), float64(float32(a*b)))
	put(w, math.Sqrt(math.Abs(a)), math.Floor(a), math.Ceil(a), math.Trunc(a), math.RoundToEven(a), math.Round(a), math.Copysign(a, -2),
		math.Min(a, b), math.Max(a, b), math.FMA(a, b, w[0]), math.Dim(a, b),
		float64(bit(math.IsNaN(a))+2*bit(math.IsInf(a, -1))+4*bit(a == a && math.Signbit(a))))
}

//weft:kernel
func Exponents(t lane.Thread, floats []float64, ints []int) {
	v, n := row(t, floats), row(t, ints)
	a, b := v[0], v[1]
	fraction, exponent := math.Frexp(a)
	whole, rest := math.Modf(a)
	put(v, fraction, whole, rest, math.Ldexp(a, n[0]), math.Ldexp(a, n[0]*11), math.Ldexp(a, n[0]*1e7), math.Logb(a), math.Mod(a, b), math.Remainder(a, b),
		math.Nextafter(a, b), float64(math.Nextafter32(float32(a), float32(b))), math.Remainder(float64(n[0]), float64(n[1]%7)),
		math.Float64frombits(math.Float64bits(a)^1<<63))
	put(n, exponent, math.Ilogb(a))
}

//weft:kernel
func WideBits(t lane.Thread, words []uint64, ints []int) {
	v, n := row(t, words), row(t, ints)
	x, y, k := v[0], v[1], n[0]
	put(n, bits.Len64(x), bits.LeadingZeros64(x), bits.TrailingZeros64(x), bits.OnesCount64(x))
	hi, lo := bits.Mul64(x, y)
	sum, carry := bits.Add64(x, y, v[2]&1)
	diff, borrow := bits.Sub64(x, y, v[2]&1)
	quo, rem := bits.Div64(x%(y|1), v[2], y|1)
	put(v, hi, lo, sum, carry, diff, borrow, quo, rem, bits.Rem64(x, v[2], y|1), bits.Reverse64(x), bits.ReverseBytes64(x), bits.RotateLeft64(x, k),
		uint64(lane.ExtractBits(int64(x), k&63, k>>2&63)), lane.InsertBits(x, y, k&63, k>>2&63))
}

// Mixed has padding, and scalars of every width.
type Mixed struct {
	Small int8
	Big   int64
	Half  lane.Float16
	Flag  bool
	Count uint32
	Real  float64
}

var (
	bigTable   = [...]uint64{1 << 63, 3, math.MaxUint64, 0x9e3779b97f4a7c15}
	mixedTable = [...]Mixed{{Small: -1, Big: -1 << 50, Real: 0.1}, {Flag: true, Half: lane.F16(1.5), Real: math.Sqrt(2)}}
	factorials = makeFactorials()
)

func makeFactorials() (table [21]int64) {
	table[0] = 1
	for i := int64(1); i < 21; i++ {
		table[i] = table[i-1] * i
	}
	return table
}

//weft:kernel size=16
func WideMemory(t lane.Thread, given Mixed, scales [3]int64, records []Mixed, words []uint64, tile *lane.Shared[[16]Mixed]) {
	r, v := row(t, records), row(t, words)
	x := v[0]
	tile.Value[t.Index] = r[x%16]
	t.Barrier()
	var local [4]Mixed
	local[x%4] = given
	local[x>>62].Big += scales[x%3]
	put(r, tile.Value[15-t.Index], mixedTable[x&1], local[v[1]%4], local[int64(x>>63)])
	put(v[x&1:int64(x%4)+8], bigTable[x%4], uint64(factorials[x%21]))
	switch x {
	case 0, 1 << 32:
		v[9] = 1
	case math.MaxUint64, math.MaxUint32:
		v[9] = 2
	}
	for i := range x % 5 {
		v[10+i] = i << 40
	}
}

//weft:kernel
func Packing(t lane.Thread, words []uint32, floats []float32, halves []lane.Float16) {
	v, f, h := row(t, words), row(t, floats), row(t, halves)
	x, y := v[0], v[1]
	p, q := lane.V4(f[0], f[1]/16, f[2]/16, f[3]), lane.V2(f[0]/16, f[1])
	put(v, lane.PackUnorm4x8(p), lane.PackSnorm4x8(p), lane.PackUnorm2x16(q), lane.PackSnorm2x16(q), lane.PackHalf2x16(q),
		uint32(lane.DotInt8(x, y)), lane.DotUint8(x, y), uint32(lane.DotInt8Uint8(x, y)),
		lane.ExtractBits(x, int(y%33), int(v[2]%33)), uint32(lane.ExtractBits(int16(x), int(y%17), int(v[2]%17))), lane.InsertBits(x, y, 4, int(v[2]%29)))
	a, b := lane.F16(f[0]), lane.F16(f[1])
	put(h, a, a.Add(b), a.Sub(b), a.Mul(b), a.Div(b), a.Neg())
	put(f, lane.UnpackUnorm4x8(x).Y, lane.UnpackSnorm4x8(x).W, lane.UnpackUnorm2x16(x).X, lane.UnpackSnorm2x16(x).Y, lane.UnpackHalf2x16(x).Y, h[9].Float32())
}

// WideAtomics uses only what commutes, and floats whose sums are exact.
//
//weft:kernel size=16
func WideAtomics(t lane.Thread, words []uint64, signed []int64, singles []float32, doubles []float64, records []Mixed, group *lane.Shared[Mixed]) {
	i := t.Global.X
	x, whole := words[64+i], float32(int8(words[64+i]))
	lane.AtomicAdd(&words[0], x)
	lane.AtomicMin(&words[1], x|4)
	lane.AtomicXor(&words[2], x)
	lane.AtomicMax(&signed[0], int64(x))
	lane.AtomicOr(&signed[1], int64(x)&0x101010101010)
	lane.AtomicMin(&singles[0], whole+0.5)
	lane.AtomicMax(&doubles[0], float64(whole)+0.1)
	lane.AtomicAdd(&records[0].Big, int64(x))
	lane.AtomicAdd(&records[0].Count, uint32(x))
	words[128+i] = lane.AtomicCompareExchange(&words[192+i], x, 7) + lane.AtomicExchange(&words[256+i], x)
	lane.AtomicStore(&singles[64+i], 2)
	singles[128+i] = lane.AtomicAdd(&singles[64+i], whole) + lane.AtomicExchange(&singles[192+i], 1)
	own := float64(whole)
	doubles[64+i] = lane.AtomicMin(&own, 3) + lane.AtomicAdd(&own, 1) + lane.AtomicLoad(&own)
	lane.AtomicAdd(&group.Value.Real, float64(whole)/4)
	lane.AtomicMin(&group.Value.Big, int64(x))
	lane.AtomicAdd(&group.Value.Count, uint32(x))
	t.Barrier()
	records[1+i] = group.Value
}

// WideFaults fails at each numbered case, if x is 2^40.
//
//weft:kernel
func WideFaults(t lane.Thread, which int, x int64, out []int) {
	switch which {
	case 0:
		out[x] = 1 // 0: index
	case 1:
		out[uint64(-x)] = 1 // 1: index
	case 2:
		out[0] = len(out[:x]) // 2: slice
	case 3:
		out[0] = int(x) // 3: overflow
	case 4:
		out[0] = int(uint(x>>41-1) / 8) // 4: overflow
	case 5:
		out[0] = 1 >> -x // 5: shift
	case 6:
		out[0] = int(1 / (x >> 41)) // 6: divide
	case 7:
		out[0] = int(float64(x) / 512) // 7: overflow
	case 8:
		out[0] = int(uint64(x) << 23) // 8: overflow
	default:
		out[0] = int(-float64(x)/512-0.5) + int(x>>9-1)
	}
}

//weft:kernel
func Layers(t lane.Thread, in [3][]uint32, pick uint8, out [2][]uint32) {
	x := in[pick%3][t.Global.X]
	v := row(t, out[x%2])
	copy(v[4:], row(t, in[x%3]))
	for i, layer := range in {
		v[i] = layer[x%1024]
	}
	in[0], in[2] = in[2], in[0][1:]
	v[3] = in[x&2][7] + uint32(len(in[x%3]))
}
