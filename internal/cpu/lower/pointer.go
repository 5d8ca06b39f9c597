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

type pointer struct {
	pointee  ir.Type
	space    ir.Space
	buffer   uint32     // as in ir.Address
	builtIn  []ir.Value // the words of a built-in input, which has no memory
	readOnly bool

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
}

// term adds index*stride bytes.
type term struct {
	index  ir.Value
	stride uint32
}

// element is an element of the runtime array that starts at an offset in its buffer.
type element struct {
	term
	start uint64
	kind  launch.FaultKind
}

func (l *lowering) declareGlobal(v ir.Value) {
	m, g := l.source.Module, l.source.GlobalOf(v)
	info := m.Global(g)
	p := pointer{pointee: m.Elem(info.Type)}
	switch storage := m.Storage(g); storage {
	case spv.StorageClassStorageBuffer, spv.StorageClassUniform:
		if m.Kind(p.pointee) != ir.KindStruct {
			l.current = l.firstUse(v)
			l.fail("%s: arrays of descriptors are not supported", nameOf(info))
		}
		p.space, p.buffer, p.decorated = ir.SpaceBuffer, l.bufferFor(info), true
		p.readOnly = storage == spv.StorageClassUniform && !m.Type(p.pointee).Has(spv.DecorationBufferBlock)
	case spv.StorageClassPushConstant:
		p.space, p.buffer, p.decorated, p.readOnly = ir.SpaceConstant, frame.PushPart, true, true
	case spv.StorageClassWorkgroup:
		if m.Type(p.pointee).Has(spv.DecorationBlock) && m.Has(spv.CapabilityWorkgroupMemoryExplicitLayoutKHR) {
			l.fail("%s: explicitly laid out shared memory is not supported", nameOf(info))
		}
		if info.Init != 0 && !m.IsZero(info.Init) {
			l.fail("%s: shared memory can only start as zero", nameOf(info))
		}
		p.space, p.offset = ir.SpaceShared, uint64(l.needs.SharedBytes)
		l.needs.SharedBytes += 4 * l.reserve(p.pointee, l.needs.SharedBytes, launch.MaxSharedBytes, "shared variables")
	case spv.StorageClassPrivate:
		p = l.declarePrivate(p.pointee, info.Init, l.written[g])
	case spv.StorageClassInput:
		which, found := info.Word(spv.DecorationBuiltIn)
		if !found {
			l.fail("%s: a compute shader has no inputs but the built-in ones", nameOf(info))
		}
		p.space = ir.SpacePrivate
		if p.builtIn, p.readOnly = l.builtIn(spv.BuiltIn(which)), true; uint64(len(p.builtIn)) != l.words(p.pointee) {
			l.fail("the built-in %s has the wrong type", spv.BuiltIn(which))
		}
	case spv.StorageClassUniformConstant:
		l.current = l.firstUse(v)
		l.fail("%s: images, samplers and other opaque resources are not supported", nameOf(info))
	default:
		l.current = l.firstUse(v)
		l.fail("%s: the storage class %s is not supported", nameOf(info), storage)
	}
	l.pointers[v] = p
}

func nameOf(info *ir.GlobalInfo) string {
	if info.Name == "" {
		return "a variable"
	}
	return "variable " + info.Name
}

func (l *lowering) firstUse(v ir.Value) ir.Value {
	for user := range ir.Value(l.source.NumValues()) {
		if slices.Contains(l.source.Args(user), v) {
			return user
		}
	}
	return 0
}

func (l *lowering) bufferFor(info *ir.GlobalInfo) uint32 {
	set, _ := info.Word(spv.DecorationDescriptorSet)
	binding, found := info.Word(spv.DecorationBinding)
	if !found {
		l.fail("%s: the buffer has no binding", nameOf(info))
	}
	slot := launch.Slot{Set: set, Binding: binding}
	at := slices.IndexFunc(l.needs.Buffers, func(b frame.Buffer) bool { return b.Slot == slot })
	if at < 0 {
		at, l.needs.Buffers = len(l.needs.Buffers), append(l.needs.Buffers, frame.Buffer{Slot: slot})
	}
	return uint32(at)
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
				if l.needs.Tables = append(l.needs.Tables, uint32(leaf.Word)); isWide(leaf.Type) {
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
		p := l.pointers[args[0]]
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
	if l.source.Module.Kind(p.pointee) == ir.KindRuntimeArray {
		p.element.kind = kind
	}
	if bits, known = l.ScalarBits(word); known {
		return l.part(p, uint32(bits))
	}
	return l.indexed(p, word)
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
		return l.indexed(p, l.word(i))
	case info.Kind != ir.KindStruct:
		if count, _ := m.NumParts(p.pointee); uint64(i) < count {
			p.offset += uint64(i) * uint64(l.stride(p))
		} else {
			p.outside = true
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
	p.pointee = m.Part(p.pointee, i)
	return p
}

// indexed follows a computed index.
func (l *lowering) indexed(p pointer, index ir.Value) pointer {
	m := l.source.Module
	step := term{index, l.stride(p)}
	if count, sized := m.NumParts(p.pointee); sized {
		if p.space == ir.SpaceBuffer { // no later element is in any buffer, and its offset may wrap
			count = min(count, launch.MaxBufferBytes/uint64(step.stride)+1)
		}
		p.valid = l.both(p.valid, l.op(ir.OpULt, ir.Bool, index, l.word(uint32(min(count, maxUint32)))))
		p.terms, p.reach = append(slices.Clip(p.terms), step), p.reach+(count-1)*uint64(step.stride)
	} else {
		if p.space != ir.SpaceBuffer || p.element.stride != 0 || len(p.terms) > 0 || p.offset > maxUint32 {
			l.fail("a runtime array is not the last member of a buffer")
		}
		p.element.term, p.element.start = step, p.offset
	}
	p.pointee = m.Elem(p.pointee)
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
	return l.elements(l.indexed(l.part(p, member), 0))
}

// elements counts the whole elements of the runtime array that p points into.
func (l *lowering) elements(p pointer) ir.Value {
	return l.length(frame.Length{Buffer: p.buffer, Offset: uint32(p.element.start), Stride: p.element.stride})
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
