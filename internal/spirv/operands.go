package spirv

// Reading the operands of the current instruction, one by one or by the grammar.

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// cursor is a place within an instruction.
type cursor struct {
	at   uint32 // the offset of the instruction
	op   spv.Op
	rest []uint32 // its operands that have not been read
}

// seek makes the instruction at an offset the current one.
func (r *reader) seek(at uint32) {
	first := r.words[at]
	r.cursor = cursor{at, spv.Op(first), r.words[at+1 : at+first>>16]}
}

// next returns the offset that follows the current instruction.
func (r *reader) next() uint32 { return r.at + r.words[r.at]>>16 }

func (r *reader) take(n int) []uint32 {
	if len(r.rest) < n {
		r.fail("it has too few operands")
	}
	words := r.rest[:n]
	r.rest = r.rest[n:]
	return words
}

func (r *reader) word() uint32 { return r.take(1)[0] }

func (r *reader) takeRest() []uint32 { return r.take(len(r.rest)) }

// end checks that every operand has been read.
func (r *reader) end() {
	if len(r.rest) != 0 {
		r.fail("it has too many operands")
	}
}

func (r *reader) text() string {
	end := 4 * int(r.next())
	text, _, ended := bytes.Cut(r.bytes[end-4*len(r.rest):end], []byte{0})
	if !ended {
		r.fail("its string has no end")
	}
	r.take(len(text)/4 + 1)
	return string(text)
}

// enumerant reads one value of an enumeration, without its parameters.
func (r *reader) enumerant(kind spv.Kind) *spv.Enumerant { return r.known(kind, r.word()) }

func (r *reader) known(kind spv.Kind, value uint32) *spv.Enumerant {
	e := kind.Enumerant(value)
	if e == nil {
		r.unknown("%v %d, in %v", kind, value, r.op)
	}
	return e
}

func (r *reader) typ() ir.Type { return ir.Type(r.expect(r.word(), roleType).handle) }

// valueType reads a type that has values.
func (r *reader) valueType() ir.Type {
	t := r.typ()
	if t == ir.Void {
		r.fail("void is no type for a value")
	}
	return t
}

func (r *reader) constant(x id) ir.Const { return ir.Const(r.expect(x, roleConst).handle) }

func (r *reader) result() *definition { return r.lookup(r.word()) }

// operands reads the rest of the instruction by its grammar. Within a function
// body, the values that it names are added to r.args.
func (r *reader) operands(grammar []spv.Operand, inBody bool) []ir.Operand {
	if len(r.rest) == 0 && len(grammar) == 0 {
		return nil
	}
	list := r.appendOperands(make([]ir.Operand, 0, len(r.rest)), grammar, inBody)
	r.end()
	return list
}

func (r *reader) appendOperands(list []ir.Operand, grammar []spv.Operand, inBody bool) []ir.Operand {
	for _, o := range grammar {
		if o.Quantifier == spv.Once || len(r.rest) > 0 {
			list = r.appendOperand(list, o.Kind, inBody)
		}
		for o.Quantifier == spv.Repeated && len(r.rest) > 0 {
			list = r.appendOperand(list, o.Kind, inBody)
		}
	}
	return list
}

func (r *reader) appendOperand(list []ir.Operand, kind spv.Kind, inBody bool) []ir.Operand {
	switch kind.Category() {
	case spv.CategoryID:
		return append(list, r.reference(r.word(), inBody))
	case spv.CategoryValueEnum:
		e := r.enumerant(kind)
		return r.appendOperands(append(list, ir.Literal(e.Value)), e.Parameters, inBody)
	case spv.CategoryBitEnum:
		mask := r.word()
		list = append(list, ir.Literal(mask))
		for ; mask != 0; mask &= mask - 1 {
			list = r.appendOperands(list, r.known(kind, 1<<bits.TrailingZeros32(mask)).Parameters, inBody)
		}
	case spv.CategoryComposite:
		for _, base := range kind.Bases() {
			list = r.appendOperand(list, base, inBody)
		}
	case spv.CategoryLiteral:
		for _, word := range r.literal(kind) {
			list = append(list, ir.Literal(word))
		}
	}
	return list
}

