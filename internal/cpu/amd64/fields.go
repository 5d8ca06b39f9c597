package amd64

// Structs go to and from vectors by 4x4 transposes in each 128-bit half: row i
// holds the fields of lanes i and i+4.

import (
	"github.com/weft/weft/internal/cpu/amd64/x86"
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
	for i := range rows {
		rows[i] = b.Emit(mir.Inst{Op: loadRows, Class: mir.Vector, Imm: at.Offset + int32(i)*stride, Aux: 4 * stride}, at.Pointer)
	}
	return selector{b}.transpose(rows)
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
		for i, op := range [...]x86.Op{x86.Vunpcklps, x86.Vunpckhps} {
			pairs := s.op2(op, fields[0], fields[1])
			for half, x := range [...]mir.Value{pairs, s.upperHalf(pairs)} {
				if lane := 4*half + 2*i; stride == 8 {
					store(lane, x, lowHalf)
				} else {
					store(lane, x, lowPair)
					store(lane+1, s.op2(x86.Vunpckhpd, x, x), lowPair)
				}
			}
		}
	case 3:
		t.StoreFields(b, at, stride, fields[:2])
		t.StoreFields(b, vectorize.Location{Pointer: at.Pointer, Offset: at.Offset + 8}, stride, fields[2:])
	default:
		for i, row := range s.transpose([4]mir.Value(fields)) {
			store(i, row, lowHalf)
			store(i+4, row, highHalf)
		}
	}
}

func (s selector) transpose(in [4]mir.Value) [4]mir.Value {
	a, b := s.op2(x86.Vunpcklps, in[0], in[1]), s.op2(x86.Vunpcklps, in[2], in[3])
	c, d := s.op2(x86.Vunpckhps, in[0], in[1]), s.op2(x86.Vunpckhps, in[2], in[3])
	return [4]mir.Value{s.op2(x86.Vunpcklpd, a, b), s.op2(x86.Vunpckhpd, a, b), s.op2(x86.Vunpcklpd, c, d), s.op2(x86.Vunpckhpd, c, d)}
}
