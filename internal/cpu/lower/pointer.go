package lower

// A pointer exists only while lowering: it is a variable, a constant offset, and
// the indices that were computed on the way, with the checks that they need.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// maxConstantBytes bounds the push constants, and the tables.
const maxConstantBytes = 1 << 24

// maxDeclared bounds the elements that a buffer is assumed to have because its type says so.
const maxDeclared = 1 << 24

type pointer struct {
	pointee  ir.Type
	space    ir.Space
	buffer   uint32     // as in ir.Address
	builtIn  []ir.Value // the words of a built-in input, which has no memory
	readOnly bool

	root ir.Value // the global that it is in
	base pair     // or the device address that it starts from

	slot     launch.Slot // of an array of descriptors
	choosing bool        // it points to such an array, or to a row of one
	number   ir.Value    // of the descriptor so far
	entry    ir.Value    // of the directory, if that is no constant; buffer is then a place in Needs.Arrays
	block    bool        // it points to a whole buffer
	last     bool        // or to the last member of one

	// Buffers and push constants follow their decorations. Elsewhere each scalar takes one word, or two if it is wide.
	decorated    bool
	rowMajor     bool   // of the member that it is in
	matrixStride uint32 // likewise

	offset  uint64
	terms   []term
	reach   uint64   // the most that the terms of sized types can add
	valid   ir.Value // that each of those is within its length; 0 if there is none
	outside bool     // a constant index is not
	element element  // of a runtime array, if its stride is not 0
	bounds  []bound  // to check when it is used
}

// term adds index*stride bytes.
type term struct {
	index  ir.Value
	stride uint32
	signed bool // it matters only for an address
}

// bound is an index that is a fault unless it is in some order to a length.
type bound struct {
	kind          launch.FaultKind
	order         ir.Op
	index, length ir.Value
}

// element is an element of the runtime array that starts at an offset in its buffer.
type element struct {
	term
	start    uint64
	kind     launch.FaultKind
	declared uint32 // its length, if it has one that it may run past
}

func (l *lowering) declareGlobal(v ir.Value) {
	m, g := l.source.Module, l.source.GlobalOf(v)
	info := m.Global(g)
	p := pointer{pointee: m.Elem(info.Type), root: v, number: l.word(0)}
	switch storage := m.Storage(g); storage {
	case spv.StorageClassStorageBuffer, spv.StorageClassUniform:
		block := m.Type(m.Innermost(p.pointee))
		if block.Kind != ir.KindStruct {
			l.current = l.firstUse(v)
			l.fail("%s: a buffer must be a struct, or an array of them", info.Mention())
		}
		p.space, p.slot, p.decorated, p.block = ir.SpaceBuffer, l.slotOf(info), true, true
		if p.choosing = m.Kind(p.pointee) != ir.KindStruct; !p.choosing {
			p.buffer = bufferAt(&l.needs.Buffers, p.slot)
		}
		p.readOnly = storage == spv.StorageClassUniform && !block.Has(spv.DecorationBufferBlock)
	case spv.StorageClassPushConstant:
		p.space, p.buffer, p.decorated, p.readOnly = ir.SpaceConstant, frame.PushPart, true, true
	case spv.StorageClassWorkgroup:
		if info.Init != 0 && !m.IsZero(info.Init) {
			l.fail("%s: shared memory can only start as zero", info.Mention())
		}
		if m.IsSharedBlock(g) {
			p.space, p.offset, p.decorated = ir.SpaceShared, l.sharedBlocks(), true
			break
		}
		p.space, p.offset = ir.SpaceShared, uint64(l.needs.SharedBytes)
		l.needs.SharedBytes += 4 * l.reserve(p.pointee, l.needs.SharedBytes, launch.MaxSharedBytes, "shared variables")
	case spv.StorageClassPrivate:
		p = l.declarePrivate(p.pointee, info.Init, l.written[g])
	case spv.StorageClassInput:
		which, found := info.Word(spv.DecorationBuiltIn)
		if !found {
			l.fail("%s: a compute shader has no inputs but the built-in ones", info.Mention())
		}
		p.space = ir.SpacePrivate
		if p.builtIn, p.readOnly = l.builtIn(spv.BuiltIn(which)), true; uint64(len(p.builtIn)) != l.words(p.pointee) {
			l.fail("the built-in %s has the wrong type", spv.BuiltIn(which))
		}
	case spv.StorageClassUniformConstant:
		l.declareHandles(v)
		return
	default:
		l.current = l.firstUse(v)
		l.fail("%s: the storage class %s is not supported", info.Mention(), storage)
	}
	l.pointers[v] = p
}

// sharedBlocks returns the offset at which every shared block starts.
func (l *lowering) sharedBlocks() uint64 {
	if m := l.source.Module; l.blocks == nil {
		var bytes uint64
		for g, info := range m.Globals() {
			if m.IsSharedBlock(g) {
				bytes = max(bytes, m.Extent(m.Elem(info.Type), ir.Member{}))
			}
		}
		l.blocks = &pointer{offset: uint64(l.needs.SharedBytes+7) &^ 7}
		if bytes += l.blocks.offset; bytes > launch.MaxSharedBytes {
			l.fail("the shared variables take more than %d bytes", launch.MaxSharedBytes)
		}
		l.needs.SharedBytes = uint32(min(bytes, launch.MaxSharedBytes)+3) &^ 3
	}
	return l.blocks.offset
}

