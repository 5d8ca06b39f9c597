// Aliasing, finely. A place is a root and a path of indices, each of the form
// value*scale + offset. Two accesses of one place touch the same memory, and two
// whose paths differ somewhere only by an offset touch none in common. Both hold
// only while the values are the same: not from one round of a loop to the next.

package analysis

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
)

// Place names the memory that a pointer or a flat access leads to. 0 is none.
type Place uint32

// linearIndex is value*scale + offset, wrapped to the width of value. A constant has no value.
type linearIndex struct {
	value         ir.Value
	scale, offset uint64
}

type placeKey struct {
	parent  Place
	size    uint32 // of a flat access, in bytes; otherwise 0
	index   linearIndex
	address ir.Address
	chosen  ir.Value // names the buffer, if the address does not
}

type placeInfo struct {
	placeKey
	root    memoryRoot
	start   ir.Value // the pointer that the path starts from
	binding Place    // what the place is part of: its root, or one of an array of bindings
	typ     ir.Type
	depth   uint32
	inside  bool // every index is a constant within its array
}

// Accessed returns the place of a load or a store, through a pointer or flat.
func (mem *Memory) Accessed(v ir.Value) Place {
	f := mem.f
	switch f.Op(v) {
	case ir.OpLoadAt:
		return mem.flatPlace(v, f.Type(v))
	case ir.OpStoreAt:
		return mem.flatPlace(v, f.Type(f.Arg(v, 2)))
	}
	return mem.Pointee(f.Arg(v, 0))
}

func (mem *Memory) flatPlace(v ir.Value, t ir.Type) Place {
	key := placeKey{size: uint32(t.Bits() / 8), index: mem.linear(mem.f.Arg(v, 0)), address: mem.f.Address(v), chosen: mem.f.ChosenBuffer(v)}
	if t == ir.Bool { // no wider than a word
		key.size = 4
	}
	return mem.intern(placeInfo{placeKey: key, root: memoryRoot{regions: spaceRegions(key.address.Space)}})
}

func (mem *Memory) intern(info placeInfo) Place {
	if 2*len(mem.places) == len(mem.index) {
		mem.grow()
	}
	p := mem.find(&info.placeKey)
	if *p == 0 {
		if *p = Place(len(mem.places)); info.binding == 0 {
			info.binding = *p
		}
		mem.places = append(mem.places, info)
	}
	return *p
}

func (mem *Memory) grow() {
	room := max(2*len(mem.places), 32)
	if mem.places = slices.Grow(mem.places, room-len(mem.places)); len(mem.places) == 0 {
		mem.places = append(mem.places, placeInfo{})
	}
	mem.index = scratch.Zeroed(mem.index, 2*room)
	for p := 1; p < len(mem.places); p++ {
		*mem.find(&mem.places[p].placeKey) = Place(p)
	}
}

// find returns the entry of the index that has a key, or the empty one where it belongs.
func (mem *Memory) find(key *placeKey) *Place {
	const golden = 0x9e3779b97f4a7c15
	var hash uint64
	for _, word := range [...]uint64{
		(uint64(key.parent)^uint64(key.chosen))<<32 | uint64(key.index.value), key.index.scale, key.index.offset,
		uint64(key.address.Buffer)<<32 | uint64(key.address.Offset),
	} {
		hash = (hash ^ word) * golden
		hash ^= hash >> 32
	}
	for i := hash * golden >> 32; ; i++ {
		if p := &mem.index[i&uint64(len(mem.index)-1)]; *p == 0 || mem.places[*p].placeKey == *key {
			return p
		}
	}
}

// Pointee returns the place that a pointer leads to.
func (mem *Memory) Pointee(pointer ir.Value) Place {
	f := mem.f
	cached := func(v ir.Value) bool { return int(v) < len(mem.placeOf) && mem.placeOf[v] != 0 }
	var room [8]ir.Value
	chain := room[:0]
	for ; !cached(pointer) && (f.Op(pointer) == ir.OpAccess || f.Op(pointer) == ir.OpCopy); pointer = f.Arg(pointer, 0) {
		chain = append(chain, pointer)
	}
	var p Place
	if cached(pointer) {
		p = mem.placeOf[pointer]
	} else {
		p = mem.intern(placeInfo{placeKey: placeKey{index: linearIndex{value: pointer}}, root: mem.root(pointer),
			start: pointer, typ: f.Module.Elem(f.Type(pointer)), inside: true})
	}
	for i := len(chain); ; i-- {
		if int(pointer) < len(mem.placeOf) {
			mem.placeOf[pointer] = p
		}
		if i == 0 {
			return p
		}
		pointer = chain[i-1]
		for _, index := range f.Args(pointer)[1:] {
			p = mem.part(p, index)
		}
	}
}

