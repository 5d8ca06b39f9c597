// Shader compilers pass every argument as a pointer to a variable of its own. For a
// function that stays, that is a variable and a store at each call and a load at
// each use. So where the caller cannot tell, the parameter becomes the value.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// surveyArguments notes, for the callees of f, the parameters through which f may see a
// store, and whether two pointers that f passes together may lead to the same variable.
func (in *inliner) surveyArguments(f *ir.Func) {
	uses, storedIn := make([]int32, f.NumValues()), make([]ir.Block, f.NumValues())
	for v := range ir.Value(f.NumValues()) {
		if !isDebugUse(f, v) {
			for _, arg := range f.Args(v) {
				uses[arg]++
			}
		}
	}
	in.mayAlias = in.mayAlias || f.Has(spv.DecorationLinkageAttributes) // its own callers are unknown
	var bases []ir.Value
	for b, info := range f.Blocks() {
		for _, v := range info.Insts {
			if f.Op(v) == ir.OpStore {
				storedIn[f.Arg(v, 0)] = b
			}
			if f.Op(v) != ir.OpCall {
				continue
			}
			bases = bases[:0]
			for i, arg := range f.Args(v) {
				if !isLocalPointer(f.Module, f.Type(arg)) {
					in.mayAlias = in.mayAlias || in.pointers.in(f.Type(arg))
					continue
				}
				base := baseOf(f, arg)
				in.mayAlias = in.mayAlias || slices.Contains(bases, base) || f.Op(base) != ir.OpLocal && f.Op(base) != ir.OpParam ||
					in.pointers.in(f.Module.Elem(f.Type(arg)))
				bases = append(bases, base)
				if isTemporary := f.Op(arg) == ir.OpLocal && uses[arg] == 2 && storedIn[arg] == b; !isTemporary {
					c := &in.funcs[f.Imm(v)]
					c.outputs = append(c.outputs, make([]bool, len(f.Args(v))-len(c.outputs))...)
					c.outputs[i] = true
				}
			}
		}
	}
}

func isLocalPointer(m *ir.Module, t ir.Type) bool {
	return m.Kind(t) == ir.KindPointer && m.Type(t).Storage == spv.StorageClassFunction
}

// passByValue changes the parameters of f that can be. Each call of it then has to go through [inlineHost.fitArguments].
func (in *inliner) passByValue(f *ir.Func) {
	m, outputs := in.module, in.funcs[f.ID].outputs
	written, volatile := make([]bool, f.NumValues()), make([]bool, f.NumValues())
	for v := range ir.Value(f.NumValues()) {
		if op := f.Op(v); op != ir.OpAccess && !isDebugUse(f, v) {
			for _, arg := range f.Args(v) {
				base := baseOf(f, arg)
				written[base] = written[base] || op != ir.OpLoad
				volatile[base] = volatile[base] || op != ir.OpCall && f.Effects(v)&ir.Volatile != 0
			}
		}
	}
	var start []ir.Value
	for i, old := range f.Params {
		param := f.Inst(old)
		held := m.Elem(param.Type)
		if !isLocalPointer(m, param.Type) || in.bulky.in(held) || len(m.Note(param.Note).Decorations) > 0 ||
			volatile[old] || written[old] && outputs != nil && outputs[i] {
			continue
		}
		local := f.New(ir.Inst{Op: ir.OpLocal, Flags: param.Flags, Type: param.Type, Source: param.Source})
		param.Type = held
		f.Params[i] = f.New(param)
		f.Replace(old, local)
		start = append(start, local, f.New(ir.Inst{Op: ir.OpStore, Source: param.Source}, local, f.Params[i]))
		in.changed, in.funcs[f.ID].shape = true, nil
	}
	declareLocals(f, start)
}

// fitArguments loads what the callee now takes by value.
func (h *inlineHost) fitArguments(call ir.Value) {
	callee := h.Callee(call)
	for i, param := range callee.Params {
		if arg := h.Arg(call, i); h.Type(arg) != callee.Type(param) {
			h.Source = h.Inst(call).Source
			h.SetArg(call, i, h.Load(arg))
		}
	}
}
