package build

// Variables, branches and loops.
//
// What follows a break, a continue or a return goes into blocks that no edge
// enters. It is checked like any other code, and dropped at the end.

import (
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ssa"
)

// Var is a variable, of which each invocation has its own.
type Var struct {
	origin origin
	ids    [4]ssa.Var // one for each component
	typ    Type
}

// Var declares a variable, which has the type of its first value. One that is declared in a loop starts afresh in each round.
func (b *Builder) Var(initial Value) Var {
	if !b.begin("Var", initial) {
		return Var{}
	}
	return b.newVar(initial)
}

func (b *Builder) newVar(initial Value) Var {
	v := Var{origin: b.here(), typ: initial.typ}
	for i := range v.typ.width() {
		v.ids[i] = b.host.NewVarLike(ir.Inst{Type: v.typ.inIR(), Source: b.code.Source})
	}
	b.write(v, initial)
	return v
}

// Get returns what v holds at this point.
func (b *Builder) Get(v Var) Value {
	if !b.begin("Get") || !b.usable("Var", v.origin) {
		return Value{}
	}
	return b.read(v)
}

// Set assigns x to v.
func (b *Builder) Set(v Var, x Value) {
	if b.begin("Set", x) && b.usable("Var", v.origin) && b.checkIs("value", x, v.typ) {
		b.write(v, x)
	}
}

func (b *Builder) read(v Var) Value {
	return b.byLane(v.typ, func(i int) ir.Value { return b.vars.Read(v.ids[i], b.code.At) })
}

func (b *Builder) write(v Var, x Value) {
	for i := range v.typ.width() {
		b.vars.Write(v.ids[i], b.code.At, x.lane(i))
	}
}

// If calls then, once and at once. What that adds runs only where cond is true.
func (b *Builder) If(cond Value, then func()) {
	b.branch(b.begin("If", cond), cond, then, func() {})
}

// IfElse is like [Builder.If], and what otherwise adds runs only where cond is false.
func (b *Builder) IfElse(cond Value, then, otherwise func()) {
	b.branch(b.begin("IfElse", cond), cond, then, otherwise)
}

func (b *Builder) branch(ok bool, cond Value, then, otherwise func()) {
	if !ok || !b.checkIs("condition", cond, Bool) || !b.checkBody(then != nil && otherwise != nil) {
		callBodies(then, otherwise)
		return
	}
	yes, no, merge := b.code.NewBlock(), b.code.NewBlock(), b.code.NewBlock()
	b.code.Block(b.code.At).Header = ir.Header{Construct: ir.Selection, Merge: merge}
	b.fork(cond, yes, no)
	b.fill(yes, then, merge)
	b.fill(no, otherwise, merge)
	b.enter(merge)
}

// loop has the blocks at which a loop starts a round, ends one, and is left.
type loop struct{ header, next, exit ir.Block }

// Loop calls body, once and at once. What that adds runs again and again, until a
// [Builder.Break] or a [Builder.Return], or until the context of the run ends.
func (b *Builder) Loop(body func()) {
	if !b.begin("Loop") || !b.checkBody(body != nil) {
		callBodies(body)
		return
	}
	l, first := b.openLoop(), b.code.NewBlock()
	b.jump(first)
	b.fill(first, body, l.next)
	b.enter(l.next)
	b.closeLoop(l)
}

// Range is like [Builder.Loop] for Go's "for i := range n". The count is of any integer type, which i has too.
func (b *Builder) Range(n Value, body func(i Value)) {
	if !b.begin("Range", n) || !b.checkInteger("count", n) || !b.checkBody(body != nil) {
		if body != nil {
			body(Value{})
		}
		return
	}
	counter := b.newVar(b.integer(n.typ, 0))
	l, first := b.openLoop(), b.code.NewBlock()
	i := b.read(counter)
	b.fork(b.emit(less.of(n.typ), Bool, i, n), first, l.exit)
	b.fill(first, func() { body(b.value(n.typ, i.id)) }, l.next)
	b.enter(l.next)
	b.write(counter, b.emit(ir.OpIAdd, n.typ, i, b.integer(n.typ, 1)))
	b.closeLoop(l)
}

// openLoop goes on in the header of a new loop, which stays unsealed until its back edge is known.
func (b *Builder) openLoop() loop {
	l := loop{b.code.NewBlock(), b.code.NewBlock(), b.code.NewBlock()}
	b.jump(l.header)
	b.code.Block(l.header).Header = ir.Header{Construct: ir.Loop, Merge: l.exit, Continue: l.next}
	b.code.At, b.loops = l.header, append(b.loops, l)
	return l
}

func (b *Builder) closeLoop(l loop) {
	b.jump(l.header)
	b.vars.Seal(l.header)
	b.loops = b.loops[:len(b.loops)-1]
	b.enter(l.exit)
}

// Break leaves the innermost loop.
func (b *Builder) Break() {
	if b.begin("Break") && b.checkInLoop() {
		b.jump(b.loops[len(b.loops)-1].exit)
		b.enter(b.code.NewBlock())
	}
}

// Continue starts the next round of the innermost loop.
func (b *Builder) Continue() {
	if b.begin("Continue") && b.checkInLoop() {
		b.jump(b.loops[len(b.loops)-1].next)
		b.enter(b.code.NewBlock())
	}
}

// Return ends the invocation, or the function of an effect.
func (b *Builder) Return() {
	if !b.begin("Return") {
		return
	}
	if b.exit != 0 {
		b.jump(b.exit)
	} else {
		b.code.Return()
	}
	b.enter(b.code.NewBlock())
}

func (b *Builder) checkInLoop() bool         { return len(b.loops) > 0 || b.fail("it is not in a loop") }
func (b *Builder) checkBody(given bool) bool { return given || b.fail("the body is nil") }

// callBodies is for a call that failed. The caller may count on what the bodies do to its own variables.
func callBodies(bodies ...func()) {
	for _, body := range bodies {
		if body != nil {
			body()
		}
	}
}

// fill has body add its code from a block on, in a scope of its own, and then go to next.
func (b *Builder) fill(block ir.Block, body func(), next ir.Block) {
	outer, inner, source := b.scope, scope(len(b.ended)), b.code.Source
	b.scope, b.ended = inner, append(b.ended, false)
	b.enter(block)
	body()
	b.scope, b.ended[inner], b.code.Source = outer, true, source
	b.jump(next)
}

// enter goes on in a block that has all its predecessors.
func (b *Builder) enter(block ir.Block) {
	b.vars.Seal(block)
	b.code.At = block
}

func (b *Builder) reachable() bool { return b.code.At == ir.Entry || len(b.code.Preds(b.code.At)) > 0 }

func (b *Builder) jump(target ir.Block) {
	if b.reachable() {
		b.code.Jump(target)
	}
}

func (b *Builder) fork(cond Value, yes, no ir.Block) {
	if b.reachable() {
		b.code.Branch(cond.id, yes, no)
	}
}
