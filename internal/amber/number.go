package amber

// Single numbers, as scripts write them and as buffers hold them.

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// parseInteger gives a negative number in two's complement. A leading zero does not mean octal.
func parseInteger(word string) (uint64, error) {
	digits, negative := strings.CutPrefix(strings.TrimPrefix(word, "+"), "-")
	base := 10
	if hex, isHex := strings.CutPrefix(strings.ToLower(digits), "0x"); isHex {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number of 64 bits", word)
	}
	if negative {
		n = -n
	}
	return n, nil
}

func parseFloat(word string) (float64, error) {
	if n, err := parseInteger(word); err == nil && strings.ContainsAny(word, "xX") {
		return float64(n), nil
	}
	x, err := strconv.ParseFloat(word, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number", word)
	}
	return x, nil
}

// parseNumber gives the bits of a number of type t. An integer wraps, as it does in Amber.
func parseNumber(t ir.Type, word string) (uint64, error) {
	if t.IsFloat() {
		x, err := parseFloat(word)
		return floatBits(t, x), err
	}
	if whole, fraction, _ := strings.Cut(word, "."); strings.Trim(fraction, "0") == "" {
		word = whole
	}
	n, err := parseInteger(word)
	return n & t.Mask(), err
}

// floatBits rounds as Amber does, which for float16 is towards zero, and to zero below the normal range.
func floatBits(t ir.Type, x float64) uint64 {
	const leastNormalHalf, droppedBits = 0x1p-14, 1<<13 - 1
	switch {
	case t != ir.F16, math.IsNaN(x):
	case math.Abs(x) < leastNormalHalf:
		x = math.Copysign(0, x)
	default:
		x = float64(math.Float32frombits(math.Float32bits(float32(x)) &^ droppedBits))
	}
	return t.FloatBits(x)
}

func valueOf(t ir.Type, bits uint64) float64 {
	switch {
	case t.IsFloat():
		return t.Float(bits)
	case t.IsSigned():
		return float64(t.SignExtend(bits))
	}
	return float64(bits)
}

// compareIntegers is exact where a float64 would not be.
func compareIntegers(t ir.Type, a, b uint64) int {
	if t.IsSigned() {
		return cmp.Compare(t.SignExtend(a), t.SignExtend(b))
	}
	return cmp.Compare(a, b)
}

func numberText(t ir.Type, bits uint64) string {
	switch {
	case t.IsFloat():
		return strconv.FormatFloat(t.Float(bits), 'g', -1, int(max(t.Bits(), 32)))
	case t.IsSigned():
		return strconv.FormatInt(t.SignExtend(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}