func (mem *Memory) part(p Place, index ir.Value) Place {
	m, info := mem.f.Module, mem.places[p]
	info.placeKey = placeKey{parent: p, index: mem.linear(index)}
	if info.binding == p && info.root.bound && mem.f.Op(info.start) == ir.OpGlobal && m.Kind(info.typ) != ir.KindStruct {
		info.binding = 0
	}
	n, sized := m.NumParts(info.typ)
	info.inside = info.inside && sized && info.index.value == 0 && info.index.offset < n
	info.typ, info.depth = m.Part(info.typ, uint32(info.index.offset)), info.depth+1
	return mem.intern(info)
}

// linear takes constant terms and factors off an index.
func (mem *Memory) linear(v ir.Value) linearIndex {
	const maxSteps = 8
	f := mem.f
	x, t := linearIndex{value: v, scale: 1}, f.Type(v)
	for range maxSteps {
		if bits, constant := f.ScalarBits(x.value); constant {
			return linearIndex{offset: (x.offset + x.scale*bits) & t.Mask()}
		}
		if !x.peel(f) {
			break
		}
	}
	return linearIndex{x.value, x.scale & t.Mask(), x.offset & t.Mask()}
}

// peel looks through the instruction that made the value, if that is linear.
func (x *linearIndex) peel(f *ir.Func) bool {
	op, args := f.Op(x.value), f.Args(x.value)
	if (op == ir.OpBitcast || op == ir.OpCopy) && f.Type(args[0]).IsInt() {
		x.value = args[0]
		return true
	}
	if op != ir.OpIAdd && op != ir.OpISub && op != ir.OpIMul && op != ir.OpShl {
		return false
	}
	rest := args[0]
	c, constant := f.ScalarBits(args[1])
	if !constant && op.Is(ir.Commutative) {
		rest = args[1]
		c, constant = f.ScalarBits(args[0])
	}
	switch {
	case !constant, op == ir.OpShl && c >= uint64(f.Type(rest).Bits()):
		return false
	case op == ir.OpIAdd:
		x.offset += x.scale * c
	case op == ir.OpISub:
		x.offset -= x.scale * c
	case op == ir.OpIMul:
		x.scale *= c
	default:
		x.scale <<= c
	}
	x.value = rest
	return true
}

// NumPlaces bounds the places that have been returned so far.
func (mem *Memory) NumPlaces() int { return len(mem.places) }

// Regions returns those that p may lie in, which are none if it is read-only.
func (mem *Memory) Regions(p Place) Regions { return mem.places[p].root.regions }

// Whole returns the place of which p is a part, or 0. If the index of that part is a
// constant within the whole, it returns that too.
func (mem *Memory) Whole(p Place) (whole Place, index uint32, constant bool) {
	info := &mem.places[p]
	if info.parent == 0 {
		return 0, 0, false
	}
	n, sized := mem.f.Module.NumParts(mem.places[info.parent].typ)
	return info.parent, uint32(info.index.offset), sized && info.index.value == 0 && info.index.offset < n
}

// InBounds reports whether a store through a pointer to p is sure to happen.
func (mem *Memory) InBounds(p Place) bool {
	info := &mem.places[p]
	op := mem.f.Op(info.start)
	return info.inside && !info.root.bound && (op == ir.OpLocal || op == ir.OpGlobal)
}

// MayAlias reports whether a store to one place may change the other.
func (mem *Memory) MayAlias(p, q Place) bool {
	a, b := &mem.places[p], &mem.places[q]
	switch {
	case a.root.regions&b.root.regions == 0:
		return false
	case a.size != 0 || b.size != 0:
		return a.size == 0 || b.size == 0 || mem.flatOverlap(a, b)
	case a.start != b.start:
		return !a.root.distinct || !b.root.distinct
	case a.binding != b.binding:
		return true
	}
	for a != b {
		if a.depth < b.depth {
			a, b = b, a
		}
		if a.depth == b.depth {
			if a.index.value == b.index.value && a.index.scale == b.index.scale && a.index.offset != b.index.offset {
				return false
			}
			b = &mem.places[b.parent]
		}
		a = &mem.places[a.parent]
	}
	return true
}

func (mem *Memory) flatOverlap(a, b *placeInfo) bool {
	const small = 1 << 30 // keeps the sums below from overflowing
	if a.address.Buffer != b.address.Buffer || a.chosen != b.chosen || a.index.value != b.index.value || a.index.scale != b.index.scale ||
		a.address.Scale >= small || b.address.Scale >= small || (a.index.offset|b.index.offset)>>32 != 0 {
		return true
	}
	overlaps := func(distance int64) bool { return distance < int64(b.size) && -distance < int64(a.size) }
	start := func(p *placeInfo) int64 {
		return int64(p.index.offset)*int64(p.address.Scale) + int64(p.address.Offset)
	}
	distance := start(a) - start(b)
	if a.index.value == 0 {
		return overlaps(distance)
	}
	// One of the two indices may have wrapped around.
	turn := int64(a.address.Scale) << min(mem.f.Type(a.index.value).Bits(), 32)
	return a.address.Scale != b.address.Scale || overlaps(distance) || overlaps(distance+turn) || overlaps(distance-turn)
}