func (l *lowering) firstUse(v ir.Value) ir.Value {
	for user := range ir.Value(l.source.NumValues()) {
		if slices.Contains(l.source.Args(user), v) {
			return user
		}
	}
	return 0
}

func (l *lowering) slotOf(info *ir.GlobalInfo) launch.Slot {
	set, _ := info.Word(spv.DecorationDescriptorSet)
	binding, found := info.Word(spv.DecorationBinding)
	if !found {
		l.fail("%s: the buffer has no binding", info.Mention())
	}
	return launch.Slot{Set: set, Binding: binding}
}

// reserve returns the words of a variable, if they fit with the bytes already used.
func (l *lowering) reserve(t ir.Type, used, limit uint32, what string) uint32 {
	words := l.words(t)
	if words > uint64(limit-used)/4 {
		l.fail("the %s take more than %d bytes", what, limit)
		return 0
	}
	return uint32(words)
}

// declarePrivate makes a variable of the invocation, or a table if it keeps its initial value.
func (l *lowering) declarePrivate(t ir.Type, init ir.Const, written bool) pointer {
	m := l.source.Module
	if init != 0 && !written && m.Const(init).IsPlain() {
		p := pointer{pointee: t, space: ir.SpaceConstant, buffer: frame.TablePart, offset: 4 * uint64(len(l.needs.Tables))}
		if l.reserve(t, uint32(p.offset), maxConstantBytes, "constant tables") > 0 {
			for _, leaf := range m.AppendLeaves(nil, init) {
				if l.needs.Tables = append(l.needs.Tables, uint32(leaf.Word)); l.words(leaf.Type) == 2 {
					l.needs.Tables = append(l.needs.Tables, uint32(leaf.Word>>32))
				}
			}
		}
		return p
	}
	p := l.newPrivate(t)
	if init == 0 || m.IsZero(init) {
		l.clear(p)
	} else {
		l.storeLeaves(p, l.constLeaves(init))
	}
	return p
}

func (l *lowering) newPrivate(t ir.Type) pointer {
	p := pointer{pointee: t, space: ir.SpacePrivate, offset: 4 * uint64(l.needs.PrivateWords)}
	l.needs.PrivateWords += l.reserve(t, uint32(p.offset), launch.MaxPrivateBytes, "local and private variables")
	return p
}

// makePointer lowers an instruction whose result is a pointer.
func (l *lowering) makePointer(v ir.Value, in ir.Inst) pointer {
	f, args := l.source, l.source.Args(v)
	switch in.Op {
	case ir.OpLocal:
		p := l.newPrivate(f.Module.Elem(in.Type))
		if len(args) > 0 {
			l.store(p, args[0])
		} else {
			l.clear(p)
		}
		return p
	case ir.OpCopy, ir.OpAccess:
		p := l.pointerOf(args[0])
		if p.pointee == ir.Void {
			break
		}
		for _, index := range args[1:] {
			p = l.follow(p, index)
		}
		return p
	}
	l.fail("%s are not supported", describe(f.Module, in.Type))
	return pointer{}
}

// follow applies one index of an access chain.
func (l *lowering) follow(p pointer, index ir.Value) pointer {
	t, kind := l.source.Type(index), launch.FaultUnsignedIndex
	m := l.source.Module
	isStruct := m.Kind(p.pointee) == ir.KindStruct
	if p.isAddress() && !isStruct {
		p = l.displaced(p, index, t.IsSigned(), l.stride(p))
		p.pointee = m.Elem(p.pointee)
		return p
	}
	var word ir.Value
	bits, known := l.source.ScalarBits(index)
	switch {
	case known && t.IsSigned():
		word = l.word(uint32(min(max(t.SignExtend(bits), math.MinInt32), math.MaxInt32)))
	case known:
		word = l.word(uint32(min(bits, maxUint32)))
	default:
		word = l.index(index)
	}
	if t.IsSigned() {
		kind = launch.FaultIndex
	}
	bits, known = l.ScalarBits(word)
	switch count, sized := m.NumParts(p.pointee); {
	case p.choosing:
		return l.descriptor(p, word, kind)
	case isStruct:
	case !sized, p.last && m.Kind(p.pointee) != ir.KindMatrix && (!known || bits >= count || l.CheckBounds):
		p.element.kind, p.element.declared = kind, uint32(min(count, maxDeclared))
		return l.elementOf(p, word)
	case p.space == ir.SpaceBuffer || p.space == ir.SpaceShared:
		l.noteBound(&p, kind, word, l.word(uint32(min(count, maxUint32))))
	}
	if known {
		return l.part(p, uint32(bits))
	}
	return l.indexed(p, word)
}

