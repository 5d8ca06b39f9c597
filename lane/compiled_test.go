package lane_test

import (
	"math"
	"os"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gosource"
	"github.com/weft/weft/lane"
)

//weft:kernel
func Everything(t lane.Thread, out [][64]float32) {
	r := lane.Rand{Seed: 3, Stream: uint32(t.Global.X)}
	var m lane.Mat4
	for i := range m {
		m[i] = lane.V4(r.Float32(), r.Float32(), r.Float32(), r.Float32()).Scale(6).Sub(lane.V4(3, 3, 3, 3))
	}
	m3, m2 := lane.Mat3{m[0].XYZ(), m[1].XYZ(), m[2].XYZ()}, lane.Mat2{m[0].XYZ().XY(), m[1].XYZ().XY()}
	a, b, c := m[0], m3[1], m2[0]
	x, y, z := b.X, b.Y, b.Z
	out[t.Global.X] = [64]float32{
		lane.Abs(x), lane.Floor(x), lane.Ceil(x), lane.Trunc(x), lane.RoundToEven(x), lane.Sqrt(x), lane.FMA(x, y, z),
		lane.FMin(x, y), lane.FMax(x, y), lane.Sin(x), lane.Cos(x), lane.Tan(x), lane.Asin(x), lane.Acos(x), lane.Atan(x),
		lane.Atan2(y, x), lane.Sinh(x), lane.Cosh(x), lane.Tanh(x), lane.Asinh(x), lane.Acosh(x), lane.Atanh(x),
		lane.Exp(x), lane.Exp2(x), lane.Log(x), lane.Log2(x), lane.Pow(x, y),
		lane.Clamp(x, y, z), lane.Mix(x, y, z), lane.Step(x, y), lane.SmoothStep(x, y, z), lane.Fract(x), lane.Mod(x, y),
		lane.Sign(x), lane.InverseSqrt(x), asFloat(lane.IsNaN(lane.Sqrt(x))), asFloat(lane.IsInf(1 / lane.Floor(x))),
		lane.Noise1(x), lane.Noise2(c), lane.Noise3(b), lane.Noise3(b.Mul(lane.V3(1e12, 1, 1))),
		a.Mul(m[1]).Div(m[2]).Abs().Floor().Neg().Min(a).Max(m[3]).Mix(a, z).Normalize().Dot(a),
		b.Mul(m3[0]).Div(m3[2]).Abs().Floor().Neg().Min(b).Max(m3[2]).Mix(b, z).Normalize().Reflect(m3[0]).Cross(b).Length(),
		c.Mul(c).Div(m2[1]).Abs().Floor().Neg().Min(c).Max(m2[1]).Mix(c, z).Normalize().Reflect(c).Length(),
		m.Inverse().Mul(m.Transpose()).MulVec(a).Length(),
		m3.Inverse().Mul(m3.Transpose()).MulVec(b).Length(),
		m2.Inverse().Mul(m2.Transpose()).MulVec(c).Length(),
	}
}

func asFloat(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

func TestSameBitsCompiled(t *testing.T) {
	text, err := os.ReadFile("compiled_test.go")
	if err != nil {
		t.Fatal(err)
	}
	module, err := gosource.Load("compiled.go", text)
	if err != nil {
		t.Fatal(err)
	}
	kernel, err := module.Compile(weft.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer kernel.Close()
	got, want := make([][64]float32, 301), make([][64]float32, 301)
	if err := kernel.Run(t.Context(), weft.Launch{Size: []int{len(got)}}, weft.Args(got)); err != nil {
		t.Fatal(err)
	}
	for i := range want {
		Everything(lane.Thread{Global: lane.ID{X: i}}, want)
		for k, w := range want[i] {
			if g := got[i][k]; math.Float32bits(g) != math.Float32bits(w) && (!lane.IsNaN(g) || !lane.IsNaN(w)) {
				t.Fatalf("result %d of invocation %d is %g compiled, and %g as Go", k, i, g, w)
			}
		}
	}
}
