// The copying of loops. The header stays, and opens a region that a break leaves.
// Inside it follow the rounds, each a region that a continue leaves. Constants
// are folded on the way, and only the blocks that a round can reach are copied.
// At the end, the regions that nothing leaves early are dropped again.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

type unrollCopier struct {
	*unrollPlanner
	plan *unrollPlan

	value   []ir.Value // by old value: its copy in this round, or 0
	block   []ir.Block // likewise
	origin  []ir.Block // by block: what it is a copy of
	waiting []ir.Value // phis of inner loops, which get their arguments after the round
	args    []ir.Value
	consts  []ir.Const

	escaping []ir.Value              // of this loop
	variable []ssa.Var               // by old value: one more than its variable, if it escapes
	dead     []ir.BlockInfo          // what the headers held
	writes   []unrollWrite           // what escapes, at each exit
	arrivals map[ir.Value][]ir.Value // the new arguments of the phis at which exits arrive
	targets  []ir.Block              // the blocks of those phis
	host     ir.Host
}

// unrollWrite says which copy of a value holds at the end of a block.
type unrollWrite struct {
	old, copied ir.Value
	at          ir.Block
}

// carryOut unrolls the loops, and reports whether there were any.
func (p *unrollPlanner) carryOut(plans []unrollPlan) bool {
	if len(plans) == 0 {
		return false
	}
	c := unrollCopier{
		unrollPlanner: p, value: make([]ir.Value, p.NumValues()), variable: make([]ssa.Var, p.NumValues()),
		block: make([]ir.Block, p.NumBlocks()), origin: make([]ir.Block, p.NumBlocks()),
		arrivals: map[ir.Value][]ir.Value{}, host: ir.Host{Func: p.Func, Undef: p.Target == TargetSPIRV},
	}
	escaping := make([][]ir.Value, len(plans))
	for i := range plans {
		escaping[i] = c.findEscaping(&plans[i])
	}
	for i := range plans {
		c.plan, c.escaping = &plans[i], escaping[i]
		c.unrollLoop()
	}
	c.finish()
	return true
}

func (c *unrollCopier) findEscaping(plan *unrollPlan) (escaping []ir.Value) {
	for _, b := range plan.blocks {
		for v := range c.Block(b).All() {
			if c.escapes(v, plan.header) {
				escaping, c.variable[v] = append(escaping, v), c.host.NewVarLike(c.Inst(v))+1
			}
		}
	}
	return escaping
}

func (c *unrollCopier) unrollLoop() {
	plan, info := c.plan, c.Block(c.plan.header)
	old := *info
	*info = ir.BlockInfo{Preds: slices.Delete(slices.Clone(old.Preds), plan.back, plan.back+1)}
	info.Header = ir.Header{Construct: ir.Selection, Merge: old.Merge}
	carried := make([]ir.Value, len(old.Phis))
	for i, phi := range old.Phis {
		carried[i] = c.entering(phi, plan.back, plan.header)
	}
	start := c.newBlock(plan.header)
	builder := ir.Builder{Func: c.Func, At: plan.header, Source: c.Inst(old.Term).Source}
	builder.Jump(start)
	for round := 0; start != 0; round++ {
		for i, phi := range old.Phis {
			c.value[phi] = carried[i]
		}
		c.copyRound(&old, start, round == plan.trips)
		start = c.block[plan.header]
		for i, phi := range old.Phis {
			carried[i] = c.copyOf(c.Arg(phi, plan.back))
		}
		c.forgetRound(&old)
	}
	c.dead = append(c.dead, old)
}

