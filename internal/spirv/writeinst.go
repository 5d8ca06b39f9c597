package spirv

// Writing the instructions of a block.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (w *writer) isSampledImage(v ir.Value) bool {
	return w.f.Op(v) == ir.OpForeign && w.m.Foreign(w.f.Imm(v)).Opcode == spv.OpSampledImage
}

// valueID returns the id of an argument. It writes an OpSampledImage where that
// is first needed in each block, since its result may not leave the block.
func (w *writer) valueID(v ir.Value) id {
	state, uses := &w.values[v], &w.funcs[w.f.ID]
	switch op := w.f.Op(v); {
	case w.isSampledImage(v):
		if state.in != w.label {
			*state = valueState{in: w.label}
			w.foreign(v, nil)
		}
	case state.id != 0:
	case op == ir.OpConst:
		state.id = w.constID(w.f.ConstOf(v))
		if info := w.m.Const(w.f.ConstOf(v)); info.Kind == ir.ConstForeign && w.m.Foreign(info.Imm).Opcode == spv.OpUntypedVariableKHR {
			uses.variables = append(uses.variables, variableUse{state.id, spv.StorageClass(w.m.Foreign(info.Imm).Operands[0].Word)})
		}
	case op == ir.OpGlobal:
		state.id = w.globalID(w.f.GlobalOf(v))
		uses.variables = append(uses.variables, variableUse{state.id, w.m.Storage(w.f.GlobalOf(v))})
	}
	return w.assigned(&state.id)
}

// argIDs returns the ids of the arguments of v, in a buffer that the next call reuses.
func (w *writer) argIDs(v ir.Value) []uint32 {
	w.words = w.words[:0]
	for _, arg := range w.f.Args(v) {
		w.words = append(w.words, w.valueID(arg))
	}
	return w.words
}

func (w *writer) calleeID(f ir.FuncID) id {
	w.funcs[w.f.ID].callees = append(w.funcs[w.f.ID].callees, f)
	return w.funcID(f)
}

// define writes the instruction that gives v its value.
func (w *writer) define(v ir.Value, op spv.Op, operands ...uint32) {
	in := w.f.Inst(v)
	t, x := w.typeID(in.Type), w.assigned(&w.values[v].id)
	w.code.addLong(op, []uint32{t, x}, operands)
	w.annotateValue(x, &in)
}

// perform writes v, whether or not its opcode has a result.
func (w *writer) perform(v ir.Value, op spv.Op, operands []uint32) {
	if op.Grammar().HasType() {
		w.define(v, op, operands...)
	} else {
		w.code.add(op, operands...)
	}
}

// temporary writes an instruction that stands for no value of the IR.
func (w *writer) temporary(t ir.Type, op spv.Op, operands ...uint32) id {
	typeID, x := w.typeID(t), w.newID()
	w.code.addLong(op, []uint32{typeID, x}, operands)
	return x
}

func (w *writer) instruction(v ir.Value) {
	switch in := w.f.Inst(v); in.Op {
	case ir.OpLocal:
		if args := w.f.Args(v); len(args) == 1 && !w.isInitializer(args[0]) {
			w.locate(in.Pos)
			w.code.add(spv.OpStore, w.valueID(v), w.valueID(args[0]))
		}
	case ir.OpForeign:
		if !w.isSampledImage(v) && !w.isStaleDebug(v, w.m.Foreign(in.Imm)) {
			w.locate(in.Pos)
			w.foreign(v, make([]uint32, 0, 8))
		}
	case ir.OpCall:
		w.locate(in.Pos)
		w.define(v, spv.OpFunctionCall, slices.Insert(w.argIDs(v), 0, w.calleeID(ir.FuncID(in.Imm)))...)
	default:
		w.locate(in.Pos)
		w.operation(v, &in)
	}
}

func (w *writer) foreign(v ir.Value, words []uint32) {
	foreign, args := w.m.Foreign(w.f.Imm(v)), w.f.Args(v)
	op := foreign.Opcode
	if foreign.Set != "" {
		op, words = spv.OpExtInst, append(words, w.setID(foreign.Set), foreign.Number)
	} else if op.Grammar() == nil {
		w.fail(v, "SPIR-V has no %v", op)
	}
	for _, o := range foreign.Operands {
		switch o.Kind {
		case ir.OperandArg:
			words, args = append(words, w.valueID(args[0])), args[1:]
		case ir.OperandFunc:
			words = append(words, w.calleeID(ir.FuncID(o.Word)))
		default:
			words = append(words, w.operand(o))
		}
	}
	w.perform(v, op, words)
}

func (w *writer) operation(v ir.Value, in *ir.Inst) {
	if number := spellings[in.Op].glsl; number != 0 {
		w.define(v, spv.OpExtInst, slices.Insert(w.argIDs(v), 0, w.setID(spv.GLSLSet), uint32(number))...)
		return
	}
	var first ir.Type
	if args := w.f.Args(v); len(args) > 0 {
		first = w.f.Type(args[0])
	}
	op := opcodeFor(w.m, in.Op, first)
	if op == 0 {
		w.fail(v, "SPIR-V has no instruction for %v", in.Op)
	}
	if w.legalized(v, in, op, first) {
		return
	}
	words := w.argIDs(v)
	if meaningOf(op).swapped {
		slices.Reverse(words)
	}
	if in.Op == ir.OpAccess && in.Flags&ir.InBounds != 0 {
		op = spv.OpInBoundsAccessChain
	}
	w.words = w.appendImmediate(words, in.Op, in.Imm)
	w.perform(v, op, w.words)
}

func (w *writer) appendImmediate(words []uint32, op ir.Op, imm ir.Imm) []uint32 {
	switch kind := op.Info().Imm; {
	case kind == ir.ImmPath:
		return append(words, w.m.Path(imm)...)
	case kind == ir.ImmNumber:
		return append(words, uint32(imm))
	case kind == ir.ImmAccess && imm != 0:
		access := w.m.Access(imm)
		if words = w.appendMemoryOperands(words, access.MemoryOperands); access.HasSource {
			return w.appendMemoryOperands(words, access.Source)
		}
	}
	return words
}

func (w *writer) appendMemoryOperands(words []uint32, o ir.MemoryOperands) []uint32 {
	words = append(words, uint32(o.Mask))
	if o.Mask&spv.MemoryAccessAligned != 0 {
		words = append(words, o.Align)
	}
	if o.Mask&spv.MemoryAccessMakePointerAvailable != 0 {
		words = append(words, w.constID(o.Available))
	}
	if o.Mask&spv.MemoryAccessMakePointerVisible != 0 {
		words = append(words, w.constID(o.Visible))
	}
	return words
}
