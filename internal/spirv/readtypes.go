package spirv

// Reading types and constants.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

const (
	// maxTypeDepth is SPIR-V's own limit for structs. Passes recurse over types.
	maxTypeDepth = 255
	// maxReplicas bounds the parts that a replicated composite is spelled out into.
	maxReplicas = 256
)

func (r *reader) forwardPointer() {
	d, storage := r.result(), spv.StorageClass(r.enumerant(spv.KindStorageClass).Value)
	r.end()
	switch op := r.opcodeOf(d); {
	case op == spv.OpTypeUntypedPointerKHR:
		r.unknown("how to carry %v", op)
	case op != spv.OpTypePointer:
		r.fail("%%%d is no pointer type", d.id)
	case d.role == roleUnread:
		d.role, d.handle = roleType, uint32(r.m.ForwardPointer(storage))
	}
}

func (r *reader) checkForwardPointer() {
	if t := r.typ(); r.m.Elem(t) == ir.Void {
		r.fail("the pointer is never given a pointee")
	}
}

func (r *reader) typeDeclaration() {
	d := r.result()
	if r.op == spv.OpTypeFunction {
		for r.typ(); len(r.rest) > 0; {
			r.valueType()
		}
		d.role = roleSignature
		return
	}
	operands := r.rest
	t, builtIn := r.scalarType()
	if !builtIn {
		r.rest = operands
		t = r.compoundType(d)
	}
	r.end()
	d.role, d.handle = roleType, uint32(t)
}

// scalarType reads a type that every module has, if the declaration is one.
func (r *reader) scalarType() (t ir.Type, builtIn bool) {
	switch r.op {
	case spv.OpTypeVoid:
		return ir.Void, true
	case spv.OpTypeBool:
		return ir.Bool, true
	case spv.OpTypeInt:
		if width, signed := r.word(), r.word(); width == 8 || width == 16 || width == 32 || width == 64 {
			return ir.IntType(uint(width), signed != 0), true
		}
	case spv.OpTypeFloat:
		width := r.word()
		for t := ir.F16; t <= ir.F64 && len(r.rest) == 0; t++ {
			if t.Bits() == uint(width) {
				return t, true
			}
		}
	}
	return ir.Void, false
}

func (r *reader) compoundType(d *definition) ir.Type {
	operands := r.rest
	info := r.typeShape(d)
	if info.Kind == ir.KindForeign {
		r.rest = operands
		info = r.foreignType(d)
	}
	info.Annotations = r.annotations(d, info.Members)
	if info.Kind == ir.KindArray || info.Kind == ir.KindRuntimeArray || info.Kind == ir.KindPointer {
		info.Stride, _ = dropDecoration(&info.Annotations, spv.DecorationArrayStride)
	}
	if d.role != roleType {
		return r.m.AddType(info)
	}
	t := ir.Type(d.handle)
	if info.Storage != r.m.Type(t).Storage || r.m.Kind(info.Elem) != ir.KindStruct {
		r.fail("a forward pointer must keep its storage class, and point to a struct")
	}
	r.m.CompletePointer(t, info)
	return t
}

