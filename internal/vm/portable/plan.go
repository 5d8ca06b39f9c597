package portable

// Planning: which steps run, how often, and in which columns.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

type input struct {
	source
	column int32
}

// step computes a column for the particles of a region. One with no kernel lists those of another region.
type step struct {
	run           kernel
	dest          int32
	args          [3]int32
	region, opens int32
}

type plan struct {
	owned, columns int // the first columns are the runner's, and the rest views of the job

	onceInputs []input
	once       []step  // for one particle, at the start of a job
	spread     []int32 // the columns that then get their first value everywhere

	inputs  []input
	steps   []step
	killed  int32
	regions int32
}

// output is a value that ends up in the job, in place of another.
type output struct{ value, place value }

type planner struct {
	*decoder
	plan
	outputs  []output
	lastUse  []value // by value: the last that reads it, or 0 if none does
	scalars  []uint8 // by value: a bit for each argument of which only the first lane is read
	columnOf []int32
	free     []int32
}

func (d *decoder) plan() *plan {
	p := &planner{decoder: d, plan: plan{regions: d.regions}}
	p.findOutputs()
	p.scalars, p.columnOf = make([]uint8, len(d.values)), make([]int32, len(d.values))
	p.chooseKernels(p.countUses())
	p.findLastUses()
	p.placeInputs()
	p.placeSteps()
	return &p.plan
}

// findOutputs gives each column that changes a value of its own, which a step computes for each particle.
func (p *planner) findOutputs() {
	for column, v := range p.record {
		if v == 0 {
			continue
		}
		place := p.input(ageInput, 0)
		if column < len(p.record)-1 {
			place = p.input(attributeInput, column)
		}
		if v == place {
			continue
		}
		if p.values[v].kind != computed || p.values[v].uniform || slices.ContainsFunc(p.outputs, func(o output) bool { return o.value == v }) {
			v = p.call(duplicate, v)
			p.values[v].uniform = false
		}
		p.outputs = append(p.outputs, output{v, place})
	}
}

func (p *planner) countUses() []int {
	uses := make([]int, len(p.values))
	uses[p.decoder.killed]++
	for _, o := range p.outputs {
		uses[o.value]++
	}
	for v, def := range slices.Backward(p.values) {
		if uses[v] > 0 {
			for _, a := range def.args {
				uses[a]++
			}
		}
	}
	return uses
}

// chooseKernels uses the forms that take a scalar, and joins a sum with a product that only it reads.
func (p *planner) chooseKernels(uses []int) {
	for v := range p.values {
		def := &p.values[v]
		if def.uniform || def.op != ir.OpFAdd && def.op != ir.OpFSub && def.op != ir.OpFMul {
			continue
		}
		joinable := func(a value) bool { return p.values[a].op == ir.OpFMul && uses[a] == 1 && !p.values[a].uniform }
		if def.op != ir.OpFSub && p.values[def.args[0]].uniform || def.op == ir.OpFAdd && joinable(def.args[1]) {
			def.args[0], def.args[1] = def.args[1], def.args[0]
		}
		switch a, b := def.args[0], def.args[1]; {
		case def.op == ir.OpFAdd && joinable(a):
			def.run, def.args, p.scalars[v] = multiplyAdd, [3]value{p.values[a].args[0], p.values[a].args[1], b}, p.scalars[a]
			if p.scalars[a] != 0 {
				def.run = multiplyScalarAdd
			}
		case p.values[a].uniform:
			def.run, p.scalars[v] = subtractFromScalar, 1
		case p.values[b].uniform:
			def.run, p.scalars[v] = map[ir.Op]kernel{ir.OpFAdd: addScalar, ir.OpFSub: subtractScalar, ir.OpFMul: multiplyScalar}[def.op], 2
		}
	}
}

func (p *planner) findLastUses() {
	end := value(len(p.values))
	p.lastUse = make([]value, end)
	p.lastUse[p.decoder.killed] = end
	for _, o := range p.outputs {
		p.lastUse[o.value] = end
	}
	for v, def := range slices.Backward(p.values) {
		if p.lastUse[v] != 0 {
			for _, a := range def.args {
				p.lastUse[a] = max(p.lastUse[a], value(v))
			}
		}
	}
}

