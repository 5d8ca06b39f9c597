package arm64

// Structs go to and from vectors by the structure loads and stores if they have at
// most four words. Larger ones go by transposes.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/vectorize"
)

// LoadFields loads four adjacent words for each lane.
func (Target) LoadFields(b *mir.Builder, at vectorize.Location, stride int32) (fields [4]mir.Value) {
	if words := stride / 4; stride%4 == 0 && words >= 2 && words <= 4 {
		for i := range int32(len(fields)) {
			var skipped int32
			if i >= words { // it is in the next lane's struct
				skipped = 4 - words
			}
			all := b.Emit(mir.Inst{Op: structures, Class: mir.Vector, Imm: at.Offset + 4*skipped, Aux: words}, at.Pointer)
			fields[i] = b.Emit(mir.Inst{Op: field, Class: mir.Vector, Imm: i - skipped}, all)
		}
		return fields
	}
	for i := range fields {
		fields[i] = b.Emit(mir.Inst{Op: loadRows, Class: mir.Vector, Imm: at.Offset + int32(i)*stride, Aux: halfLanes * stride}, at.Pointer)
	}
	return b.Transpose(fields)
}

// StoreFields stores one to four adjacent words for each lane.
func (Target) StoreFields(b *mir.Builder, at vectorize.Location, stride int32, fields []mir.Value) {
	if len(fields) < 4 || stride == halfBytes {
		b.Emit(mir.Inst{Op: storeFields, Imm: at.Offset, Aux: stride}, append([]mir.Value{at.Pointer}, fields...)...)
		return
	}
	for i, row := range b.Transpose([4]mir.Value(fields)) {
		b.Emit(mir.Inst{Op: storeRows, Imm: at.Offset + int32(i)*stride, Aux: halfLanes * stride}, at.Pointer, row)
	}
}
