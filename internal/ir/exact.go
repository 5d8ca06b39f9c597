package ir

import "github.com/weft/weft/internal/spv"

// RunsWholeGroups reports whether a launch of e is rounded up to whole workgroups:
// it is not exact, or it reaches a barrier or a subgroup operation, or mentions a shared variable.
func (m *Module) RunsWholeGroups(e *EntryPoint) bool {
	if !e.Exact {
		return true
	}
	reached := make([]bool, m.NumFuncs())
	for work := []*Func{m.Func(e.Func)}; len(work) > 0; {
		f := work[len(work)-1]
		work = work[:len(work)-1]
		for _, block := range f.Blocks() {
			for v := range block.All() {
				if f.Op(v) == OpBarrier || f.InvolvesSubgroup(v) || f.mentionsShared(v) {
					return true
				}
				if f.Op(v) == OpCall && !reached[f.Callee(v).ID] {
					reached[f.Callee(v).ID], work = true, append(work, f.Callee(v))
				}
			}
		}
	}
	return false
}

func (f *Func) mentionsShared(v Value) bool {
	for _, arg := range f.Args(v) {
		if g := f.GlobalOf(arg); g != 0 && f.Module.Storage(g) == spv.StorageClassWorkgroup {
			return true
		}
	}
	return false
}
