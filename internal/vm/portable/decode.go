package portable

// Decoding: from instructions to steps, each of which makes a new value.

import (
	"math"

	"github.com/weft/weft/internal/fmath"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// value is an index into decoder.values, or, in a plan, a column. 0 is none.
type value = fmath.Word

type inputKind uint8

const (
	computed inputKind = iota
	attributeInput
	ageInput
	birthInput
	literalInput
	deltaTimeInput
	keyInput
	rowInput
)

// isView reports whether the input is the job's own memory.
func (k inputKind) isView() bool { return k >= attributeInput && k <= birthInput }

type source struct {
	kind inputKind
	word uint32 // which column or word of the row; or the bits of a literal
}

type definition struct {
	source
	op      ir.Op // if it is a primitive
	run     kernel
	args    [3]value
	guard   value // unless 0, it is needed only in batches where this condition holds somewhere
	uniform bool  // it is the same for all particles of a job
	boolean bool  // it is 0 or 1
}

type decoder struct {
	*vm.Program
	function vm.Function
	mixed    bool // particles have emitters of their own

	values   []definition
	inputs   map[source]value
	segments map[[2]value][2]value // by curve and time: see sample
	guard    value
	slots    [vm.MaxSlots]value
	record   []value // by column, and last the age: what is to be written, or 0
	killed   value
}

func decode(p *vm.Program, f vm.Function, mixed bool) *decoder {
	d := &decoder{
		Program: p, function: f, mixed: mixed, values: make([]definition, 1),
		inputs: map[source]value{}, segments: map[[2]value][2]value{}, record: make([]value, p.NumColumns()+1),
	}
	d.killed = d.literal(0)
	if f == vm.Spawn {
		for i := range d.record {
			d.record[i] = d.literal(0)
		}
	} else {
		d.record[p.NumColumns()] = d.Add(d.input(ageInput, 0), d.input(deltaTimeInput, 0))
	}
	for _, in := range p.Code[f].Running() {
		var results [vm.MaxLanes]value
		if in.Op.Info().Form == vm.Reduction {
			results[0] = d.reduce(in)
		} else {
			for lane := range int(in.Width) {
				results[lane] = d.lane(in, lane)
			}
		}
		copy(d.slots[in.Dest:], results[:in.Results()])
	}
	return d
}

func (d *decoder) define(def definition) value {
	d.values = append(d.values, def)
	return value(len(d.values) - 1)
}

func (d *decoder) input(kind inputKind, word int) value { return d.inputOf(source{kind, uint32(word)}) }
func (d *decoder) literal(x float32) value              { return d.Const(math.Float32bits(x)) }

func (d *decoder) inputOf(s source) value {
	if d.inputs[s] == 0 {
		uniform := s.kind == literalInput || s.kind == deltaTimeInput || s.kind == rowInput && !d.mixed
		d.inputs[s] = d.define(definition{source: s, uniform: uniform})
	}
	return d.inputs[s]
}

func (d *decoder) call(run kernel, args ...value) value {
	def := definition{run: run, guard: d.guard, uniform: true}
	for i, a := range args {
		def.args[i], def.uniform = a, def.uniform && d.values[a].uniform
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
		return d.Eq(d.Less(x[1], x[0]), d.literal(0))
	case ir.OpSelect:
		return d.call(choose, x...)
	}
	if function := op.Info().Math; function != nil {
		return function(d, x[0], x[len(x)-1])
	}
	both := len(x) == 2 && d.values[x[0]].boolean && d.values[x[1]].boolean
	if both && op == ir.OpFMin {
		op = ir.OpAnd
	} else if both && op == ir.OpFMax {
		op = ir.OpOr
	}
	v := d.call(kernels[op], x...)
	d.values[v].op, d.values[v].boolean = op, op.Info().Signature[0] == ir.Bools || both && (op == ir.OpAnd || op == ir.OpOr)
	return v
}

func (d *decoder) condition(v value) value {
	if d.values[v].boolean {
		return v
	}
	return d.apply(ir.OpFUnordNe, v, d.literal(0))
}

func (d *decoder) operand(in vm.Instruction, source, lane int) value {
	o := in.Sources[source]
	if o.Literal {
		return d.Const(o.Bits)
	}
	if v := d.slots[o.At(min(lane, in.SourceWidth(source)-1))]; v != 0 {
		return v
	}
	return d.literal(0)
}

func (d *decoder) lane(in vm.Instruction, lane int) value {
	first := in.Sources[0]
	named := vm.Intrinsic{Op: in.Op, Index: int(first.Index), Lane: first.Swizzle.Lane(lane)}
	switch in.Op {
	case vm.OpMove:
		return d.operand(in, 0, lane)
	case vm.OpConstant:
		return d.literal(d.Constants[first.At(lane)])
	case vm.OpRandom:
		return d.call(draw, d.input(keyInput, 0), d.Const(uint32(first.At(lane))))
	case vm.OpBuiltIn, vm.OpParameter, vm.OpLoad:
		return d.read(named)
	case vm.OpCurve:
		return d.sample(named, d.operand(in, 1, 0))
	case vm.OpStore:
		d.record[d.Column(named.Index)+named.Lane] = d.operand(in, 1, lane)
		return 0
	case vm.OpKill:
		if cond := d.condition(d.operand(in, 0, lane)); d.killed == d.literal(0) {
			d.killed = cond
		} else {
			d.killed = d.Or(d.killed, cond)
		}
		return 0
	}
	args := make([]value, len(in.Op.Info().Sources))
	for i := range args {
		args[i] = d.operand(in, i, lane)
	}
	return d.apply(in.Op.Info().IR, args...)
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
	found := d.segments[name]
	if found[0] == 0 {
		found[0] = d.Min(d.Max(d.literal(curve.Keys[0].Time), time), d.literal(curve.Keys[len(curve.Keys)-1].Time))
		found[1] = d.call(keyFinder(curve), found[0])
		d.segments[name] = found
	}
	return d.call(interpolator(curve, in.Lane), found[:]...)
}

func (d *decoder) reduce(in vm.Instruction) value {
	terms := make([]value, in.Width)
	for lane := range terms {
		switch x := d.operand(in, 0, lane); in.Op {
		case vm.OpDot:
			terms[lane] = d.Mul(x, d.operand(in, 1, lane))
		case vm.OpLength:
			terms[lane] = d.Mul(x, x)
		case vm.OpAny, vm.OpAll:
			terms[lane] = d.condition(x)
		default:
			terms[lane] = x
		}
	}
	if in.Op == vm.OpNoise {
		return d.call([...]kernel{noise1, noise2, noise3}[in.Width-1], terms...)
	}
	result := terms[0]
	for _, term := range terms[1:] {
		result = d.apply(in.Op.Info().IR, result, term)
	}
	if in.Op == vm.OpLength {
		return d.Sqrt(result)
	}
	return result
}
