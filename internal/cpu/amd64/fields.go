package amd64

// Structs go to and from vectors by transposes.

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/vectorize"
)

// piece is the part of a vector that a storePiece writes.
type piece int32

const (
	firstWord piece = iota // and the three after it
	lowPair   piece = iota + 3
	lowHalf
	highHalf
)

// LoadFields loads four adjacent words for each lane.
func (Target) LoadFields(b *mir.Builder, at vectorize.Location, stride int32) [4]mir.Value {
	var rows [4]mir.Value
	if stride == 8 { // two rows have all that is not the next lane's
		pairs := func(offset int32) [2]mir.Value {
			row := func(offset int32) mir.Value {
				return b.Emit(mir.Inst{Op: loadRows, Class: mir.Vector, Imm: offset, Aux: 4 * stride}, at.Pointer)
			}
			return b.Unzip(mir.Pairs{row(offset), row(offset + 2*stride)})
		}
		own, next := pairs(at.Offset), pairs(at.Offset+stride)
		return [4]mir.Value{own[0], own[1], next[0], next[1]}
	}
	for i := range rows {
		rows[i] = b.Emit(mir.Inst{Op: loadRows, Class: mir.Vector, Imm: at.Offset + int32(i)*stride, Aux: 4 * stride}, at.Pointer)
	}
	return b.Transpose(rows)
}

// StoreFields stores one to four adjacent words for each lane.
func (t Target) StoreFields(b *mir.Builder, at vectorize.Location, stride int32, fields []mir.Value) {
	s := selector{b}
	store := func(lane int, x mir.Value, p piece) {
		b.Emit(mir.Inst{Op: storePiece, Imm: at.Offset + int32(lane)*stride, Aux: int32(p)}, at.Pointer, x)
	}
	switch len(fields) {
	case 1:
		for half, x := range [...]mir.Value{fields[0], s.upperHalf(fields[0])} {
			for i := range 4 {
				store(4*half+i, x, firstWord+piece(i))
			}
		}
	case 2:
		for i, pairs := range b.Zip(fields[0], fields[1]) {
			if stride == 8 {
				store(2*i, pairs, lowHalf)
				store(4+2*i, pairs, highHalf)
				continue
			}
			for half, x := range [...]mir.Value{pairs, s.upperHalf(pairs)} {
				store(4*half+2*i, x, lowPair)
				store(4*half+2*i+1, b.Shuffle(mir.HighPairs, x, x), lowPair)
			}
		}
	case 3:
		t.StoreFields(b, at, stride, fields[:2])
		t.StoreFields(b, vectorize.Location{Pointer: at.Pointer, Offset: at.Offset + 8}, stride, fields[2:])
	default:
		for i, row := range b.Transpose([4]mir.Value(fields)) {
			store(i, row, lowHalf)
			store(i+4, row, highHalf)
		}
	}
}
