package portable

// Decoding: from the lanes of instructions to steps, each of which makes a new value.

import (
	"math"

	"github.com/weft/weft/internal/fmath"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/lift"
)

// value is an index into decoder.values, or, in a plan, a column. 0 is none.
type value = fmath.Word

type inputKind uint8

const (
	computed inputKind = iota
	attributeInput
	ageInput
	birthInput
	idInput
	literalInput
	deltaTimeInput
	stepKeyInput
	rowInput
)

// isView reports whether the input is the job's own memory.
func (k inputKind) isView() bool { return k >= attributeInput && k <= idInput }

type source struct {
	kind inputKind
	word uint32 // which column or word of the row; or the bits of a literal
}

type definition struct {
	source
	op       ir.Op // if it is a primitive
	run      kernel
	args     [3]value
	region   *region // the particles that it has a lane for
	opens    *region // the one whose particles it lists
	scatters bool
	uniform  bool // it is the same for all particles of a job
}

type decoder struct {
	*vm.Source
	function vm.Function
	mixed    bool // particles have emitters of their own

	values  []definition
	inputs  map[source]value
	region  *region
	regions int32
	made    []value // by value of the function
	record  []value // by column, and last the age: what is to be written, or 0
	killed  value
}

func decode(src *vm.Source, function vm.Function, mixed bool) *decoder {
	f := src.Module.Func(src.Funcs[function])
	d := &decoder{
		Source: src, function: function, mixed: mixed, values: make([]definition, 1), inputs: map[source]value{},
		made: make([]value, f.NumValues()), record: make([]value, src.NumColumns()+1),
	}
	d.region = d.newRegion(0)
	d.killed = d.literal(0)
	if function == vm.Spawn {
		for i := range d.record {
			d.record[i] = d.literal(0)
		}
	} else {
		d.record[src.NumColumns()] = d.Add(d.input(ageInput, 0), d.input(deltaTimeInput, 0))
	}
	for _, piece := range lift.Pieces(f) {
		if piece.Branch != nil {
			d.branch(f, piece.Branch)
		} else {
			d.instruction(f, piece.Inst)
		}
	}
	return d
}

func (d *decoder) valueOf(f *ir.Func, v ir.Value) value {
	if bits, known := f.ScalarBits(v); known {
		return d.Const(uint32(bits))
	}
	return d.made[v]
}

func (d *decoder) instruction(f *ir.Func, v ir.Value) {
	var args []value
	for _, a := range f.Args(v) {
		args = append(args, d.valueOf(f, a))
	}
	if in, found := vm.IntrinsicOf(f, v); found {
		d.made[v] = d.intrinsic(in, args)
	} else {
		d.made[v] = d.apply(f.Op(v), args...)
	}
}

func (d *decoder) define(def definition) value {
	d.values = append(d.values, def)
	return value(len(d.values) - 1)
}

func (d *decoder) input(kind inputKind, word int) value { return d.inputOf(source{kind, uint32(word)}) }
func (d *decoder) literal(x float32) value              { return d.Const(math.Float32bits(x)) }

func (d *decoder) inputOf(s source) value {
	if d.inputs[s] == 0 {
		uniform := s.kind == literalInput || s.kind == deltaTimeInput || s.kind == stepKeyInput || s.kind == rowInput && !d.mixed
		d.inputs[s] = d.define(definition{source: s, uniform: uniform})
	}
	return d.inputs[s]
}

func (d *decoder) call(run kernel, args ...value) value {
	def := definition{run: run, region: d.region, uniform: true}
	for i, a := range args {
		def.args[i], def.uniform = d.within(d.region, a), def.uniform && d.values[a].uniform
	}
	return d.define(def)
}

// apply computes an op of the IR on floats, or on the bits of integers.
func (d *decoder) apply(op ir.Op, x ...value) value {
	switch op {
	case ir.OpFract:
		return d.Sub(x[0], d.Floor(x[0]))
	case ir.OpFClamp:
		return d.Min(d.Max(x[0], x[1]), x[2])
	case ir.OpMix:
		return d.Add(d.Mul(x[0], d.Sub(d.literal(1), x[2])), d.Mul(x[1], x[2]))
	case ir.OpStep:
		return d.apply(ir.OpNot, d.Less(x[1], x[0]))
	case ir.OpNot:
		return d.Xor(x[0], d.literal(1))
	case ir.OpSelect:
		if x[1] == d.literal(1) && x[2] == d.literal(0) {
			return x[0] // a boolean is 1 or 0 already
		}
		return d.call(choose, x...)
	}
	if function := op.Info().Math; function != nil {
		return function(d, x[0], x[len(x)-1])
	}
	v := d.call(kernels[op], x...)
	d.values[v].op = op
	return v
}

func (d *decoder) intrinsic(in vm.Intrinsic, args []value) value {
	switch in.Op {
	case vm.OpRandom:
		if d.region.key == 0 {
			d.region.key = d.call(particleKeys, d.input(idInput, 0), d.input(stepKeyInput, 0))
		}
		return d.call(draw, d.region.key, d.Const(uint32(in.Index)))
	case vm.OpNoise:
		return d.call([...]kernel{noise1, noise2, noise3}[len(args)-1], args...)
	case vm.OpCurve:
		return d.sample(in, args[0])
	case vm.OpStore:
		d.record[d.Column(in.Index)+in.Lane] = args[0]
	case vm.OpKill:
		if d.killed == d.literal(0) {
			d.killed = args[0]
		} else {
			d.killed = d.Or(d.killed, args[0])
		}
	default:
		return d.read(in)
	}
	return 0
}

func (d *decoder) read(in vm.Intrinsic) value {
	if word, found := d.RowWordOf(in); found {
		return d.input(rowInput, word)
	}
	if in.Op == vm.OpLoad {
		column := d.Column(in.Index) + in.Lane
		if d.record[column] != 0 {
			return d.record[column]
		}
		return d.input(attributeInput, column)
	}
	switch which := vm.BuiltIn(in.Index); {
	case which == vm.DeltaTime:
		return d.input(deltaTimeInput, 0)
	case which == vm.Age:
		return d.record[len(d.record)-1]
	case in.StartsAsZero(d.function):
		return d.literal(0)
	default:
		return d.input(birthInput, which.Info().Word+in.Lane)
	}
}

// sample looks for the key once for all lanes of a curve.
func (d *decoder) sample(in vm.Intrinsic, time value) value {
	curve, name := &d.Curves[in.Index], [2]value{value(in.Index), time}
	found := d.region.segments[name]
	if found[0] == 0 {
		found[0] = d.call(clamper(curve), time)
		found[1] = d.call(keyFinder(curve), found[0])
		d.region.segments[name] = found
	}
	return d.call(interpolator(curve, in.Lane), found[:]...)
}
