package lower

// Accesses through buffer device addresses. Each scalar must be aligned, and inside
// one of the dispatch's regions, which the directory lists in order.
//
// Nearly always the whole value is in the region of the pointer's base, which is
// mostly uniform. One comparison of the index tests that, and the access is then
// like one to any buffer. Lanes that fail the test take a second way, which looks for
// the address itself, and tries each scalar in every region that the value touches.

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// scalarAccess emits the access to scalar i of a value. Its result is zero where the
// place is not valid, and has no type if there is none.
type scalarAccess func(i int, at place, t ir.Type) ir.Leaf

// footprint is where the scalars of a value lie, from its address on.
type footprint struct {
	scalars         []pointer
	extent          uint64
	unit, alignment uint32 // the sizes of its smallest access and its largest scalar
	regular         bool   // each scalar is aligned if the address has that alignment
}

// searchKey names a search whose result is at hand for the rest of a block of the source.
type searchKey struct {
	address pair
	block   ir.Block
}

func (l *lowering) footprintOf(p pointer) footprint {
	f := footprint{unit: 4, alignment: 1, regular: true}
	p.offset = 0
	l.eachScalar(p, func(scalar pointer) {
		size := sizeOf(scalar.pointee)
		f.scalars, f.extent = append(f.scalars, scalar), max(f.extent, scalar.offset+uint64(size))
		f.unit, f.alignment, f.regular = min(f.unit, size), max(f.alignment, size), f.regular && scalar.offset%uint64(size) == 0
	})
	return f
}

