package ir

import (
	"fmt"

	"github.com/weft/weft/internal/spv"
)

// OpaqueName names a foreign type in a refusal. Where its opcode is an everyday one, it says what is unusual.
func (m *Module) OpaqueName(t Type) string {
	info := m.Type(t)
	for (info.Opcode == spv.OpTypeVector || info.Opcode == spv.OpTypeMatrix) && len(info.Operands) == 2 && info.Operands[0].Kind == OperandType {
		part := m.Type(Type(info.Operands[0].Word))
		if part.Kind != KindForeign {
			return fmt.Sprintf("%s with %d parts", info.Opcode, info.Operands[1].Word)
		}
		info = part
	}
	switch operands := info.Operands; {
	case info.Opcode != spv.OpTypeFloat && info.Opcode != spv.OpTypeInt || len(operands) == 0:
		return info.Opcode.String()
	case info.Opcode == spv.OpTypeFloat && len(operands) == 2 && spv.KindFPEncoding.Enumerant(operands[1].Word) != nil:
		return fmt.Sprintf("%s with the encoding %s", info.Opcode, spv.KindFPEncoding.Enumerant(operands[1].Word).Name)
	default:
		return fmt.Sprintf("%s with %d bits", info.Opcode, operands[0].Word)
	}
}

// OpaqueContext returns what to add to the refusal of the foreign instruction v. An everyday
// opcode is foreign only because of a type, such as a cooperative matrix, and this names the type.
func (f *Func) OpaqueContext(v Value) string {
	if f.Op(v) != OpForeign {
		return ""
	}
	for _, x := range append([]Value{v}, f.Args(v)...) {
		switch info := f.Module.Type(f.Type(x)); {
		case info.Kind != KindForeign, info.Opcode == spv.OpTypeImage, info.Opcode == spv.OpTypeSampler, info.Opcode == spv.OpTypeSampledImage:
		default:
			return ", nor is " + f.Module.OpaqueName(f.Type(x))
		}
	}
	return ""
}
