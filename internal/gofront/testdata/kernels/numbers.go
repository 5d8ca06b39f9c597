// Package kernels is compiled twice, by Go and by weft, and the results are compared.
//
// Unless a test says otherwise, a kernel runs 64 invocations on slices of 1024
// elements. Sized numbers in them are arbitrary, and ints are from -100 to 100.
package kernels

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/weft/weft/lane"
)

// row returns the 16 elements that belong to an invocation.
func row[T any](t lane.Thread, s []T) []T { return s[t.Global.X*16:][:16:16] }

func put[T any](out []T, values ...T) { copy(out, values) }

func bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}

type sized interface {
	int8 | int16 | int32 | uint8 | uint16 | uint32
}

func wrap[T sized](v []T) {
	a, b, n := v[0], v[1], uint8(v[2])%40
	put(v, a+b, a-b, a*b, a/(b|1), a%(b|1), a&^b, -a, ^a, a<<n, a>>n, a<<(n|32), a>>7, min(a, b), max(a, b, 3),
		T(bit(a < b)+2*bit(a >= b)+4*bit(a != b)), a/3+a%7+a>>uint32(b))
}

//weft:kernel
func Wrapping(t lane.Thread, a []int8, b []int16, c []int32, d []uint8, e []uint16, f []uint32) {
	wrap(row(t, a))
	wrap(row(t, b))
	wrap(row(t, c))
	wrap(row(t, d))
	wrap(row(t, e))
	wrap(row(t, f))
}

func convertAll[From, To sized](x From) uint32 { return uint32(To(x)) }

func conversions[T sized](x T) uint32 {
	return convertAll[T, int8](x) + 3*convertAll[T, int16](x) + 5*convertAll[T, int32](x) +
		7*convertAll[T, uint8](x) + 11*convertAll[T, uint16](x) + 13*math.Float32bits(float32(x))
}

//weft:kernel
func Conversions(t lane.Thread, words []uint32, ints []int) {
	v, n := row(t, words), row(t, ints)
	x, f := v[0], float32(n[0])*1.25
	put(v, conversions(int8(x)), conversions(int16(x)), conversions(int32(x)), conversions(uint8(x)), conversions(uint16(x)), conversions(x),
		uint32(int8(f)), uint32(uint8(lane.Abs(f))), uint32(int16(f*200)), uint32(lane.Abs(f)*3e7), uint32(int32(f)),
		uint32(n[0]*73856093^n[1]*0x9e3779b97f), uint32(uint(n[0])<<40|uint(n[1])), uint32(^uint(n[0])))
	put(n, int(f), int(int32(x)), int(uint16(x)), int(x>>1), n[0]*n[1]*123456789&0xffff, (n[0]-5)%3, n[0]/4, n[0]>>(x|32),
		int(uint(x)&^0xffff0000), int(uint(uint8(x))&^uint(n[1])), int(bit(uint(n[0]) < uint(n[1]))), int(bit(uint(n[0]) >= 50)), 1<<(x&15))
}

//weft:kernel
func Floats(t lane.Thread, floats []float32) {
	v := row(t, floats)
	a, b := v[0], v[1]
	c := a
	c++
	c /= b
	put(v, a+b, a-b, float32(a*b)+a, c, -a, min(a, b), max(a, b), min(a, 0), max(0, a), min(1, a), max(a, -1, b), a+0, a*0,
		float32(bit(a == b)+2*bit(a != b)+4*bit(a < b)+8*bit(!(a >= b))), 0.1, -1e-50)
}

