package program

// The numbers in a program and in its buffers.

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// Buffer is what a binding holds before the run.
type Buffer struct {
	Data     []byte
	SameAs   int    // the binding whose memory it is: its own, or an earlier one
	Align    int    // that the memory needs
	Appended uint64 // records that an append buffer holds

	header, stride int // bytes before the elements, and from each to the next
	elements       int
	fields         []Field
	zeroed, whole  bool
}

// eachField visits the scalars that lie wholly in the first size bytes.
func (b *Buffer) eachField(size int, visit func(at int, t ir.Type)) {
	for start := b.header; start < size; start += b.stride {
		for _, f := range b.fields {
			if at := start + f.Offset; at+int(f.Type.Bits()/8) <= size {
				visit(at, f.Type)
			}
		}
	}
}

func read(data []byte, t ir.Type) uint64 {
	var word [8]byte
	copy(word[:t.Bits()/8], data)
	return binary.LittleEndian.Uint64(word[:])
}

func write(data []byte, t ir.Type, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(data, word[:t.Bits()/8])
}

// SettleNaNs gives one sign and payload to every NaN in data, which is the buffer after a run.
func (b *Buffer) SettleNaNs(data []byte) {
	b.eachField(len(data), func(at int, t ir.Type) {
		if t.IsFloat() && math.IsNaN(t.Float(read(data[at:], t))) {
			write(data[at:], t, t.FloatBits(math.NaN()))
		}
	})
}

const numberKinds = 16

// number makes a scalar of one of the kinds from random bits.
func (g *generator) number(t ir.Type, kind int, bits uint64) uint64 {
	if t.IsFloat() {
		return floatNumber(t, kind, bits)
	}
	return g.intNumber(t, kind, bits) & t.Mask()
}

// intNumber is likely to matter as an index or a bound, or to wrap within the grid.
func (g *generator) intNumber(t ir.Type, kind int, bits uint64) uint64 {
	near, width := bits%uint64(g.extent(0)+2), uint64(t.Bits())
	switch kind {
	case 5, 6, 7:
		return near
	case 8:
		return 1<<(bits/2%10) - bits%2
	case 9:
		return 8 * (bits % 12)
	case 10:
		return uint64([...]int{g.extent(0), g.extent(1), g.invocations(), 257, 1000}[bits/2%5]) - bits%2
	case 11:
		return -near
	case 12:
		return 1<<(width-1) - near
	case 13:
		return 1<<(bits/3%width) + bits%3 - 1
	case 14:
		return [...]uint64{math.MaxUint64, 1 << (width - 1), 1<<(width-1) - 1, 1 << (width / 2), 1<<(width/2) - 1, 1<<(width-2) - near}[bits>>8%6]
	case 15:
		return bits
	}
	return bits % 8
}

var awkwardFloats = [...]float64{
	0, math.Inf(1), math.NaN(), 0.5, 2.5, 0.49999997, 8388609, 65504, 65520, 1 << 31, 1 << 32, 1 << 63, 1 << 52, 255.5, 1e30, 1e-30,
	math.MaxFloat32, math.Pi, 0x1p-14, 0x1p-126, 0x1p-24, 88.7,
}

// floatNumber is mostly ordinary, since NaNs and infinities soon swamp a result.
func floatNumber(t ir.Type, kind int, bits uint64) uint64 {
	sign := bits & 1 * t.SignBit()
	infinity := t.FloatBits(math.Inf(1))
	switch {
	case kind < 4:
		return t.FloatBits([...]float64{0, 1, 2, 0.5, 1, 4, 3, 0.25}[bits/2%8]) | sign
	case kind < 7:
		return t.FloatBits(float64(bits/2%100)/8) | sign
	case kind < 12:
		return t.FloatBits(float64(bits>>11)/(1<<50)) | sign
	case kind < 14:
		return t.FloatBits(awkwardFloats[bits/2%uint64(len(awkwardFloats))]) | sign
	case kind < 15: // denormals, and the neighbours of 1 and of infinity, among which is a signalling NaN
		return [...]uint64{1, 3, infinity&-infinity - 1, t.FloatBits(1) - 1, t.FloatBits(1) + 1, infinity - 1, infinity + 1}[bits/2%7] | sign
	}
	return bits & t.Mask()
}

func (g *generator) constant(t ir.Type) ir.Const {
	defer g.Leave(g.Enter("constant"))
	switch {
	case t == ir.Bool:
		return g.m.Scalar(t, uint64(g.Below(2)))
	case t.IsScalar():
		return g.m.Scalar(t, g.number(t, g.Below(numberKinds), g.Bits()))
	case g.Weighted(1, 7) == 0:
		return g.m.Zero(t)
	}
	parts, same := make([]ir.Const, g.numParts(t)), g.m.Kind(t) == ir.KindVector && g.OneIn(2)
	for i := range parts {
		if parts[i] = parts[0]; i == 0 || !same {
			parts[i] = g.constant(g.m.Part(t, uint32(i)))
		}
	}
	return g.m.Composite(t, parts)
}

// specConstant keeps its default, but the optimizer for SPIR-V may not know that.
func (g *generator) specConstant(t ir.Type) ir.Const {
	bits, _ := g.m.ScalarBits(g.constant(t))
	note := g.m.AddNote(ir.Annotations{Decorations: []ir.Decoration{ir.Decorate(spv.DecorationSpecId, g.specs)}})
	g.specs++
	return g.m.NewConst(ir.ConstInfo{Kind: ir.ConstSpec, Type: t, Bits: bits, Note: note})
}

const pushWords = 4

func (g *generator) makeData() {
	defer g.Leave(g.Enter("data"))
	random := rand.New(rand.NewPCG(g.Bits(), 1))
	number := func(t ir.Type) uint64 {
		bits := random.Uint64()
		return g.number(t, int(bits*0x9e3779b97f4a7c15>>60), bits)
	}
	ragged := g.strays(6)
	for i, b := range g.Buffers {
		if b.SameAs != i {
			b.Data = g.Buffers[b.SameAs].Data
			continue
		}
		size := b.header + b.elements*b.stride
		if g.strays(8) && !b.whole {
			size = b.header + b.stride*pick(g, b.elements-1, b.elements/2, 1, 0)
		}
		if g.OneIn(2) && ragged && !b.whole {
			size = max(size-pick(g, 4, 1, 2, 8, 14, 36), 0)
		}
		if b.Data = make([]byte, size); !b.zeroed {
			b.eachField(size, func(at int, t ir.Type) { write(b.Data[at:], t, number(t)) })
		}
	}
	d := &g.Dispatch
	for g.push != 0 && len(d.Push) < 4*pushWords {
		d.Push = binary.LittleEndian.AppendUint32(d.Push, uint32(number(ir.U32)))
	}
	d.Threads = 1 + g.Weighted(7, 1)
	for axis := range d.Size {
		d.Groups[axis], d.Size[axis] = uint32(g.groups[axis]), uint32(g.extent(axis))
		if g.OneIn(2) && !g.m.RunsWholeGroups(g.m.EntryPoints[0]) {
			d.Size[axis] -= uint32(g.Below(g.size[axis]))
		}
	}
}