// noteBound has an index checked where p is used, if bounds are. Faults come in the order of the chain.
func (l *lowering) noteBound(p *pointer, kind launch.FaultKind, index, length ir.Value) {
	if !l.CheckBounds {
		return
	}
	if p.bounds = slices.Clip(p.bounds); p.element.stride != 0 { // the buffer may hold a part of the element after its last
		p.bounds = append(p.bounds, bound{p.element.kind, ir.OpULe, p.element.index, l.elements(*p)})
	}
	p.bounds = append(p.bounds, bound{kind, ir.OpULt, index, length})
}

// stride is the distance between the parts of what p points to, which is no struct.
func (l *lowering) stride(p pointer) uint32 {
	m := l.source.Module
	info := m.Type(p.pointee)
	var stride uint32
	switch {
	case !p.decorated:
		return 4 * uint32(l.words(info.Elem))
	case info.Kind == ir.KindVector && !p.rowMajor, info.Kind == ir.KindMatrix && p.rowMajor:
		return sizeOf(m.ScalarOf(p.pointee))
	case info.Kind == ir.KindVector, info.Kind == ir.KindMatrix:
		stride = p.matrixStride
	default:
		stride = info.Stride
	}
	if stride == 0 && info.Kind == ir.KindMatrix && p.isAddress() {
		l.fail("a device address of a matrix or of its column is not supported apart from the struct that gives its layout")
	}
	if stride == 0 || stride >= 1<<30 {
		l.fail("an array or a matrix in a buffer has a stride of %d bytes", stride)
		return 4
	}
	return stride
}

// part follows a constant index.
func (l *lowering) part(p pointer, i uint32) pointer {
	m := l.source.Module
	info := m.Type(p.pointee)
	switch {
	case info.Kind == ir.KindRuntimeArray:
		return l.elementOf(p, l.word(i))
	case info.Kind != ir.KindStruct:
		if count, _ := m.NumParts(p.pointee); uint64(i) < count {
			p.offset += uint64(i) * uint64(l.stride(p))
		} else { // where it would be still counts in a comparison
			p.offset, p.outside = p.offset+uint64(int32(i))*uint64(l.stride(p)), true
		}
	case p.decorated:
		member := &info.Members[i]
		if !member.HasOffset {
			l.fail("member %d of a struct in a buffer has no offset", i)
		}
		p.offset += uint64(member.Offset)
		p.rowMajor, p.matrixStride = member.RowMajor && member.MatrixStride != 0, member.MatrixStride
	default:
		p.offset += 4 * l.wordsBefore(p.pointee, i)
	}
	p.pointee, p.last, p.block = m.Part(p.pointee, i), p.block && int(i) == len(info.Members)-1, false
	return p
}

// indexed follows a computed index into something of a fixed size.
func (l *lowering) indexed(p pointer, index ir.Value) pointer {
	m := l.source.Module
	step := term{index: index, stride: l.stride(p)}
	count, _ := m.NumParts(p.pointee)
	if p.space == ir.SpaceBuffer { // no later element is in any buffer, and its offset may wrap
		count = min(count, launch.MaxBufferBytes/uint64(step.stride)+1)
	}
	p.valid = l.both(p.valid, l.op(ir.OpULt, ir.Bool, index, l.word(uint32(min(count, maxUint32)))))
	p.terms, p.reach = append(slices.Clip(p.terms), step), p.reach+(count-1)*uint64(step.stride)
	p.pointee, p.last = m.Elem(p.pointee), false
	return p
}

// elementOf follows an index into an array or a vector that reaches to the end of its buffer.
func (l *lowering) elementOf(p pointer, index ir.Value) pointer {
	if p.space != ir.SpaceBuffer || p.element.stride != 0 || len(p.terms) > 0 || p.offset > maxUint32 {
		l.fail("a runtime array is not the last member of a buffer")
	}
	p.element.term, p.element.start = term{index: index, stride: l.stride(p)}, p.offset
	p.pointee, p.last = l.source.Module.Elem(p.pointee), false
	return p
}

// both joins two conditions, of which the first may be 0.
func (l *lowering) both(a, b ir.Value) ir.Value {
	if a == 0 {
		return b
	}
	return l.op(ir.OpAnd, ir.Bool, a, b)
}

func (l *lowering) arrayLength(p pointer, member uint32) ir.Value {
	if p.isAddress() {
		l.fail("the length of an array behind a device address is not known")
	}
	if !l.usable(pointer{pointee: p.pointee}, false) {
		return l.word(0)
	}
	return l.elements(l.elementOf(l.part(p, member), 0))
}

// elements counts the whole elements of the runtime array that p points into.
func (l *lowering) elements(p pointer) ir.Value {
	return l.count(p, uint32(p.element.start), p.element.stride)
}

// length loads a count of elements that the runtime works out.
func (l *lowering) length(of frame.Length) ir.Value {
	at := slices.Index(l.needs.Lengths, of)
	if at < 0 {
		at, l.needs.Lengths = len(l.needs.Lengths), append(l.needs.Lengths, of)
	}
	address := ir.Address{Space: ir.SpaceConstant, Buffer: frame.LengthPart, Scale: 4, Offset: 4 * uint32(at)}
	return l.EmitImm(ir.OpLoadAt, ir.U32, l.Module.AddAddress(address), l.word(0), l.constant(ir.Bool, 1))
}
