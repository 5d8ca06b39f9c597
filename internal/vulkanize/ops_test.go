package vulkanize_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
)

var edges = []uint32{
	0, 1, 2, 3, 7, 8, 16, 31, 32, 40, 0x7f, 0x80, 0xff, 0x7fff, 0x8000, 0xffff, 46341, 0x10000, 0x7fffffff, 0x80000000, 0xfffffffd, 0xffffffff,
	math.Float32bits(-0.5), math.Float32bits(-129), math.Float32bits(255.5), math.Float32bits(70000),
	math.Float32bits(1 << 31), math.Float32bits(-1 << 31), math.Float32bits(1 << 32), 0xff800000,
}

type primitive struct {
	op       ir.Op
	to, from ir.Type
	args     int
}

// primitivesOn lists each primitive op that takes or gives integers of a type.
func primitivesOn(t ir.Type) []primitive {
	list := []primitive{{ir.OpFToS, t, ir.F32, 1}, {ir.OpFToU, t, ir.F32, 1}, {ir.OpSToF, ir.F32, t, 1}, {ir.OpUToF, ir.F32, t, 1}}
	for _, to := range []ir.Type{ir.U8, ir.I16, ir.I32} {
		if to.Bits() != t.Bits() {
			list = append(list, primitive{ir.OpSConvert, to, t, 1}, primitive{ir.OpUConvert, to, t, 1})
		}
	}
	for op := ir.OpIAdd; op < ir.OpAny; op++ {
		if info := op.Info(); info.Eval != nil && info.Signature[0] == ir.Bools {
			list = append(list, primitive{op, ir.Bool, t, 2})
		} else if info.Eval != nil {
			list = append(list, primitive{op, t, t, len(info.Signature) - 1})
		}
	}
	return list
}

func (p primitive) emit(b *ir.Builder, words []ir.Value) ir.Value {
	convert := func(v ir.Value, to ir.Type) ir.Value {
		if b.Type(v).Bits() == to.Bits() {
			return b.Emit(ir.OpBitcast, to, v)
		}
		return b.Emit(ir.OpUConvert, to, v)
	}
	result := b.Emit(p.op, p.to, []ir.Value{convert(words[0], p.from), convert(words[1], p.from)}[:p.args]...)
	if p.to == ir.Bool {
		return b.Emit(ir.OpSelect, ir.U32, result, b.Splat(ir.U32, 1), b.Splat(ir.U32, 0))
	}
	return convert(result, ir.U32)
}

// tabulate makes a kernel that applies each op to each pair of inputs. It has no checks.
func tabulate(t *testing.T, list []primitive) *gokernel.Module {
	m, word := gokernel.NewBuilder(), gokernel.Scalar(gokernel.Uint32)
	e, err := m.Declare("ops", [3]uint32{8, 1, 1},
		gokernel.Param{Name: "in", Role: gokernel.Slice, Type: word}, gokernel.Param{Name: "out", Role: gokernel.Slice, Type: word})
	if err != nil {
		t.Fatal(err)
	}
	b := &ir.Builder{Func: e.Func, At: ir.Entry}
	x, y := e.ID(b, gokernel.GlobalID, 0), e.ID(b, gokernel.GlobalID, 1)
	words := []ir.Value{b.Load(e.Element(b, 0, x)), b.Load(e.Element(b, 0, y))}
	index := func(high ir.Value, scale int, low ir.Value) ir.Value {
		return b.Emit(ir.OpIAdd, ir.I32, b.Emit(ir.OpIMul, ir.I32, high, b.Splat(ir.I32, uint64(scale))), low)
	}
	for i, p := range list {
		b.Store(e.Element(b, 1, index(index(y, len(edges), x), len(list), b.Splat(ir.I32, uint64(i)))), p.emit(b, words))
	}
	b.Return()
	if err := ir.Verify(m.Code); err != nil {
		t.Fatal(err)
	}
	return &m.Module
}

func TestPrimitivesAgreeWithTheOpTable(t *testing.T) {
	for _, typ := range []ir.Type{ir.I8, ir.U16, ir.I32} {
		list, n := primitivesOn(typ), uint32(len(edges))
		s := build(t, tabulate(t, list), "ops", false)
		s.validate(t)
		for name, on := range devices {
			t.Run(fmt.Sprint(name, typ.Bits()), func(t *testing.T) {
				out := make([]uint32, int(n*n)*len(list))
				s.mustRun(t, on, [3]uint32{n, n, 1}, []any{slices.Clone(edges), out})
				for i, got := range out {
					p, pair := list[i%len(list)], uint32(i/len(list))
					a, b := uint64(edges[pair%n])&p.from.Mask(), uint64(edges[pair/n])&p.from.Mask()
					if want := p.op.Eval(p.to, p.from, a, b, 0); uint64(got) != want {
						t.Fatalf("%s of %#x, %#x gives %#x, not %#x", p.op, a, b, got, want)
					}
				}
			})
		}
	}
}

func TestUncheckedAccessesStayInside(t *testing.T) {
	s := build(t, tabulate(t, []primitive{{ir.OpNot, ir.U32, ir.U32, 1}}), "ops", false)
	for name, on := range devices {
		t.Run(name, func(t *testing.T) {
			out := make([]uint32, 3)
			s.mustRun(t, on, [3]uint32{20, 2, 1}, []any{[]uint32{5}, out})
			if want := []uint32{^uint32(5), ^uint32(0), ^uint32(0)}; !slices.Equal(out, want) {
				t.Errorf("got %x, want %x", out, want)
			}
		})
	}
}