//weft:kernel
func Math(t lane.Thread, floats []float32, ints []int32) {
	v, n := row(t, floats), row(t, ints)
	a, b := v[0], v[1]
	put(v, float32(math.Sqrt(float64(a))), float32(math.Abs(float64(a))), float32(math.Floor(float64(a))), float32(math.Ceil(float64(a))),
		float32(math.Trunc(float64(a))), float32(math.RoundToEven(float64(a))), float32(math.Round(float64(a))),
		float32(math.Copysign(float64(a), float64(int8(n[0])))),
		float32(math.Min(float64(a), float64(b))), float32(math.Max(float64(a), float64(b))), float32(float64(a)/float64(b)),
		float32(-math.Sqrt(math.Abs(float64(b)))), float32(math.Inf(int(n[0]))), float32(math.NaN()), math.Float32frombits(uint32(n[1])), float32(float64(n[2])))
	put(n, bit(math.IsNaN(float64(a))), bit(math.IsInf(float64(a), int(n[0]%2))), bit(a == a && math.Signbit(float64(a))),
		bit(math.Abs(float64(a)) < 0.5), int32(math.Floor(float64(float32(int8(n[0]))/3))), int32(math.Float32bits(b)))
	put(v[8:], v[8]*math.Pi, v[9]+math.SmallestNonzeroFloat32, v[10]*math.Log2E)
}

//weft:kernel
func Bits(t lane.Thread, words []uint32, ints []int) {
	v, n := row(t, words), row(t, ints)
	x, y, k := v[0], v[1], n[0]
	put(n, bits.Len32(x), bits.Len(uint(x)), bits.Len8(uint8(x)), bits.Len16(uint16(x)),
		bits.LeadingZeros32(x), bits.LeadingZeros(uint(x)), bits.LeadingZeros8(uint8(x)), bits.LeadingZeros16(uint16(x)),
		bits.TrailingZeros32(x), bits.TrailingZeros(uint(x)), bits.TrailingZeros8(uint8(x)), bits.TrailingZeros16(uint16(x)),
		bits.OnesCount32(x), bits.OnesCount(uint(x)), bits.OnesCount8(uint8(x)), bits.OnesCount16(uint16(x))+bits.UintSize)
	hi, lo := bits.Mul32(x, y)
	sum, carry := bits.Add32(x, y, v[2]&1)
	diff, borrow := bits.Sub32(x, y, v[2]&1)
	quo, rem := bits.Div32(x%(y|1), v[2], y|1)
	put(v, hi, lo, sum, carry, diff, borrow, quo, rem, bits.Rem32(x, v[2], y|1), bits.Reverse32(x), bits.ReverseBytes32(x), bits.RotateLeft32(x, k),
		uint32(bits.Reverse8(uint8(x)))+uint32(bits.Reverse16(uint16(x)))<<8, uint32(bits.ReverseBytes16(uint16(x))),
		uint32(bits.RotateLeft8(uint8(x), k)), uint32(bits.RotateLeft16(uint16(x), k)))
}

func larger[T cmp.Ordered](a, b T) T {
	if cmp.Less(a, b) {
		return b
	}
	return a
}

//weft:kernel
func Ordered(t lane.Thread, floats []float32, ints []int) {
	v, n := row(t, floats), row(t, ints)
	put(n, cmp.Compare(v[0], v[1]), cmp.Compare(n[0], n[1]), cmp.Or(n[0]%2, n[1]%2, 9), larger(n[0], n[1]))
	v[0] = larger(v[0], v[1])
}

//weft:kernel
func Lane(t lane.Thread, floats []float32, ints []int) {
	v, n := row(t, floats), row(t, ints)
	a, b := v[0], v[1]
	p := lane.V3(float32(n[0])/7, float32(n[1])/3, float32(n[2]))
	m := lane.Mat3{p, p.Cross(lane.V3(1, 2, 3)), {X: 1, Z: 2}}
	r := lane.Rand{Seed: 7, Stream: uint32(t.Global.X)}
	put(v, lane.Sin(a), lane.Pow(a, b), lane.FMA(a, b, a), lane.Clamp(a, -1, 1), lane.FMin(a, b), lane.Mix(a, b, 0.25), lane.Atan2(a, b),
		p.Normalize().Y, m.Inverse().Mul(m.Transpose()).MulVec(p).Z, m[t.Global.X%3].X, lane.Noise3(p), r.Float32(), r.Float32(), lane.Sign(a))
}
