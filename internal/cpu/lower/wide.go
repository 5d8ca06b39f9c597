package lower

// A scalar of 64 bits is two words, so phis, memory and shapes need to know nothing
// of it, and the optimizer drops a high word that is unused or known. This file has
// that representation, and the integer ops on it.

import (
	"math"

	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

func isWide(t ir.Type) bool { return t.IsScalar() && t.Bits() == 64 }

// pair is the words of a wide scalar. A leaf holds both handles, the low one in its low half.
type pair struct{ low, high ir.Value }

func pairOf(leaf ir.Leaf) pair { return pair{ir.Value(leaf.Word), ir.Value(leaf.Word >> 32)} }

func (p pair) leaf(t ir.Type) ir.Leaf {
	return ir.Leaf{Type: t, Word: uint64(p.low) | uint64(p.high)<<32}
}

// wordsOf returns the one or two lowered values of a leaf.
func wordsOf(leaf ir.Leaf) []ir.Value {
	p := pairOf(leaf)
	words := []ir.Value{p.low, p.high}
	if p.high == 0 {
		return words[:1]
	}
	return words
}

// leafOf is the inverse of wordsOf.
func leafOf(t ir.Type, words ...ir.Value) ir.Leaf {
	if len(words) == 1 {
		return pair{low: words[0]}.leaf(t)
	}
	return pair{words[0], words[1]}.leaf(t)
}

// mapWords does the same to each word of a leaf.
func (l *lowering) mapWords(leaf ir.Leaf, change func(ir.Value) ir.Value) ir.Leaf {
	p := pairOf(leaf)
	if p.low = change(p.low); isWide(leaf.Type) {
		p.high = change(p.high)
	}
	return p.leaf(leaf.Type)
}

// words counts the words of a type in memory that has no explicit layout.
func (l *lowering) words(t ir.Type) uint64 {
	m := l.source.Module
	leaves := m.Leaves(t)
	switch {
	case isWide(l.plain(t)):
		return 2
	case !m.IsComposite(t) || leaves == 0 || leaves > maxUint32: // the last is past every limit as it is
		return leaves
	case l.sizes[t] == 0:
		parts, _ := m.NumParts(t)
		l.sizes[t] = l.wordsBefore(t, uint32(parts))
	}
	return l.sizes[t]
}

// wordsBefore counts the words of the first parts of a composite.
func (l *lowering) wordsBefore(t ir.Type, parts uint32) (words uint64) {
	info := l.source.Module.Type(t)
	if info.Kind != ir.KindStruct {
		return uint64(parts) * l.words(info.Elem)
	}
	for _, member := range info.Members[:parts] {
		words += l.words(member.Type)
	}
	return words
}

// index returns an integer of the source as a word of the same signedness, or the nearest that there is.
func (l *lowering) index(v ir.Value) ir.Value {
	t, low := l.source.Type(v), l.scalar(v)
	switch {
	case l.err != nil, !isWide(t) && !t.IsSigned():
		return low
	case !isWide(t):
		return l.signExtend(t, low)
	}
	x := pairOf(l.leavesOf(v)[0])
	if !t.IsSigned() {
		return l.pick(l.test(ir.OpIEq, x.high, l.word(0)), low, l.word(maxUint32))
	}
	if l.Op(x.high) == ir.OpAShr && l.Arg(x.high, 0) == low && l.Arg(x.high, 1) == l.word(31) {
		return low
	}
	return l.pick(l.test(ir.OpIEq, x.high, l.signOf(low)), low, l.withWord(ir.OpXor, l.signOf(x.high), math.MaxInt32))
}

// caseNumber turns a wide selector into the place of its case, counted from 1, and renumbers the cases.
func (l *lowering) caseNumber(selector pair, cases []ir.Case) ir.Value {
	number := l.word(0)
	for i := range cases {
		number = l.pick(l.equalPairs(selector, l.constantPair(cases[i].Value)), l.word(uint32(i+1)), number)
		cases[i].Value = uint64(i + 1)
	}
	return number
}

func (l *lowering) constantPair(bits uint64) pair {
	return pair{l.word(uint32(bits)), l.word(uint32(bits >> 32))}
}

func (l *lowering) integer(op ir.Op, a, b ir.Value) ir.Value { return l.op(op, ir.U32, a, b) }
func (l *lowering) test(op ir.Op, a, b ir.Value) ir.Value    { return l.op(op, ir.Bool, a, b) }
func (l *lowering) not(a ir.Value) ir.Value                  { return l.op(ir.OpNot, l.Type(a), a) }
func (l *lowering) signOf(a ir.Value) ir.Value               { return l.withWord(ir.OpAShr, a, 31) }
func (l *lowering) isNegative(x pair) ir.Value               { return l.test(ir.OpSLt, x.high, l.word(0)) }

func (l *lowering) pick(cond, yes, no ir.Value) ir.Value {
	switch holds, known := l.ScalarBits(cond); {
	case !known:
		return l.Emit(ir.OpSelect, l.Type(yes), cond, yes, no)
	case holds != 0:
		return yes
	}
	return no
}

func (l *lowering) pickPair(cond ir.Value, yes, no pair) pair {
	return pair{l.pick(cond, yes.low, no.low), l.pick(cond, yes.high, no.high)}
}

// extend widens a word.
func (l *lowering) extend(x ir.Value, signed bool) pair {
	if signed {
		return pair{x, l.signOf(x)}
	}
	return pair{x, l.word(0)}
}

// wide emits a primitive of integers whose result, or whose first argument, is wide.
func (l *lowering) wide(op ir.Op, t ir.Type, a, b ir.Leaf) ir.Leaf {
	x, y, signed := pairOf(a), pairOf(b), op != ir.OpUConvert
	var word ir.Value
	switch {
	case !isWide(a.Type): // a conversion, or a count of bits
		word = ir.Value(l.machine().Apply(op, ir.I32, a, b, ir.Leaf{}).Word)
	case t == ir.Bool:
		return leafOf(t, l.wideTest(op, x, y))
	case op == ir.OpUConvert, op == ir.OpSConvert:
		return l.truncate(t, x)
	case op == ir.OpBitCount:
		word = l.add(l.bitCount(x.low), l.bitCount(x.high))
	case op == ir.OpFindUMSB:
		word = l.highestOfPair(x)
	case op == ir.OpFindSMSB:
		word = l.highestOfPair(l.bitwise(ir.OpXor, x, pair{l.signOf(x.high), l.signOf(x.high)}))
	case op == ir.OpFindLSB:
		word = l.highestOfPair(l.bitwise(ir.OpAnd, x, l.negatePair(x)))
	default:
		return l.wideInteger(op, x, y).leaf(t)
	}
	return l.truncate(t, l.extend(word, signed))
}

// truncate keeps as much of x as an integer type holds.
func (l *lowering) truncate(t ir.Type, x pair) ir.Leaf {
	switch {
	case isWide(t):
		return x.leaf(t)
	case isNarrow(t):
		return leafOf(t, l.withWord(ir.OpAnd, x.low, uint32(t.Mask())))
	}
	return leafOf(t, x.low)
}

func (l *lowering) highestOfPair(x pair) ir.Value {
	inLow := l.test(ir.OpIEq, x.high, l.word(0))
	return l.add(l.highestBit(l.pick(inLow, x.low, x.high)), l.pick(inLow, l.word(0), l.word(32)))
}

func (l *lowering) wideTest(op ir.Op, x, y pair) ir.Value {
	xor := func(a, b ir.Value) ir.Value { return l.integer(ir.OpXor, a, b) }
	signClear := func(a, b ir.Value) ir.Value { return l.test(ir.OpSLe, l.word(0), l.integer(ir.OpAnd, a, b)) }
	switch op {
	case ir.OpIEq:
		return l.equalPairs(x, y)
	case ir.OpINe:
		return l.not(l.equalPairs(x, y))
	case ir.OpULt, ir.OpSLt:
		return l.lessPair(op, x, y)
	case ir.OpULe:
		return l.not(l.lessPair(ir.OpULt, y, x))
	case ir.OpSLe:
		return l.not(l.lessPair(ir.OpSLt, y, x))
	case ir.OpSAddFits:
		sum := l.addPairs(x, y).high
		return signClear(xor(x.high, sum), xor(y.high, sum))
	case ir.OpSSubFits:
		return signClear(xor(x.high, y.high), xor(x.high, l.subtractPairs(x, y).high))
	case ir.OpSMulFits:
		sign := l.signOf(l.multiplyPairs(x, y).high)
		return l.equalPairs(l.wideInteger(ir.OpSMulHi, x, y), pair{sign, sign})
	case ir.OpUAddFits:
		return l.wideTest(ir.OpULe, x, l.addPairs(x, y))
	}
	return l.equalPairs(l.upperProduct(x, y), l.constantPair(0))
}

func (l *lowering) equalPairs(x, y pair) ir.Value {
	return l.both(l.test(ir.OpIEq, x.low, y.low), l.test(ir.OpIEq, x.high, y.high))
}

// lessPair compares by OpULt or OpSLt.
func (l *lowering) lessPair(op ir.Op, x, y pair) ir.Value {
	return l.test(ir.OpOr, l.test(op, x.high, y.high), l.both(l.test(ir.OpIEq, x.high, y.high), l.test(ir.OpULt, x.low, y.low)))
}

func (l *lowering) wideInteger(op ir.Op, x, y pair) pair {
	switch op {
	case ir.OpIAdd:
		return l.addPairs(x, y)
	case ir.OpISub:
		return l.subtractPairs(x, y)
	case ir.OpINeg:
		return l.negatePair(x)
	case ir.OpIMul:
		return l.multiplyPairs(x, y)
	case ir.OpUMulHi:
		return l.upperProduct(x, y)
	case ir.OpSMulHi: // a negative factor was read as 2^64 too large
		zero := l.constantPair(0)
		return l.subtractPairs(l.upperProduct(x, y), l.addPairs(l.pickPair(l.isNegative(x), y, zero), l.pickPair(l.isNegative(y), x, zero)))
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem, ir.OpSMod:
		return l.dividePairs(op, x, y)
	case ir.OpUMin:
		return l.pickPair(l.lessPair(ir.OpULt, x, y), x, y)
	case ir.OpUMax:
		return l.pickPair(l.lessPair(ir.OpULt, x, y), y, x)
	case ir.OpSMin:
		return l.pickPair(l.lessPair(ir.OpSLt, x, y), x, y)
	case ir.OpSMax:
		return l.pickPair(l.lessPair(ir.OpSLt, x, y), y, x)
	case ir.OpSAbs:
		return l.negateIf(l.isNegative(x), x)
	case ir.OpNot:
		return pair{l.not(x.low), l.not(x.high)}
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		return l.shiftPair(op, x, y.low)
	case ir.OpBitReverse:
		return pair{l.bitReverse(x.high), l.bitReverse(x.low)}
	case ir.OpAnd, ir.OpOr, ir.OpXor:
		return l.bitwise(op, x, y)
	}
	panic("lower: no wide form of " + op.String())
}

func (l *lowering) bitwise(op ir.Op, x, y pair) pair {
	return pair{l.integer(op, x.low, y.low), l.integer(op, x.high, y.high)}
}

// belowMask is -1 if a is below b and otherwise 0, which is what a comparison leaves in a vector.
func (l *lowering) belowMask(a, b ir.Value) ir.Value {
	return l.pick(l.test(ir.OpULt, a, b), l.word(maxUint32), l.word(0))
}

func (l *lowering) addPairs(x, y pair) pair {
	low := l.add(x.low, y.low)
	return pair{low, l.integer(ir.OpISub, l.add(x.high, y.high), l.belowMask(low, y.low))}
}

func (l *lowering) subtractPairs(x, y pair) pair {
	return pair{l.integer(ir.OpISub, x.low, y.low), l.add(l.integer(ir.OpISub, x.high, y.high), l.belowMask(x.low, y.low))}
}

func (l *lowering) negatePair(x pair) pair              { return l.subtractPairs(l.constantPair(0), x) }
func (l *lowering) negateIf(cond ir.Value, x pair) pair { return l.pickPair(cond, l.negatePair(x), x) }

func (l *lowering) fullProduct(a, b ir.Value) pair {
	return pair{l.integer(ir.OpIMul, a, b), l.integer(ir.OpUMulHi, a, b)}
}

func (l *lowering) multiplyPairs(x, y pair) pair {
	p := l.fullProduct(x.low, y.low)
	return pair{p.low, l.add(p.high, l.add(l.integer(ir.OpIMul, x.low, y.high), l.integer(ir.OpIMul, x.high, y.low)))}
}

// upperProduct is the upper 64 bits of an unsigned product. No sum in it can overflow.
func (l *lowering) upperProduct(x, y pair) pair {
	plus := func(p pair, word ir.Value) pair { return l.addPairs(p, l.extend(word, false)) }
	first := plus(l.fullProduct(x.high, y.low), l.integer(ir.OpUMulHi, x.low, y.low))
	second := plus(l.fullProduct(x.low, y.high), first.low)
	return plus(plus(l.fullProduct(x.high, y.high), first.high), second.high)
}

// shiftPair shifts by the count modulo 32, and then moves a word if bit 5 of the count is set.
func (l *lowering) shiftPair(op ir.Op, x pair, count ir.Value) pair {
	// crossing is the bits that leave a word for the other. It takes two steps, as they may come to 32.
	crossing := func(back ir.Op, from ir.Value) ir.Value {
		if n, known := l.ScalarBits(count); known && n%32 == 0 {
			return l.word(0)
		} else if known {
			return l.withWord(back, from, 32-uint32(n%32))
		}
		return l.integer(back, l.withWord(back, from, 1), l.not(count))
	}
	far, near, fill := l.test(ir.OpINe, l.withWord(ir.OpAnd, count, 32), l.word(0)), l.withWord(ir.OpAnd, count, 31), l.word(0)
	if op == ir.OpShl {
		low := l.integer(op, x.low, near)
		return l.pickPair(far, pair{fill, low}, pair{low, l.integer(ir.OpOr, l.integer(op, x.high, near), crossing(ir.OpLShr, x.low))})
	}
	if op == ir.OpAShr {
		fill = l.signOf(x.high)
	}
	high := l.integer(op, x.high, near)
	return l.pickPair(far, pair{high, fill}, pair{l.integer(ir.OpOr, l.integer(ir.OpLShr, x.low, near), crossing(ir.OpShl, x.high)), high})
}

func (l *lowering) dividePairs(op ir.Op, x, y pair) pair {
	zero, dividend, divisor := l.constantPair(0), x, y
	signed := op != ir.OpUDiv && op != ir.OpURem
	if signed {
		dividend, divisor = l.wideInteger(ir.OpSAbs, x, zero), l.wideInteger(ir.OpSAbs, y, zero)
	}
	quotient, rest := l.divideUnsigned(dividend, divisor)
	if signed {
		opposite := l.isNegative(l.bitwise(ir.OpXor, x, y))
		quotient, rest = l.negateIf(opposite, quotient), l.negateIf(l.isNegative(x), rest)
		if op == ir.OpSMod {
			rest = l.pickPair(l.both(opposite, l.not(l.equalPairs(rest, zero))), l.addPairs(rest, y), rest)
		}
	}
	if op == ir.OpUDiv || op == ir.OpSDiv {
		return l.pickPair(l.equalPairs(y, zero), l.constantPair(math.MaxUint64), quotient)
	}
	return rest
}

// divideUnsigned multiplies twice by a float64 reciprocal that is surely too small.
// The first estimate lacks less than 2^16, and the second at most 1. For a divisor
// of zero only the remainder is right.
func (l *lowering) divideUnsigned(x, y pair) (quotient, rest pair) {
	if zero := l.word(0); x.high == zero && y.high == zero {
		return pair{l.integer(ir.OpUDiv, x.low, y.low), zero}, pair{l.integer(ir.OpURem, x.low, y.low), zero}
	}
	reciprocal := l.onDoubles(mir.DoubleDiv, l.double(1-0x1p-50), l.pairToDouble(y, false))
	estimate := func(x pair) pair {
		return l.onDoubles(mir.DoubleTrunc, l.onDoubles(mir.DoubleMul, l.pairToDouble(x, false), reciprocal))
	}
	quotient = l.wholeToPair(estimate(x))
	rest = l.subtractPairs(x, l.multiplyPairs(quotient, y))
	more := l.extend(l.wholeToWord(estimate(rest)), false)
	rest = l.subtractPairs(rest, l.multiplyPairs(more, y))
	done := l.lessPair(ir.OpULt, rest, y)
	more.low = l.add(more.low, l.pick(done, l.word(0), l.word(1)))
	return l.addPairs(quotient, more), l.pickPair(done, rest, l.subtractPairs(rest, y))
}