// copyRound leaves in block[header] the start of the next round, if there is one.
func (c *unrollCopier) copyRound(header *ir.BlockInfo, start ir.Block, last bool) {
	plan := c.plan
	top := start
	if plan.continues != 0 && len(header.Succs) > 1 { // the header of a region ends in a jump
		top = c.newBlock(plan.header)
		builder := ir.Builder{Func: c.Func, At: start, Source: c.Inst(header.Term).Source}
		builder.Jump(top)
	}
	c.copyBlock(plan.header, header, top, last)
	for _, b := range plan.blocks[1:] {
		if to := c.block[b]; to != 0 {
			c.copyPhis(b, to)
			c.copyBlock(b, c.Block(b), to, last)
		}
	}
	for _, phi := range c.waiting {
		c.SetArgs(c.value[phi], c.phiArgs(phi, c.BlockOf(c.value[phi]))...)
	}
	c.waiting = c.waiting[:0]
	if plan.continues != 0 && c.block[plan.continues] != 0 {
		c.Block(start).Header = ir.Header{Construct: ir.Selection, Merge: c.block[plan.continues]}
	}
	for _, b := range plan.blocks[1:] {
		if h := c.Block(b).Header; c.block[b] != 0 && h.Construct != ir.NoConstruct {
			h.Merge, h.Continue = c.block[h.Merge], c.block[h.Continue]
			if h.Construct == ir.Selection && c.Op(c.Block(c.block[b]).Term) == ir.OpJump {
				h.Control = nil
			}
			c.Block(c.block[b]).Header = h
		}
	}
}

func (c *unrollCopier) forgetRound(header *ir.BlockInfo) {
	for i, b := range c.plan.blocks {
		info := header
		if i > 0 {
			info = c.Block(b)
		}
		for v := range info.All() {
			c.value[v] = 0
		}
		c.block[b] = 0
	}
}

func (c *unrollCopier) newBlock(origin ir.Block) ir.Block {
	c.origin = append(c.origin, origin)
	return c.NewBlock()
}

func (c *unrollCopier) copyOf(v ir.Value) ir.Value {
	if int(v) < len(c.value) && c.value[v] != 0 {
		return c.value[v]
	}
	return v
}

func (c *unrollCopier) copyArgs(v ir.Value) []ir.Value {
	c.args = c.args[:0]
	for _, a := range c.Args(v) {
		c.args = append(c.args, c.copyOf(a))
	}
	return c.args
}

// phiArgs returns the arguments that the copy of a phi has in block to.
func (c *unrollCopier) phiArgs(phi ir.Value, to ir.Block) []ir.Value {
	c.args = c.args[:0]
	for _, p := range c.Preds(to) {
		c.args = append(c.args, c.copyOf(c.Arg(phi, slices.Index(c.Preds(c.BlockOf(phi)), c.origin[p]))))
	}
	return c.args
}

func (c *unrollCopier) copyPhis(b, to ir.Block) {
	info := c.Block(b)
	for _, phi := range info.Phis {
		if info.Construct == ir.Loop {
			c.value[phi], c.waiting = c.Append(to, c.New(c.Inst(phi))), append(c.waiting, phi)
			continue
		}
		args := c.phiArgs(phi, to)
		if c.value[phi] = args[0]; slices.ContainsFunc(args, func(a ir.Value) bool { return a != args[0] }) {
			c.value[phi] = c.Append(to, c.New(c.Inst(phi), args...))
		}
	}
}

func (c *unrollCopier) copyBlock(b ir.Block, info *ir.BlockInfo, to ir.Block, last bool) {
	c.Block(to).Insts = make([]ir.Value, 0, len(info.Insts))
	for _, v := range info.Insts {
		in, args := c.Inst(v), c.copyArgs(v)
		if c.value[v] = c.fold(in, args); c.value[v] == 0 {
			c.value[v] = c.Append(to, c.New(in, args...))
		}
	}
	in, args, succs := c.Inst(info.Term), c.copyArgs(info.Term), info.Succs
	if in.Op == ir.OpBranch {
		if taken := c.decide(b, args[0], last); taken >= 0 {
			in.Op, args, succs = ir.OpJump, nil, succs[taken:taken+1]
		}
	}
	term := c.New(in, args...)
	var room [2]ir.Block
	targets := room[:0]
	for _, s := range succs {
		targets = append(targets, c.follow(b, s, to))
	}
	c.Terminate(to, term, targets...)
	for _, label := range info.Cases {
		if c.tree.Contains(c.plan.header, label.Target) {
			label.Target = c.block[label.Target]
		}
		c.Block(to).Cases = append(c.Block(to).Cases, label)
	}
}

// decide returns the successor that the branch of b takes in this round, or -1.
func (c *unrollCopier) decide(b ir.Block, cond ir.Value, last bool) int {
	if last && b == c.plan.test.block {
		return c.plan.test.exit
	}
	if bits, known := c.ScalarBits(cond); known && (b == c.plan.header || c.canDecide(c.tree, b, 1-int(bits))) {
		return 1 - int(bits)
	}
	return -1
}

