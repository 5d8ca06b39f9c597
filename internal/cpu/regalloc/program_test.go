package regalloc

import (
	"math/rand/v2"
	"slices"

	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ssa"
)

// The ops of a target like x86.
const (
	vadd = mir.FirstTargetOp + iota
	vfma
	vwide   // four vectors, of which the last is flexible, and an early result
	swide   // the same for scalars
	vatomic // stays although nothing may use its result

	// And those of one with registers for masks.

	compare    // under a mask, two vectors
	maskAnd    // two masks
	maskedMove // mask, yes, no
)

var testOps = func() []mir.OpInfo {
	ops := append(slices.Clone(mir.CommonOps[:]),
		mir.OpInfo{Name: "vadd", Flexible: 0b11},
		mir.OpInfo{Name: "vfma", Flexible: 0b111, Reuse: 0b111},
		mir.OpInfo{Name: "vwide", Flexible: 0b1000, Early: true},
		mir.OpInfo{Name: "swide", Flexible: 0b1000, Early: true},
		mir.OpInfo{Name: "vatomic", Effect: mir.Writing, Early: true},
		mir.OpInfo{Name: "compare", Flexible: 0b100},
		mir.OpInfo{Name: "maskand", Flexible: 0b11, Reuse: 0b11},
		mir.OpInfo{Name: "maskedmove", Flexible: 0b011, Reuse: 0b100},
	)
	for op, sets := range map[mir.Op][2]mir.ArgSet{
		mir.Add: {0b11, 0b11}, mir.Sub: {0b10, 0b01}, mir.Choose: {0b1110, 0b1000},
		mir.Branch: {0b10, 0}, mir.Broadcast: {1, 0}, mir.VBlend: {0b010, 0},
	} {
		ops[op].Flexible, ops[op].Reuse = sets[0], sets[1]
	}
	return ops
}()

// offer returns n registers, whose numbers are not their indices.
func offer(n int, scratch Reg, bytes int32) Registers {
	r := Registers{Scratch: scratch, Bytes: bytes}
	for i := range n {
		r.Free = append(r.Free, Reg(40-i))
	}
	return r
}

// registersOf offers n scalars and n vectors.
func registersOf(n int) File {
	return File{mir.Scalar: offer(n, 1, ScalarBytes), mir.Vector: offer(n, 2, mir.VectorBytes)}
}

// likeAVX512 offers vectors of 64 bytes, and masks.
func likeAVX512(vectors, masks int) File {
	return File{mir.Scalar: offer(9, 1, ScalarBytes), mir.Vector: offer(vectors, 2, 64), mir.Mask: offer(masks, 3, 8)}
}

// program builds structured code. Its variables become phis at every join, and the needless ones are removed.
type program struct {
	f       *mir.Func
	at      mir.Block
	cold    bool
	vars    []mir.Value
	context mir.Value
	loops   []*openLoop
}

// way is an edge whose target does not exist yet.
type way struct {
	from mir.Block
	succ int
	vars []mir.Value
}

type openLoop struct{ continues, breaks []way }

func newProgram() *program {
	p := &program{f: mir.NewFunc(testOps, 64), at: 1}
	p.context = p.f.New(0, mir.Inst{Op: mir.Context, Class: mir.Scalar})
	return p
}

func (p *program) constant(n int) mir.Value {
	return p.f.New(0, mir.Inst{Op: mir.Const, Class: mir.Scalar, Imm: int32(n)})
}

func (p *program) vconst() mir.Value {
	p.f.Vectors = append(p.f.Vectors, mir.Words{int32(len(p.f.Vectors))})
	return p.f.New(0, mir.Inst{Op: mir.VConst, Class: mir.Vector, Imm: int32(len(p.f.Vectors) - 1)})
}

func (p *program) op(op mir.Op, class mir.Class, args ...mir.Value) mir.Value {
	v := p.f.New(p.at, mir.Inst{Op: op, Class: class}, args...)
	p.f.Block(p.at).Insts = append(p.f.Block(p.at).Insts, v)
	return v
}

func (p *program) vector(op mir.Op, args ...mir.Value) mir.Value {
	return p.op(op, mir.Vector, args...)
}
func (p *program) scalar(op mir.Op, args ...mir.Value) mir.Value {
	return p.op(op, mir.Scalar, args...)
}

func (p *program) input(class mir.Class) mir.Value {
	if class == mir.Scalar {
		return p.scalar(mir.Load, p.context)
	}
	return p.op(mir.VLoad, class, p.context)
}

