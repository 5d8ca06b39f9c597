package lane

// Sums run in the order that the compiler uses for GLSL's matrices, so the bits agree.

// Mat2 is a 2x2 matrix, stored as its columns.
type Mat2 [2]Vec2

// Mat3 is a 3x3 matrix, stored as its columns.
type Mat3 [3]Vec3

// Mat4 is a 4x4 matrix, stored as its columns.
type Mat4 [4]Vec4

// MulVec returns m times the column vector v.
func (m Mat2) MulVec(v Vec2) Vec2 { return m[0].Scale(v.X).Add(m[1].Scale(v.Y)) }

// MulVec returns m times the column vector v.
func (m Mat3) MulVec(v Vec3) Vec3 { return m[0].Scale(v.X).Add(m[1].Scale(v.Y)).Add(m[2].Scale(v.Z)) }

// MulVec returns m times the column vector v.
func (m Mat4) MulVec(v Vec4) Vec4 {
	return m[0].Scale(v.X).Add(m[1].Scale(v.Y)).Add(m[2].Scale(v.Z)).Add(m[3].Scale(v.W))
}

// Mul returns the product that applies n first and then m.
func (m Mat2) Mul(n Mat2) Mat2 { return Mat2{m.MulVec(n[0]), m.MulVec(n[1])} }

// Mul returns the product that applies n first and then m.
func (m Mat3) Mul(n Mat3) Mat3 { return Mat3{m.MulVec(n[0]), m.MulVec(n[1]), m.MulVec(n[2])} }

// Mul returns the product that applies n first and then m.
func (m Mat4) Mul(n Mat4) Mat4 {
	return Mat4{m.MulVec(n[0]), m.MulVec(n[1]), m.MulVec(n[2]), m.MulVec(n[3])}
}

// Transpose exchanges rows and columns.
func (m Mat2) Transpose() Mat2 { return Mat2{{m[0].X, m[1].X}, {m[0].Y, m[1].Y}} }

// Transpose exchanges rows and columns.
func (m Mat3) Transpose() Mat3 {
	return Mat3{{m[0].X, m[1].X, m[2].X}, {m[0].Y, m[1].Y, m[2].Y}, {m[0].Z, m[1].Z, m[2].Z}}
}

// Transpose exchanges rows and columns.
func (m Mat4) Transpose() Mat4 {
	return Mat4{
		{m[0].X, m[1].X, m[2].X, m[3].X},
		{m[0].Y, m[1].Y, m[2].Y, m[3].Y},
		{m[0].Z, m[1].Z, m[2].Z, m[3].Z},
		{m[0].W, m[1].W, m[2].W, m[3].W},
	}
}

// Determinant returns the factor by which m scales areas.
func (m Mat2) Determinant() float32 { return float32(m[0].X*m[1].Y) - float32(m[0].Y*m[1].X) }

// Determinant returns the factor by which m scales volumes.
func (m Mat3) Determinant() float32 { return m[0].Dot(cofactors3(m[1], m[2])) }

// Determinant returns the factor by which m scales volumes.
func (m Mat4) Determinant() float32 { return m[0].Dot(cofactors4(m[1], m[2], m[3])) }

// Inverse returns the matrix that undoes m. A singular m gives infinities or NaNs.
func (m Mat2) Inverse() Mat2 {
	s := 1 / m.Determinant()
	return Mat2{Vec2{m[1].Y, -m[0].Y}.Scale(s), Vec2{-m[1].X, m[0].X}.Scale(s)}
}

// Inverse returns the matrix that undoes m. A singular m gives infinities or NaNs.
func (m Mat3) Inverse() Mat3 {
	s := 1 / m.Determinant()
	return Mat3{
		cofactors3(m[1], m[2]).Scale(s),
		cofactors3(m[0], m[2]).Scale(-s),
		cofactors3(m[0], m[1]).Scale(s),
	}.Transpose()
}

// Inverse returns the matrix that undoes m. A singular m gives infinities or NaNs.
func (m Mat4) Inverse() Mat4 {
	s := 1 / m.Determinant()
	return Mat4{
		cofactors4(m[1], m[2], m[3]).Scale(s),
		cofactors4(m[0], m[2], m[3]).Scale(-s),
		cofactors4(m[0], m[1], m[3]).Scale(s),
		cofactors4(m[0], m[1], m[2]).Scale(-s),
	}.Transpose()
}

// cofactors3 returns the cofactors of a first column, given the others.
func cofactors3(a, b Vec3) Vec3 {
	return Vec3{
		Mat2{{a.Y, a.Z}, {b.Y, b.Z}}.Determinant(),
		-Mat2{{a.X, a.Z}, {b.X, b.Z}}.Determinant(),
		Mat2{{a.X, a.Y}, {b.X, b.Y}}.Determinant(),
	}
}

// cofactors4 returns the cofactors of a first column, given the others.
func cofactors4(a, b, c Vec4) Vec4 {
	return Vec4{
		Mat3{{a.Y, a.Z, a.W}, {b.Y, b.Z, b.W}, {c.Y, c.Z, c.W}}.Determinant(),
		-Mat3{{a.X, a.Z, a.W}, {b.X, b.Z, b.W}, {c.X, c.Z, c.W}}.Determinant(),
		Mat3{{a.X, a.Y, a.W}, {b.X, b.Y, b.W}, {c.X, c.Y, c.W}}.Determinant(),
		-Mat3{{a.X, a.Y, a.Z}, {b.X, b.Y, b.Z}, {c.X, c.Y, c.Z}}.Determinant(),
	}
}
