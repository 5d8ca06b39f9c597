package build

// Vectors, which are kept as their components. The operators work on each of those.

import "github.com/weft/weft/internal/ir"

// width counts the components of a vector, and is 1 for any other type.
func (t Type) width() int {
	if t.is(vectors) {
		return int(t-Float32) + 1
	}
	return 1
}

// ofWidth returns the type that has 1 to 4 floats.
func ofWidth(width int) Type { return Float32 + Type(width-1) }

// lane returns a component. A scalar stands for all.
func (x Value) lane(i int) ir.Value {
	if i == 0 || !x.typ.is(vectors) {
		return x.id
	}
	return x.rest[i-1]
}

func (b *Builder) byLane(t Type, lane func(i int) ir.Value) Value {
	x := b.value(t, lane(0))
	for i := 1; i < t.width(); i++ {
		x.rest[i-1] = lane(i)
	}
	return x
}

func (b *Builder) float(x float32) Value { return b.integer(Float32, ir.F32.FloatBits(float64(x))) }

// Vector joins values of type Float32 and shorter vectors into a vector of two to four components.
func (b *Builder) Vector(parts ...Value) Value {
	if !b.begin("Vector", parts...) {
		return Value{}
	}
	var lanes []ir.Value
	for _, x := range parts {
		if !b.checkOperands(floats|vectors, x) {
			return Value{}
		}
		for i := range x.typ.width() {
			lanes = append(lanes, x.lane(i))
		}
	}
	if len(lanes) < 2 || len(lanes) > 4 {
		b.fail("a vector has 2 to 4 components, not %d", len(lanes))
		return Value{}
	}
	return b.byLane(ofWidth(len(lanes)), func(i int) ir.Value { return lanes[i] })
}

// Component returns a component of a vector. The first is 0.
func (b *Builder) Component(v Value, i int) Value {
	if !b.begin("Component", v) || !b.checkOperands(vectors, v) {
		return Value{}
	}
	if i < 0 || i >= v.typ.width() {
		b.fail("a %v has no component %d", v.typ, i)
		return Value{}
	}
	return b.component(v, i)
}

func (b *Builder) component(v Value, i int) Value { return b.value(Float32, v.lane(i)) }

// Scale multiplies each component of a vector by a Float32.
func (b *Builder) Scale(v, factor Value) Value {
	if !b.begin("Scale", v, factor) || !b.checkOperands(vectors, v) || !b.checkIs("factor", factor, Float32) {
		return Value{}
	}
	return b.emit(ir.OpFMul, v.typ, v, factor)
}

// Dot returns the dot product of two vectors.
func (b *Builder) Dot(v, w Value) Value {
	if !b.begin("Dot", v, w) || !b.checkOperands(vectors, v, w) {
		return Value{}
	}
	return b.dot(v, w)
}

func (b *Builder) dot(v, w Value) Value {
	products := b.emit(ir.OpFMul, v.typ, v, w)
	sum := b.component(products, 0)
	for i := 1; i < v.typ.width(); i++ {
		sum = b.emit(ir.OpFAdd, Float32, sum, b.component(products, i))
	}
	return sum
}

// Length returns the Euclidean length of a vector.
func (b *Builder) Length(v Value) Value {
	if !b.begin("Length", v) || !b.checkOperands(vectors, v) {
		return Value{}
	}
	return b.emit(ir.OpSqrt, Float32, b.dot(v, v))
}

// Normalize returns a vector scaled to length 1. The zero vector gives NaNs.
func (b *Builder) Normalize(v Value) Value {
	if !b.begin("Normalize", v) || !b.checkOperands(vectors, v) {
		return Value{}
	}
	return b.emit(ir.OpFMul, v.typ, v, b.emit(ir.OpFDiv, Float32, b.float(1), b.emit(ir.OpSqrt, Float32, b.dot(v, v))))
}

// Cross returns the cross product of two values of type Vec3.
func (b *Builder) Cross(v, w Value) Value {
	if !b.begin("Cross", v, w) || !b.checkIs("first operand", v, Vec3) || !b.checkOperands(vectors, v, w) {
		return Value{}
	}
	return b.cross(v, w)
}

func (b *Builder) cross(v, w Value) Value {
	return b.emit(ir.OpFSub, Vec3, b.emit(ir.OpFMul, Vec3, b.turned(v, 1), b.turned(w, 2)), b.emit(ir.OpFMul, Vec3, b.turned(w, 1), b.turned(v, 2)))
}

// turned returns the three components of v from one on, and round again.
func (b *Builder) turned(v Value, first int) Value {
	return b.byLane(Vec3, func(i int) ir.Value { return v.lane((first + i) % 3) })
}
