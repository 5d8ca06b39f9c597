package mir

// Shuffles within each half of a vector, which every vector unit has, and what is made of them.

// Pattern is the Aux of a [VShuffle].
type Pattern int32

// The patterns. The comments give the words that a half takes from those of a and b.
const (
	LowWords  Pattern = iota // a0 b0 a1 b1
	HighWords                // a2 b2 a3 b3
	LowPairs                 // a0 a1 b0 b1
	HighPairs                // a2 a3 b2 b3
	EvenWords                // a0 a2 b0 b2
	OddWords                 // a1 a3 b1 b3
)

// Shuffle mixes the words of two vectors, in each half by itself.
func (b *Builder) Shuffle(p Pattern, x, y Value) Value {
	return b.Emit(Inst{Op: VShuffle, Class: Vector, Aux: int32(p)}, x, y)
}

func (f *Func) isShuffle(v Value, p Pattern) bool {
	return f.Op(v) == VShuffle && Pattern(f.Inst(v).Aux) == p
}

// Transpose works on the 4x4 words in each half. So where row i has four
// fields of lanes i and i+4, it gives one vector for each field, and back.
func (b *Builder) Transpose(in [4]Value) [4]Value {
	w, x := b.Shuffle(LowWords, in[0], in[1]), b.Shuffle(LowWords, in[2], in[3])
	y, z := b.Shuffle(HighWords, in[0], in[1]), b.Shuffle(HighWords, in[2], in[3])
	return [4]Value{b.Shuffle(LowPairs, w, x), b.Shuffle(HighPairs, w, x), b.Shuffle(LowPairs, y, z), b.Shuffle(HighPairs, y, z)}
}

// Pairs has two adjacent words for each lane: those of lanes 0, 1, 4, 5, and of 2, 3, 6, 7.
type Pairs [2]Value

// Unzip returns the first word of each pair, and the second.
func (b *Builder) Unzip(p Pairs) [2]Value {
	return [2]Value{b.Shuffle(EvenWords, p[0], p[1]), b.Shuffle(OddWords, p[0], p[1])}
}

// Zip is the inverse of [Builder.Unzip], and cancels it.
func (b *Builder) Zip(low, high Value) Pairs {
	if b.isShuffle(low, EvenWords) && b.isShuffle(high, OddWords) && Pairs(b.Args(low)) == Pairs(b.Args(high)) {
		return Pairs(b.Args(low))
	}
	l, lowKnown := b.SplatOf(low)
	h, highKnown := b.SplatOf(high)
	if lowKnown && highKnown {
		constant := b.VConst(Words{l, h, l, h, l, h, l, h})
		return Pairs{constant, constant}
	}
	first := b.Shuffle(LowWords, low, high)
	if (lowKnown || b.Op(low) == Broadcast) && (highKnown || b.Op(high) == Broadcast) {
		return Pairs{first, first}
	}
	return Pairs{first, b.Shuffle(HighWords, low, high)}
}

// OnDoubles zips the arguments of a [Numeric] on float64s, and has compute
// emit the op for four at a time. Between two such computations the shuffles cancel.
func (b *Builder) OnDoubles(args []Value, compute func(doubles []Value) Value) Pairs {
	var doubles [2][3]Value
	count := len(args) / 2
	for i := range count {
		zipped := b.Zip(args[2*i], args[2*i+1])
		doubles[0][i], doubles[1][i] = zipped[0], zipped[1]
	}
	return Pairs{compute(doubles[0][:count]), compute(doubles[1][:count])}
}
