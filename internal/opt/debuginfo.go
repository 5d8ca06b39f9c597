// Keeping full debug information true while functions and variables move or go.

package opt

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// isDebugSet reports whether set is one of the sets of debug instructions, which agree on their numbers.
func isDebugSet(set string) bool {
	return strings.HasPrefix(set, "NonSemantic.Shader.DebugInfo.") || set == "OpenCL.DebugInfo.100" || set == "DebugInfo"
}

func isDebugInfo(foreign *ir.Foreign, number spv.Debug) bool {
	return foreign.Number == uint32(number) && isDebugSet(foreign.Set)
}

// forgetRemoved makes debug information stop naming the globals and functions that were removed.
func forgetRemoved(m *ir.Module) {
	removed := func(o ir.Operand) bool {
		return o.Kind == ir.OperandGlobal && m.Global(ir.Global(o.Word)) == nil ||
			o.Kind == ir.OperandFunc && m.Func(ir.FuncID(o.Word)) == nil
	}
	for _, c := range slices.Clone(m.DebugInfo) {
		foreign := *m.Foreign(m.Const(c).Imm)
		if !slices.ContainsFunc(foreign.Operands, removed) {
			continue
		}
		foreign.Operands = slices.Clone(foreign.Operands)
		for i, o := range foreign.Operands {
			if removed(o) {
				foreign.Operands[i] = debugOperand(debugInfoNone(m, foreign))
			}
		}
		m.Const(c).Imm = m.AddForeign(foreign)
	}
	for f := range m.Funcs() {
		changed := false
		for v := range ir.Value(f.NumValues()) {
			if isDebugUse(f, v) && slices.ContainsFunc(m.Foreign(f.Imm(v)).Operands, removed) {
				f.Remove(v)
				changed = true
			}
		}
		if changed {
			f.Sweep()
		}
	}
}

func debugOperand(c ir.Const) ir.Operand { return ir.Operand{Kind: ir.OperandConst, Word: uint32(c)} }

// debugInfoNone returns the DebugInfoNone of the same set as like, which it puts before all that may use it.
func debugInfoNone(m *ir.Module, like ir.Foreign) ir.Const {
	like.Opcode, like.Number, like.Operands = spv.OpExtInst, uint32(spv.DebugInfoNone), nil
	at := slices.IndexFunc(m.DebugInfo, func(c ir.Const) bool {
		foreign := m.Foreign(m.Const(c).Imm)
		return foreign.Set == like.Set && foreign.Number == like.Number
	})
	if at < 0 {
		at = len(m.DebugInfo)
		m.DebugInfo = append(m.DebugInfo, m.NewConst(ir.ConstInfo{Kind: ir.ConstForeign, Imm: m.AddForeign(like)}))
	}
	none := m.DebugInfo[at]
	copy(m.DebugInfo[1:], m.DebugInfo[:at])
	m.DebugInfo[0] = none
	return none
}

// debugCallSite moves the positions of a callee to one call of it.
type debugCallSite struct {
	module   *ir.Module
	site     ir.Const // the DebugInlinedAt of the call, or 0 where it has no scope
	chains   map[ir.Const]ir.Const
	from, to ir.Pos // the latest answer
}

func newDebugCallSite(m *ir.Module, call ir.Pos) debugCallSite {
	at := m.Position(call)
	if at.Scope == 0 {
		return debugCallSite{}
	}
	foreign := *m.Foreign(m.Const(at.Scope).Imm)
	line := ir.Literal(at.Line)
	if strings.HasPrefix(foreign.Set, "NonSemantic.") {
		line = debugOperand(m.Scalar(ir.U32, uint64(at.Line)))
	}
	foreign.Opcode, foreign.Number = spv.OpExtInst, uint32(spv.DebugInlinedAt)
	foreign.Operands = []ir.Operand{line, debugOperand(at.Scope)}
	if at.InlinedAt != 0 {
		foreign.Operands = append(foreign.Operands, debugOperand(at.InlinedAt))
	}
	return debugCallSite{module: m, site: addDebugInfo(m, foreign), chains: map[ir.Const]ir.Const{}}
}

func addDebugInfo(m *ir.Module, foreign ir.Foreign) ir.Const {
	c := m.NewConst(ir.ConstInfo{Kind: ir.ConstForeign, Imm: m.AddForeign(foreign)})
	m.DebugInfo = append(m.DebugInfo, c)
	return c
}

// move returns pos, as inlined at the call.
func (d *debugCallSite) move(pos ir.Pos) ir.Pos {
	if d.site == 0 || pos == 0 {
		return pos
	}
	if pos != d.from {
		at := d.module.Position(pos)
		if at.Scope != 0 {
			at.InlinedAt = d.extend(at.InlinedAt)
		}
		d.from, d.to = pos, d.module.AddPosition(at)
	}
	return d.to
}

// extend returns a copy of a chain of DebugInlinedAt, with the call at its far end.
func (d *debugCallSite) extend(chain ir.Const) ir.Const {
	const outer = 2 // the operand that goes on with the chain
	m, tail := d.module, d.site
	var links []ir.Const
	for chain != 0 && len(links) < m.NumConsts() {
		if known, found := d.chains[chain]; found {
			tail = known
			break
		}
		operands := m.Foreign(m.Const(chain).Imm).Operands
		if links, chain = append(links, chain), 0; len(operands) > outer && operands[outer].Kind == ir.OperandConst {
			chain = ir.Const(operands[outer].Word)
		}
	}
	for _, link := range slices.Backward(links) {
		foreign := *m.Foreign(m.Const(link).Imm)
		foreign.Operands = append(slices.Clone(foreign.Operands[:min(outer, len(foreign.Operands))]), debugOperand(tail))
		tail = addDebugInfo(m, foreign)
		d.chains[link] = tail
	}
	return tail
}
