package mir

// Numeric is a computation on numbers that are no 32-bit words, for which vector
// units have instructions. It works lane by lane on vectors of words, and rounds
// to nearest even, with denormals. A NaN that it gives may have any sign and payload.
type Numeric uint8

// The computations. A float64 is two arguments or two results: its low word, then its high word.
const (
	DoubleAdd Numeric = iota
	DoubleSub
	DoubleMul
	DoubleDiv
	DoubleFma
	DoubleSqrt
	DoubleFloor
	DoubleCeil
	DoubleTrunc
	DoubleRoundEven
	DoubleFromFloat

	// These have one result.

	DoubleToFloat
	DoubleEq // a mask, which is off for a NaN; and so the next two
	DoubleLt
	DoubleLe
	HalfFromFloat // the bits of a float16, with zeros above them
	HalfToFloat   // from the low 16 bits, whatever is above them
	SDotBytes     // the sum of the four products of the bytes of two words, read as signed,
	UDotBytes     // as unsigned,
	SUDotBytes    // or the first as signed and the second as unsigned
)
