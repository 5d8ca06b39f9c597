package lower

// Each scalar is accessed on its own, under a condition that keeps it in bounds.
// The vectorizer puts neighbours together again.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

const (
	// maxOffset keeps an address's constant part within an instruction's displacement.
	maxOffset = 1 << 28
	// maxUnrolledClear is the most words that are zeroed without a loop.
	maxUnrolledClear = 16
)

// place is where one scalar is.
type place struct {
	ir.Address
	index, valid ir.Value
	entry        ir.Value // of the directory, if the buffer is chosen at run time
}

// eachScalar visits the scalars that p points to, in the order of their leaves.
func (l *lowering) eachScalar(p pointer, visit func(pointer)) {
	m := l.source.Module
	if l.err != nil || m.Leaves(p.pointee) == 0 {
		return
	}
	if !m.IsComposite(p.pointee) {
		p.pointee = l.plain(p.pointee)
		visit(p)
		return
	}
	n, _ := m.NumParts(p.pointee)
	for i := range uint32(n) {
		l.eachScalar(l.part(p, i), visit)
	}
}

// sizeOf is the size of a scalar in a buffer.
func sizeOf(t ir.Type) uint32 {
	if t.IsInt() || t.IsFloat() {
		return uint32(t.Bits() / 8)
	}
	return 4
}

// locate fails for a scalar that is out of bounds whatever happens.
func (l *lowering) locate(p pointer) (at place, found bool) {
	if p.outside || p.offset >= launch.MaxBufferBytes {
		return at, false
	}
	at = place{Address: ir.Address{Space: p.space, Buffer: p.buffer}, index: l.word(0), valid: p.valid, entry: p.entry}
	if p.decorated && sizeOf(p.pointee) < 4 {
		at.Narrow = uint8(sizeOf(p.pointee))
	}
	terms, size := p.terms, at.Bytes()
	if p.element.stride != 0 {
		terms = append([]term{p.element.term}, terms...)
	}
	if p.offset%uint64(size) != 0 || slices.ContainsFunc(terms, func(t term) bool { return t.stride%size != 0 }) {
		l.fail("a %d-bit value in a buffer is not at a multiple of %d bytes", 8*size, size)
	}
	// One index keeps its own stride. Otherwise the index counts scalars.
	all := p.offset >= maxOffset || p.space == ir.SpaceBuffer && l.isRagged(p)
	if at.Scale = size; len(terms) == 1 && !all {
		at.index, at.Scale = terms[0].index, terms[0].stride
	} else {
		for i, t := range terms {
			if scaled := l.withWord(ir.OpIMul, t.index, t.stride/size); i == 0 {
				at.index = scaled
			} else {
				at.index = l.add(at.index, scaled)
			}
		}
	}
	if at.Offset = uint32(p.offset); all {
		at.index, at.Offset = l.withWord(ir.OpIAdd, at.index, uint32(p.offset/uint64(size))), 0
	}
	if p.space == ir.SpaceBuffer {
		l.boundByBuffer(p, &at)
	} else if p.decorated && p.space == ir.SpaceConstant {
		l.needPush(p.offset + p.reach + uint64(sizeOf(p.pointee)))
	}
	if at.valid == 0 {
		at.valid = l.constant(ir.Bool, 1)
	}
	return at, true
}

func (l *lowering) needPush(bytes uint64) {
	if bytes > maxConstantBytes {
		l.fail("the push constants take more than %d bytes", maxConstantBytes)
	}
	l.needs.PushBytes = max(l.needs.PushBytes, uint32(bytes+3)&^3)
}

// isRagged reports whether nothing is assumed of the size of p's buffer.
func (l *lowering) isRagged(p pointer) bool { return l.Ragged || p.entry != 0 }

// boundByBuffer keeps an access before the end of its buffer.
func (l *lowering) boundByBuffer(p pointer, at *place) {
	buffer, element, size := l.needsOf(p), p.element, at.Bytes()
	end, limit := p.offset+p.reach+uint64(sizeOf(p.pointee)), uint64(launch.MaxBufferBytes)
	scalars := func() ir.Value { return l.count(p, sizeOf(p.pointee)-size, size) } // a wide one needs the next word too
	below := func(index, limit ir.Value) { at.valid = l.both(at.valid, l.op(ir.OpULt, ir.Bool, index, limit)) }
	if at.Narrow != 0 {
		if buffer.Narrow, limit = true, launch.MaxNarrowBufferBytes; end > limit {
			l.fail("a buffer with 8- or 16-bit values may have at most %d bytes", limit)
		}
	}
	switch {
	case element.stride != 0 && end-element.start > uint64(element.stride):
		l.fail("the elements of a runtime array are larger than its stride of %d bytes", element.stride)
	case l.isRagged(p):
		if element.stride != 0 { // or else the index of the scalar could wrap
			below(element.index, l.word(uint32(limit/uint64(element.stride)+1)))
		}
		below(at.index, scalars())
	case element.declared > 1: // knowing of that many lets the optimizer drop most checks
		buffer.MinBytes = max(buffer.MinBytes, element.start+uint64(element.declared)*uint64(element.stride))
		below(element.index, l.withWord(ir.OpUMax, l.elements(p), element.declared))
	case element.stride != 0:
		below(element.index, l.elements(p))
	default:
		buffer.MinBytes = max(buffer.MinBytes, end)
	}
	if l.CheckBounds && element.stride != 0 {
		l.check(element.kind, at.valid, element.index, l.elements(p))
	} else if l.CheckBounds && l.isRagged(p) {
		l.check(launch.FaultUnsignedIndex, at.valid, at.index, scalars())
	}
}

