package lane

// Float16 is an IEEE 754 half-precision number, in two bytes. The zero value is 0.
//
// Each operation rounds its exact result once. To compare two, or for any other
// function, convert them with [Float16.Float32]: == compares the bits.
type Float16 struct{ Bits uint16 }

// F16 returns the Float16 that is nearest to x, and the even one for a tie.
func F16(x float32) Float16 { return Float16{uint16(toHalf(x))} }

// Float32 returns h, exactly.
func (h Float16) Float32() float32 { return fromHalf(uint32(h.Bits)) }

// Add returns h + g.
func (h Float16) Add(g Float16) Float16 { return F16(h.Float32() + g.Float32()) }

// Sub returns h - g.
func (h Float16) Sub(g Float16) Float16 { return F16(h.Float32() - g.Float32()) }

// Mul returns h * g.
func (h Float16) Mul(g Float16) Float16 { return F16(h.Float32() * g.Float32()) }

// Div returns h / g.
func (h Float16) Div(g Float16) Float16 { return F16(h.Float32() / g.Float32()) }

// Neg returns -h.
func (h Float16) Neg() Float16 { return Float16{h.Bits ^ 1<<15} }
