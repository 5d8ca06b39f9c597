// What the loop passes share: the parts of a loop, the count of its rounds, and
// the removal of the regions that they leave where a loop was.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
)

func (u *unit) hasLoop() bool {
	for _, info := range u.Blocks() {
		if info.Construct == ir.Loop {
			return true
		}
	}
	return false
}

// backEdge returns the index of the predecessor that branches back to header, or -1.
func (u *unit) backEdge(header ir.Block) int {
	return slices.IndexFunc(u.Preds(header), func(p ir.Block) bool { return u.Dominators().Dominates(header, p) })
}

// startOf returns the one value with which a loop's phi is entered, or 0 if there are several.
func (u *unit) startOf(phi ir.Value, back int) (start ir.Value) {
	for i, a := range u.Args(phi) {
		if i == back {
			continue
		}
		if start != 0 && a != start {
			return 0
		}
		start = a
	}
	return start
}

// entering returns the value with which a loop's phi is entered, as of the block
// front, whose predecessors are the loop's but for the back edge.
func (u *unit) entering(phi ir.Value, back int, front ir.Block) ir.Value {
	if start := u.startOf(phi, back); start != 0 {
		return start
	}
	return u.Append(front, u.New(u.Inst(phi), slices.Delete(slices.Clone(u.Args(phi)), back, back+1)...))
}

// loopTest is a condition that is tested in every round, and ends the loop.
type loopTest struct {
	block  ir.Block
	exit   int // which successor of block leaves
	cond   ir.Value
	leaves bool // the value of cond that is enough to leave
}

// loopTests appends the tests of the loop whose back edge comes from latch, the last one first.
func (u *unit) loopTests(tests []loopTest, header, latch ir.Block) []loopTest {
	nest, dom := u.Loops(), u.Dominators()
	l := nest.Of(header)
	for b := latch; b != dom.Idom(header); b = dom.Idom(b) {
		if info := u.Block(b); nest.Of(b) == l && u.Op(info.Term) == ir.OpBranch {
			if exit := slices.IndexFunc(info.Succs, func(s ir.Block) bool { return !nest.Contains(l, s) }); exit >= 0 {
				tests = u.splitTest(tests, loopTest{b, exit, u.Arg(info.Term, 0), exit == 0}, 3)
			}
		}
	}
	return tests
}

func (u *unit) splitTest(tests []loopTest, t loopTest, depth int) []loopTest {
	op, args := u.Op(t.cond), u.Args(t.cond)
	if splits := op == ir.OpNot || op == ir.OpOr && t.leaves || op == ir.OpAnd && !t.leaves; !splits || depth == 0 {
		return append(tests, t)
	}
	for _, a := range args {
		tests = u.splitTest(tests, loopTest{t.block, t.exit, a, t.leaves != (op == ir.OpNot)}, depth-1)
	}
	return tests
}

// maxTripSteps bounds the values that a test may depend on for its loop to be counted.
const maxTripSteps = 32

// tripCounter runs the part of a loop that one test depends on.
type tripCounter struct {
	*unit
	header ir.Block
	back   int
	steps  []tripStep // arguments first, but for those of phis
}

type tripStep struct {
	value ir.Value
	args  [3]uint8 // steps; of a phi, the one that comes back
	bits  uint64
	next  uint64 // of a phi
}

// countTrips returns how often the back edge is taken before the test ends the
// loop, if the op table can tell and that is at most limit.
func (u *unit) countTrips(header ir.Block, back int, test loopTest, limit int) (trips int, known bool) {
	c := tripCounter{u, header, back, make([]tripStep, 0, 8)}
	cond, known := c.add(test.cond, 0)
	for i := 0; known && i < len(c.steps); i++ {
		if phi := c.steps[i].value; u.Op(phi) == ir.OpPhi {
			var next uint8
			next, known = c.add(u.Arg(phi, back), 0)
			c.steps[i].args[0] = next
		}
	}
	for ; known && trips <= limit; trips++ {
		if c.round(); c.steps[cond].bits != 0 == test.leaves {
			return trips, true
		}
	}
	return 0, false
}

func (c *tripCounter) add(v ir.Value, depth int) (at uint8, known bool) {
	if i := slices.IndexFunc(c.steps, func(s tripStep) bool { return s.value == v }); i >= 0 {
		return uint8(i), true
	}
	step := tripStep{value: v}
	switch op := c.Op(v); {
	case !c.Type(v).IsScalar() || len(c.steps)+depth >= maxTripSteps:
	case c.Type(v).IsFloat() && (c.floatRules() == floatsUnknown || c.isDecorated(c.Inst(v))):
	case op == ir.OpConst:
		step.bits, known = c.ScalarBits(v)
	case op == ir.OpPhi && c.BlockOf(v) == c.header:
		step.next, known = c.ScalarBits(c.startOf(v, c.back))
	case op.Info().Eval != nil:
		for i, a := range c.Args(v) {
			if step.args[i], known = c.add(a, depth+1); !known {
				break
			}
		}
	}
	c.steps = append(c.steps, step)
	return uint8(len(c.steps) - 1), known
}

func (c *tripCounter) round() {
	for i := range c.steps {
		switch s := &c.steps[i]; c.Op(s.value) {
		case ir.OpConst:
		case ir.OpPhi:
			s.bits = s.next
		default:
			x, y, z := &c.steps[s.args[0]], &c.steps[s.args[1]], &c.steps[s.args[2]]
			if len(c.Args(s.value)) == 1 {
				y = &tripStep{}
			}
			s.bits = c.Op(s.value).Eval(c.Type(s.value), c.Type(x.value), x.bits, y.bits, z.bits)
		}
	}
	for i := range c.steps {
		c.steps[i].next = c.steps[c.steps[i].args[0]].bits
	}
}

// dropRegions follows a change of flow, and removes the regions that nothing leaves early.
func (u *unit) dropRegions() {
	u.flowChanged()
	r := flowRound{flowGraph: newFlowGraph(u), tree: u.Dominators()}
	r.reduceRegions()
}

// onlyWayInto returns the predecessor of b, back edges aside, or 0 if there are several.
func (u *unit) onlyWayInto(b ir.Block) ir.Block {
	switch preds := u.Preds(b); len(preds) {
	case 1:
		return preds[0]
	case 2:
		if back := u.backEdge(b); back >= 0 {
			return preds[1-back]
		}
	}
	return 0
}

// furthestUses gives for each value the block of a use that is outside as many of
// the loops around the value as any, or 0 if no use leaves the innermost. The
// argument of a phi counts as used at the end of its predecessor.
func (u *unit) furthestUses(tree *ir.Structure) []ir.Block {
	furthest := u.work().blocks.Make(u.NumValues())
	left := u.work().blocks.Make(u.NumValues()) // the outermost loop that it leaves
	for b, info := range u.Blocks() {
		for v := range info.All() {
			for i, a := range u.Args(v) {
				at, loop := b, tree.Loop(u.BlockOf(a))
				if u.Op(v) == ir.OpPhi {
					at = info.Preds[i]
				}
				if left[a] != 0 {
					loop = tree.Loop(tree.Parent(left[a]))
				}
				for ; loop != 0 && !tree.Contains(loop, at); loop = tree.Loop(tree.Parent(loop)) {
					furthest[a], left[a] = at, loop
				}
			}
		}
	}
	return furthest
}