func (p *program) inputs(class mir.Class, n int) (list []mir.Value) {
	for range n {
		list = append(list, p.input(class))
	}
	return list
}

func (p *program) output(values ...mir.Value) {
	for _, v := range values {
		if p.f.Class(v) == mir.Scalar {
			p.op(mir.Store, mir.NoResult, p.context, v)
		} else {
			p.op(mir.VStore, mir.NoResult, p.context, v)
		}
	}
}

func (p *program) end(op mir.Op, succs int, args ...mir.Value) (ways []way) {
	b := p.f.Block(p.at)
	b.Term, b.Succs = p.f.New(p.at, mir.Inst{Op: op}, args...), make([]mir.Block, succs)
	for i := range succs {
		ways = append(ways, way{p.at, i, slices.Clone(p.vars)})
	}
	return ways
}

func (p *program) jump() way { return p.end(mir.Jump, 1)[0] }

func (p *program) branch(on mir.Value) []way { return p.end(mir.Branch, 2, on, p.constant(0)) }

// start begins a block with a phi for each variable.
func (p *program) start(ways ...way) {
	p.at = p.f.NewBlock()
	p.f.Order = append(p.f.Order, p.at)
	b := p.f.Block(p.at)
	b.Cold = p.cold
	for i, v := range p.vars {
		p.vars[i] = p.f.New(p.at, mir.Inst{Op: mir.Phi, Class: p.f.Class(v)})
	}
	b.Phis = slices.Clone(p.vars)
	p.link(p.at, ways)
}

func (p *program) link(to mir.Block, ways []way) {
	b := p.f.Block(to)
	for _, w := range ways {
		p.f.Block(w.from).Succs[w.succ], b.Preds = to, append(b.Preds, w.from)
		for i, phi := range b.Phis {
			p.f.SetArgs(phi, append(slices.Clone(p.f.Args(phi)), w.vars[i]))
		}
	}
}

// when runs then, or else otherwise. If that is nil, the edge is critical.
func (p *program) when(on mir.Value, cold bool, then, otherwise func()) {
	ways, wasCold := p.branch(on), p.cold
	p.cold = cold || wasCold
	p.start(ways[0])
	then()
	ways[0], p.cold = p.jump(), wasCold
	if otherwise != nil {
		p.start(ways[1])
		otherwise()
		ways[1] = p.jump()
	}
	p.start(ways...)
}

// repeat runs body, which returns the scalar that its latch branches on.
func (p *program) repeat(body func() mir.Value) {
	p.start(p.jump())
	header, l := p.at, &openLoop{}
	p.loops = append(p.loops, l)
	ways := p.branch(body())
	p.loops = p.loops[:len(p.loops)-1]
	p.link(header, append(l.continues, ways[0]))
	p.start(append(l.breaks, ways[1])...)
}

// escape may leave by a way that is added to list.
func (p *program) escape(on mir.Value, list *[]way) {
	ways := p.branch(on)
	*list = append(*list, ways[0])
	p.start(ways[1])
}

func (p *program) finish() *mir.Func {
	p.output(p.vars...)
	p.end(mir.Exit, 0)
	var phis []mir.Value
	for _, b := range p.f.Order {
		phis = append(phis, p.f.Block(b).Phis...)
	}
	ssa.RemoveRedundantPhis(phiGraph{p.f}, phis)
	p.f.Sweep()
	return p.f
}

type phiGraph struct{ *mir.Func }

func (g phiGraph) PhiArgs(phi mir.Value) []mir.Value { return g.Args(phi) }
func (g phiGraph) UndefinedLike(mir.Value) mir.Value { panic("a variable has no value") }

// generator writes random programs.
type generator struct {
	*program
	*rand.Rand
	classes []mir.Class
	floats  [mir.NumClasses][]mir.Value
	of      [mir.NumClasses][]int // the variables of each class
	run     int                   // how many instructions come in a row at most
}

