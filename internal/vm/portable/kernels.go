package portable

// The loops over a batch. Those that choose work on bits, which Go compiles without a
// branch: one particle says little about the next.

import (
	"math"
	"unsafe"

	"github.com/weft/weft/internal/fmath"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/lane"
)

// kernel fills d from arguments that are at least as long. Any of them may be d itself.
type kernel func(d, a, b, c []float32)

const (
	signBit = 1 << 31
	oneBits = 0x3f800000
)

var kernels = [ir.NumOps]kernel{
	ir.OpFAdd: add, ir.OpFSub: subtract, ir.OpFMul: multiply, ir.OpFma: fusedMultiplyAdd, ir.OpFMin: least, ir.OpFMax: greatest,

	ir.OpFDiv:      func(d, a, b, _ []float32) { each(d, a, b, func(x, y float32) float32 { return x / y }) },
	ir.OpSqrt:      func(d, a, _, _ []float32) { eachOne(d, a, lane.Sqrt) },
	ir.OpFloor:     func(d, a, _, _ []float32) { eachOne(d, a, lane.Floor) },
	ir.OpCeil:      func(d, a, _, _ []float32) { eachOne(d, a, lane.Ceil) },
	ir.OpTrunc:     func(d, a, _, _ []float32) { eachOne(d, a, lane.Trunc) },
	ir.OpRoundEven: func(d, a, _, _ []float32) { eachOne(d, a, lane.RoundToEven) },
	ir.OpFNeg:      func(d, a, _, _ []float32) { eachOne(words(d), words(a), func(x uint32) uint32 { return x ^ signBit }) },
	ir.OpFAbs:      func(d, a, _, _ []float32) { eachOne(words(d), words(a), func(x uint32) uint32 { return x &^ signBit }) },
	ir.OpSToF:      func(d, a, _, _ []float32) { eachOne(d, integers(a), func(x int32) float32 { return float32(x) }) },

	ir.OpFLt:      func(d, a, b, _ []float32) { each(words(d), a, b, func(x, y float32) uint32 { return truth(x < y) }) },
	ir.OpFLe:      func(d, a, b, _ []float32) { each(words(d), a, b, func(x, y float32) uint32 { return truth(x <= y) }) },
	ir.OpFEq:      func(d, a, b, _ []float32) { each(words(d), a, b, func(x, y float32) uint32 { return truth(x == y) }) },
	ir.OpFUnordNe: func(d, a, b, _ []float32) { each(words(d), a, b, func(x, y float32) uint32 { return truth(x != y) }) },

	ir.OpIAdd: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x + y })
	},
	ir.OpISub: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x - y })
	},
	ir.OpIMul: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x * y })
	},
	ir.OpAnd: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x & y })
	},
	ir.OpOr: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x | y })
	},
	ir.OpXor: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x ^ y })
	},
	ir.OpShl: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x << (y % 32) })
	},
	ir.OpLShr: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return x >> (y % 32) })
	},
	ir.OpIEq: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return truth(x == y) })
	},
	ir.OpULt: func(d, a, b, _ []float32) {
		each(words(d), words(a), words(b), func(x, y uint32) uint32 { return truth(x < y) })
	},
	ir.OpUMulHi: func(d, a, b, _ []float32) { each(words(d), words(a), words(b), highProduct) },

	ir.OpAShr: func(d, a, b, _ []float32) {
		each(integers(d), integers(a), integers(b), func(x, y int32) int32 { return x >> (y & 31) })
	},
	ir.OpSMin: func(d, a, b, _ []float32) {
		each(integers(d), integers(a), integers(b), func(x, y int32) int32 { return min(x, y) })
	},
	ir.OpSMax: func(d, a, b, _ []float32) {
		each(integers(d), integers(a), integers(b), func(x, y int32) int32 { return max(x, y) })
	},
	ir.OpSLt: func(d, a, b, _ []float32) {
		each(words(d), integers(a), integers(b), func(x, y int32) uint32 { return truth(x < y) })
	},
}

