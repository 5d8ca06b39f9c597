package vectorize

// Control flow is linearized in part, in the manner of Moll and Hack, "Partial
// Control-Flow Linearization" (2018). Blocks are emitted in an order in which each
// loop and each dominator's region is contiguous. An edge is of one of two kinds:
//
//   - All the running lanes take it together, and nothing waits in between. It
//     stays a jump or a branch.
//   - It leads to a block that collects lanes. Then the lanes are added to that
//     block's mask, their values are blended into its phis, and control goes on to
//     the first block at which any lanes may be waiting.
//
// A block that collects lanes may find none. It is skipped then, unless it is cheap
// and harmless. Masks and phis are variables here, and the SSA builder does the rest.

import (
	"container/heap"
	"slices"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

// worthSkipping is the cost of a region from which testing for an empty mask pays.
const worthSkipping = 20

type flow struct {
	plans     []blockPlan // by block; block 0 stands for the end of the function
	headers   []mir.Block // by loop
	loopCosts []int       // of a round, without inner loops
	escaping  [][]ir.Value
	phiVars   map[ir.Value]ssa.Var
	waiting   waitingBlocks
	falling   bool // the machine block in hand has not ended, and goes on with the next block
}

type blockPlan struct {
	entry    mir.Block
	maskVars ssa.Var
	below    []ir.Block // the collecting blocks that this one is Above
	cost     int        // of all that it dominates
	queued   bool
	started  bool // an edge has set its phis

	// Of the first block of a class:
	mask      parts
	needsLane bool // it must not run without any
	hasLane   bool // it never does
}

// waitingBlocks is a heap of places in the order of blocks.
type waitingBlocks []int

func (w waitingBlocks) Len() int           { return len(w) }
func (w waitingBlocks) Less(i, j int) bool { return w[i] < w[j] }
func (w waitingBlocks) Swap(i, j int)      { w[i], w[j] = w[j], w[i] }
func (w *waitingBlocks) Push(x any)        { *w = append(*w, x.(int)) }

func (w *waitingBlocks) Pop() any {
	*w = (*w)[:len(*w)-1]
	return nil
}

func (v *vectorizer) planFlow() {
	f, shapes := v.f, v.shapes
	v.plans, v.headers = make([]blockPlan, f.NumBlocks()), make([]mir.Block, v.Loops.Len())
	v.phiVars, v.loopCosts, v.falling = map[ir.Value]ssa.Var{}, make([]int, v.Loops.Len()), true
	v.plans[ir.Entry].mask, v.plans[ir.Entry].hasLane = same(v.Ones), true
	for _, b := range slices.Backward(v.Loops.Order()) {
		plan, class := &v.plans[b], &v.plans[shapes.Class[b]]
		for _, x := range f.Block(b).Insts {
			plan.cost += instructions(f, shapes, x)
			v.loopCosts[v.Loops.Of(b)] += instructions(f, shapes, x)
			class.needsLane = class.needsLane || v.needsLane(x)
		}
		if b == ir.Entry {
			break
		}
		above := v.Dom.Idom(b)
		if v.plans[above].cost += plan.cost; v.Loops.IsHeader(b) {
			v.plans[shapes.Class[above]].needsLane = true // a uniform loop may not end for lanes that are not there
		}
		if shapes.Class[b] == b {
			plan.maskVars = v.newVars(mir.Vector, v.Geometry.Vectors)
		}
		if shapes.Collects[b] {
			v.plans[shapes.Above(b)].below = append(v.plans[shapes.Above(b)].below, b)
		}
		for _, phi := range f.Block(b).Phis {
			v.phiVars[phi] = v.newVars(v.phiClass(phi), v.count(shapes.Of(phi)))
		}
	}
}

// needsLane reports whether x is done without a mask, on the word of the lanes that reach it.
func (v *vectorizer) needsLane(x ir.Value) bool {
	switch op := v.f.Op(x); op {
	case ir.OpLoadAt, ir.OpStoreAt:
		return v.f.Effects(x) != 0 && v.shapes.At(v.f.Arg(x, 0), v.f.BlockOf(x)).IsScalar()
	default:
		return op == ir.OpBarrier || op == ir.OpChunk
	}
}

func (v *vectorizer) phiClass(phi ir.Value) mir.Class {
	if v.shapes.Of(phi).Kind == shape.Varying || v.f.Type(phi) == ir.F32 {
		return mir.Vector
	}
	return mir.Scalar
}

// enter starts a block, and reports whether anything leads to it.
func (v *vectorizer) enter(b ir.Block) bool {
	plan := &v.plans[b]
	if v.block = b; plan.queued {
		heap.Pop(&v.waiting)
	}
	if plan.entry != 0 {
		v.Start(plan.entry)
	} else if !v.falling {
		return false
	}
	v.falling = false
	if l := v.Loops.Of(b); v.Loops.IsHeader(b) {
		v.enterLoop(l)
	} else if v.shapes.Collects[b] && v.shapes.Class[b] == b {
		if plan.mask = v.readParts(plan.maskVars); plan.needsLane || plan.cost >= worthSkipping {
			run := v.NewBlock()
			v.Branch(v.anyOf(plan.mask), run, v.entryOf(v.firstWaiting()))
			v.Start(run)
			plan.hasLane = true
		}
	}
	v.mask = v.plans[v.shapes.Class[b]].mask
	for _, phi := range v.f.Block(b).Phis {
		v.define(phi, v.readPhi(phi))
	}
	return true
}

func (v *vectorizer) enterLoop(l cfg.Loop) {
	plan := &v.plans[v.block]
	if v.shapes.Divergent[l] {
		v.writeParts(plan.maskVars, v.plans[v.shapes.Class[v.shapes.Preheader(l)]].mask)
		for _, x := range v.escaping[l] {
			start := same(v.Zero)
			if v.escapes[x].step != 0 {
				copy(start[:], v.eachVector(func(k int) mir.Value {
					return v.vector(v.f.Arg(x, slices.Index(v.f.Preds(v.block), v.shapes.Preheader(l))), k)
				}))
			}
			v.writeParts(v.escapes[x].first, start)
		}
		for _, exit := range v.shapes.Exits[l] { // lanes wait there from earlier rounds
			v.queue(exit)
		}
	}
	v.headers[l] = v.StartLoop()
	if v.shapes.Divergent[l] {
		plan.mask, plan.hasLane = v.readParts(plan.maskVars), true
	}
	cost := v.loopCosts[l]
	if v.Loops.Parent(l) == 0 { // each workgroup clears its shared memory
		cost += int(v.layout.SharedBytes) / mir.VectorBytes
	}
	v.Emit(mir.Inst{Op: mir.Poll, Imm: int32(min(cost*v.Geometry.Vectors+4, 1<<16))})
}

func (v *vectorizer) readParts(first ssa.Var) (p parts) {
	for k := range v.Geometry.Vectors {
		p[k] = v.Read(first + ssa.Var(k))
	}
	v.markParts(p)
	return p
}

func (v *vectorizer) writeParts(first ssa.Var, p parts) {
	for k := range v.Geometry.Vectors {
		v.Write(first+ssa.Var(k), p[k])
	}
}

func (v *vectorizer) readPhi(phi ir.Value) (h held) {
	s := v.shapes.Of(phi)
	for k := range v.count(s) {
		if x := v.Read(v.phiVars[phi] + ssa.Var(k)); v.phiClass(phi) == mir.Vector {
			h.form, h.vectors[k] = inVectors, x
		} else {
			h.form, h.scalars[k] = inScalars, v.affineOf(x)
		}
	}
	return spread(h, s)
}

// anyOf holds if some lane of a mask is on.
func (v *vectorizer) anyOf(mask parts) mir.Comparison {
	for n := v.Geometry.Vectors; n > 1; n /= 2 {
		for k := range n / 2 {
			mask[k] = v.VOr(mask[2*k], mask[2*k+1])
		}
	}
	return v.IsSet(v.MaskBits(mask[0]))
}

// allOf holds if every lane of a mask is on.
func (v *vectorizer) allOf(mask parts) mir.Comparison {
	all := v.Ones
	for k := range v.Geometry.Vectors {
		all = v.VAnd(all, mask[k])
	}
	return mir.Comparison{Cond: mir.Eq, A: v.MaskBits(all), B: v.Const(1<<mir.Lanes - 1)}
}

// isFull reports whether every lane is known to be on.
func (v *vectorizer) isFull() bool {
	return !slices.ContainsFunc(v.mask[:v.Geometry.Vectors], func(m mir.Value) bool { return m != v.Ones })
}

// leave emits the terminator of the block in hand.
func (v *vectorizer) leave(b ir.Block) {
	f, info := v.f, v.f.Block(b)
	for _, collector := range v.plans[b].below { // without this, what they held last time would stay alive
		if v.shapes.Class[collector] == collector {
			v.writeParts(v.plans[collector].maskVars, same(v.Zero))
		}
		for _, phi := range f.Block(collector).Phis {
			v.clearPhi(phi)
		}
	}
	switch {
	case len(info.Succs) == 0:
		v.goOn(v.firstWaiting())
	case len(info.Succs) == 1 && v.shapes.IsBackEdge(b, info.Succs[0]):
		v.repeat(info.Succs[0])
	case len(info.Succs) == 1:
		v.goOn(v.follow(info.Succs[0], v.mask))
	case v.shapes.Parts(b):
		var yes, no parts
		for k := range v.Geometry.Vectors {
			cond := v.vector(f.Arg(info.Term, 0), k)
			yes[k], no[k] = v.VAnd(v.mask[k], cond), v.VAndNot(v.mask[k], cond)
		}
		v.follow(info.Succs[0], yes)
		v.goOn(v.follow(info.Succs[1], no))
	default:
		v.branch(v.IsSet(v.register(v.scalar(f.Arg(info.Term, 0), 0))), info.Succs)
	}
}

func (v *vectorizer) clearPhi(phi ir.Value) {
	zero := v.Zero
	if v.phiClass(phi) == mir.Scalar {
		zero = v.Const(0)
	}
	for k := range v.count(v.shapes.Of(phi)) {
		v.Write(v.phiVars[phi]+ssa.Var(k), zero)
	}
}

// branch emits a branch that all lanes take together.
func (v *vectorizer) branch(cond mir.Comparison, succs []ir.Block) {
	if holds, known := v.Decide(cond); known && holds {
		v.goOn(v.follow(succs[0], v.mask))
		return
	} else if known {
		v.goOn(v.follow(succs[1], v.mask))
		return
	}
	var targets [2]mir.Block
	for i, s := range succs {
		if v.shapes.Collects[s] {
			targets[i] = v.NewBlock()
		} else {
			targets[i] = v.entryOf(v.follow(s, v.mask))
		}
	}
	v.Branch(cond, targets[0], targets[1])
	for i, s := range succs {
		if v.shapes.Collects[s] {
			v.Start(targets[i])
			v.Jump(v.entryOf(v.follow(s, v.mask)))
		}
	}
}

// follow sends lanes along a forward edge, and returns the block where control goes on.
func (v *vectorizer) follow(to ir.Block, lanes parts) ir.Block {
	plan := &v.plans[to]
	if !v.shapes.Collects[to] {
		v.setPhis(to, func(ir.Value) *parts { return nil })
		return to
	}
	first := !plan.started && v.shapes.Escapes(v.block, to) == 0
	plan.started = true
	v.setPhis(to, func(ir.Value) *parts {
		if first {
			return nil
		}
		return &lanes
	})
	if v.shapes.Class[to] == to {
		for k := range v.Geometry.Vectors {
			gathered := plan.maskVars + ssa.Var(k)
			v.Write(gathered, v.VOr(v.Read(gathered), lanes[k]))
		}
	}
	v.queue(to)
	return v.firstWaiting()
}

// setPhis gives the phis of a block their values from the block in hand. For each,
// only says which lanes to change, or is nil for all.
func (v *vectorizer) setPhis(to ir.Block, only func(phi ir.Value) *parts) {
	info := v.f.Block(to)
	if len(info.Phis) == 0 {
		return
	}
	edge := slices.Index(info.Preds, v.block)
	for _, phi := range info.Phis {
		arg, lanes := v.f.Arg(phi, edge), only(phi)
		for k := range v.count(v.shapes.Of(phi)) {
			variable := v.phiVars[phi] + ssa.Var(k)
			switch {
			case v.phiClass(phi) == mir.Scalar:
				v.Write(variable, v.register(v.scalar(arg, k)))
			case lanes == nil:
				v.Write(variable, v.vector(arg, k))
			default:
				v.Write(variable, v.VBlend(lanes[k], v.vector(arg, k), v.Read(variable)))
			}
		}
	}
}

// repeat emits a back edge.
func (v *vectorizer) repeat(header ir.Block) {
	l := v.Loops.Of(header)
	v.setPhis(header, func(phi ir.Value) *parts {
		if v.keepsItself(phi) {
			return &v.mask
		}
		return nil
	})
	if v.shapes.Divergent[l] {
		v.writeParts(v.plans[header].maskVars, v.mask)
		for _, x := range v.escaping[l] {
			v.countRound(v.escapes[x])
		}
	}
	if v.plans[v.shapes.Class[v.block]].hasLane || !v.shapes.Divergent[l] {
		v.Jump(v.headers[l])
	} else {
		v.Branch(v.anyOf(v.mask), v.headers[l], v.entryOf(v.firstWaiting()))
	}
}

// countRound advances a counter in the lanes that go round. A mask is -1 in those.
func (v *vectorizer) countRound(e escape) {
	if e.step == 0 {
		return
	}
	for k := range v.Geometry.Vectors {
		count := e.first + ssa.Var(k)
		v.Write(count, v.vectorOp(ir.OpISub, v.Read(count), v.VAnd(v.mask[k], v.Splat(-e.step))))
	}
}

func (v *vectorizer) queue(b ir.Block) {
	if plan := &v.plans[b]; !plan.queued {
		plan.queued = true
		heap.Push(&v.waiting, v.Loops.Index(b))
	}
}

// firstWaiting returns the next block at which lanes may wait, or 0 for the end.
func (v *vectorizer) firstWaiting() ir.Block {
	if len(v.waiting) == 0 {
		return 0
	}
	return v.Loops.Order()[v.waiting[0]]
}

func (v *vectorizer) entryOf(b ir.Block) mir.Block {
	if v.plans[b].entry == 0 {
		v.plans[b].entry = v.NewBlock()
	}
	return v.plans[b].entry
}

// goOn ends the block in hand, unless the next block can simply continue it.
func (v *vectorizer) goOn(to ir.Block) {
	if v.falling = to != 0 && v.plans[to].entry == 0 && v.Loops.Index(to) == v.Loops.Index(v.block)+1; !v.falling {
		v.Jump(v.entryOf(to))
	}
}

// exit emits the end of the function, if anything reaches it.
func (v *vectorizer) exit() {
	if end := v.plans[0].entry; end != 0 {
		v.Start(end)
		if v.layout.Cooperates {
			v.join(0)
		}
		v.Exit()
	}
}

// either emits code that runs fast if all tests hold, and otherwise slow, which is
// expected to be rare. Both return the same number of vectors.
func (v *vectorizer) either(tests []mir.Comparison, fast, slow func() []mir.Value) []mir.Value {
	if len(tests) == 0 {
		return fast()
	}
	cold, join := v.NewColdBlock(), v.NewBlock()
	for _, test := range tests {
		next := v.NewBlock()
		v.Branch(test, next, cold)
		v.Start(next)
	}
	results := fast()
	v.Jump(join)
	v.Start(cold)
	others := slow()
	v.Jump(join)
	v.Start(join)
	for i := range results {
		results[i] = v.Phi(results[i], others[i])
	}
	return results
}
