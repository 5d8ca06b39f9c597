package lane

// Vec3 is a vector of three floats. It takes 12 bytes in a buffer, without padding.
type Vec3 struct{ X, Y, Z float32 }

// V3 returns the vector (x, y, z).
func V3(x, y, z float32) Vec3 { return Vec3{x, y, z} }

// Add returns a+b.
func (a Vec3) Add(b Vec3) Vec3 { return Vec3{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a-b.
func (a Vec3) Sub(b Vec3) Vec3 { return Vec3{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Mul multiplies each component of a by that of b.
func (a Vec3) Mul(b Vec3) Vec3 {
	return Vec3{float32(a.X * b.X), float32(a.Y * b.Y), float32(a.Z * b.Z)}
}

// Div divides each component of a by that of b.
func (a Vec3) Div(b Vec3) Vec3 {
	return Vec3{float32(a.X / b.X), float32(a.Y / b.Y), float32(a.Z / b.Z)}
}

// Scale multiplies each component by s.
func (a Vec3) Scale(s float32) Vec3 {
	return Vec3{float32(a.X * s), float32(a.Y * s), float32(a.Z * s)}
}

// Neg returns -a.
func (a Vec3) Neg() Vec3 { return Vec3{-a.X, -a.Y, -a.Z} }

// Abs applies [Abs] to each component.
func (a Vec3) Abs() Vec3 { return Vec3{Abs(a.X), Abs(a.Y), Abs(a.Z)} }

// Floor applies [Floor] to each component.
func (a Vec3) Floor() Vec3 { return Vec3{Floor(a.X), Floor(a.Y), Floor(a.Z)} }

// Min applies [FMin] to each pair of components.
func (a Vec3) Min(b Vec3) Vec3 { return Vec3{FMin(a.X, b.X), FMin(a.Y, b.Y), FMin(a.Z, b.Z)} }

// Max applies [FMax] to each pair of components.
func (a Vec3) Max(b Vec3) Vec3 { return Vec3{FMax(a.X, b.X), FMax(a.Y, b.Y), FMax(a.Z, b.Z)} }

// Mix goes from a, where t is 0, to b, where t is 1.
func (a Vec3) Mix(b Vec3, t float32) Vec3 { return a.Scale(1 - t).Add(b.Scale(t)) }

// Dot returns the dot product.
func (a Vec3) Dot(b Vec3) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) + float32(a.Z*b.Z) }

// Length returns the Euclidean length.
func (a Vec3) Length() float32 { return Sqrt(a.Dot(a)) }

// Normalize returns a scaled to length 1. The zero vector gives NaNs.
func (a Vec3) Normalize() Vec3 { return a.Scale(1 / a.Length()) }

// Reflect returns the direction a after it bounces off a surface. The normal has length 1.
func (a Vec3) Reflect(normal Vec3) Vec3 { return a.Sub(normal.Scale(float32(2 * normal.Dot(a)))) }

// Cross returns the cross product.
func (a Vec3) Cross(b Vec3) Vec3 {
	return Vec3{
		float32(a.Y*b.Z) - float32(b.Y*a.Z),
		float32(a.Z*b.X) - float32(b.Z*a.X),
		float32(a.X*b.Y) - float32(b.X*a.Y),
	}
}

// XY returns the first two components.
func (a Vec3) XY() Vec2 { return Vec2{a.X, a.Y} }
