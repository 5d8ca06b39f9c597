package vulkanize

// Atomics. Those on floats are loops around a compare-and-swap, which every device has.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func (t *translator) surveyAtomics() {
	f := t.source
	for _, block := range f.Blocks() {
		t.floatAtomics = t.floatAtomics || slices.ContainsFunc(block.Insts, func(v ir.Value) bool {
			isAtomic := f.Op(v).IsAtomic() || f.Op(v) == ir.OpForeign && ir.FloatCombiner(f.Module.Foreign(f.Imm(v)).Opcode) != ir.OpNone
			return isAtomic && f.Module.Elem(f.Type(f.Arg(v, 0))) == ir.F32
		})
	}
}

func (t *translator) atomicAccess(in ir.Inst, args []ir.Value) []ir.Leaf {
	p, first := t.pointerOf(args[0]), 3
	if !p.to.IsScalar() || p.to.Bits() < 32 {
		t.fail("an atomic on %s has no translation for a GPU", t.source.Module.TypeName(p.to))
		return nil
	}
	if in.Op == ir.OpAtomicCompareExchange {
		first++
	}
	var values []ir.Value
	for _, a := range args[first:] {
		values = append(values, t.scalar(a))
	}
	of := widened(p.to)
	old := t.when(t.inside(p), func() []ir.Value {
		word, next := t.atomicWord(p), func(old ir.Value) ir.Value { return t.updated(in, old, values) }
		switch wordType := t.Module.Elem(t.Type(word)); {
		case p.variable.storage != spv.StorageClassStorageBuffer && p.variable.storage != spv.StorageClassWorkgroup:
			old := t.as(of, t.Load(word)) // Vulkan allows no atomic on an invocation's own memory
			if in.Op != ir.OpAtomicLoad {
				t.Store(word, t.as(wordType, next(old)))
			}
			return []ir.Value{old}
		case in.Op == ir.OpForeign || wordType.Bits() != of.Bits() && in.Op != ir.OpAtomicLoad:
			return []ir.Value{t.retry(word, of, next)}
		default:
			for i, v := range values {
				values[i] = t.as(wordType, v)
			}
			if old := t.atomic(in.Op, word, values...); in.Op != ir.OpAtomicStore {
				return []ir.Value{t.as(of, old)}
			}
			return []ir.Value{t.Splat(of, 0)}
		}
	})
	return []ir.Leaf{{Type: p.to, Word: uint64(old[0])}}
}

// atomicWord returns a pointer to one word that holds all of a scalar.
func (t *translator) atomicWord(p pointer) (word ir.Value) {
	if p.to.Bits() == 64 && p.variable.storage == spv.StorageClassStorageBuffer {
		index := t.join(ir.OpIAdd, p.words, t.word(p.offset/4))
		word = t.wordAt(t.inPairs(p.variable), t.op(ir.OpLShr, index, t.word(1)))
	} else {
		word, _ = t.locate(p, p.offset)
	}
	if t.Module.Elem(t.Type(word)) == ir.U64 && p.variable.storage != spv.StorageClassFunction {
		t.need(spv.CapabilityInt64Atomics)
	}
	return word
}

// inPairs returns a second variable at the binding of a buffer, whose words have 64 bits.
func (t *translator) inPairs(v *variable) *variable {
	if v.pairs == nil {
		v.pairs = t.declareBuffer(t.Module.Global(v.global).Name, v.place.Binding, ir.U64)
		for _, g := range [...]ir.Global{v.global, v.pairs.global} {
			info := t.Module.Global(g)
			info.Decorations = append(info.Decorations, ir.Decorate(spv.DecorationAliased))
		}
	}
	return v.pairs
}

// updated returns what an atomic leaves in memory.
func (t *translator) updated(in ir.Inst, old ir.Value, values []ir.Value) ir.Value {
	switch in.Op {
	case ir.OpAtomicStore, ir.OpAtomicExchange:
		return values[0]
	case ir.OpAtomicCompareExchange:
		return t.pick(t.test(ir.OpIEq, old, values[1]), values[0], old)
	case ir.OpForeign:
		return t.op(ir.FloatCombiner(t.source.Module.Foreign(in.Imm).Opcode), old, values[0])
	}
	return t.op(in.Op.Info().Combine, old, values[0])
}

// retry replaces a number in a word, and returns the old one. It tries until no
// other invocation has come between its read and its write.
func (e *emitter) retry(word ir.Value, of ir.Type, next func(old ir.Value) ir.Value) (old ir.Value) {
	var seen ir.Value
	e.loop(e.atomic(ir.OpAtomicLoad, word), func(expected ir.Value) ir.Value {
		old = e.as(of, expected)
		seen = e.atomic(ir.OpAtomicCompareExchange, word, e.as(e.Type(expected), next(old)), expected)
		return e.test(ir.OpINe, seen, expected)
	}, func(ir.Value) ir.Value { return seen })
	return old
}
