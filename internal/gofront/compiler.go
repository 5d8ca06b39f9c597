package gofront

// The state of lowering one kernel, and the small steps that all else is made of.

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/ssa"
)

// value is a Go value, as the leaves of its shape. It is never changed in place.
type value []ir.Value

type compiler struct {
	ir.Builder
	*frame
	memory
	loader *loader
	fset   *token.FileSet
	info   *types.Info
	shapes *shapes
	entry  *gokernel.Entry
	effect *effectDecl // nil in a kernel
	host   *ir.Host
	ssa    *ssa.Builder[ir.Value]
	tables map[*types.Var]*place

	pos    token.Pos // that instructions are attributed to
	loop   *loop     // the innermost one, in any frame
	dead   bool      // nothing reaches the current block
	failed bool
	calls  int // expanded so far
	checks int // emitted so far
}

// frame is one expansion of a function, or the initializer of a table.
type frame struct {
	instance
	caller    *frame
	decl      *decl
	builtIn   bool
	usage     map[*types.Var]usage
	variables map[*types.Var]*place
	hoisted   map[ast.Expr][]value
	targets   []target // the statements that can be left, innermost last
	results   []*types.Var
	returned  []value  // by a function that has only one return, at its end
	exit      ir.Block // of any other
}

func newCompiler(l *loader, ss *shapes, entry *gokernel.Entry, at token.Pos) *compiler {
	c := &compiler{
		Builder: ir.Builder{Func: entry.Func, At: ir.Entry}, frame: &frame{}, loader: l, fset: l.fset, info: l.info,
		shapes: ss, entry: entry, host: &ir.Host{Func: entry.Func}, tables: map[*types.Var]*place{},
	}
	c.ssa = ssa.NewBuilder(c.host)
	c.ssa.Seal(ir.Entry)
	c.at(at)
	return c
}

// run fills the entry point with what lower emits, unless that fails.
func (c *compiler) run(lower func()) {
	c.flowInto(c.NewBlock()) // the entry block is for local variables, which may come at any time
	if c.attempt(lower); !c.dead {
		c.Return()
	}
	if !c.failed {
		c.ssa.Finish()
		c.resolvePointers()
		c.Prune()
		c.Sweep()
	}
}

func (c *compiler) at(pos token.Pos) {
	if !c.builtIn && pos != c.pos {
		p := c.fset.Position(pos)
		c.pos = pos
		c.Source.Pos = c.Module.AddPosition(ir.Position{File: p.Filename, Line: uint32(p.Line), Column: uint32(p.Column)})
	}
}

func (c *compiler) typeOf(e ast.Expr) types.Type { return c.of(c.info.TypeOf(e)) }

// shapeOf refuses a type of which a kernel can have no value.
func (c *compiler) shapeOf(t types.Type, at token.Pos) *shape {
	s, err := c.shapes.part(t)
	if err != nil {
		panic(c.refusef(at, "%v", err))
	}
	return s
}

func (c *compiler) shapeOfExpr(e ast.Expr) *shape { return c.shapeOf(c.typeOf(e), e.Pos()) }

func (c *compiler) integer(n int) ir.Value { return c.Splat(ir.I32, uint64(n)) }

// like returns a constant of the type of v.
func (c *compiler) like(v ir.Value, n int64) ir.Value { return c.Splat(c.Type(v), uint64(n)) }

func (c *compiler) boolean(b bool) ir.Value {
	if b {
		return c.Splat(ir.Bool, 1)
	}
	return c.Splat(ir.Bool, 0)
}

func (c *compiler) is(v ir.Value, n int64) bool {
	bits, known := c.ScalarBits(v)
	return known && bits == uint64(n)&c.Type(v).Mask()
}

func (c *compiler) zero(s *shape) value {
	v := make(value, len(s.leaves))
	for i, t := range s.leaves {
		v[i] = c.Const(c.Module.Zero(t))
	}
	return v
}

// op appends an instruction that has no effects, unless its arguments are constants.
func (c *compiler) op(op ir.Op, t ir.Type, args ...ir.Value) ir.Value {
	return c.opImm(op, t, 0, args...)
}

func (c *compiler) opImm(op ir.Op, t ir.Type, imm ir.Imm, args ...ir.Value) ir.Value {
	constants := make([]ir.Const, 0, 4)
	for _, arg := range args {
		if c.ConstOf(arg) == 0 {
			return c.EmitImm(op, t, imm, args...)
		}
		constants = append(constants, c.ConstOf(arg))
	}
	if folded := c.Module.Fold(ir.Inst{Op: op, Type: t, Imm: imm}, constants); folded != 0 {
		return c.Const(folded)
	}
	return c.EmitImm(op, t, imm, args...)
}