func (l *lowering) check(kind launch.FaultKind, cond, a, b ir.Value) {
	if holds, known := l.ScalarBits(cond); !known || holds == 0 {
		l.needs.Checks = true
		l.EmitImm(ir.OpCheck, ir.Void, ir.Imm(kind), cond, a, b)
	}
}

func (l *lowering) access(op ir.Op, t ir.Type, at place, values ...ir.Value) ir.Value {
	args := append(append(make([]ir.Value, 0, 4), at.index, at.valid), values...)
	if at.entry != 0 {
		at.Buffer, at.Chosen, args = 0, true, append(args, at.entry)
	}
	return l.EmitImm(op, t, l.Module.AddAddress(at.Address), args...)
}

// usable reports whether p may be read, and written if that is asked. It checks the indices that p has noted.
func (l *lowering) usable(p pointer, write bool) bool {
	switch {
	case p.pointee == ir.Void:
		l.fail("null and undefined pointers are not supported")
	case write && p.readOnly:
		l.fail("it writes to memory that is read-only")
	case p.choosing:
		l.fail("an array of descriptors is loaded or stored as a whole")
	}
	for _, b := range p.bounds {
		l.check(b.kind, l.test(b.order, b.index, b.length), b.index, b.length)
	}
	return l.err == nil
}

func (l *lowering) load(p pointer) []ir.Leaf {
	if !l.usable(p, false) {
		return nil
	}
	leaves, next := l.newLeaves(p.pointee), 0
	if p.isAddress() {
		return l.throughAddress(p, func(_ int, at place, t ir.Type) ir.Leaf { return l.loadAt(at, t) })
	}
	l.eachScalar(p, func(scalar pointer) {
		leaves[next] = l.loadScalar(scalar)
		next++
	})
	return leaves
}

func (l *lowering) loadScalar(p pointer) ir.Leaf {
	t := p.pointee
	at, found := l.locate(p)
	switch {
	case !found:
		return l.machine().Const(t, 0)
	case p.builtIn == nil:
		return l.loadAt(at, t)
	case isWide(t):
		return leafOf(t, l.pickWord(p.builtIn[p.offset/4:], at), l.pickWord(p.builtIn[p.offset/4+1:], at))
	}
	return l.fromWord(t, l.pickWord(p.builtIn[p.offset/4:], at))
}

func (l *lowering) loadAt(at place, t ir.Type) ir.Leaf {
	if t == ir.F32 {
		return leafOf(t, l.access(ir.OpLoadAt, t, at))
	}
	bits := l.access(ir.OpLoadAt, ir.U32, at)
	if at.Offset += 4; isWide(t) {
		return leafOf(t, bits, l.access(ir.OpLoadAt, ir.U32, at))
	}
	return l.fromWord(t, bits)
}

// fromWord reads a word of memory as a scalar.
func (l *lowering) fromWord(t ir.Type, bits ir.Value) ir.Leaf {
	if t == ir.Bool {
		return leafOf(t, l.op(ir.OpINe, t, bits, l.word(0)))
	}
	return leafOf(t, l.as(lowered(t), bits))
}

// pickWord loads from a built-in.
func (l *lowering) pickWord(words []ir.Value, at place) ir.Value {
	if l.Op(at.index) == ir.OpConst && l.Op(at.valid) == ir.OpConst && at.index == l.word(0) {
		return words[0]
	}
	result, index := l.word(0), l.withWord(ir.OpIMul, at.index, at.Scale/4)
	for i, w := range words {
		result = l.op(ir.OpSelect, ir.U32, l.both(at.valid, l.op(ir.OpIEq, ir.Bool, index, l.word(uint32(i)))), w, result)
	}
	return result
}

func (l *lowering) store(p pointer, value ir.Value) {
	m := l.source.Module
	if c := l.source.ConstOf(value); !p.decorated && c != 0 && (m.IsZero(c) || m.Const(c).Kind == ir.ConstUndef) {
		l.clear(p)
		return
	}
	if m.Kind(p.pointee) == ir.KindPointer && !m.IsAddress(p.pointee) {
		l.fail("%s are not supported", describe(m, p.pointee))
	}
	l.storeLeaves(p, l.leavesOf(value))
}

func (l *lowering) storeLeaves(p pointer, leaves []ir.Leaf) {
	if !l.usable(p, true) {
		return
	}
	if p.isAddress() {
		l.throughAddress(p, func(i int, at place, _ ir.Type) ir.Leaf {
			l.storeAt(at, leaves[i])
			return ir.Leaf{}
		})
		return
	}
	l.eachScalar(p, func(scalar pointer) {
		if at, found := l.locate(scalar); found {
			l.storeAt(at, leaves[0])
		}
		leaves = leaves[1:]
	})
}

func (l *lowering) storeAt(at place, leaf ir.Leaf) {
	for _, value := range wordsOf(leaf) {
		if l.Type(value) == ir.Bool {
			value = l.op(ir.OpSelect, ir.U32, value, l.word(1), l.word(0))
		}
		l.access(ir.OpStoreAt, ir.Void, at, value)
		at.Offset += 4
	}
}

// clear zeroes memory that has no explicit layout.
func (l *lowering) clear(p pointer) {
	if !l.usable(p, true) {
		return
	}
	zero := func(p pointer) {
		if at, found := l.locate(p); found {
			l.access(ir.OpStoreAt, ir.Void, at, l.word(0))
		}
	}
	words := uint32(l.words(p.pointee))
	p.pointee = ir.U32
	if words > maxUnrolledClear {
		l.repeat(words, func(index ir.Value) {
			p.terms = append(p.terms[:len(p.terms):len(p.terms)], term{index: index, stride: 4})
			zero(p)
		})
		return
	}
	for range words {
		zero(p)
		p.offset += 4
	}
}
