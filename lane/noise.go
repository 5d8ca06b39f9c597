package lane

// Gradient noise (Perlin 1985, with the quintic blend of 2002). A hash of each
// lattice point takes the place of the permutation table, which would need gathers.

// Odd multipliers that spread each axis of the lattice over all 32 bits.
const (
	noiseStepX = 0x9e3779b1
	noiseStepY = 0x85ebca77
	noiseStepZ = 0xc2b2ae3d
)

// Noise1 returns smooth gradient noise from -1 to 1, with features about 1 apart.
// It is 0 at whole numbers.
func Noise1(x float32) float32 {
	cell, f := lattice(x, noiseStepX)
	low := float32(gradient(cell).X * f)
	high := float32(gradient(cell+noiseStepX).X * (f - 1))
	return float32(2 * Mix(low, high, fade(f)))
}

// Noise2 is [Noise1] in a plane. It is 0 where both coordinates are whole.
func Noise2(p Vec2) float32 {
	x, fx := lattice(p.X, noiseStepX)
	y, fy := lattice(p.Y, noiseStepY)
	return Mix(noiseEdge(x+y, Vec2{fx, fy}), noiseEdge(x+y+noiseStepY, Vec2{fx, fy - 1}), fade(fy))
}

// Noise3 is [Noise1] in space. It is 0 where all coordinates are whole.
func Noise3(p Vec3) float32 {
	x, fx := lattice(p.X, noiseStepX)
	y, fy := lattice(p.Y, noiseStepY)
	z, fz := lattice(p.Z, noiseStepZ)
	near, far := noiseFace(x+y+z, Vec3{fx, fy, fz}), noiseFace(x+y+z+noiseStepZ, Vec3{fx, fy, fz - 1})
	// Only eight slopes that all point to the middle can pass 1. Scaling for them would leave the rest faint.
	return FMin(FMax(Mix(near, far, fade(fz)), -1), 1)
}

// noiseEdge blends two corners of a square along x; f is the way from the first.
func noiseEdge(cell uint32, f Vec2) float32 {
	return Mix(gradient(cell).XY().Dot(f), gradient(cell+noiseStepX).XY().Dot(Vec2{f.X - 1, f.Y}), fade(f.X))
}

// noiseFace blends four corners of a cube along x and y; f is the way from the first.
func noiseFace(cell uint32, f Vec3) float32 {
	a := gradient(cell).Dot(f)
	b := gradient(cell + noiseStepX).Dot(Vec3{f.X - 1, f.Y, f.Z})
	cell += noiseStepY
	c := gradient(cell).Dot(Vec3{f.X, f.Y - 1, f.Z})
	d := gradient(cell + noiseStepX).Dot(Vec3{f.X - 1, f.Y - 1, f.Z})
	return Mix(Mix(a, b, fade(f.X)), Mix(c, d, fade(f.X)), fade(f.Y))
}

// lattice splits a coordinate into its cell, times step, and the way into it. The
// cell is clamped because CPUs differ on converting a float that does not fit.
func lattice(x float32, step uint32) (cell uint32, fraction float32) {
	whole := Floor(x)
	return uint32(int32(FMin(FMax(whole, -0x1p30), 0x1p30))) * step, x - whole
}

// gradient hashes a cell to three slopes between -1 and 1.
func gradient(cell uint32) Vec3 {
	h := cell + noiseStepZ>>1
	h = (h ^ h>>16) * 0x7feb352d
	h = (h ^ h>>15) * 0x846ca68b
	return Vec3{float32(int32(h)>>22 | 1), float32(int32(h<<10)>>22 | 1), float32(int32(h<<20)>>22 | 1)}.Scale(0x1p-9)
}

// fade rises from 0 to 1 with no slope or curvature at either end.
func fade(t float32) float32 {
	return float32(t * t * t * (float32(t*(float32(t*6)-15)) + 10))
}