func (r *reader) literal(kind spv.Kind) []uint32 {
	switch kind {
	case spv.KindLiteralString:
		words := r.rest
		return words[:len(r.text())/4+1]
	case spv.KindLiteralContextDependentNumber:
		return r.take(max(len(r.rest), 1))
	}
	return r.take(1)
}

// reference turns an id into an operand of something foreign.
func (r *reader) reference(x id, inBody bool) ir.Operand {
	d := r.lookup(x)
	switch {
	case d.role == roleType:
		return ir.Operand{Kind: ir.OperandType, Word: d.handle}
	case d.role == roleFunc:
		return ir.Operand{Kind: ir.OperandFunc, Word: d.handle}
	case d.role == roleConst && (!inBody || r.m.Const(ir.Const(d.handle)).Type == ir.Void):
		return ir.Operand{Kind: ir.OperandConst, Word: d.handle}
	case inBody:
		r.args = append(r.args, r.value(x))
		return ir.Operand{Kind: ir.OperandArg}
	case d.role != roleGlobal:
		r.misused(d, "a type, a constant or a variable")
	}
	return ir.Operand{Kind: ir.OperandGlobal, Word: d.handle}
}

// afterResult returns the grammar of the operands that follow an opcode's result.
func afterResult(op spv.Op) []spv.Operand {
	switch grammar := op.Grammar(); {
	case grammar.HasType():
		return grammar.Operands[2:]
	case grammar.HasResult():
		return grammar.Operands[1:]
	default:
		return grammar.Operands
	}
}

// leadingIDs reads the ids with which the operands of op begin.
func (r *reader) leadingIDs(op spv.Op) []id {
	count := 0
	for _, o := range afterResult(op) {
		if o.Kind.Category() != spv.CategoryID {
			break
		}
		if o.Quantifier == spv.Repeated {
			return r.take(max(count, len(r.rest)))
		}
		count++
	}
	return r.take(count)
}

// immediate reads what follows the arguments of op.
func (r *reader) immediate(op ir.Op) (imm ir.Imm) {
	switch kind := op.Info().Imm; {
	case kind == ir.ImmPath:
		imm = r.m.AddPath(r.takeRest()...)
	case kind == ir.ImmNumber:
		imm = ir.Imm(r.word())
	case kind == ir.ImmAccess && len(r.rest) > 0:
		access := ir.Access{MemoryOperands: r.memoryOperands()}
		if op == ir.OpCopyMemory && len(r.rest) > 0 {
			access.Source, access.HasSource = r.memoryOperands(), true
		}
		imm = r.m.AddAccess(access)
	}
	r.end()
	return imm
}

func (r *reader) memoryOperands() ir.MemoryOperands {
	const carried = spv.MemoryAccessVolatile | spv.MemoryAccessAligned | spv.MemoryAccessNontemporal |
		spv.MemoryAccessMakePointerAvailable | spv.MemoryAccessMakePointerVisible | spv.MemoryAccessNonPrivatePointer
	o := ir.MemoryOperands{Mask: spv.MemoryAccess(r.word())}
	if o.Mask&^carried != 0 {
		r.unknown("the memory operands %#x, in %v", uint32(o.Mask&^carried), r.op)
	}
	if o.Mask&spv.MemoryAccessAligned != 0 {
		o.Align = r.word()
	}
	if o.Mask&spv.MemoryAccessMakePointerAvailable != 0 {
		o.Available = r.constant(r.word())
	}
	if o.Mask&spv.MemoryAccessMakePointerVisible != 0 {
		o.Visible = r.constant(r.word())
	}
	return o
}

// control reads the selection or loop control that ends a merge instruction.
func (r *reader) control(kind spv.Kind) []uint32 {
	words := r.rest
	var room [4]ir.Operand
	list := r.appendOperand(room[:0], kind, false)
	r.end()
	if slices.ContainsFunc(list, func(o ir.Operand) bool { return o.Kind != ir.OperandLiteral }) {
		r.unknown("a %v with an id", kind)
	}
	if words[0] == 0 {
		return nil
	}
	return slices.Clone(words)
}
