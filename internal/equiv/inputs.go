package equiv

// Made-up values. Integers are mostly small, so that loops end, indices stay in
// range and comparisons go both ways. Floats are mostly moderate.

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
)

// spread is the magnitude of the values in one trial.
type spread struct {
	least, span uint64  // of integers
	low, high   float64 // of floats
	awkward     uint64  // of 64 values, how many are extremes, signed zeros, NaNs and the like
	borrowed    uint64  // and how many are the shader's own constants, which it may compare them with
	uneven      bool    // short integers are as likely as long ones
}

// smallSpreads make loops as short as inputs can.
var smallSpreads = [...]spread{{least: 1, span: 1, high: 1}, {least: 0, span: 2, low: -1, high: 1}, {least: 0, span: 1, high: 1}}

// spreads has a prime length, so that each meets every variant of a shader.
var spreads = [...]spread{
	{least: 1, span: 3, low: 0, high: 1},
	{least: 0, span: 2, low: -1, high: 1},
	{least: 1, span: 8, low: -4, high: 4, awkward: 1},
	{least: 0, span: 5, low: 0, high: 2, borrowed: 24},
	{least: 1, span: 512, low: -1, high: 1, uneven: true},
	{least: 4, span: 60, low: -20, high: 100},
	{least: 0, span: 12, low: -2, high: 2, awkward: 12},
	{least: 0, span: 3, low: 0, high: 0.25, awkward: 2},
	{least: 0, span: 1024, low: 0, high: 8, awkward: 4},
	{least: 0, span: 1 << 12, low: -8, high: 8, borrowed: 8, uneven: true},
	{least: 1, span: 2, low: 0.5, high: 1.5},
}

var awkwardFloats = [...]float64{0, 1, -1, 0.5, 2, -2.5, 1e-40, 1e-7, 65504, 1 << 24, -3e38, 1e20}

// inputs are the values of one trial.
type inputs struct {
	seed uint64
	spread
	tolerance float64
	*constants
}

// constants are the scalar constants of the first module.
type constants struct {
	integers []uint64
	floats   []float64
}

func constantsOf(m *ir.Module) *constants {
	all := new(constants)
	for c := range ir.Const(m.NumConsts()) {
		switch info := m.Const(c); {
		case info.Kind != ir.ConstScalar:
		case info.Type.IsInt():
			all.integers = append(all.integers, uint64(info.Type.SignExtend(info.Bits)))
		case info.Type.IsFloat():
			all.floats = append(all.floats, info.Type.Float(info.Bits))
		}
	}
	return all
}

// mix hashes two words, with the finalizer of SplitMix64.
func mix(a, b uint64) uint64 {
	x := a*0x9e3779b97f4a7c15 + b + 0x632be59bd9b4e019
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// fraction is in [0, 1).
func fraction(random uint64) float64 { return float64(random>>11) / (1 << 53) }

// leaf returns the value of type t that belongs to an identity.
func (in *inputs) leaf(m *ir.Module, t ir.Type, identity uint64) ir.Leaf {
	random := mix(in.seed, identity)
	awkward, borrowed := random%64 < in.awkward, 63-random%64 < in.borrowed
	l := ir.Leaf{Type: t, Word: mix(random, 0)}
	switch {
	case t == ir.Bool:
		l.Word %= 2
	case t.IsInt() && awkward:
		l.Word = [...]uint64{t.Mask(), -(l.Word >> 61), t.SignBit(), t.SignBit() - 1, l.Word, l.Word, l.Word, l.Word >> 48}[random>>6%8] & t.Mask()
	case t.IsInt() && borrowed && len(in.integers) > 0:
		l.Word = in.integers[l.Word%uint64(len(in.integers))] & t.Mask()
	case t.IsInt() && in.uneven:
		l.Word = (in.least + l.Word%in.span>>(random>>6%uint64(bits.Len64(in.span)))) & t.Mask()
	case t.IsFloat() && borrowed && len(in.floats) > 0 && in.tolerance == 0:
		l.Word = t.FloatBits(in.floats[l.Word%uint64(len(in.floats))])
	case t.IsInt():
		l.Word = (in.least + l.Word%in.span) & t.Mask()
	case t.IsFloat() && awkward && in.tolerance == 0:
		l.Word = awkwardFloat(t, l.Word)
	case t.IsFloat():
		l.Word = t.FloatBits(in.low + float64((in.high-in.low)*fraction(l.Word)))
	case m.Kind(t) == ir.KindPointer:
		return interp.Address(t, l.Word>>40<<10)
	}
	return l
}

func awkwardFloat(t ir.Type, random uint64) uint64 {
	switch i := random % uint64(len(awkwardFloats)+4); i {
	case 0, 1:
		return t.SignBit()
	case 2:
		return t.FloatBits(math.NaN())
	case 3:
		return t.FloatBits(math.Inf(1)) | random&t.SignBit()
	default:
		return t.FloatBits(awkwardFloats[i-4])
	}
}

func isNaN(l ir.Leaf) bool { return l.Type.IsFloat() && math.IsNaN(l.Type.Float(l.Word)) }

// matches reports whether the second module may give got where the first gives want.
func (in *inputs) matches(want, got ir.Leaf) bool {
	if want.Undefined || want.Word == got.Word {
		return true
	}
	if !want.Type.IsFloat() {
		return false
	}
	x, y := want.Type.Float(want.Word), want.Type.Float(got.Word)
	if in.tolerance == 0 {
		return math.IsNaN(x) && math.IsNaN(y)
	}
	tolerance := in.tolerance
	if want.Type == ir.F16 { // a few roundings
		tolerance = max(tolerance, 1.0/128)
	}
	return math.IsNaN(x) || math.IsInf(x, 0) || !math.IsInf(y, 0) && math.Abs(x-y) <= tolerance*max(math.Abs(x), math.Abs(y), 1)
}

func show(l ir.Leaf) string {
	switch {
	case l.Undefined:
		return "undefined"
	case l.Type == ir.Bool:
		return fmt.Sprint(l.Word != 0)
	case l.Type == ir.F64:
		return fmt.Sprint(l.Type.Float(l.Word))
	case l.Type.IsFloat():
		return fmt.Sprint(float32(l.Type.Float(l.Word)))
	case l.Type.IsSigned():
		return fmt.Sprint(l.Type.SignExtend(l.Word))
	case l.Type.IsInt():
		return fmt.Sprint(l.Word)
	}
	return fmt.Sprintf("handle %#x", l.Word)
}