// typeShape reads the parts of a type. It leaves one that the IR has no form for as foreign.
func (r *reader) typeShape(d *definition) ir.TypeInfo {
	switch r.op {
	case spv.OpTypeVector:
		elem, count := r.partType(d), r.partCount()
		if elem.IsScalar() && count <= 4 {
			return ir.TypeInfo{Kind: ir.KindVector, Elem: elem, Count: count}
		} else if !elem.IsScalar() && r.m.Kind(elem) != ir.KindForeign {
			r.fail("the components of a vector must be scalars")
		}
	case spv.OpTypeMatrix:
		column, count := r.partType(d), r.partCount()
		if r.m.Kind(column) == ir.KindVector && r.m.Elem(column).IsFloat() && count <= 4 {
			return ir.TypeInfo{Kind: ir.KindMatrix, Elem: column, Count: count}
		} else if r.m.Kind(column) != ir.KindForeign {
			r.fail("a matrix must have 2 to 4 columns that are vectors of floats")
		}
	case spv.OpTypeArray:
		return ir.TypeInfo{Kind: ir.KindArray, Elem: r.partType(d), Length: r.arrayLength()}
	case spv.OpTypeRuntimeArray:
		return ir.TypeInfo{Kind: ir.KindRuntimeArray, Elem: r.partType(d)}
	case spv.OpTypeStruct:
		members := make([]ir.Member, len(r.rest))
		for i := range members {
			members[i].Type = r.partType(d)
		}
		return ir.TypeInfo{Kind: ir.KindStruct, Members: members}
	case spv.OpTypePointer:
		storage := spv.StorageClass(r.enumerant(spv.KindStorageClass).Value)
		pointee := r.expect(r.word(), roleType) // void too, which some compilers declare and never use
		r.nest(d, pointee)
		return ir.TypeInfo{Kind: ir.KindPointer, Storage: storage, Elem: ir.Type(pointee.handle)}
	}
	return ir.TypeInfo{Kind: ir.KindForeign}
}

func (r *reader) foreignType(d *definition) ir.TypeInfo {
	words := r.rest
	info := ir.TypeInfo{Kind: ir.KindForeign, Opcode: r.op, Operands: r.operands(afterResult(r.op), false)}
	for i, o := range info.Operands {
		switch o.Kind {
		case ir.OperandType:
			r.nest(d, r.lookup(words[i]))
		case ir.OperandGlobal, ir.OperandFunc:
			r.misused(r.lookup(words[i]), "a type or a constant")
		}
	}
	return info
}

func (r *reader) partType(whole *definition) ir.Type {
	words := r.rest
	t := r.valueType()
	r.nest(whole, r.lookup(words[0]))
	return t
}

func (r *reader) nest(whole, part *definition) {
	if part.depth == maxTypeDepth {
		r.fail("types nest more than %d deep", maxTypeDepth)
	}
	whole.depth = max(whole.depth, part.depth+1)
}

func (r *reader) partCount() uint32 {
	count := r.word()
	if count < 2 {
		r.fail("it needs at least 2 parts, and has %d", count)
	}
	return count
}

func (r *reader) arrayLength() ir.Const {
	c := r.constant(r.word())
	info := r.m.Const(c)
	if !info.Type.IsInt() || info.Kind == ir.ConstUndef {
		r.fail("the length of an array must be an integer")
	}
	if n, known := r.m.ScalarBits(c); known && (n == 0 || info.Type.IsSigned() && n>>(info.Type.Bits()-1) != 0) {
		r.fail("the length of an array must be at least 1")
	}
	return c
}

func (r *reader) constantDeclaration() {
	t, d := r.valueType(), r.result()
	operands := r.rest
	c := r.knownConstant(t)
	if c == 0 {
		r.rest = operands
		c = r.foreignConstant(t)
	}
	r.end()
	if d.links != 0 {
		a := r.annotations(d, nil)
		if builtIn, _ := a.Word(spv.DecorationBuiltIn); spv.BuiltIn(builtIn) == spv.BuiltInWorkgroupSize {
			dropDecoration(&a, spv.DecorationBuiltIn)
			r.m.WorkgroupSize = c
		}
		if info := r.m.Const(c); !info.IsPlain() && info.Note == 0 {
			info.Note = r.m.AddNote(a)
		}
	}
	if r.op == spv.OpSpecConstant || r.op == spv.OpSpecConstantTrue || r.op == spv.OpSpecConstantFalse {
		r.m.Kept = append(r.m.Kept, c)
	}
	d.role, d.handle = roleConst, uint32(c)
}