// fold returns the value that an instruction is known to give, or 0.
func (c *unrollCopier) fold(in ir.Inst, args []ir.Value) ir.Value {
	if !in.Op.Computes() || c.isDecorated(in) {
		return 0
	}
	c.consts = c.consts[:0]
	for i, a := range args {
		if !c.isPlainConst(a) {
			continue
		}
		c.consts = append(c.consts, c.ConstOf(a))
		switch bits, _ := c.ScalarBits(a); {
		case c.Type(a) != ir.Bool:
		case in.Op == ir.OpSelect && i == 0:
			return args[2-bits]
		case in.Op == ir.OpAnd && bits == 0, in.Op == ir.OpOr && bits == 1:
			return a
		case in.Op == ir.OpAnd, in.Op == ir.OpOr:
			return args[1-i]
		}
	}
	if len(c.consts) == len(args) {
		if folded := c.foldConsts(in, c.consts, c.floatRules()); folded != 0 {
			return c.Const(folded)
		}
	}
	return 0
}

// follow returns where the edge from b to s leads, for the copy of b.
func (c *unrollCopier) follow(b, s, copied ir.Block) ir.Block {
	if c.tree.Contains(c.plan.header, s) {
		if c.block[s] == 0 {
			c.block[s] = c.newBlock(s)
		}
		return c.block[s]
	}
	c.targets = append(c.targets, s)
	for _, phi := range c.Block(s).Phis {
		c.arrivals[phi] = append(c.arrivals[phi], c.copyOf(c.Arg(phi, slices.Index(c.Preds(s), b))))
	}
	for _, v := range c.escaping {
		if now := c.value[v]; now != 0 {
			if c.hasVariable(now) { // of an earlier loop, so it needs a use that can be repaired
				now = c.Append(copied, c.New(ir.Inst{Op: ir.OpCopy, Type: c.Type(now), Source: c.Inst(now).Source}, now))
			}
			c.writes = append(c.writes, unrollWrite{v, now, copied})
		}
	}
	return s
}

func (c *unrollCopier) hasVariable(v ir.Value) bool {
	return int(v) < len(c.variable) && c.variable[v] != 0
}

func (c *unrollCopier) finish() {
	slices.Sort(c.targets)
	c.targets = slices.Compact(c.targets)
	for _, b := range c.targets {
		for _, phi := range c.Block(b).Phis {
			c.SetArgs(phi, append(c.Args(phi), c.arrivals[phi]...)...)
		}
	}
	for i := range c.dead {
		for v := range c.dead[i].All() {
			c.Remove(v)
		}
	}
	c.Prune()
	c.repair()
	for _, b := range c.targets {
		if info := c.Block(b); info != nil && len(info.Preds) == 1 {
			for _, phi := range info.Phis {
				if c.Op(phi) == ir.OpPhi {
					c.Replace(phi, c.Arg(phi, 0))
				}
			}
		}
	}
	c.Sweep()
	c.dropRegions()
}

// repair gives each use after a loop the copy from the round that left.
func (c *unrollCopier) repair() {
	count := make([]uint32, len(c.variable))
	for _, w := range c.writes {
		count[w.old]++
	}
	var builder *ssa.Builder[ir.Value]
	for _, w := range c.writes {
		if count[w.old] == 1 {
			c.Replace(w.old, w.copied)
			continue
		}
		if builder == nil {
			builder = ssa.NewBuilder(&c.host)
		}
		builder.Write(c.variable[w.old]-1, w.at, w.copied)
	}
	if builder == nil {
		return
	}
	builder.SealAll()
	for b, info := range c.Blocks() {
		for v := range info.All() {
			for i := range c.Args(v) {
				switch a := c.Arg(v, i); {
				case !c.hasVariable(a):
				case c.Op(v) == ir.OpPhi:
					c.SetArg(v, i, builder.Read(c.variable[a]-1, info.Preds[i]))
				default:
					c.SetArg(v, i, builder.ReadAtStart(c.variable[a]-1, b))
				}
			}
		}
	}
	builder.Finish()
}
