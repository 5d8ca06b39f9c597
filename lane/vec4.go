package lane

// Vec4 is a vector of four floats.
type Vec4 struct{ X, Y, Z, W float32 }

// V4 returns the vector (x, y, z, w).
func V4(x, y, z, w float32) Vec4 { return Vec4{x, y, z, w} }

// Add returns a+b.
func (a Vec4) Add(b Vec4) Vec4 { return Vec4{a.X + b.X, a.Y + b.Y, a.Z + b.Z, a.W + b.W} }

// Sub returns a-b.
func (a Vec4) Sub(b Vec4) Vec4 { return Vec4{a.X - b.X, a.Y - b.Y, a.Z - b.Z, a.W - b.W} }

// Mul multiplies each component of a by that of b.
func (a Vec4) Mul(b Vec4) Vec4 {
	return Vec4{float32(a.X * b.X), float32(a.Y * b.Y), float32(a.Z * b.Z), float32(a.W * b.W)}
}

// Div divides each component of a by that of b.
func (a Vec4) Div(b Vec4) Vec4 {
	return Vec4{float32(a.X / b.X), float32(a.Y / b.Y), float32(a.Z / b.Z), float32(a.W / b.W)}
}

// Scale multiplies each component by s.
func (a Vec4) Scale(s float32) Vec4 {
	return Vec4{float32(a.X * s), float32(a.Y * s), float32(a.Z * s), float32(a.W * s)}
}

// Neg returns -a.
func (a Vec4) Neg() Vec4 { return Vec4{-a.X, -a.Y, -a.Z, -a.W} }

// Abs applies [Abs] to each component.
func (a Vec4) Abs() Vec4 { return Vec4{Abs(a.X), Abs(a.Y), Abs(a.Z), Abs(a.W)} }

// Floor applies [Floor] to each component.
func (a Vec4) Floor() Vec4 { return Vec4{Floor(a.X), Floor(a.Y), Floor(a.Z), Floor(a.W)} }

// Min applies [FMin] to each pair of components.
func (a Vec4) Min(b Vec4) Vec4 {
	return Vec4{FMin(a.X, b.X), FMin(a.Y, b.Y), FMin(a.Z, b.Z), FMin(a.W, b.W)}
}

// Max applies [FMax] to each pair of components.
func (a Vec4) Max(b Vec4) Vec4 {
	return Vec4{FMax(a.X, b.X), FMax(a.Y, b.Y), FMax(a.Z, b.Z), FMax(a.W, b.W)}
}

// Mix goes from a, where t is 0, to b, where t is 1.
func (a Vec4) Mix(b Vec4, t float32) Vec4 { return a.Scale(1 - t).Add(b.Scale(t)) }

// Dot returns the dot product.
func (a Vec4) Dot(b Vec4) float32 {
	return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z) + float32(a.W*b.W)
}

// Length returns the Euclidean length.
func (a Vec4) Length() float32 { return Sqrt(a.Dot(a)) }

// Normalize returns a scaled to length 1. The zero vector gives NaNs.
func (a Vec4) Normalize() Vec4 { return a.Scale(1 / a.Length()) }

// XYZ returns the first three components.
func (a Vec4) XYZ() Vec3 { return Vec3{a.X, a.Y, a.Z} }