// throughAddress makes an access to each scalar that p points to, and returns the results.
func (l *lowering) throughAddress(p pointer, access scalarAccess) []ir.Leaf {
	f := l.footprintOf(p)
	if l.err != nil || len(f.scalars) == 0 {
		return nil
	}
	if f.unit < 4 {
		l.needs.Regions.Narrow = true
	}
	if !f.regular || f.extent >= maxOffset/2 {
		return l.inAnyRegion(l.sum(p), f, access)
	}
	results, fits := l.inRegionOfBase(p, f, access)
	l.ownBlock()
	elsewhere, merge := l.NewBlock(), l.NewBlock()
	l.Block(l.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	l.Branch(fits, merge, elsewhere)
	l.At = elsewhere
	others := l.inAnyRegion(l.sum(p), f, access)
	l.Jump(merge)
	l.At = merge
	for i := range results {
		results[i] = joinWords(results[i], others[i], func(usual, other ir.Value) ir.Value { return l.Emit(ir.OpPhi, l.Type(usual), usual, other) })
	}
	return results
}

// joinWords makes a leaf from the words of two. One that has no type has no words.
func joinWords(a, b ir.Leaf, join func(a, b ir.Value) ir.Value) ir.Leaf {
	if a.Type == ir.Void {
		return a
	}
	words := wordsOf(a)
	for i, other := range wordsOf(b) {
		words[i] = join(words[i], other)
	}
	return leafOf(a.Type, words...)
}

// inRegionOfBase makes the accesses in the lanes where all of them fit that region.
func (l *lowering) inRegionOfBase(p pointer, f footprint, access scalarAccess) (results []ir.Leaf, fits ir.Value) {
	entry := l.likelyRegion(p.base)
	if p.offset >= maxOffset/2 || p.offset%uint64(f.alignment) != 0 {
		p.base, p.offset = l.addPairs(p.base, l.constantPair(p.offset)), 0
	}
	if slices.ContainsFunc(p.terms, func(t term) bool { return t.stride%f.alignment != 0 }) {
		p.base, p.offset, p.terms = l.sum(p), 0, nil
	}
	first, fits := l.unitsFrom(entry, p.base, f.unit, f.alignment)
	count, needed := l.unitsIn(entry, f.unit), uint32(p.offset+f.extent)/f.unit
	after := l.integer(ir.OpISub, count, first)
	fits = l.both(l.both(fits, l.test(ir.OpULe, first, count)), l.test(ir.OpULe, l.word(needed), after))
	scaled := func(size uint32) ir.Value {
		total := l.word(0)
		for _, t := range p.terms {
			total = l.add(total, l.withWord(ir.OpIMul, t.index, t.stride/size))
		}
		return total
	}
	// The terms may add up to less than room.
	switch room := l.pick(fits, l.withWord(ir.OpISub, after, needed-1), l.word(0)); len(p.terms) {
	case 0:
	case 1:
		step := p.terms[0].stride / f.unit
		fits = l.test(ir.OpULt, p.terms[0].index, l.withWord(ir.OpUDiv, l.withWord(ir.OpIAdd, room, step-1), step))
	default:
		fits = l.test(ir.OpULt, scaled(f.unit), room)
		for _, t := range p.terms { // or else their sum could wrap
			fits = l.both(fits, l.test(ir.OpULt, t.index, l.word(maxUint32/uint32(len(p.terms))/(t.stride/f.unit))))
		}
	}
	for i, scalar := range f.scalars {
		at := placeIn(entry, scalar.pointee, fits)
		at.index, at.Offset = l.add(l.withWord(ir.OpUDiv, first, at.Scale/f.unit), scaled(at.Scale)), uint32(p.offset+scalar.offset)
		results = append(results, access(i, at, scalar.pointee))
	}
	return results, fits
}

// placeIn returns a place that lacks only its index, which counts words or narrower scalars.
func placeIn(entry ir.Value, t ir.Type, valid ir.Value) place {
	size := min(sizeOf(t), 4)
	return place{Address: ir.Address{Space: ir.SpaceBuffer, Narrow: uint8(size % 4), Scale: size}, valid: valid, entry: entry}
}

func (l *lowering) regionHead(word uint32) ir.Value {
	return l.listHead(frame.List{Kind: frame.RegionList}, word)
}

func (l *lowering) regionStart(entry ir.Value) pair {
	return pair{l.directoryWord(entry, frame.RegionLow), l.directoryWord(entry, frame.RegionHigh)}
}

// unitsIn is the size of a region, in units of 1, 2 or 4 bytes.
func (l *lowering) unitsIn(entry ir.Value, unit uint32) ir.Value {
	if unit == 4 {
		return l.directoryWord(entry, frame.EntryWords)
	}
	return l.withWord(ir.OpUDiv, l.directoryWord(entry, frame.EntryBytes), unit)
}

// unitsFrom counts the units from the start of a region to an address. The count holds if the address is aligned and near enough.
func (l *lowering) unitsFrom(entry ir.Value, address pair, unit, alignment uint32) (units, holds ir.Value) {
	bytes, shift := l.subtractPairs(address, l.regionStart(entry)), uint32(bits.TrailingZeros32(unit))
	if units = bytes.low; shift > 0 {
		units = l.integer(ir.OpOr, l.withWord(ir.OpLShr, bytes.low, shift), l.withWord(ir.OpShl, bytes.high, 32-shift))
	}
	lost := l.integer(ir.OpOr, l.withWord(ir.OpLShr, bytes.high, shift), l.withWord(ir.OpAnd, bytes.low, alignment-1))
	return units, l.test(ir.OpIEq, lost, l.word(0))
}

// likelyRegion returns the entry of the region that an address is probably in. Where the
// address is one in the push constants, or that plus something, the runtime has looked already.
func (l *lowering) likelyRegion(address pair) ir.Value {
	const depth = 6
	if offsets := l.pushedTerms(nil, address.high, depth); len(offsets) == 1 && offsets[0] >= 4 {
		l.regionHead(frame.HeadFirst)
		return l.listHead(frame.List{Kind: frame.PushedRegion, Offset: offsets[0] - 4}, frame.HeadFirst)
	}
	key := searchKey{address, l.source.BlockOf(l.current)}
	if l.searches == nil {
		l.searches = map[searchKey]ir.Value{}
	}
	if l.searches[key] == 0 {
		l.searches[key] = l.searchRegions(address)
	}
	return l.searches[key]
}

// pushedTerms appends the offsets of the push constants that x is a sum of, with whatever else.
func (l *lowering) pushedTerms(offsets []uint32, x ir.Value, depth int) []uint32 {
	switch op := l.Op(x); {
	case depth == 0:
	case op == ir.OpIAdd:
		return l.pushedTerms(l.pushedTerms(offsets, l.Arg(x, 0), depth-1), l.Arg(x, 1), depth-1)
	case op == ir.OpISub:
		return l.pushedTerms(offsets, l.Arg(x, 0), depth-1)
	case op == ir.OpLoadAt:
		if at := l.Address(x); at.Space == ir.SpaceConstant && at.Buffer == frame.PushPart && l.Arg(x, 0) == l.word(0) {
			return append(offsets, at.Offset)
		}
	}
	return offsets
}

// searchRegions returns the entry of the last region that starts at or before an
// address. It is a binary search whose rounds are the same in all lanes.
func (l *lowering) searchRegions(address pair) ir.Value {
	first, all := l.regionHead(frame.HeadFirst), l.withWord(ir.OpIAdd, l.regionHead(frame.HeadCount), 1)
	l.ownBlock()
	header, after := l.At, l.NewBlock()
	entry, candidates := l.Emit(ir.OpPhi, ir.U32), l.Emit(ir.OpPhi, ir.U32)
	half := l.withWord(ir.OpLShr, candidates, 1)
	middle := l.add(entry, l.withWord(ir.OpIMul, half, frame.RegionSize))
	found, left := l.pick(l.lessPair(ir.OpULt, address, l.regionStart(middle)), entry, middle), l.integer(ir.OpISub, candidates, half)
	l.SetArgs(entry, first, found)
	l.SetArgs(candidates, all, left)
	l.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: after, Continue: header}
	l.Branch(l.test(ir.OpULt, l.word(1), left), header, after)
	l.At = after
	return found
}

