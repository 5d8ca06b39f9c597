package lane

// Bit fields, and GLSL's packing functions. The first component has the lowest bits.

// sizedInteger is an integer that has the same width on every machine.
type sizedInteger interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// ExtractBits returns count bits of x, from bit offset up. If T is signed, the highest of them is the sign.
func ExtractBits[T sizedInteger](x T, offset, count int) T {
	mask := T(1)<<count - 1
	field := x >> offset & mask
	if ^T(0) > 0 {
		return field
	}
	sign := mask &^ (mask >> 1)
	return (field ^ sign) - sign
}

// InsertBits returns x with the low count bits of field in place of its own, from bit offset up.
func InsertBits[T sizedInteger](x, field T, offset, count int) T {
	mask := (T(1)<<count - 1) << offset
	return x&^mask | field<<offset&mask
}

// PackUnorm4x8 clamps each component to 0 to 1, and rounds it to one of 256 steps. A NaN gives 0.
func PackUnorm4x8(v Vec4) uint32 {
	return toSteps(v.X, 0, 255) | toSteps(v.Y, 0, 255)<<8 | toSteps(v.Z, 0, 255)<<16 | toSteps(v.W, 0, 255)<<24
}

// PackSnorm4x8 is like [PackUnorm4x8] for -1 to 1, which become the bytes -127 to 127.
func PackSnorm4x8(v Vec4) uint32 {
	return toSteps(v.X, -1, 127)&0xff | toSteps(v.Y, -1, 127)&0xff<<8 | toSteps(v.Z, -1, 127)&0xff<<16 | toSteps(v.W, -1, 127)<<24
}

// PackUnorm2x16 is like [PackUnorm4x8] with 16 bits for a component.
func PackUnorm2x16(v Vec2) uint32 { return toSteps(v.X, 0, 65535) | toSteps(v.Y, 0, 65535)<<16 }

// PackSnorm2x16 is like [PackSnorm4x8] with 16 bits for a component.
func PackSnorm2x16(v Vec2) uint32 {
	return toSteps(v.X, -1, 32767)&0xffff | toSteps(v.Y, -1, 32767)<<16
}

// PackHalf2x16 rounds each component to a [Float16].
func PackHalf2x16(v Vec2) uint32 { return toHalf(v.X) | toHalf(v.Y)<<16 }

// UnpackUnorm4x8 undoes [PackUnorm4x8].
func UnpackUnorm4x8(p uint32) Vec4 {
	return Vec4{float32(uint8(p)) / 255, float32(uint8(p>>8)) / 255, float32(uint8(p>>16)) / 255, float32(uint8(p>>24)) / 255}
}

// UnpackSnorm4x8 undoes [PackSnorm4x8]. The byte -128 gives -1.
func UnpackSnorm4x8(p uint32) Vec4 {
	return Vec4{fromSteps(int8(p), 127), fromSteps(int8(p>>8), 127), fromSteps(int8(p>>16), 127), fromSteps(int8(p>>24), 127)}
}

// UnpackUnorm2x16 undoes [PackUnorm2x16].
func UnpackUnorm2x16(p uint32) Vec2 {
	return Vec2{float32(uint16(p)) / 65535, float32(uint16(p>>16)) / 65535}
}

// UnpackSnorm2x16 undoes [PackSnorm2x16].
func UnpackSnorm2x16(p uint32) Vec2 {
	return Vec2{fromSteps(int16(p), 32767), fromSteps(int16(p>>16), 32767)}
}

// UnpackHalf2x16 undoes [PackHalf2x16].
func UnpackHalf2x16(p uint32) Vec2 { return Vec2{fromHalf(p & 0xffff), fromHalf(p >> 16)} }

func toSteps(x, low, steps float32) uint32 {
	if x != x {
		x = 0
	}
	return uint32(int32(RoundToEven(FMin(FMax(x, low), 1) * steps)))
}

func fromSteps[T int8 | int16](n T, steps float32) float32 { return FMax(float32(n)/steps, -1) }