func (c *compiler) op1(op ir.Op, x ir.Value) ir.Value     { return c.op(op, c.Type(x), x) }
func (c *compiler) op2(op ir.Op, x, y ir.Value) ir.Value  { return c.op(op, c.Type(x), x, y) }
func (c *compiler) test(op ir.Op, x, y ir.Value) ir.Value { return c.op(op, ir.Bool, x, y) }

func (c *compiler) add(x, y ir.Value) ir.Value {
	if c.is(x, 0) {
		return y
	}
	if c.is(y, 0) {
		return x
	}
	return c.op2(ir.OpIAdd, x, y)
}

func (c *compiler) subtract(x, y ir.Value) ir.Value {
	if c.is(y, 0) {
		return x
	}
	return c.op2(ir.OpISub, x, y)
}

func (c *compiler) and(x, y ir.Value) ir.Value {
	if c.is(x, 1) || c.is(y, 0) {
		return y
	}
	if c.is(y, 1) || c.is(x, 0) {
		return x
	}
	return c.op2(ir.OpAnd, x, y)
}

func (c *compiler) pick(cond, yes, no ir.Value) ir.Value {
	if c.is(cond, 1) {
		return yes
	}
	if c.is(cond, 0) {
		return no
	}
	return c.op(ir.OpSelect, c.Type(yes), cond, yes, no)
}

func (c *compiler) extract(whole ir.Value, i int) ir.Value {
	if c.Op(whole) == ir.OpConstruct {
		return c.Arg(whole, i)
	}
	return c.opImm(ir.OpExtract, c.Module.Part(c.Type(whole), uint32(i)), c.Module.AddPath(uint32(i)), whole)
}

// resize gives an integer another type, wrapping or extending it as Go does.
func (c *compiler) resize(x ir.Value, to ir.Type) ir.Value {
	switch from := c.Type(x); {
	case from == to:
		return x
	case from.Bits() == to.Bits():
		return c.op(ir.OpBitcast, to, x)
	case from.IsSigned():
		return c.op(ir.OpSConvert, to, x)
	}
	return c.resize(c.op(ir.OpUConvert, ir.IntType(to.Bits(), false), x), to)
}

// check reports a fault with x and y, either of which may be 0, unless ok holds.
func (c *compiler) check(kind launch.FaultKind, ok, x, y ir.Value) {
	if !c.is(ok, 1) {
		c.checks++
		gokernel.Check(&c.Builder, kind, ok, x, y)
	}
}

func (c *compiler) checkFits(ok ir.Value) { c.check(launch.FaultOverflow, ok, 0, 0) }

// start goes on in a block whose predecessors are all there.
func (c *compiler) start(b ir.Block) {
	c.ssa.Seal(b)
	c.At, c.dead = b, len(c.Preds(b)) == 0
}

// leave ends the current block with a jump. What follows is dead until the next start.
func (c *compiler) leave(to ir.Block) {
	if !c.dead {
		c.Jump(to)
	}
	c.dead = true
}

// flowInto jumps to a block that has all its other predecessors, and goes on there.
func (c *compiler) flowInto(b ir.Block) {
	c.leave(b)
	c.start(b)
}

// openSelection makes the current block a header, and returns its merge.
func (c *compiler) openSelection() ir.Block {
	merge := c.NewBlock()
	c.Block(c.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	return merge
}

// openRegion starts a construct that can be left early for the block that it returns.
func (c *compiler) openRegion() ir.Block {
	merge := c.openSelection()
	c.flowInto(c.NewBlock())
	return merge
}

// choose lowers an if. Only the arm that a constant condition picks is looked at, and no may be nil.
func (c *compiler) choose(cond ir.Value, yes, no func()) {
	if c.is(cond, 1) {
		yes()
		return
	}
	if c.is(cond, 0) {
		if no != nil {
			no()
		}
		return
	}
	merge, then := c.openSelection(), c.NewBlock()
	otherwise := merge
	if no != nil {
		otherwise = c.NewBlock()
	}
	c.Branch(cond, then, otherwise)
	c.start(then)
	yes()
	if no != nil {
		c.leave(merge)
		c.start(otherwise)
		no()
	}
	c.flowInto(merge)
}

// register adds an SSA variable that holds v.
func (c *compiler) register(v ir.Value) ssa.Var {
	x := c.host.NewVar(c.Type(v))
	c.write(x, v)
	return x
}

func (c *compiler) read(x ssa.Var) ir.Value     { return c.Resolve(c.ssa.Read(x, c.At)) }
func (c *compiler) write(x ssa.Var, v ir.Value) { c.ssa.Write(x, c.At, v) }
