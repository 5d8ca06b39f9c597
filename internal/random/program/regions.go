package program

// Buffers and shared memory. Each is an array with a role, under whose rule the order
// of invocations cannot matter. Buffers are declared when a statement first wants one.

import (
	"fmt"

	"github.com/weft/weft/internal/collect"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
)

type role uint8

const (
	input   role = iota // is only read
	owned               // has one invocation for each element, which may do anything to it
	result              // is owned, and only for showing values at the end
	marks               // is only written, with what follows from the index
	counter             // takes one atomic op that commutes, whose result is unused
	locks               // holds pairs of a lock and the sum that it guards
	records             // is appended to
	total               // is reduced into
	shared              // is owned within a workgroup, but anyone may read it between two barriers
	tally               // is a counter within a workgroup, which anyone may read between two barriers
	numRoles
)

type region struct {
	global    ir.Global
	typ, held ir.Type // of an element: plain, and as it lies there
	elements  int
	buffer    *Buffer // nil for shared memory
	member    int     // of the block, that is the array
	sized     bool    // the array has a length in its type

	owner     *ownership
	twin      *region // may be the same memory, and has the same owners
	words     *region // is the same memory, as an array of words
	atomic    ir.Op
	reduction collect.Reduction
}

// ownership gives invocation n the elements from n*stride+base on.
type ownership struct {
	slots, stride, base int
	inGroup             bool // n is its index in the workgroup, and not its place in the grid
	shifted             bool // a push constant is added
}

func (g *generator) newBuffer(t ir.Type, elements int, decorations ...ir.Decoration) *region {
	l := g.layoutOf(t)
	b := &Buffer{Align: 4, stride: l.stride(), elements: elements, fields: l.fields}
	for _, f := range l.fields {
		b.Align = max(b.Align, int(f.Type.Bits()/8))
	}
	r := &region{typ: t, held: l.laid, elements: elements, buffer: b, sized: g.OneIn(8)}
	var members []ir.Member
	if g.OneIn(3) {
		b.header, r.member = roundUp(pick(g, 4, 12, 32), l.align), 1
		members = append(members, ir.Member{Type: ir.U32, HasOffset: true})
	}
	array := g.m.AddType(ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: l.laid, Stride: uint32(b.stride)})
	if r.sized {
		array = g.array(l.laid, elements, b.stride)
	}
	g.bind(r, g.block(append(members, l.member(array, b.header))...), decorations...)
	return r
}

func (g *generator) block(members ...ir.Member) ir.Type {
	return g.m.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: members, Annotations: ir.Annotations{Decorations: []ir.Decoration{{Kind: spv.DecorationBlock}}}})
}

func (g *generator) bind(r *region, block ir.Type, decorations ...ir.Decoration) {
	binding := len(g.Buffers)
	decorations = append(decorations, ir.Decorate(spv.DecorationDescriptorSet, 0), ir.Decorate(spv.DecorationBinding, uint32(binding)))
	r.global = g.addGlobal(fmt.Sprint("b", binding), spv.StorageClassStorageBuffer, block, 0, decorations...)
	r.buffer.SameAs, g.Buffers = binding, append(g.Buffers, r.buffer)
}

// newBare adds a buffer that is only an array of t, or only one t.
func (g *generator) newBare(t ir.Type, elements int, isArray bool) *region {
	l := g.layoutOf(t)
	r := &region{typ: t, held: l.laid, elements: elements, buffer: &Buffer{Align: max(4, min(l.align, 8)), stride: l.stride(), elements: elements, fields: l.fields, whole: true}}
	all := l.laid
	if isArray {
		all = g.m.AddType(ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: l.laid, Stride: uint32(l.stride())})
	}
	g.bind(r, g.block(l.member(all, 0)))
	return r
}

func (g *generator) newResult(t ir.Type) *region {
	r := g.newBare(t, g.invocations(), true)
	g.regions[result] = append(g.regions[result], r)
	return r
}

// region returns a buffer with a role, of which there are at most two.
func (g *generator) region(role role) *region {
	defer g.Leave(g.Enter("region"))
	if i := g.Weighted(3, 1); i < len(g.regions[role]) {
		return g.regions[role][i]
	}
	r := g.newRegion(role)
	g.regions[role] = append(g.regions[role], r)
	return r
}

func (g *generator) newRegion(role role) (r *region) {
	n := g.invocations()
	switch role {
	case owned:
		return g.newOwned()
	case counter:
		r = g.newBuffer(g.atomicType(), pick(g, 1, 4, n))
		r.atomic = pick(g, commutingAtomics...)
	case locks:
		r = g.newBare(g.m.Vector(ir.U32, 2), 4, true)
		r.buffer.zeroed = true
	case records:
		r = g.newBare(g.recordType(), pick(g, 3*n, 20), true)
		r.buffer.Appended = pick[uint64](g, 0, 0, 3, 25)
	case total:
		how, t := collect.Reduction(1+g.Below(int(collect.FloatMax))), ir.U32
		if how >= collect.FloatSum {
			t = ir.F32
		}
		r = g.newBare(t, 1, false)
		r.reduction = how
	case input:
		var decorations []ir.Decoration
		if g.OneIn(3) {
			decorations = append(decorations, ir.Decorate(spv.DecorationNonWritable))
		}
		r = g.newBuffer(g.elementType(), pick(g, n+3, n, 3*n+3, 16), decorations...)
	default:
		r = g.newBuffer(g.elementType(), pick(g, n, 3*n+3, 16))
	}
	return r
}