// each and eachOne are small enough to be inlined, and then so is f.
func each[From, To any](d []To, a, b []From, f func(x, y From) To) {
	a, b = a[:len(d)], b[:len(d)]
	for i := range d {
		d[i] = f(a[i], b[i])
	}
}

func eachOne[From, To any](d []To, a []From, f func(From) To) {
	for i, x := range a[:len(d)] {
		d[i] = f(x)
	}
}

func words(column []float32) []uint32   { return *(*[]uint32)(unsafe.Pointer(&column)) }
func floats(column []uint32) []float32  { return *(*[]float32)(unsafe.Pointer(&column)) }
func integers(column []float32) []int32 { return *(*[]int32)(unsafe.Pointer(&column)) }

func highProduct(x, y uint32) uint32 { return uint32(uint64(x) * uint64(y) >> 32) }

func truth(holds bool) (bits uint32) {
	if holds {
		bits = oneBits
	}
	return bits
}

func duplicate(d, a, _, _ []float32) { copy(d, a) }

func least(d, a, b, _ []float32)    { chooseByLess(d, b, a, b, a) }
func greatest(d, a, b, _ []float32) { chooseByLess(d, a, b, b, a) }

// chooseByLess computes x < y ? yes : no.
func chooseByLess(d, x, y, yes, no []float32) {
	out, y, first, second := words(d), y[:len(d)], words(yes)[:len(d)], words(no)[:len(d)]
	for i, x := range x[:len(d)] {
		picked, other := second[i], first[i]
		if x < y[i] {
			picked = other
		}
		out[i] = picked
	}
}

func choose(d, a, b, c []float32) {
	out, yes, no := words(d), words(b)[:len(d)], words(c)[:len(d)]
	for i, cond := range words(a)[:len(d)] {
		picked, other := no[i], yes[i]
		if cond<<1 != 0 {
			picked = other
		}
		out[i] = picked
	}
}

// fusedMultiplyAdd rounds once. The product is exact in float64, and rounding the sum twice
// goes wrong only if the first lands on a tie of the second, or among the denormals.
func fusedMultiplyAdd(d, a, b, c []float32) {
	const (
		tie         = 1 << 28
		leastNormal = (1023 - 126) << 52
	)
	a, b, c = a[:len(d)], b[:len(d)], c[:len(d)]
	for i := 0; i < len(d); i++ {
		for ; i < len(d); i++ { // with no call in it, this loop keeps all in registers
			sum := float64(a[i])*float64(b[i]) + float64(c[i])
			if bits := math.Float64bits(sum); bits&(2*tie-1) == tie || bits<<1-1 < leastNormal<<1 {
				break
			}
			d[i] = float32(sum)
		}
		if i < len(d) {
			d[i] = fmath.FMA32(a[i], b[i], c[i])
		}
	}
}

func draw(d, keys, number, _ []float32) {
	n := words(number)[0]
	eachOne(d, words(keys), func(key uint32) float32 { return vm.Draw(key, n) })
}

func noise1(d, x, _, _ []float32) { eachOne(d, x, lane.Noise1) }

func noise2(d, x, y, _ []float32) {
	each(d, x, y, func(x, y float32) float32 { return lane.Noise2(lane.V2(x, y)) })
}

func noise3(d, x, y, z []float32) {
	for i := range d {
		d[i] = lane.Noise3(lane.V3(x[i], y[i], z[i]))
	}
}

func fill(d []float32, x float32) {
	for i := range d {
		d[i] = x
	}
}

func storeFlags(d []uint8, flags []float32) {
	eachOne(d, words(flags), func(flag uint32) uint8 { return uint8(flag >> 29) })
}

func particleKeys(d, ids, stepKey, _ []float32) {
	key := words(stepKey)[0]
	eachOne(words(d), words(ids), func(id uint32) uint32 { return vm.ParticleKey(key, id) })
}

func readRows(d, rows []float32, rowWords, word int, emitters []uint32) {
	d, count := d[:len(emitters)], uint32(len(rows)/rowWords)
	for i, emitter := range emitters {
		if emitter < count {
			d[i] = rows[int(emitter)*rowWords+word]
		} else {
			d[i] = 0
		}
	}
}
