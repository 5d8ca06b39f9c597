package ir

import "github.com/weft/weft/internal/spv"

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
			return ", nor is " + info.Opcode.String()
		}
	}
	return ""
}