// elementType is often a run of scalars, which machine code moves by transposing.
func (g *generator) elementType() ir.Type {
	if !g.OneIn(5) {
		return g.anyType(12)
	}
	return g.recordType()
}

func (g *generator) recordType() ir.Type {
	fields := make([]ir.Type, 1+g.Below(6))
	for i := range fields {
		fields[i] = g.scalarType()
	}
	if len(fields) == 1 {
		return fields[0]
	}
	g.note(Aggregates)
	return g.structOf(fields...)
}

func (g *generator) atomicType() ir.Type {
	return g.scalarWhere(func(t ir.Type) bool { return t.IsInt() && t.Bits() >= 32 })
}

func (g *generator) newOwnership(owners int) (o *ownership, elements int) {
	o = &ownership{slots: pick(g, 1, 1, 1, 2, 3, 4)}
	o.stride, o.base = o.slots+pick(g, 0, 0, 0, 0, 1, 6), pick(g, 0, 0, 0, 5)
	elements = o.base + o.stride*owners
	switch g.Weighted(16, 3, choice.If(g.loose(), 2), choice.If(g.loose(), 2), choice.If(g.loose(), 1)) {
	case 1:
		o.stride, o.base = -o.stride, elements-o.stride
	case 2:
		o.base = pick(g, -3, -37)
	case 3:
		o.shifted = true
	case 4:
		o.stride = 1 << pick(g, 17, 19, 21)
	}
	return o, elements
}

func (g *generator) newOwned() *region {
	owner, elements := g.newOwnership(g.invocations())
	t, alias := g.elementType(), g.Weighted(2, 2, 1)
	var decorations []ir.Decoration
	if alias > 0 && !g.strays(2) {
		decorations = append(decorations, ir.Decorate(spv.DecorationAliased))
	} else if alias == 0 && g.OneIn(2) {
		decorations = append(decorations, ir.Decorate(spv.DecorationRestrict))
	}
	r := g.newBuffer(t, elements, decorations...)
	r.owner = owner
	first, b := r.buffer.SameAs, *r.buffer
	// Words would show the bits of a NaN, and their index wraps where that of an element does not.
	if alias == 2 && !g.holds(t, ir.Type.IsFloat) && b.stride%4 == 0 && !owner.shifted && owner.stride < 1<<10 {
		r.words = &region{typ: ir.U32, held: ir.U32, buffer: &b}
		array := g.m.AddType(ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: ir.U32, Stride: 4})
		g.bind(r.words, g.block(ir.Member{Type: array, HasOffset: true, Offset: uint32(b.header)}), decorations...)
	} else if alias > 0 {
		twin := *r
		twin.buffer, r.twin = &b, &twin
		g.bind(&twin, g.m.Elem(g.m.Global(r.global).Type), decorations...)
		if g.OneIn(4) {
			return r // they only might have been the same memory
		}
	}
	b.SameAs = first
	return r
}

// declareShared comes first in the entry point, where a defined program gives shared memory its values.
func (g *generator) declareShared() {
	defer g.Leave(g.Enter("shared"))
	if !g.may(Barriers) {
		return
	}
	add := func(role role, name string, t ir.Type) *region {
		r := &region{typ: t, held: t, owner: &ownership{slots: pick(g, 1, 1, 2), inGroup: true}, member: -1}
		r.owner.stride, r.elements = r.owner.slots, r.owner.slots*g.groupSize()
		if g.strays(2) {
			r.owner, r.elements = g.newOwnership(g.groupSize())
			r.owner.inGroup = true
		}
		r.global = g.addGlobal(name, spv.StorageClassWorkgroup, g.array(t, r.elements, 0), 0)
		for slot := range choice.If(!g.strays(2), r.owner.slots) {
			g.store(g.element(r, g.plus(g.firstOwned(r.owner), slot)), g.value(t, varying, 0))
		}
		g.regions[role] = []*region{r} // only now may an expression read it
		return r
	}
	add(shared, "shared", g.anyType(8))
	if g.may(Atomics) {
		add(tally, "tally", ir.U32).atomic = pick(g, commutingAtomics...)
		g.barrier()
	}
}

func (g *generator) firstOwned(o *ownership) ir.Value {
	if g.ownings[o] == 0 {
		g.ownings[o] = g.atEntry(func() ir.Value {
			var n ir.Value
			if o.inGroup {
				n = g.id(spv.BuiltInLocalInvocationIndex, 0)
			} else {
				n = g.place()
			}
			if n = g.plus(g.times(n, o.stride), o.base); o.shifted {
				n = g.Emit(ir.OpIAdd, ir.U32, n, g.pushed(g.word(0)))
			}
			return n
		})
	}
	return g.ownings[o]
}

func (g *generator) pushed(index ir.Value) ir.Value {
	if g.push == 0 {
		g.push = g.addGlobal("push", spv.StorageClassPushConstant, g.block(ir.Member{Type: g.array(ir.U32, pushWords, 4), HasOffset: true}), 0)
	}
	return g.load(place{base: g.Global(g.push), path: []ir.Value{g.word(0), index}, typ: ir.U32, held: ir.U32})
}