// knownConstant reads a constant, or returns 0 if the IR has no form for it.
func (r *reader) knownConstant(t ir.Type) ir.Const {
	m := r.m
	switch {
	case r.op == spv.OpUndef:
		return m.Undef(t)
	case r.op == spv.OpConstantNull:
		return m.Zero(t)
	case m.Kind(t) == ir.KindForeign:
		return 0
	}
	switch r.op {
	case spv.OpConstant, spv.OpConstantTrue, spv.OpConstantFalse:
		return m.Scalar(t, r.scalarBits(t))
	case spv.OpSpecConstant, spv.OpSpecConstantTrue, spv.OpSpecConstantFalse:
		return m.NewConst(ir.ConstInfo{Kind: ir.ConstSpec, Type: t, Bits: r.scalarBits(t)})
	case spv.OpConstantComposite, spv.OpSpecConstantComposite:
		return r.composite(t, r.constants(r.takeRest()))
	case spv.OpConstantCompositeReplicateEXT, spv.OpSpecConstantCompositeReplicateEXT:
		if n, known := m.NumParts(t); known && n <= maxReplicas {
			return r.composite(t, slices.Repeat(r.constants(r.take(1)), int(n)))
		}
	case spv.OpSpecConstantOp:
		return r.specOperation(t)
	}
	return 0
}

func (r *reader) scalarBits(t ir.Type) uint64 {
	if r.op == spv.OpConstant || r.op == spv.OpSpecConstant {
		if !t.IsInt() && !t.IsFloat() {
			r.fail("its type is no number")
		}
		return r.number(t)
	}
	if t != ir.Bool {
		r.fail("its type is not boolean")
	}
	if r.op == spv.OpConstantTrue || r.op == spv.OpSpecConstantTrue {
		return 1
	}
	return 0
}

// number reads a literal of a scalar type.
func (r *reader) number(t ir.Type) uint64 {
	bits := uint64(r.word())
	if t.Bits() == 64 {
		bits |= uint64(r.word()) << 32
	}
	return bits & t.Mask()
}

func (r *reader) constants(ids []id) []ir.Const {
	list := make([]ir.Const, len(ids))
	for i, x := range ids {
		list[i] = r.constant(x)
	}
	return list
}

func (r *reader) composite(t ir.Type, parts []ir.Const) ir.Const {
	n, known := r.m.NumParts(t)
	if !known && r.m.Kind(t) == ir.KindArray {
		return 0 // the number of parts need not fit the length once that is specialized
	}
	if !known || n != uint64(len(parts)) {
		r.fail("its type is no composite of %d parts", len(parts))
	}
	for i, part := range parts {
		if r.m.Const(part).Type != r.m.Part(t, uint32(i)) {
			r.fail("part %d has the wrong type", i)
		}
	}
	return r.m.Composite(t, parts)
}

func (r *reader) specOpcode() spv.Op {
	word := r.word()
	if word > 0xffff || spv.Op(word).Grammar() == nil {
		r.unknown("opcode %d, in %v", word, r.op)
	}
	return spv.Op(word)
}

func (r *reader) specOperation(t ir.Type) ir.Const {
	opcode := r.specOpcode()
	meaning := meaningOf(opcode)
	if !meaning.op.Computes() {
		return 0
	}
	parts := r.constants(r.leadingIDs(opcode))
	imm := r.immediate(meaning.op)
	if meaning.swapped {
		slices.Reverse(parts)
	}
	r.types = r.types[:0]
	for _, part := range parts {
		r.types = append(r.types, r.m.Const(part).Type)
	}
	if !r.understands(ir.Inst{Op: meaning.op, Type: t, Imm: imm}, r.types) {
		return 0
	}
	return r.m.NewConst(ir.ConstInfo{Kind: ir.ConstSpecOp, Op: meaning.op, Type: t, Imm: imm, Parts: parts})
}

func (r *reader) foreignConstant(t ir.Type) ir.Const {
	foreign := ir.Foreign{Opcode: r.op}
	if r.op == spv.OpSpecConstantOp {
		opcode := r.specOpcode()
		foreign.Operands = append([]ir.Operand{ir.Literal(uint32(opcode))}, r.operands(afterResult(opcode), false)...)
	} else {
		foreign.Operands = r.operands(afterResult(r.op), false)
	}
	return r.m.NewConst(ir.ConstInfo{Kind: ir.ConstForeign, Type: t, Imm: r.m.AddForeign(foreign)})
}
