package equiv

// Effects, which the first run records and the second repeats, and the results of
// the instructions that the interpreter does not know.
//
// A foreign instruction that has no effect is a function of its operands. If it
// reads, it also depends on the effects so far. If it is convergent, it also
// depends on which invocations do it together, so moving it into divergent control
// flow changes its result, while removing an unused one changes nothing.

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// realms is a set.
type realms uint8

const (
	everything realms = 1<<numRealms - 1
	atTheEnd   realms = 1<<buffers | 1<<outputs | 1<<incoming
)

// effect is something that an invocation does which can be seen, or its end.
type effect struct {
	fn       *ir.Func // nil for the end, and for an access to a volatile variable
	value    ir.Value
	at       location // of that access
	kind     uint64   // a hash of the instruction without its arguments
	active   uint8
	operands []ir.Leaf
	writes   []write // those since the last effect that it can see
}

func (e *effect) String() string {
	if e.at.variable != nil {
		return "an access to volatile " + e.at.String()
	}
	if e.fn == nil {
		return "the end"
	}
	name := e.fn.Op(e.value).String()
	if e.fn.Op(e.value) == ir.OpForeign {
		name = e.fn.Module.Foreign(e.fn.Imm(e.value)).String()
	}
	var at *ir.Error
	if errors.As(e.fn.Errorf(e.value, ""), &at) {
		name += " (" + at.Place + ")"
	}
	return name
}

func (w *world) differ(format string, args ...any) {
	if w.difference == "" {
		w.difference = fmt.Sprintf(format, args...)
	}
}

func (w *world) finish(invocation int) {
	sees := atTheEnd
	if w.actors[invocation].killed {
		sees &^= 1 << outputs
	}
	w.happen(invocation, effect{}, sees)
}

// happen records an effect, or holds it against the record.
func (w *world) happen(invocation int, e effect, sees realms) {
	a := &w.actors[invocation]
	if w.record == nil {
		e.operands = slices.Clone(e.operands)
		a.look(sees, func(stored *write) { e.writes = append(e.writes, *stored) })
		a.effects = append(a.effects, e)
	} else if w.difference == "" { // and so the record has not run out: it closes with the end
		w.repeat(invocation, &w.record.actors[invocation].effects[a.done], &e, sees)
	}
	a.done++
}

// look visits the writes in some realms that no effect has seen yet.
func (a *actor) look(sees realms, visit func(*write)) {
	for r := range numRealms {
		if v := &a.views[r]; sees&(1<<r) != 0 {
			for _, i := range v.dirty {
				stored := &v.writes[i]
				if !stored.unmatched && (stored.value.Type.IsScalar() || stored.realm != shared) {
					visit(stored)
				}
				stored.seen, stored.dirty = stored.value, false
			}
			v.dirty = v.dirty[:0]
		}
	}
}

func (w *world) repeat(invocation int, want, got *effect, sees realms) {
	switch {
	case want.kind != got.kind || len(want.operands) != len(got.operands):
		w.differ("invocation %d came to %v, and now comes to %v", invocation, want, got)
		return
	case want.active != got.active:
		w.differ("%v was done together by the invocations %04b, and is by %04b", want, want.active, got.active)
	}
	for i, operand := range want.operands {
		if !w.matches(operand, got.operands[i]) {
			w.differ("scalar %d of the operands of %v was %s, and is %s", i, want, show(operand), show(got.operands[i]))
		}
	}
	check := func(at location, was, is ir.Leaf) {
		if !w.matches(was, is) {
			w.differ("%v was %s, and is %s, when invocation %d comes to %v", at, show(was), show(is), invocation, want)
		}
	}
	a := &w.actors[invocation]
	for _, stored := range want.writes {
		v := &a.views[stored.realm]
		if i, written := v.index[stored.key()]; written {
			check(stored.location, stored.value, v.writes[i].value)
			v.writes[i].seen = v.writes[i].value
		} else if stored.value.Type.IsScalar() {
			check(stored.location, stored.value, w.read(invocation, stored.location, stored.value.Type))
		} else { // the type is a handle of the other module
			check(stored.location, stored.value, stored.original)
		}
	}
	a.look(sees, func(stored *write) { check(stored.location, stored.seen, stored.value) })
}

// noteVolatile makes an effect of a load, or of the store of a leaf, where a decoration asks for that.
func (w *world) noteVolatile(at interp.Place, stored ...ir.Leaf) {
	l := w.locate(at)
	for _, span := range l.volatile {
		if span[0] <= l.offset && l.offset < span[1] {
			w.happen(at.Invocation, effect{at: l, kind: mix(l.identity, l.offset), operands: slices.Clone(stored)}, 0)
		}
	}
}

func (w *world) Observe(e *interp.Event) {
	op := e.Func.Op(e.Value)
	var sees realms
	if op != ir.OpLoad && op != ir.OpStore && op != ir.OpCopyMemory {
		sees = 1<<buffers | 1<<shared
		if w.actors[e.Invocation].changes++; op == ir.OpBarrier || op == ir.OpMemoryBarrier {
			sees |= 1 << outputs
		}
	}
	w.happen(e.Invocation, effect{fn: e.Func, value: e.Value, kind: kindOf(e), operands: w.operands(e, false)}, sees)
}

