package ir

// The rules for what lies outside all functions.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/spv"
)

// maxTypeDepth bounds the recursion of whatever follows the parts of a type.
// SPIR-V asks for 255 levels of structs.
const maxTypeDepth = 1024

// maxLanes bounds the components of a vector and the columns of a matrix.
const maxLanes = 4

func (m *Module) hasType(t Type) bool     { return int(t) < len(m.types) }
func (m *Module) hasConst(c Const) bool   { return c != 0 && int(c) < len(m.consts) }
func (m *Module) hasGlobal(g Global) bool { return int(g) < len(m.globals) && m.globals[g] != nil }
func (m *Module) hasFunc(id FuncID) bool  { return int(id) < len(m.funcs) && m.funcs[id] != nil }

func declarationError(kind string, handle uint32, name string, why fault) error {
	if name == "" {
		name = fmt.Sprint(handle)
	}
	return &Error{kind + " " + name, string(why)}
}

func (v *verifier) declarations() error {
	m := v.m
	depths := make([]uint16, len(m.types))
	for t := firstModuleType; m.hasType(t); t++ {
		if why := first(v.typeDeclaration(t, depths), v.decorations(&m.types[t].Annotations)); why != "" {
			return declarationError("type", uint32(t), m.types[t].Name, why)
		}
	}
	for c := Const(1); m.hasConst(c); c++ {
		if int(m.consts[c].Note) >= len(m.notes) {
			return declarationError("constant", uint32(c), "", "its annotations do not exist")
		}
		if why := v.constant(c); why != "" {
			return declarationError("constant", uint32(c), m.Note(m.consts[c].Note).Name, why)
		}
	}
	for g, info := range m.Globals() {
		if why := first(v.global(info), v.decorations(&info.Annotations)); why != "" {
			return declarationError("global", uint32(g), info.Name, why)
		}
	}
	for _, c := range slices.Concat(m.DebugInfo, m.Kept) {
		if !m.hasConst(c) {
			return &Error{"module", "it lists a constant that does not exist"}
		}
	}
	if c := m.WorkgroupSize; c != 0 && (!m.hasConst(c) || !v.isVectorOf(m.consts[c].Type, 3, U32) && !v.isVectorOf(m.consts[c].Type, 3, I32)) {
		return &Error{"workgroup size", "it must be a vector of three 32-bit integers"}
	}
	return nil
}

func (v *verifier) typeDeclaration(t Type, depths []uint16) fault {
	m, info := v.m, v.m.types[t]
	switch info.Kind {
	case KindPointer:
		return m.pointee(info.Elem)
	case KindForeign:
		return v.operands(info.Operands, false)
	case KindStruct:
		for i := range info.Members {
			member := &info.Members[i]
			if why := first(part(t, member.Type, depths), v.decorations(&member.Annotations)); why != "" {
				return why
			}
			if i < len(info.Members)-1 && !v.isValueType(member.Type) {
				return "only the last member of a struct may hold a runtime array"
			}
		}
		return ""
	case KindVector, KindMatrix, KindArray, KindRuntimeArray:
		if why := part(t, info.Elem, depths); why != "" {
			return why
		}
		return v.sequence(info)
	}
	return "it is of no kind that can be declared"
}

// pointee follows a pointer's type, which may be declared later, to a struct or to its end.
func (m *Module) pointee(t Type) fault {
	for range maxTypeDepth {
		if !m.hasType(t) {
			return "it points to a type that does not exist"
		}
		if t = m.Elem(t); t == Void {
			return ""
		}
	}
	return "it is nested too deeply, or leads back to itself other than through a struct"
}

// part checks that t may be made of p, and accounts for its depth.
func part(t, p Type, depths []uint16) fault {
	if p == Void || p >= t {
		return "each of its parts must be an earlier type, and not void"
	}
	if depths[t] = max(depths[t], depths[p]+1); depths[t] > maxTypeDepth {
		return faultf("it is nested more than %d deep", maxTypeDepth)
	}
	return ""
}

func (v *verifier) sequence(info *TypeInfo) fault {
	m := v.m
	switch info.Kind {
	case KindVector:
		if !info.Elem.IsScalar() || info.Count < 2 || info.Count > maxLanes {
			return faultf("a vector has 2 to %d scalars, not %d of %s", maxLanes, info.Count, v.name(info.Elem))
		}
	case KindMatrix:
		if m.Kind(info.Elem) != KindVector || !m.Elem(info.Elem).IsFloat() || info.Count < 2 || info.Count > maxLanes {
			return faultf("a matrix has 2 to %d vectors of floats, not %d of %s", maxLanes, info.Count, v.name(info.Elem))
		}
	case KindArray:
		if !m.hasConst(info.Length) || !m.consts[info.Length].Type.IsInt() {
			return "the length of an array must be an integer constant"
		}
		c := &m.consts[info.Length]
		if c.IsPlain() && (c.Bits == 0 || c.Type.IsSigned() && c.Type.SignExtend(c.Bits) < 0) {
			return "the length of an array must be at least 1"
		}
	}
	return ""
}

