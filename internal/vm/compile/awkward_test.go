package compile_test

// Effects that oracle_test.go runs both as Go and compiled. A product that feeds a sum is converted, so that Go does not fuse it.

import (
	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

type record struct{ A, B, C, D lane.Vec4 }

type knobs struct{ K lane.Vec4 }

var (
	exits    = fx.Effect[record, knobs]{Update: updateExits}
	swizzles = fx.Effect[record, knobs]{Update: updateSwizzles}
	unequal  = fx.Effect[record, knobs]{Update: updateUnequal}
	extremes = fx.Effect[record, knobs]{Update: updateExtremes}
	zeros    = fx.Effect[record, knobs]{Update: updateZeros}
	integers = fx.Effect[record, knobs]{Update: updateIntegers}
	places   = fx.Effect[record, knobs]{Update: updatePlaces}
	algebra  = fx.Effect[record, knobs]{Update: updateAlgebra}
	curves   = fx.Effect[record, knobs]{Update: updateCurves}
	draws    = fx.Effect[record, knobs]{Update: updateDraws}
)

func bounce(c *fx.Context, x *float32, limit float32) (hit bool, rest float32) {
	for i := range 3 {
		switch {
		case *x > limit:
			*x -= 2
			hit = true
			continue
		case *x < -limit && i > 0:
			c.Kill()
			return hit, float32(i)
		case *x == 0:
			return
		}
		rest += *x
	}
	return !hit, -rest
}

func updateExits(c *fx.Context, p *record, in knobs) {
	if hit, rest := bounce(c, &p.A.X, in.K.X); hit || p.A.Y > 1 {
		if p.B.X = rest; rest < 0 {
			c.Kill()
			return
		}
		p.B.Y++
	} else if hit, _ = bounce(c, &p.A.Z, p.A.X); hit && p.A.W != 1 {
		p.C = p.D
	}
rows:
	for i := 0; i < 6; i += 2 {
		for j := 3; j > i/2; j-- {
			if p.D.X += p.D.Y; p.D.X > 3 {
				continue rows
			} else if p.D.X < -4 {
				break rows
			}
			p.D.Z, p.D.W = p.D.W, p.D.Z+float32(i+j)
		}
		p.B.Z -= p.D.X
	}
}

func updateSwizzles(c *fx.Context, p *record, in knobs) {
	p.A.X, p.A.Y, p.A.Z = p.A.Z, p.A.X, p.A.Y
	p.B = lane.V4(p.B.W, p.A.X, p.B.W, 1)
	if c.Age > 0 {
		p.C, p.D = p.D, lane.V4(p.C.Y, p.C.X, in.K.W, p.B.X)
	}
	p.D.Y, p.A.W = p.A.W, p.D.Y
	in.K.X, c.DeltaTime = p.C.Z, 2
	p.C.W = in.K.X/c.DeltaTime + in.K.Y
}

func oneIf(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

func updateUnequal(c *fx.Context, p *record, _ knobs) {
	x, y, z := p.A.X, p.A.Y, p.A.Z
	p.B = lane.V4(oneIf(!(x < y)), oneIf(!(x >= y)), oneIf(x < y || x > y), oneIf((x <= y) == (y <= z)))
	p.C = lane.V4(min(x, y, z), max(x, 0), lane.Clamp(x, y, z), lane.FMax(lane.FMin(x, 1), y))
	p.D = lane.V4(lane.Sign(x), lane.Step(x, y), lane.SmoothStep(x, y, z), oneIf(p.A == p.D))
	if lane.IsNaN(x) || lane.IsInf(y) || !(z != 0) {
		c.Kill()
	}
}

func updateExtremes(_ *fx.Context, p *record, in knobs) {
	x, y, z, known := p.A.X, p.A.Y, p.A.Z, float32(0)
	p.B = lane.V4(min(x, y), max(x, y), max(-x, y, z), min(x, p.A.X))
	p.C = lane.V4(min(max(x, y), z), min(x, -known), max(known, y), max(lane.Abs(x), oneIf(y < z)))
	p.D = lane.V4(min(x, 0), max(x, -1), min(in.K.X, in.K.Y), -min(lane.Floor(y), -z))
}

func updateZeros(_ *fx.Context, p *record, _ knobs) {
	x, y := p.A.X, p.A.Y
	sign := float32(oneIf(x < y)*2) - 1
	p.B = lane.V4(x+0, x*0, 0-x, x-p.A.X)
	p.C = lane.V4(float32(sign*x)+y, float32(oneIf(y > 0)*x)-y, y-float32(x*4), float32(x*0.5)+y)
	p.D = lane.V4(lane.Mix(x, y, 0), lane.Mix(x, y, 1), lane.Fract(-x), -lane.Abs(-y)/3)
}

func small(x float32) int { return int(lane.FMin(lane.FMax(-9, x), 9)) }

var primes = [...]int{2, 3, 5, 7}

func updateIntegers(_ *fx.Context, p *record, _ knobs) {
	i, j, count := small(p.A.X*3), small(p.A.Y), 0
	for k, prime := range primes {
		if i%prime == 0 {
			count += k + 1
		}
	}
	p.B = lane.V4(float32(i/4), float32(i%4), float32(i>>2), float32(i&7))
	p.C = lane.V4(float32(i*j), float32(-j), float32(^i), float32(count))
	p.D = lane.V4(float32(i/(j&3+1)), float32(min(i, j)*0), float32(uint32(j+9)/5), float32(int32(i)<<3))
}

type body struct {
	mass  float32
	trail [3]lane.Vec2
}

func (b *body) push(at int, v lane.Vec2) { b.trail[at] = b.trail[at].Add(v.Scale(b.mass)) }

func larger[T float32 | int](a, b *T) *T {
	if *a < *b {
		return b
	}
	return a
}

func updatePlaces(_ *fx.Context, p *record, in knobs) {
	bodies := [2]body{{mass: in.K.X}, {mass: 2}}
	before := bodies
	for _, v := range [...]lane.Vec4{p.A, p.B} {
		bodies[small(v.X)&1].push((small(v.Y)+9)%3, lane.V2(v.Z, v.W))
	}
	*larger(larger(&p.C.X, &p.C.Y), &p.D.W) = bodies[1].trail[0].X + before[1].trail[0].X
	p.D.X, p.D.Y = bodies[0].trail[small(p.A.W)&1].Y, oneIf(bodies == before)
	sorted := [4]float32{p.B.X, p.B.Y, p.B.Z, p.B.W}
	for i := 1; i < len(sorted); i++ {
		for j := i; j > 0 && sorted[j] < sorted[j-1]; j-- {
			sorted[j], sorted[j-1] = sorted[j-1], sorted[j]
		}
	}
	p.B = lane.V4(sorted[0], sorted[1], sorted[2], sorted[3])
}

func updateAlgebra(c *fx.Context, p *record, in knobs) {
	a, b := lane.V3(p.A.X, p.A.Y, p.A.Z), lane.V3(p.B.Z, p.B.Y, p.B.X)
	v := lane.Mat3{a, b, a.Cross(b)}.Inverse().MulVec(c.Emitter.Orientation.Rotate(b.Normalize()))
	w := fx.AxisAngle(a, c.Time).Rotate(c.Emitter.Velocity).Add(c.Emitter.Position)
	p.C = lane.V4(v.X, v.Y, v.Z, p.D.Dot(in.K)+p.D.Length())
	p.D = lane.V4(w.X, w.Y, w.Z, p.D.X+(p.D.Y+p.D.Z)+p.D.W)
	p.A = lane.V4(lane.Pow(a.X, 2), lane.Atan2(a.Y, a.Z), lane.Mod(a.X, b.X), lane.FMA(a.X, a.Y, a.Z))
}

var (
	stairs = fx.Curve{{At: -1, Value: 4}, {At: -1, Value: 2}, {At: 0.5, Value: 3}, {At: 0.5, Value: -1}, {At: 2, Value: 0.1}, {At: 2, Value: 7}}
	dusk   = fx.Gradient{{At: -2, Color: lane.V4(1, 2, 3, 4)}, {At: 0.3, Color: lane.V4(0.1, 2, -3, 0)}, {At: 3, Color: lane.V4(9, 8, 7, 6)}}
)

func updateCurves(_ *fx.Context, p *record, _ knobs) {
	flow := fx.Curl(lane.V3(p.A.X, p.A.Y, p.A.Z))
	p.B = lane.V4(stairs.At(p.A.X), fx.Curve{{At: 1, Value: 5}}.At(p.A.Y), stairs.At(0.5), dusk.At(stairs.At(p.A.Z)).Z)
	p.C = lane.V4(flow.X, flow.Z, lane.Noise1(p.A.W), lane.Noise2(lane.V2(p.A.W, 0.25)))
	if p.D.X > 0 {
		p.D = dusk.At(p.D.Y)
	}
}

// Go numbers the draws that happen, so none of these is in a branch.
func updateDraws(c *fx.Context, p *record, _ knobs) {
	for range 3 {
		if luck, way := c.Random(), c.Direction(); luck < 0.2 {
			c.Kill()
		} else if luck > p.A.X {
			p.B = p.B.Add(lane.V4(way.Z, way.Y, way.X, luck))
		}
	}
	_ = c.Random()
	p.C = lane.V4(c.Range(p.A.X, p.A.Y), float32(primes[int(c.Random()*4)]), c.Random()-c.Random(), oneIf(c.Random() < 1))
}
