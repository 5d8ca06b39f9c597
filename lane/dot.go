package lane

// DotInt8 returns the dot product of the four bytes of a and of b, each read as an int8.
func DotInt8(a, b uint32) int32 { return dotBytes[int8, int8](a, b) }

// DotUint8 is like [DotInt8] for bytes that are read as uint8.
func DotUint8(a, b uint32) uint32 { return uint32(dotBytes[uint8, uint8](a, b)) }

// DotInt8Uint8 is like [DotInt8], but reads the bytes of b as uint8.
func DotInt8Uint8(a, b uint32) int32 { return dotBytes[int8, uint8](a, b) }

func dotBytes[A, B int8 | uint8](a, b uint32) (sum int32) {
	for shift := 0; shift < 32; shift += 8 {
		sum += int32(A(a>>shift)) * int32(B(b>>shift))
	}
	return sum
}