func (p *planner) newColumn() int32 {
	p.owned++
	return int32(p.owned - 1)
}

// placeInputs gives a column for good to each input, and to each value that is computed once.
// Views are numbered from -1 down, until it is known how many columns precede them.
func (p *planner) placeInputs() {
	p.newColumn() // for arguments that a kernel lacks
	for v, def := range p.values {
		isPlace := slices.ContainsFunc(p.outputs, func(o output) bool { return o.place == value(v) })
		switch {
		case v == 0, p.lastUse[v] == 0 && !isPlace, def.kind == computed && !def.uniform:
			continue
		case def.kind.isView():
			p.columns++
			p.columnOf[v] = int32(-p.columns)
		default:
			p.columnOf[v] = p.newColumn()
		}
		switch in := (input{def.source, p.columnOf[v]}); {
		case def.kind == computed:
			p.once = append(p.once, p.stepOf(value(v)))
		case def.uniform:
			p.onceInputs = append(p.onceInputs, in)
		default:
			p.plan.inputs = append(p.plan.inputs, in)
		}
	}
}

func (p *planner) stepOf(v value) step {
	def := &p.values[v]
	s := step{run: def.run, dest: p.columnOf[v]}
	for i, a := range def.args {
		s.args[i] = p.columnOf[a]
	}
	if !def.uniform {
		s.region = def.region.number
	}
	if def.opens != nil {
		s.opens = def.opens.number
	}
	return s
}

func (p *planner) placeSteps() {
	for v, def := range p.values {
		if v != 0 && p.lastUse[v] != 0 && def.kind == computed && !def.uniform {
			p.placeStep(value(v))
		}
	}
	for _, o := range p.outputs {
		if p.columnOf[o.value] != p.columnOf[o.place] {
			p.steps = append(p.steps, step{run: duplicate, dest: p.columnOf[o.place], args: [3]int32{p.columnOf[o.value]}})
		}
	}
	p.needEverywhere(p.decoder.killed)
	p.plan.killed = p.columnOf[p.decoder.killed]
	p.numberViews()
}

func (p *planner) needEverywhere(v value) {
	if p.values[v].uniform && !slices.Contains(p.spread, p.columnOf[v]) {
		p.spread = append(p.spread, p.columnOf[v])
	}
}

func (p *planner) placeStep(v value) {
	args := p.values[v].args
	var later []int32
	for i, a := range slices.Backward(args[:]) {
		if p.scalars[v]>>i&1 == 0 {
			p.needEverywhere(a)
		}
		switch def := &p.values[a]; {
		case a == 0 || p.lastUse[a] != v || def.kind != computed || def.uniform || slices.Contains(args[:i], a):
		case p.values[v].scatters && i > 0: // it would overwrite lanes that it has yet to read
			later = append(later, p.columnOf[a])
		default:
			p.free = append(p.free, p.columnOf[a])
		}
	}
	switch at := slices.IndexFunc(p.outputs, func(o output) bool { return o.value == v }); {
	case at >= 0 && p.lastUse[p.outputs[at].place] <= v: // nothing later wants the old contents
		p.columnOf[v] = p.columnOf[p.outputs[at].place]
	case len(p.free) > 0:
		p.columnOf[v], p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
	default:
		p.columnOf[v] = p.newColumn()
	}
	p.steps, p.free = append(p.steps, p.stepOf(v)), append(p.free, later...)
}

func (p *planner) numberViews() {
	p.columns += p.owned
	renumber := func(column *int32) {
		if *column < 0 {
			*column += int32(p.columns)
		}
	}
	renumber(&p.plan.killed) // it may have been computed straight into an attribute
	for i := range p.plan.inputs {
		renumber(&p.plan.inputs[i].column)
	}
	for i := range p.steps {
		renumber(&p.steps[i].dest)
		for j := range p.steps[i].args {
			renumber(&p.steps[i].args[j])
		}
	}
}
