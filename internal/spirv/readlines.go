package spirv

// Instructions that only set the source position of those that follow.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// source returns the origin of the current instruction.
func (r *reader) source() ir.Source {
	if !r.positionSet {
		r.pos, r.positionSet = r.m.AddPosition(r.position), true
	}
	return ir.Source{Pos: r.pos, Offset: r.at}
}

// clearLine forgets the line, and keeps the scope.
func (r *reader) clearLine() {
	r.position, r.positionSet = ir.Position{Scope: r.position.Scope, InlinedAt: r.position.InlinedAt}, false
}

func (r *reader) line() {
	r.clearLine()
	if r.op == spv.OpLine {
		file := r.m.Const(r.constant(r.word()))
		if file.Kind != ir.ConstString {
			r.fail("its file is no string")
		}
		r.position.File, r.position.Line, r.position.Column = file.Text, r.word(), r.word()
	}
	r.end()
}

// debugPosition reads a debug instruction that is no instruction in the IR, if this is one.
func (r *reader) debugPosition(number spv.Debug) (handled bool) {
	p := &r.position
	switch number {
	case spv.DebugLine:
		r.clearLine()
		p.DebugSource = r.debugEntry()
		p.File = r.fileOf(p.DebugSource)
		p.Line, p.EndLine, p.Column, p.EndColumn = r.debugNumber(), r.debugNumber(), r.debugNumber(), r.debugNumber()
	case spv.DebugNoLine:
		r.clearLine()
	case spv.DebugScope:
		if p.Scope, p.InlinedAt = r.debugEntry(), 0; len(r.rest) > 0 {
			p.InlinedAt = r.debugEntry()
		}
	case spv.DebugNoScope:
		p.Scope, p.InlinedAt = 0, 0
	case spv.DebugFunctionDefinition:
		if entry, f := r.debugEntry(), r.expect(r.word(), roleFunc); ir.FuncID(f.handle) == r.f.ID {
			r.f.Debug = entry
		}
	default:
		return false
	}
	r.end()
	r.positionSet = false
	return true
}

// debugEntry reads an operand that names a module-level debug instruction.
func (r *reader) debugEntry() ir.Const {
	x := r.word()
	c := r.constant(x)
	if info := r.m.Const(c); info.Kind != ir.ConstForeign || r.m.Foreign(info.Imm).Set != spv.DebugSet {
		r.fail("%%%d is no debug information", x)
	}
	return c
}

func (r *reader) debugNumber() uint32 {
	x := r.word()
	bits, known := r.m.ScalarBits(r.constant(x))
	if !known {
		r.fail("%%%d is no line or column", x)
	}
	return uint32(bits)
}

// fileOf returns the name in a DebugSource.
func (r *reader) fileOf(source ir.Const) string {
	operands := r.m.Foreign(r.m.Const(source).Imm).Operands
	if len(operands) == 0 || operands[0].Kind != ir.OperandConst {
		return ""
	}
	return r.m.Const(ir.Const(operands[0].Word)).Text
}