func randomProgram(seed uint64, classes []mir.Class, variables, statements, run int) *mir.Func {
	g := generator{program: newProgram(), Rand: rand.New(rand.NewPCG(seed, 1)), classes: classes, run: run}
	fixed := g.f.New(0, mir.Inst{Op: mir.Fixed, Class: mir.Scalar})
	g.floats[mir.Scalar] = []mir.Value{g.context, fixed, g.constant(1), g.constant(2)}
	g.floats[mir.Vector] = []mir.Value{g.vconst(), g.vconst(), g.vconst()}
	if slices.Contains(classes, mir.Mask) {
		g.floats[mir.Mask] = []mir.Value{g.f.New(0, mir.Inst{Op: mir.VConst, Class: mir.Mask})}
	}
	for _, class := range classes {
		for range 1 + g.IntN(variables) {
			g.of[class] = append(g.of[class], len(g.vars))
			g.vars = append(g.vars, g.input(class))
		}
	}
	for range statements {
		g.statement(0)
	}
	if seed%5 == 4 {
		return g.finishUntidily()
	}
	return g.finish()
}

// finishUntidily keeps the needless phis, shuffles predecessors, and makes any block cold.
func (g *generator) finishUntidily() *mir.Func {
	g.output(g.vars...)
	g.end(mir.Exit, 0)
	for _, id := range g.f.Order {
		b := g.f.Block(id)
		b.Cold = g.IntN(4) == 0
		g.Shuffle(len(b.Preds), func(i, j int) {
			b.Preds[i], b.Preds[j] = b.Preds[j], b.Preds[i]
			for _, phi := range b.Phis {
				args := g.f.Args(phi)
				args[i], args[j] = args[j], args[i]
			}
		})
	}
	g.f.Sweep()
	return g.f
}

func (g *generator) variable(class mir.Class) *mir.Value {
	return &g.vars[g.of[class][g.IntN(len(g.of[class]))]]
}

func (g *generator) operand(class mir.Class) mir.Value {
	if g.IntN(6) == 0 {
		return g.floats[class][g.IntN(len(g.floats[class]))]
	}
	return *g.variable(class)
}

func (g *generator) statement(depth int) {
	body := func() {
		for range g.IntN(4) {
			g.statement(depth + 1)
		}
	}
	switch kind := g.IntN(14); {
	case kind < 2 && depth < 4:
		g.when(g.operand(mir.Scalar), g.IntN(3) == 0, body, [...]func(){nil, body}[kind])
	case kind < 4 && depth < 4:
		g.repeat(func() mir.Value { body(); return g.operand(mir.Scalar) })
	case kind == 4 && len(g.loops) > 0:
		l := g.loops[g.IntN(len(g.loops))]
		g.escape(g.operand(mir.Scalar), [...]*[]way{&l.breaks, &l.continues}[g.IntN(2)])
	case kind == 5 && g.IntN(3) == 0:
		g.op([...]mir.Op{mir.Barrier, mir.Join, mir.Poll}[g.IntN(3)], mir.NoResult)
	default:
		for range 1 + g.IntN(g.run) {
			g.instruction()
		}
	}
}

func (g *generator) instruction() {
	class := g.classes[g.IntN(len(g.classes))]
	s := func() mir.Value { return g.operand(mir.Scalar) }
	v := func() mir.Value { return g.operand(mir.Vector) }
	m := func() mir.Value { return g.operand(mir.Mask) }
	var result mir.Value
	kinds := 16
	if len(g.of[mir.Mask]) > 0 {
		kinds += 6
	}
	switch g.IntN(kinds) {
	case 0:
		result = g.operand(class)
	case 1, 2:
		x, y := g.variable(class), g.variable(class)
		*x, *y = *y, *x
		return
	case 3:
		g.output(g.operand(class))
		return
	case 4:
		result = g.scalar(mir.Add, s(), s())
	case 5:
		result = g.scalar(mir.Sub, s(), s())
	case 6:
		result = g.scalar(mir.Choose, s(), s(), s(), s())
	case 7:
		result = g.scalar(swide, s(), s(), s(), s())
	case 8:
		result = g.scalar(mir.MaskBits, v())
	case 9:
		result = g.vector(mir.Broadcast, s())
	case 10:
		result = g.vector(vwide, v(), v(), v(), v())
	case 11:
		result = g.vector(vatomic, s(), v(), v(), v())
	case 12:
		result = g.vector(mir.VBlend, v(), v(), v())
	case 13:
		result = g.vector(vadd, v(), v())
	case 16, 17:
		result = g.op(compare, mir.Mask, m(), v(), v())
	case 18, 19:
		result = g.op(maskAnd, mir.Mask, m(), m())
	case 20, 21:
		result = g.vector(maskedMove, m(), v(), v())
	default:
		result = g.vector(vfma, v(), v(), v())
	}
	*g.variable(g.f.Class(result)) = result
}
