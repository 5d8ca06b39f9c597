package spirv

// Declaring types, constants and variables, each after its parts.

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// slot returns the entry of a side table, which grows to have it: writing adds types and constants.
func slot[T any, H ~uint32](table *[]T, handle H) *T {
	if missing := int(handle) + 1 - len(*table); missing > 0 {
		*table = append(*table, make([]T, max(missing, 64))...)
	}
	return &(*table)[handle]
}

func appendKey(key []byte, words ...uint32) []byte {
	for _, word := range words {
		key = binary.LittleEndian.AppendUint32(key, word)
	}
	return key
}

// declare declares a type, or a constant of the type typeID, unless one that
// also has the same distinction is declared already.
func (w *writer) declare(op spv.Op, typeID id, operands []uint32, distinction []byte) (x id, isNew bool) {
	var room [64]byte
	key := append(appendKey(appendKey(room[:0], uint32(op), typeID, uint32(len(operands))), operands...), distinction...)
	if x, found := w.declared[string(key)]; found {
		return x, false
	}
	x = w.newID()
	w.declared[string(key)] = x
	if typeID == 0 {
		w.declarations.addLong(op, []uint32{x}, operands)
	} else {
		w.declarations.addLong(op, []uint32{typeID, x}, operands)
	}
	return x, true
}

func (w *writer) declarePlain(op spv.Op, typeID id, operands ...uint32) id {
	x, _ := w.declare(op, typeID, operands, nil)
	return x
}

func (w *writer) typeID(t ir.Type) id {
	if x := *slot(&w.typeIDs, t); x != 0 {
		return x
	}
	w.typeDepth++
	x := w.declareType(t)
	w.typeIDs[t] = x
	// Only types may name a pointer that is declared forward, so the outermost one defines them all.
	for w.typeDepth == 1 && len(w.forwardPointers) > 0 {
		pointer := w.forwardPointers[0]
		w.forwardPointers = w.forwardPointers[1:]
		info := w.m.Type(pointer)
		pointee := w.typeID(info.Elem)
		w.declarations.add(spv.OpTypePointer, w.typeIDs[pointer], uint32(info.Storage), pointee)
		w.annotateType(w.typeIDs[pointer], info)
	}
	w.typeDepth--
	return x
}

func (w *writer) declareType(t ir.Type) id {
	info := w.m.Type(t)
	switch {
	case t == ir.Void:
		return w.declarePlain(spv.OpTypeVoid, 0)
	case t == ir.Bool:
		return w.declarePlain(spv.OpTypeBool, 0)
	case t.IsFloat():
		return w.declarePlain(spv.OpTypeFloat, 0, uint32(t.Bits()))
	case t.IsSigned():
		return w.declarePlain(spv.OpTypeInt, 0, uint32(t.Bits()), 1)
	case t.IsInt():
		return w.declarePlain(spv.OpTypeInt, 0, uint32(t.Bits()), 0)
	case info.Kind == ir.KindPointer && info.Elem >= t:
		x := w.newID()
		w.declarations.add(spv.OpTypeForwardPointer, x, uint32(info.Storage))
		w.forwardPointers = append(w.forwardPointers, t)
		return x
	}
	var room [8]uint32
	op, operands := w.typeOperands(room[:0], info)
	x, isNew := w.declare(op, 0, operands, w.distinction(t, info))
	if isNew {
		w.annotateType(x, info)
	}
	return x
}

func (w *writer) typeOperands(words []uint32, info *ir.TypeInfo) (spv.Op, []uint32) {
	switch info.Kind {
	case ir.KindVector:
		return spv.OpTypeVector, append(words, w.typeID(info.Elem), info.Count)
	case ir.KindMatrix:
		return spv.OpTypeMatrix, append(words, w.typeID(info.Elem), info.Count)
	case ir.KindArray:
		return spv.OpTypeArray, append(words, w.typeID(info.Elem), w.constID(info.Length))
	case ir.KindRuntimeArray:
		return spv.OpTypeRuntimeArray, append(words, w.typeID(info.Elem))
	case ir.KindPointer:
		return spv.OpTypePointer, append(words, uint32(info.Storage), w.typeID(info.Elem))
	case ir.KindStruct:
		for i := range info.Members {
			words = append(words, w.typeID(info.Members[i].Type))
		}
		return spv.OpTypeStruct, words
	}
	return info.Opcode, w.appendOperands(words, info.Operands)
}

