// Telling whether a module has what only legalizing makes fit for Vulkan.

package opt

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// MayNeedLegalizing reports whether an image, a sampler or a logical pointer is
// kept in a variable or a struct, chosen at run time, returned, or passed in a way
// that Vulkan forbids. Some capabilities allow some of that, which it ignores.
func MayNeedLegalizing(m *ir.Module) bool {
	in := newInliner(&Options{Target: TargetSPIRV}, m)
	for f := range m.Funcs() {
		if !in.isLegal(f) {
			return true
		}
		for v := range ir.Value(f.NumValues()) {
			if misusesHandle(f, v, &in.handles) {
				return true
			}
		}
	}
	return false
}

func misusesHandle(f *ir.Func, v ir.Value, handles *typeSearch) bool {
	switch m, t := f.Module, f.Type(v); f.Op(v) {
	case ir.OpLocal:
		return handles.in(m.Elem(t))
	case ir.OpPhi, ir.OpSelect, ir.OpConstruct, ir.OpInsert, ir.OpExtract, ir.OpCopy:
		return handles.in(t)
	case ir.OpCall:
		for _, arg := range f.Args(v) {
			if f.Op(arg) == ir.OpAccess && m.Type(f.Type(arg)).Storage != spv.StorageClassUniformConstant {
				return true
			}
		}
	}
	return false
}
