package spirv

// Reading the instructions of a block.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// value returns what stands for an id in the current function.
func (r *reader) value(x id) ir.Value {
	switch d := r.lookup(x); {
	case d.role == roleConst && r.m.Const(ir.Const(d.handle)).Type != ir.Void:
		return r.f.Const(ir.Const(d.handle))
	case d.role == roleGlobal:
		return r.f.Global(ir.Global(d.handle))
	case d.role == roleUnread && r.opcodeOf(d) == spv.OpUndef:
		saved := r.cursor
		r.seek(d.at)
		r.constantDeclaration()
		r.cursor = saved
		return r.f.Const(ir.Const(d.handle))
	}
	return ir.Value(r.local(x, roleValue).handle)
}

// values adds to the arguments of the current instruction.
func (r *reader) values(ids []id) {
	for _, x := range ids {
		r.args = append(r.args, r.value(x))
	}
}

// emit appends an instruction with the arguments in r.args. It defines d, if that is not nil.
func (r *reader) emit(in ir.Inst, d *definition) {
	in.Source = r.source()
	r.annotate(&in, d)
	v := r.f.Append(r.block, r.f.New(in, r.args...))
	if d != nil {
		d.role, d.handle = roleValue, uint32(v)
	}
}

func (r *reader) instruction() {
	grammar := r.op.Grammar()
	var t ir.Type
	var d *definition
	if grammar.HasType() {
		t, d = r.typ(), r.result()
	}
	switch r.op {
	case spv.OpNop, spv.OpUndef: // an undefined value is read where it is used
	case spv.OpLine, spv.OpNoLine:
		r.line()
	case spv.OpPhi:
		r.emit(ir.Inst{Op: ir.OpPhi, Type: t}, d)
	case spv.OpVariable:
		if r.variableStorage(t) != spv.StorageClassFunction || r.block != ir.Entry {
			r.fail("a function's variables must have Function storage, and stand in its first block")
		}
		if r.m.Elem(t) == ir.Void {
			r.unknown("how to carry a variable of type void")
		}
		r.values(r.take(min(len(r.rest), 1)))
		r.end()
		r.emit(ir.Inst{Op: ir.OpLocal, Type: t}, d)
	case spv.OpFunctionCall:
		callee := r.expect(r.word(), roleFunc)
		r.values(r.takeRest())
		r.emit(ir.Inst{Op: ir.OpCall, Type: t, Imm: ir.Imm(callee.handle)}, d)
	case spv.OpExtInst:
		r.extended(t, d)
	case spv.OpUntypedVariableKHR, spv.OpExtInstWithForwardRefsKHR:
		r.unknown("how to carry %v in a function", r.op)
	default:
		if !belongsInBlock(grammar) {
			r.fail("it does not belong inside a block")
		}
		r.emit(r.operation(t), d)
	}
}

func belongsInBlock(grammar *spv.Instruction) bool {
	switch grammar.Class {
	case spv.ClassAnnotation, spv.ClassConstantCreation, spv.ClassDebug, spv.ClassExtension, spv.ClassModeSetting, spv.ClassTypeDeclaration:
		return false
	}
	return grammar.Op != spv.OpFunctionParameter && grammar.HasType() == grammar.HasResult()
}

// operation reads a core instruction whose result has type t.
func (r *reader) operation(t ir.Type) ir.Inst {
	operands := r.rest
	if in := r.knownOperation(t); in.Op != ir.OpNone && r.understands(in, r.argTypes()) {
		return in
	}
	r.rest, r.args = operands, r.args[:0]
	return r.foreign(t, ir.Foreign{Opcode: r.op}, afterResult(r.op))
}

func (r *reader) knownOperation(t ir.Type) ir.Inst {
	if r.op == spv.OpCompositeConstructReplicateEXT {
		if n, known := r.m.NumParts(t); known && n <= maxReplicas {
			r.values(slices.Repeat(r.take(1), int(n)))
			r.end()
			return ir.Inst{Op: ir.OpConstruct, Type: t}
		}
	}
	meaning := meaningOf(r.op)
	if meaning.op == ir.OpNone {
		return ir.Inst{}
	}
	r.values(r.leadingIDs(r.op))
	in := ir.Inst{Op: meaning.op, Type: t, Imm: r.immediate(meaning.op)}
	switch {
	case meaning.swapped:
		slices.Reverse(r.args)
	case r.op == spv.OpInBoundsAccessChain:
		in.Flags = ir.InBounds
	case r.op == spv.OpAtomicIIncrement || r.op == spv.OpAtomicIDecrement:
		if !t.IsInt() {
			r.fail("its result is no integer")
		}
		r.args = append(r.args, r.f.Splat(t, 1))
	case r.op == spv.OpCopyLogical && r.f.Type(r.args[0]) == t: // equal array types have become one
		in.Op = ir.OpCopy
	}
	return in
}

func (r *reader) argTypes() []ir.Type {
	r.types = r.types[:0]
	for _, arg := range r.args {
		r.types = append(r.types, r.f.Type(arg))
	}
	return r.types
}