// distinction is all that tells a type from another with the same parts. A block
// is always a type of its own, and the names in a struct count, for reflection.
func (w *writer) distinction(t ir.Type, info *ir.TypeInfo) (key []byte) {
	decorations := func(a *ir.Annotations) {
		for _, d := range a.Decorations {
			key = appendKey(appendKey(key, uint32(d.Kind), uint32(len(d.Operands))), w.appendOperands(nil, d.Operands)...)
		}
	}
	if decorations(&info.Annotations); info.Stride != 0 {
		key = appendKey(key, uint32(spv.DecorationArrayStride), 1, info.Stride)
	}
	if info.Kind != ir.KindStruct {
		return key
	}
	isBlock := info.Has(spv.DecorationBlock) || info.Has(spv.DecorationBufferBlock)
	key = append(append(key, info.Name...), 0)
	for i := range info.Members {
		member := &info.Members[i]
		isBlock = isBlock || member.Has(spv.DecorationBuiltIn)
		key = appendKey(key, member.Offset, member.MatrixStride, bit(member.HasOffset), bit(member.RowMajor), uint32(len(member.Decorations)))
		decorations(&member.Annotations)
		key = append(append(key, member.Name...), 0)
	}
	if isBlock {
		return appendKey(key, uint32(t))
	}
	return key
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// constState is how far a constant has been written.
type constState struct {
	id      id
	started bool
	isSpec  bool // specialization can change it
}

func (w *writer) constID(c ir.Const) id {
	if state := slot(&w.constIDs, c); state.started {
		return w.assigned(&state.id)
	}
	w.constIDs[c].started = true
	info := *w.m.Const(c)
	if info.IsPlain() || info.Kind == ir.ConstString {
		x := w.plainConstant(&info)
		w.constIDs[c].id = x
		return x
	}
	t := w.typeID(info.Type)
	op, operands := w.constantOperands(&info)
	state, into := &w.constIDs[c], &w.declarations
	state.isSpec = strings.HasPrefix(op.String(), "OpSpec")
	if w.afterFunctions && info.Kind == ir.ConstForeign && w.m.Foreign(info.Imm).Set != "" {
		into = &w.code
	}
	x := w.assigned(&state.id)
	into.addLong(op, []uint32{t, x}, operands)
	w.annotate(x, w.m.Note(info.Note))
	return x
}

// plainConstant goes by content, since freezing leaves several handles for one value.
func (w *writer) plainConstant(info *ir.ConstInfo) id {
	if info.Kind == ir.ConstString {
		return w.stringID(info.Text)
	}
	var room [4]uint32
	switch t := w.typeID(info.Type); {
	case info.Kind == ir.ConstUndef:
		return w.declarePlain(spv.OpUndef, t)
	case info.Kind == ir.ConstZero:
		return w.declarePlain(spv.OpConstantNull, t)
	case info.Kind == ir.ConstComposite:
		return w.declarePlain(spv.OpConstantComposite, t, w.appendConsts(room[:0], info.Parts)...)
	case info.Type != ir.Bool:
		return w.declarePlain(spv.OpConstant, t, appendNumber(room[:0], info.Type, info.Bits)...)
	case info.Bits != 0:
		return w.declarePlain(spv.OpConstantTrue, t)
	default:
		return w.declarePlain(spv.OpConstantFalse, t)
	}
}

func (w *writer) stringID(text string) id {
	key := string(appendKey(nil, uint32(spv.OpString))) + text
	x, found := w.declared[key]
	if !found {
		x = w.newID()
		w.declared[key] = x
		w.strings.addText(spv.OpString, text, x)
	}
	return x
}

// appendNumber appends a literal. One of a narrow signed type repeats its sign.
func appendNumber(words []uint32, t ir.Type, bits uint64) []uint32 {
	if t.IsSigned() {
		bits = uint64(t.SignExtend(bits))
	}
	if t.Bits() == 64 {
		return append(words, uint32(bits), uint32(bits>>32))
	}
	return append(words, uint32(bits))
}

func (w *writer) appendConsts(words []uint32, list []ir.Const) []uint32 {
	for _, c := range list {
		words = append(words, w.constID(c))
	}
	return words
}

// constantOperands spells a constant that is not plain.
func (w *writer) constantOperands(info *ir.ConstInfo) (spv.Op, []uint32) {
	switch {
	case info.Kind == ir.ConstForeign:
		return w.foreignConstant(w.m.Foreign(info.Imm))
	case info.Kind == ir.ConstSpecOp:
		return w.specOperation(info)
	case info.Type != ir.Bool:
		return spv.OpSpecConstant, appendNumber(nil, info.Type, info.Bits)
	case info.Bits != 0:
		return spv.OpSpecConstantTrue, nil
	}
	return spv.OpSpecConstantFalse, nil
}

func (w *writer) specOperation(info *ir.ConstInfo) (spv.Op, []uint32) {
	parts := w.appendConsts(nil, info.Parts)
	if info.Op == ir.OpConstruct {
		if slices.ContainsFunc(info.Parts, func(c ir.Const) bool { return w.constIDs[c].isSpec }) {
			return spv.OpSpecConstantComposite, parts
		}
		return spv.OpConstantComposite, parts
	}
	opcode := opcodeFor(w.m, info.Op, w.m.Const(info.Parts[0]).Type)
	if opcode == 0 {
		panic(abort{fmt.Errorf("SPIR-V has no %v of specialization constants", info.Op)})
	}
	if meaningOf(opcode).swapped {
		slices.Reverse(parts)
	}
	return spv.OpSpecConstantOp, w.appendImmediate(append([]uint32{uint32(opcode)}, parts...), info.Op, info.Imm)
}

func (w *writer) globalID(g ir.Global) id {
	if w.globalIDs[g] != 0 {
		return w.globalIDs[g]
	}
	info := w.m.Global(g)
	operands := append(make([]uint32, 0, 4), w.typeID(info.Type), w.assigned(&w.globalIDs[g]), uint32(w.m.Storage(g)))
	if w.m.Storage(g) == spv.StorageClassWorkgroup && w.m.IsZero(info.Init) { // Vulkan takes no other spelling of a scalar zero here
		operands = append(operands, w.declarePlain(spv.OpConstantNull, w.typeID(w.m.Elem(info.Type))))
	} else if info.Init != 0 {
		operands = append(operands, w.constID(info.Init))
	}
	w.declarations.add(spv.OpVariable, operands...)
	w.annotate(w.globalIDs[g], &info.Annotations)
	return w.globalIDs[g]
}

func hasIDs(operands []ir.Operand) bool {
	return slices.ContainsFunc(operands, func(o ir.Operand) bool { return o.Kind != ir.OperandLiteral })
}

// isGone reports whether an operand names a global or a function that was removed.
func (w *writer) isGone(o ir.Operand) bool {
	return o.Kind == ir.OperandGlobal && w.m.Global(ir.Global(o.Word)) == nil || o.Kind == ir.OperandFunc && w.m.Func(ir.FuncID(o.Word)) == nil
}

// operand returns the word of an operand that is no argument.
func (w *writer) operand(o ir.Operand) uint32 {
	switch {
	case w.isGone(o):
		return w.constID(w.m.Undef(ir.U32))
	case o.Kind == ir.OperandType:
		return w.typeID(ir.Type(o.Word))
	case o.Kind == ir.OperandConst:
		return w.constID(ir.Const(o.Word))
	case o.Kind == ir.OperandGlobal:
		return w.globalID(ir.Global(o.Word))
	case o.Kind == ir.OperandFunc:
		return w.funcID(ir.FuncID(o.Word))
	}
	return o.Word
}

func (w *writer) appendOperands(words []uint32, operands []ir.Operand) []uint32 {
	for _, o := range operands {
		words = append(words, w.operand(o))
	}
	return words
}
