package ir

import "fmt"

var builtinNames = [firstModuleType]string{"void", "bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f16", "f32", "f64"}

// TypeName describes a type briefly, for a message: "vec3<f32>", "struct Light".
func (m *Module) TypeName(t Type) string {
	const levels = 4 // pointers may form a cycle
	return m.typeName(t, levels)
}

func (m *Module) typeName(t Type, levels int) string {
	if t < firstModuleType {
		return builtinNames[t]
	}
	if levels == 0 || !m.hasType(t) {
		return fmt.Sprintf("type %d", t)
	}
	info := m.types[t]
	elem := m.typeName(info.Elem, levels-1)
	switch info.Kind {
	case KindVector:
		return fmt.Sprintf("vec%d<%s>", info.Count, elem)
	case KindMatrix:
		return fmt.Sprintf("mat%d<%s>", info.Count, elem)
	case KindPointer:
		return fmt.Sprintf("ptr<%s, %s>", info.Storage, elem)
	case KindRuntimeArray:
		return "array<" + elem + ">"
	case KindArray:
		if m.hasConst(info.Length) && m.consts[info.Length].Kind == ConstScalar {
			return fmt.Sprintf("array<%s, %d>", elem, m.consts[info.Length].Bits)
		}
		return fmt.Sprintf("array<%s, constant %d>", elem, info.Length)
	case KindStruct:
		if info.Name == "" {
			return fmt.Sprintf("struct %d", t)
		}
		return "struct " + info.Name
	}
	return info.Opcode.String()
}