func (v *verifier) constant(c Const) fault {
	info := &v.m.consts[c]
	if !v.m.hasType(info.Type) {
		return "its type does not exist"
	}
	v.in, v.args = Inst{Op: info.Op, Type: info.Type, Imm: info.Imm}, v.args[:0]
	switch info.Kind {
	case ConstScalar, ConstSpec:
		if !info.Type.IsScalar() || info.Bits > info.Type.Mask() {
			return faultf("%#x is no value of %s", info.Bits, v.name(info.Type))
		}
	case ConstZero:
		if info.Type.IsScalar() {
			return "the zero of a scalar is an ordinary scalar"
		}
	case ConstUndef, ConstString:
	case ConstComposite, ConstSpecOp:
		return v.compound(c, info)
	case ConstForeign:
		if int(info.Imm) >= len(v.m.foreigns.items) {
			return "its instruction does not exist"
		}
		// It may have outlived a global or a function, since constants are never removed.
		return v.operands(v.m.Foreign(info.Imm).Operands, false)
	default:
		return "it is of no known kind"
	}
	return ""
}

func (v *verifier) compound(c Const, info *ConstInfo) fault {
	m, plain := v.m, info.Kind == ConstComposite
	for i, p := range info.Parts {
		// Freezing may give a constant plain parts that are younger than it is.
		if !m.hasConst(p) || plain && !m.consts[p].IsPlain() || !plain && p >= c || !m.hasType(m.consts[p].Type) {
			return faultf("part %d must be a constant that is known before this one", i)
		}
		if t := m.consts[p].Type; !v.isValueType(t) {
			return faultf("part %d cannot be %s", i, v.name(t))
		}
		v.args = append(v.args, m.consts[p].Type)
	}
	switch {
	case !v.isValueType(info.Type):
		return faultf("no value can be %s", v.name(info.Type))
	case plain || info.Op == OpConstruct:
		return v.parts()
	case info.Op >= NumOps || !info.Op.Computes() || !v.hasImmediate():
		return "its operation cannot be applied to constants"
	}
	if why := v.computation(); why != "" {
		return faultf("%s: %s", info.Op, why)
	}
	return ""
}

func (v *verifier) global(info *GlobalInfo) fault {
	m := v.m
	if !m.hasType(info.Type) || m.Kind(info.Type) != KindPointer || m.Elem(info.Type) == Void {
		return "its type must be a pointer to a value"
	}
	held := m.Elem(info.Type)
	switch storage := m.Type(info.Type).Storage; {
	case storage == spv.StorageClassFunction:
		return "only a local variable has Function storage"
	case (storage == spv.StorageClassPrivate || storage == spv.StorageClassWorkgroup) && !v.isValueType(held):
		return faultf("%s storage cannot hold a runtime array", storage)
	case info.Init != 0 && (!m.hasConst(info.Init) || m.consts[info.Init].Type != held):
		return faultf("its initializer must be a constant %s", v.name(held))
	}
	return ""
}

func (v *verifier) entryPoints() error {
	for i, e := range v.m.EntryPoints {
		if why := v.entryPoint(e); why != "" {
			return declarationError("entry point", uint32(i), e.Name, why)
		}
	}
	return nil
}

func (v *verifier) entryPoint(e *EntryPoint) fault {
	if !v.m.hasFunc(e.Func) {
		return "its function does not exist"
	}
	if f := v.m.Func(e.Func); f.Result != Void || len(f.Params) != 0 {
		return "its function must take no parameters and return nothing"
	}
	if e.Exact && e.Model != spv.ExecutionModelGLCompute {
		return "only a compute entry point can be exact"
	}
	for _, g := range e.Interface {
		if !v.m.hasGlobal(g) {
			return "its interface lists a global that does not exist"
		}
	}
	for _, mode := range e.Modes {
		if why := v.operands(mode.Operands, true); why != "" {
			return why
		}
		for _, o := range mode.Operands {
			if mode.Kind == spv.ExecutionModeLocalSizeId && (o.Kind != OperandConst || !v.m.consts[o.Word].Type.IsInt()) {
				return "its workgroup size must be made of integer constants"
			}
		}
	}
	return ""
}

func (v *verifier) decorations(a *Annotations) fault {
	for _, d := range a.Decorations {
		if why := v.operands(d.Operands, false); why != "" {
			return why
		}
	}
	return ""
}

// operands checks the handles among foreign operands. Unless live is set, they may name what was removed.
func (v *verifier) operands(operands []Operand, live bool) fault {
	m := v.m
	for i, o := range operands {
		exists := o.Kind <= OperandArg
		switch o.Kind {
		case OperandType:
			exists = m.hasType(Type(o.Word))
		case OperandConst:
			exists = m.hasConst(Const(o.Word))
		case OperandGlobal:
			exists = m.hasGlobal(Global(o.Word)) || !live && int(o.Word) < len(m.globals)
		case OperandFunc:
			exists = m.hasFunc(FuncID(o.Word)) || !live && int(o.Word) < len(m.funcs)
		}
		if !exists {
			return faultf("operand %d names something that does not exist", i)
		}
	}
	return ""
}

func (v *verifier) foreign(f *Foreign) fault {
	wanted := 0
	for _, o := range f.Operands {
		if o.Kind == OperandArg {
			wanted++
		}
	}
	return first(v.count(wanted), v.operands(f.Operands, true))
}
