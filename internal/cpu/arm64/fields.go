package arm64

// Structs go to and from vectors by the structure loads and stores if they have at
// most four words. Larger ones go by transposes.

import (
	"math/bits"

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

// rowShape has a byte each for the lane, the scale of the indices and the size of a row.
type rowShape int32

func (r rowShape) lane() int  { return int(r & 0xff) }
func (r rowShape) shift() int { return bits.TrailingZeros8(uint8(r >> 8)) }
func (r rowShape) bytes() int { return int(r >> 16) }

// GatherRows loads adjacent words for each lane, at its own index.
func (Target) GatherRows(b *mir.Builder, at vectorize.Location, indices mir.Value, scale, bytes int32) (rows [4]mir.Value) {
	for i := range rows {
		rows[i] = b.Emit(mir.Inst{Op: gatherRows, Class: mir.Vector, Imm: at.Offset, Aux: int32(i) | scale<<8 | bytes<<16}, at.Pointer, indices)
	}
	return b.Transpose(rows)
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