// inAnyRegion is exact for any address. It starts at the region that the address is in or after, and goes round.
func (l *lowering) inAnyRegion(address pair, f footprint, access scalarAccess) []ir.Leaf {
	start := l.searchRegions(address)
	l.ownBlock()
	header, latch, after := l.At, l.NewBlock(), l.NewBlock()
	// carried returns a value that starts as zero, and takes x in the round in which a scalar is found.
	carried := func(found, x ir.Value) ir.Value {
		at := l.At
		l.At = header
		phi := l.Emit(ir.OpPhi, l.Type(x))
		l.At = at
		next := l.pick(found, x, phi)
		l.SetArgs(phi, l.constant(l.Type(x), 0), next)
		return next
	}
	entry := l.Emit(ir.OpPhi, ir.U32)
	l.ownBlock()
	results, addresses, reached := make([]ir.Leaf, len(f.scalars)), make([]pair, len(f.scalars)), make([]ir.Value, len(f.scalars))
	for i, scalar := range f.scalars {
		at, size := placeIn(entry, scalar.pointee, 0), sizeOf(scalar.pointee)
		addresses[i] = l.addPairs(address, l.constantPair(scalar.offset))
		at.index, at.valid = l.unitsFrom(entry, addresses[i], at.Scale, size)
		at.valid = l.both(at.valid, l.test(ir.OpULt, at.index, l.withWord(ir.OpAnd, l.unitsIn(entry, at.Scale), -(size/at.Scale))))
		result := access(i, at, scalar.pointee)
		results[i] = joinWords(result, result, func(x, _ ir.Value) ir.Value { return carried(at.valid, x) })
		if l.CheckBounds {
			reached[i] = carried(at.valid, at.valid)
		}
	}
	l.Jump(latch)
	l.At = latch
	first := l.regionHead(frame.HeadFirst)
	last := l.add(first, l.withWord(ir.OpIMul, l.regionHead(frame.HeadCount), frame.RegionSize))
	next := l.pick(l.test(ir.OpIEq, entry, last), first, l.withWord(ir.OpIAdd, entry, frame.RegionSize))
	l.SetArgs(entry, start, next)
	l.Block(header).Header = ir.Header{Construct: ir.Loop, Merge: after, Continue: latch}
	touched := l.lessPair(ir.OpULt, l.subtractPairs(l.regionStart(next), address), l.constantPair(f.extent))
	l.Branch(l.both(touched, l.test(ir.OpINe, next, start)), header, after)
	l.At = after
	for i, found := range reached {
		if found != 0 {
			l.check(launch.FaultAddress, found, addresses[i].low, addresses[i].high)
		}
	}
	return results
}