func (w *world) Execute(e *interp.Event) {
	a, foreign := &w.actors[e.Invocation], w.module.Foreign(e.Func.Imm(e.Value))
	kind, operands := kindOf(e), w.operands(e, true)
	if foreign.Effects.Removable() {
		w.compute(e, kind, operands, foreign.Effects)
		return
	}
	var sees realms
	switch {
	case foreign.Opcode == spv.OpKill || foreign.Opcode == spv.OpTerminateInvocation:
		a.killed, sees = true, 1<<buffers
	case foreign.Effects == ir.Opaque:
		sees = everything
	}
	w.happen(e.Invocation, effect{fn: e.Func, value: e.Value, kind: kind, active: e.Active, operands: operands}, sees)
	// The operands have been compared, undefined ones aside, so the results need not depend on them.
	identity := mix(mix(kind, uint64(a.done)), uint64(e.Invocation))
	if w.fill(e.Result, identity); foreign.Effects&ir.Writes != 0 {
		w.overwrite(e, foreign, identity)
	}
}

// overwrite makes up the memory that a foreign instruction may have written.
func (w *world) overwrite(e *interp.Event, foreign *ir.Foreign, identity uint64) {
	a := &w.actors[e.Invocation]
	a.changes++
	for i, arg := range e.Args {
		if w.module.Kind(arg.Type) == ir.KindPointer && w.isOwn(e, arg.Leaves[0]) {
			w.leaves = e.Load(w.leaves[:0], arg.Leaves[0])
			w.fill(w.leaves, mix(identity, ^uint64(i)))
			e.Store(arg.Leaves[0], w.leaves)
		}
	}
	var lost []realm
	switch {
	case foreign.Opcode == spv.OpEmitVertex || foreign.Opcode == spv.OpEmitStreamVertex:
		lost = []realm{outputs}
	case foreign.Effects == ir.Opaque:
		lost = []realm{incoming, outgoing}
	}
	for _, r := range lost {
		a.views[r].forget()
		a.views[r].era += 1 << 32
	}
}

func (w *world) fill(leaves []ir.Leaf, identity uint64) {
	for i, l := range leaves {
		leaves[i] = w.leaf(w.module, l.Type, mix(identity, uint64(i)))
	}
}

// compute gives the result of an instruction that has no effect. Under a
// tolerance, it has to change only a little when its float operands do.
func (w *world) compute(e *interp.Event, identity uint64, operands []ir.Leaf, effects ir.Effects) {
	undefined, phase := false, 0.0
	for i, l := range operands {
		switch undefined = undefined || l.Undefined; {
		case l.Type.IsFloat() && w.tolerance > 0:
			phase += float64(math.Atan(l.Type.Float(l.Word)) * fraction(mix(0, uint64(i))))
		case isNaN(l):
			identity = mix(identity, math.MaxUint64)
		default:
			identity = mix(identity, l.Word)
		}
	}
	if effects&ir.Reads != 0 {
		identity = mix(identity, w.actors[e.Invocation].changes)
	}
	if effects&ir.Convergent != 0 {
		identity = mix(identity, uint64(e.Invocation)<<8|uint64(e.Active))
	}
	w.fill(e.Result, identity)
	for i := range e.Result {
		l := &e.Result[i]
		if l.Undefined = undefined; phase != 0 && l.Type.IsFloat() {
			l.Word = l.Type.FloatBits(l.Type.Float(l.Word) * (1 + math.Sin(phase)/2))
		}
	}
}

// kindOf hashes an instruction without its arguments and its handles.
func kindOf(e *interp.Event) uint64 {
	m, inst := e.Func.Module, e.Func.Inst(e.Value)
	kind := mix(uint64(inst.Op), uint64(len(e.Result)))
	if inst.Op != ir.OpForeign {
		return kind
	}
	foreign := m.Foreign(inst.Imm)
	kind = mix(kind, uint64(foreign.Opcode)<<32|uint64(foreign.Number))
	for _, letter := range []byte(foreign.Set) {
		kind = mix(kind, uint64(letter))
	}
	for _, o := range foreign.Operands {
		switch o.Kind {
		case ir.OperandLiteral:
			kind = mix(kind, uint64(o.Word))
		case ir.OperandConst:
			kind = mix(kind, m.Const(ir.Const(o.Word)).Bits)
		}
	}
	return kind
}

// isOwn reports whether a pointer leads to a value in the invocation's own variables.
func (w *world) isOwn(e *interp.Event, pointer ir.Leaf) bool {
	storage := w.module.Type(pointer.Type).Storage
	_, outside := e.Place(pointer)
	return !outside && pointer.Word != 0 && (storage == spv.StorageClassFunction || storage == spv.StorageClassPrivate)
}

// operands flattens the arguments into leaves that mean the same in both modules.
// An invocation's own variables have no such address, but their content may stand for them.
func (w *world) operands(e *interp.Event, withContent bool) []ir.Leaf {
	w.leaves = w.leaves[:0]
	for _, arg := range e.Args {
		for _, l := range arg.Leaves {
			if l.Type.IsScalar() || w.module.Kind(l.Type) != ir.KindPointer {
				w.leaves = append(w.leaves, l)
			} else if at, outside := e.Place(l); outside {
				l.Word = mix(w.locate(at).identity, at.Offset)
				w.leaves = append(w.leaves, l)
			} else if withContent && w.isOwn(e, l) {
				w.leaves = e.Load(w.leaves, l)
			} else {
				w.leaves = append(w.leaves, ir.Leaf{Undefined: true})
			}
		}
	}
	return w.leaves
}