// understands reports whether the IR's op covers an instruction with these
// types. One that is simply wrong counts as covered, for the verifier to refuse.
func (r *reader) understands(in ir.Inst, args []ir.Type) bool {
	m := r.m
	has := func(kind ir.TypeKind) bool {
		return m.Kind(in.Type) == kind || slices.ContainsFunc(args, func(t ir.Type) bool { return m.Kind(t) == kind })
	}
	switch in.Op {
	case ir.OpCopy, ir.OpCopyLogical:
		return true
	case ir.OpSelect, ir.OpLoad, ir.OpStore:
		return m.Kind(args[0]) != ir.KindForeign
	case ir.OpConstruct:
		_, known := m.NumParts(in.Type)
		return m.Kind(in.Type) != ir.KindForeign && (known || m.Kind(in.Type) != ir.KindArray) &&
			(m.Kind(in.Type) != ir.KindVector || !has(ir.KindForeign))
	case ir.OpExtract:
		return !r.entersForeign(args[0], m.Path(in.Imm))
	case ir.OpInsert:
		return !r.entersForeign(in.Type, m.Path(in.Imm))
	case ir.OpAccess:
		return !r.accessEntersForeign(args[0])
	case ir.OpBitcast:
		return !has(ir.KindForeign) && !has(ir.KindPointer)
	case ir.OpRefract: // eta may have a width of its own
		return !has(ir.KindForeign) && (len(args) != 3 || !args[2].IsFloat() || args[2] == m.ScalarOf(in.Type))
	}
	return !has(ir.KindForeign)
}

// entersForeign reports whether a path asks for a part of a foreign type.
func (r *reader) entersForeign(t ir.Type, path []uint32) bool {
	for _, i := range path {
		if info := r.m.Type(t); !r.m.IsComposite(t) || info.Kind == ir.KindStruct && uint64(i) >= uint64(len(info.Members)) {
			return info.Kind == ir.KindForeign
		}
		t = r.m.Part(t, i)
	}
	return false
}

func (r *reader) accessEntersForeign(pointer ir.Type) bool {
	var room [8]uint32
	path := room[:0]
	for _, index := range r.args[1:] {
		i, _ := r.f.ScalarBits(index)
		path = append(path, uint32(i))
	}
	return r.m.Kind(pointer) == ir.KindForeign || r.entersForeign(r.m.Elem(pointer), path)
}

// foreign reads the operands of an instruction that the IR only carries.
func (r *reader) foreign(t ir.Type, foreign ir.Foreign, grammar []spv.Operand) ir.Inst {
	foreign.Operands = r.operands(grammar, true)
	foreign.Effects = r.effects(&foreign, t)
	return ir.Inst{Op: ir.OpForeign, Type: t, Imm: r.m.AddForeign(foreign)}
}

func (r *reader) extended(t ir.Type, d *definition) {
	foreign := ir.Foreign{Opcode: spv.OpExtInst, Set: r.set(), Number: r.word()}
	if foreign.Set == spv.DebugSet && r.debugPosition(spv.Debug(foreign.Number)) {
		return
	}
	if foreign.Set == spv.GLSLSet && r.glsl(spv.GLSL(foreign.Number), t, d) {
		return
	}
	r.args = r.args[:0]
	r.emit(r.foreign(t, foreign, anyIDs), d)
}

// glsl reads an instruction of GLSL.std.450, if the IR has an op for it.
func (r *reader) glsl(number spv.GLSL, t ir.Type, d *definition) (known bool) {
	if number == 0 || uint64(number) >= uint64(len(glslMeanings)) {
		r.unknown("instruction %d of %s", uint32(number), spv.GLSLSet)
	}
	r.values(r.rest)
	in := ir.Inst{Op: glslMeanings[number], Type: t}
	switch {
	case !r.understands(in, r.argTypes()):
		return false
	case number == spv.GLSLModf:
		r.splitFloat(ir.OpModf, t, d)
	case number == spv.GLSLFrexp:
		r.splitFloat(ir.OpFrexp, t, d)
	case in.Op == ir.OpNone:
		return false
	default:
		r.emit(in, d)
	}
	return true
}

// splitFloat reads the form of Modf or Frexp that stores its second result.
func (r *reader) splitFloat(op ir.Op, t ir.Type, d *definition) {
	if t == ir.Void || len(r.args) != 2 || r.m.Kind(r.f.Type(r.args[1])) != ir.KindPointer {
		r.fail("it needs a float and a pointer, and gives a float")
	}
	pointer := r.args[1]
	pairType := r.m.AddType(ir.TypeInfo{Kind: ir.KindStruct, Members: []ir.Member{{Type: t}, {Type: r.m.Elem(r.f.Type(pointer))}}})
	b := ir.Builder{Func: r.f, At: r.block, Source: r.source()}
	pair := b.Emit(op, pairType, r.args[0])
	b.Store(pointer, b.Extract(pair, 1))
	r.args = append(r.args[:0], pair)
	r.emit(ir.Inst{Op: ir.OpExtract, Type: t, Imm: r.m.AddPath(0)}, d)
}
