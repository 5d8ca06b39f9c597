package spirv

// Writing non-semantic instructions and source positions. A module whose list of
// debug information is empty gets none in its functions either.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// debugInfo writes the module's non-semantic instructions up to the first that
// names a function, and returns the rest, which have to follow the functions.
func (w *writer) debugInfo() (late []ir.Const) {
	for i, c := range w.m.DebugInfo {
		if info := w.m.Const(c); info.Kind == ir.ConstForeign &&
			slices.ContainsFunc(w.m.Foreign(info.Imm).Operands, func(o ir.Operand) bool { return o.Kind == ir.OperandFunc }) {
			return w.m.DebugInfo[i:]
		}
		w.constID(c)
	}
	return nil
}

func (w *writer) lateDebugInfo(late []ir.Const) {
	w.afterFunctions = len(late) > 0
	w.appendConsts(nil, late)
	for len(w.forwardDebug) > 0 {
		c := w.forwardDebug[0]
		w.forwardDebug = w.forwardDebug[1:]
		w.constID(c)
	}
}

func (w *writer) foreignConstant(foreign *ir.Foreign) (spv.Op, []uint32) {
	words := make([]uint32, 0, len(foreign.Operands)+2)
	if foreign.Set == "" {
		return foreign.Opcode, w.appendOperands(words, foreign.Operands)
	}
	op := spv.OpExtInst
	words = append(words, w.setID(foreign.Set), foreign.Number)
	for _, o := range foreign.Operands {
		switch c := ir.Const(o.Word); {
		case foreign.Set == spv.DebugSet && w.isGone(o):
			words = append(words, w.declarePlain(spv.OpExtInst, w.typeID(ir.Void), words[0], uint32(spv.DebugInfoNone)))
		case foreign.Opcode == spv.OpExtInstWithForwardRefsKHR && o.Kind == ir.OperandConst && w.isNonSemantic(c):
			op, words = foreign.Opcode, append(words, w.assigned(&slot(&w.constIDs, c).id))
			w.forwardDebug = append(w.forwardDebug, c)
		default:
			words = append(words, w.operand(o))
		}
	}
	return op, words
}

func (w *writer) isNonSemantic(c ir.Const) bool {
	info := w.m.Const(c)
	return info.Kind == ir.ConstForeign && w.m.Foreign(info.Imm).Set != ""
}

func (w *writer) hasDebugInfo() bool { return len(w.m.DebugInfo) > 0 }

// isStaleDebug reports whether v is debug information that SPIR-V would refuse.
func (w *writer) isStaleDebug(v ir.Value, foreign *ir.Foreign) bool {
	if foreign.Set != spv.DebugSet {
		return false
	}
	args := w.f.Args(v)
	if !w.hasDebugInfo() || slices.ContainsFunc(args, w.isSampledImage) {
		return true
	}
	return spv.Debug(foreign.Number) == spv.DebugDeclare &&
		(len(args) == 0 || w.f.Op(args[0]) != ir.OpLocal && w.f.Op(args[0]) != ir.OpParam)
}

func (w *writer) debug(number spv.Debug, operands ...uint32) {
	w.code.addLong(spv.OpExtInst, []uint32{w.typeID(ir.Void), w.newID(), w.setID(spv.DebugSet), uint32(number)}, operands)
}

// lines is the position that the instructions so far have set. A label resets it.
type lines struct {
	pos   ir.Pos      // that of the last instruction
	plain ir.Position // by OpLine
	full  ir.Position // by DebugLine and DebugScope
}

// splitPosition parts a position into what OpLine says and what full debug information says.
func (w *writer) splitPosition(pos ir.Pos) (plain, full ir.Position) {
	p := w.m.Position(pos)
	plain = ir.Position{File: p.File, Line: p.Line, Column: p.Column}
	switch {
	case !w.hasDebugInfo():
		return plain, full
	case p.DebugSource == 0:
		return plain, ir.Position{Scope: p.Scope, InlinedAt: p.InlinedAt}
	}
	return ir.Position{}, p
}

// locate sets the position of the instructions that follow.
func (w *writer) locate(pos ir.Pos) {
	if pos == w.lines.pos {
		return
	}
	plain, full := w.splitPosition(pos)
	w.setScope(full.Scope, full.InlinedAt)
	if was := w.lines.full; was != full && full.DebugSource != 0 {
		number := func(n uint32) id { return w.constID(w.m.Scalar(ir.U32, uint64(n))) }
		w.debug(spv.DebugLine, w.constID(full.DebugSource), number(full.Line), number(max(full.EndLine, full.Line)), number(full.Column), number(full.EndColumn))
	} else if was != full {
		w.debug(spv.DebugNoLine)
	}
	w.setLine(plain)
	w.lines.pos, w.lines.full = pos, full
}

// locateEarly is for phis and variables, among which only OpLine may stand.
func (w *writer) locateEarly(pos ir.Pos) {
	if pos != 0 || w.lines.plain.Line != 0 {
		plain, _ := w.splitPosition(pos)
		w.setLine(plain)
		w.lines.pos = unknownPos
	}
}

// unknownPos makes the next locate compare whole positions.
const unknownPos = ^ir.Pos(0)

func (w *writer) setLine(p ir.Position) {
	switch p {
	case w.lines.plain:
	case ir.Position{}:
		w.code.add(spv.OpNoLine)
	default:
		if p.File != w.file || w.fileID == 0 {
			w.file, w.fileID = p.File, w.stringID(p.File)
		}
		w.code.add(spv.OpLine, w.fileID, p.Line, p.Column)
	}
	w.lines.plain = p
}

func (w *writer) setScope(scope, inlinedAt ir.Const) {
	switch was := &w.lines.full; {
	case scope == was.Scope && inlinedAt == was.InlinedAt:
	case scope == 0:
		w.debug(spv.DebugNoScope)
	case inlinedAt == 0:
		w.debug(spv.DebugScope, w.constID(scope))
	default:
		w.debug(spv.DebugScope, w.constID(scope), w.constID(inlinedAt))
	}
	w.lines.full.Scope, w.lines.full.InlinedAt = scope, inlinedAt
}
