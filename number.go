package weft

// Converting Go's numbers to a kernel's, without a silent change of value.

import (
	"fmt"
	"math"
	"reflect"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

// number is a boolean, or an integer or a float of 64 bits. Its kind is
// KindOpaque for what is none of these.
type number struct {
	kind Kind
	bits uint64
}

func numberOf(v reflect.Value) number {
	switch {
	case v.Kind() == reflect.Bool && v.Bool():
		return number{KindBool, 1}
	case v.Kind() == reflect.Bool:
		return number{KindBool, 0}
	case v.CanInt():
		return number{KindInt, uint64(v.Int())}
	case v.CanUint():
		return number{KindUint, v.Uint()}
	case v.CanFloat():
		return number{KindFloat, math.Float64bits(v.Float())}
	case v.IsValid() && gokernel.IsFloat16(v.Type()):
		return decode(ir.F16, v.Field(0).Uint())
	}
	return number{}
}

// appendNumbers appends the numbers in v in order, and one of no kind for anything else.
func appendNumbers(dst []number, v reflect.Value, depth int) []number {
	const maxDepth = 64 // a slice can hold itself
	switch kind := v.Kind(); {
	case depth > maxDepth:
		return append(dst, number{})
	case kind == reflect.Interface:
		return appendNumbers(dst, v.Elem(), depth+1)
	case kind == reflect.Array || kind == reflect.Slice:
		for i := range v.Len() {
			dst = appendNumbers(dst, v.Index(i), depth+1)
		}
	case kind == reflect.Struct && !gokernel.IsFloat16(v.Type()):
		for i := range v.NumField() {
			if v.Type().Field(i).Name != "_" {
				dst = appendNumbers(dst, v.Field(i), depth+1)
			}
		}
	default:
		return append(dst, numberOf(v))
	}
	return dst
}

func decode(t ir.Type, bits uint64) number {
	switch {
	case t == ir.Bool:
		return number{KindBool, bits}
	case t.IsSigned():
		return number{KindInt, uint64(t.SignExtend(bits))}
	case t.IsFloat():
		return number{KindFloat, ir.OpFConvert.Eval(ir.F64, t, bits, 0, 0)}
	}
	return number{KindUint, bits}
}

func (n number) value() any {
	switch n.kind {
	case KindBool:
		return n.bits != 0
	case KindInt:
		return int64(n.bits)
	case KindFloat:
		return math.Float64frombits(n.bits)
	}
	return n.bits
}

// encode returns the bits of n as a scalar of type t.
func (n number) encode(t *Type) (uint64, error) {
	var bits uint64
	var fits bool
	switch {
	case n.kind == KindOpaque:
		return 0, fmt.Errorf("the value is no number or boolean, and the shader wants %s", t)
	case t.Kind == KindFloat:
		bits, fits = n.asFloat(t.Size)
	case t.Kind == KindBool:
		bits, fits = n.asInteger(1, false)
	default:
		bits, fits = n.asInteger(8*uint(t.Size), t.Kind == KindInt)
	}
	if !fits {
		return 0, fmt.Errorf("%v is not a value of type %s", n.value(), t)
	}
	return bits, nil
}

func (n number) asFloat(size int) (bits uint64, fits bool) {
	to, infinity := ir.F64, uint64(0x7ff<<52)
	switch size {
	case 2:
		to, infinity = ir.F16, 0x1f<<10
	case 4:
		to, infinity = ir.F32, 0xff<<23
	}
	switch n.kind {
	case KindInt:
		bits = ir.OpSToF.Eval(to, ir.I64, n.bits, 0, 0)
	case KindUint:
		bits = ir.OpUToF.Eval(to, ir.U64, n.bits, 0, 0)
	case KindFloat:
		bits = ir.OpFConvert.Eval(to, ir.F64, n.bits, 0, 0)
		if math.IsInf(math.Float64frombits(n.bits), 0) {
			return bits, true
		}
	default:
		return 0, false
	}
	return bits, bits&(to.Mask()>>1) != infinity
}

func (n number) asInteger(width uint, signed bool) (bits uint64, fits bool) {
	if n.kind == KindFloat {
		switch x := math.Float64frombits(n.bits); {
		case x != math.Trunc(x) || x < -(1<<63) || x >= 1<<64:
			return 0, false
		case x < 0:
			n = number{KindInt, uint64(int64(x))}
		default:
			n = number{KindUint, uint64(x)}
		}
	}
	mask := uint64(math.MaxUint64) >> (64 - width)
	switch {
	case n.kind == KindInt && int64(n.bits) < 0:
		return n.bits & mask, signed && ^n.bits <= mask>>1
	case signed:
		return n.bits, n.bits <= mask>>1
	}
	return n.bits, n.bits <= mask
}
