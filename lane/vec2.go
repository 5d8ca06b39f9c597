package lane

// Vec2 is a vector of two floats.
type Vec2 struct{ X, Y float32 }

// V2 returns the vector (x, y).
func V2(x, y float32) Vec2 { return Vec2{x, y} }

// Add returns a+b.
func (a Vec2) Add(b Vec2) Vec2 { return Vec2{a.X + b.X, a.Y + b.Y} }

// Sub returns a-b.
func (a Vec2) Sub(b Vec2) Vec2 { return Vec2{a.X - b.X, a.Y - b.Y} }

// Mul multiplies each component of a by that of b.
func (a Vec2) Mul(b Vec2) Vec2 { return Vec2{float32(a.X * b.X), float32(a.Y * b.Y)} }

// Div divides each component of a by that of b.
func (a Vec2) Div(b Vec2) Vec2 { return Vec2{float32(a.X / b.X), float32(a.Y / b.Y)} }

// Scale multiplies each component by s.
func (a Vec2) Scale(s float32) Vec2 { return Vec2{float32(a.X * s), float32(a.Y * s)} }

// Neg returns -a.
func (a Vec2) Neg() Vec2 { return Vec2{-a.X, -a.Y} }

// Abs applies [Abs] to each component.
func (a Vec2) Abs() Vec2 { return Vec2{Abs(a.X), Abs(a.Y)} }

// Floor applies [Floor] to each component.
func (a Vec2) Floor() Vec2 { return Vec2{Floor(a.X), Floor(a.Y)} }

// Min applies [FMin] to each pair of components.
func (a Vec2) Min(b Vec2) Vec2 { return Vec2{FMin(a.X, b.X), FMin(a.Y, b.Y)} }

// Max applies [FMax] to each pair of components.
func (a Vec2) Max(b Vec2) Vec2 { return Vec2{FMax(a.X, b.X), FMax(a.Y, b.Y)} }

// Mix goes from a, where t is 0, to b, where t is 1.
func (a Vec2) Mix(b Vec2, t float32) Vec2 { return a.Scale(1 - t).Add(b.Scale(t)) }

// Dot returns the dot product.
func (a Vec2) Dot(b Vec2) float32 { return float32(a.X*b.X) + float32(a.Y*b.Y) }

// Length returns the Euclidean length.
func (a Vec2) Length() float32 { return Sqrt(a.Dot(a)) }

// Normalize returns a scaled to length 1. The zero vector gives NaNs.
func (a Vec2) Normalize() Vec2 { return a.Scale(1 / a.Length()) }

// Reflect returns the direction a after it bounces off a surface. The normal has length 1.
func (a Vec2) Reflect(normal Vec2) Vec2 { return a.Sub(normal.Scale(float32(2 * normal.Dot(a)))) }
