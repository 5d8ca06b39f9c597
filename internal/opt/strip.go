// Stripping removes what a module says only to people and tools. It runs on request, and is in no list.

package opt

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// StripDebug removes names, source text, positions and full debug information.
// It changes types in place, so the module must share them with no clone.
func StripDebug(m *ir.Module) {
	m.Preamble = nil
	eachAnnotations(m, func(a *ir.Annotations) {
		if a.Name != "" { // the scalar types are shared by all modules, and must not be written
			a.Name = ""
		}
	})
	stripSets(m, isDebugSet, func(ir.Position) ir.Position { return ir.Position{} })
}

// StripNonSemantic removes non-semantic instructions, which include full debug
// information and debugPrintfEXT, and HLSL's decorations for reflection. It changes types as [StripDebug] does.
func StripNonSemantic(m *ir.Module) {
	eachAnnotations(m, func(a *ir.Annotations) {
		if slices.ContainsFunc(a.Decorations, isReflection) {
			a.Decorations = slices.DeleteFunc(slices.Clone(a.Decorations), isReflection)
		}
	})
	m.Extensions = slices.DeleteFunc(m.Extensions, func(name string) bool {
		switch name {
		case "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_GOOGLE_decorate_string",
			"SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction":
			return true
		}
		return false
	})
	stripSets(m, func(set string) bool { return strings.HasPrefix(set, "NonSemantic.") }, func(p ir.Position) ir.Position {
		if p.DebugSource != 0 {
			return ir.Position{}
		}
		return ir.Position{File: p.File, Line: p.Line, Column: p.Column}
	})
}

func isReflection(d ir.Decoration) bool {
	return d.Kind == spv.DecorationUserSemantic || d.Kind == spv.DecorationUserTypeGOOGLE || d.Kind == spv.DecorationCounterBuffer
}

// eachAnnotations visits the names and decorations of all that is in the module.
func eachAnnotations(m *ir.Module, visit func(*ir.Annotations)) {
	for t := range ir.Type(m.NumTypes()) {
		info := m.Type(t)
		visit(&info.Annotations)
		for i := range info.Members {
			visit(&info.Members[i].Annotations)
		}
	}
	for c := range ir.Const(m.NumConsts()) {
		visit(m.Note(m.Const(c).Note))
	}
	for _, info := range m.Globals() {
		visit(&info.Annotations)
	}
	for f := range m.Funcs() {
		visit(&f.Annotations)
		for v := range ir.Value(f.NumValues()) {
			visit(m.Note(f.Inst(v).Note))
		}
	}
}

// stripSets removes the instructions of some sets, and maps each position to what is left of it.
func stripSets(m *ir.Module, goes func(set string) bool, rest func(ir.Position) ir.Position) {
	m.DebugInfo = slices.DeleteFunc(m.DebugInfo, func(c ir.Const) bool { return goes(m.Foreign(m.Const(c).Imm).Set) })
	for f := range m.Funcs() {
		f.Debug = 0
		for v := range ir.Value(f.NumValues()) {
			switch in := f.Inst(v); {
			case in.Op == ir.OpForeign && goes(m.Foreign(in.Imm).Set):
				f.Remove(v)
			case in.Pos != 0:
				in.Pos = m.AddPosition(rest(m.Position(in.Pos)))
				f.SetInst(v, in)
			}
		}
		f.Sweep()
	}
}
