package program

// Functions, their variables, and calls.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/spv"
	"github.com/weft/weft/internal/ssa"
)

// function is the one that is being built.
type function struct {
	ir.Builder
	host    *ir.Host
	ssa     *ssa.Builder[ir.Value]
	ids     map[id]ir.Value
	linear  ir.Value
	ownings map[*ownership]ir.Value
}

// variable is in memory, as a local, a parameter or a global, or else in SSA form from the start.
type variable struct {
	typ        ir.Type
	regularity regularity
	pointer    ir.Value
	global     ir.Global
	name       ssa.Var
	fixed      bool // no statement assigns to it
}

func (v *variable) inMemory() bool { return v.pointer != 0 || v.global != 0 }

func (g *generator) beginFunction(name string, result ir.Type) {
	f := g.m.NewFunc(name, result)
	host := &ir.Host{Func: f}
	g.function = &function{Builder: ir.Builder{Func: f}, host: host, ssa: ssa.NewBuilder(host), ids: map[id]ir.Value{}, ownings: map[*ownership]ir.Value{}}
	g.variables, g.known = slices.Clone(g.privates), nil
	g.enter(ir.Entry)
}

func (g *generator) endFunction() *ir.Func {
	g.ssa.Finish()
	g.Sweep()
	g.Prune()
	g.Sweep()
	return g.Func
}

// enter goes on in a block whose predecessors are all known. It may have none.
func (g *generator) enter(b ir.Block) {
	g.At = b
	g.ssa.Seal(b)
}

// atEntry makes a value that the whole function can use.
func (g *generator) atEntry(emit func() ir.Value) ir.Value {
	defer func(at ir.Block) { g.At = at }(g.At)
	g.At = ir.Entry
	return emit()
}

func (g *generator) newVariable(t ir.Type, r regularity, inMemory bool, initial ...ir.Value) *variable {
	v := &variable{typ: t, regularity: r}
	if inMemory {
		v.pointer = g.atEntry(func() ir.Value { return g.Emit(ir.OpLocal, g.m.Pointer(spv.StorageClassFunction, t), initial...) })
	} else {
		v.name = g.host.NewVar(t)
	}
	return v
}

func (g *generator) declareVariable() {
	t, r := g.anyType(20), pick(g, varying, varying, varying, strided, steady, uniform)
	var v *variable
	switch how := g.Weighted(choice.If(g.isSimple(t), 4)+1, 3, 2, choice.If(g.loose(), 1)); how {
	case 0, 1:
		v = g.newVariable(t, r, how == 1)
		g.assign(v, g.value(t, r, 1))
	case 2:
		v = g.newVariable(t, r, true, g.Const(g.constant(t)))
	default:
		v = g.newVariable(t, r, true)
	}
	g.variables = append(g.variables, v)
}

// declarePrivate adds a global variable, or a table.
func (g *generator) declarePrivate() {
	v := &variable{typ: g.anyType(20), regularity: varying}
	if g.OneIn(3) {
		v = &variable{typ: g.array(g.scalarType(), pick(g, 3, 8, 16, 40), 0), regularity: uniform, fixed: true}
	}
	var initial ir.Const
	if !g.strays(3) || v.fixed {
		initial = g.constant(v.typ)
	}
	v.global = g.addGlobal(fmt.Sprint("private", len(g.privates)), spv.StorageClassPrivate, v.typ, initial)
	g.privates = append(g.privates, v)
}

func (g *generator) placeOf(v *variable) place {
	if v.global != 0 {
		return place{base: g.Global(v.global), typ: v.typ, held: v.typ}
	}
	return place{base: v.pointer, typ: v.typ, held: v.typ}
}

func (g *generator) current(v *variable) ir.Value {
	if v.inMemory() {
		return g.load(g.placeOf(v))
	}
	return g.ssa.Read(v.name, g.At)
}

func (g *generator) assign(v *variable, value ir.Value) {
	if v.inMemory() {
		g.store(g.placeOf(v), value)
	} else {
		g.ssa.Write(v.name, g.At, value)
	}
}

// someWhere returns one of the items that pass a test, and leans towards the last.
func someWhere[T any](g *generator, list []T, test func(T) bool) (item T, found bool) {
	var room [32]int
	passed := room[:0]
	for i := range slices.Backward(list) {
		if test(list[i]) {
			passed = append(passed, i)
		}
	}
	// The choice is made even if there is nothing to choose from, so that later ones keep their places in the record.
	if n := g.Below(12); len(passed) > 0 {
		return list[passed[n%len(passed)]], true
	}
	return item, false
}

func (g *generator) assignable(v *variable) bool {
	return !v.fixed && (v.regularity != uniform || g.lockstep)
}

// helper is a function that is made at its first call, for places like that one.
type helper struct {
	id     ir.FuncID
	params []*variable // those in memory are passed by pointer
	made   scope
}

func (g *generator) canCall(h *helper) bool {
	return (g.lockstep || !h.made.lockstep) && g.reading == h.made.reading && (h.made.alone || !g.alone) && g.weight <= 4*h.made.weight
}

func (g *generator) call() {
	g.note(Calls)
	h, found := someWhere(g, g.helpers, g.canCall)
	if fresh := g.OneIn(4); fresh || !found {
		h = g.newHelper()
	}
	g.callHelper(h)
	if g.OneIn(3) { // a function with two calls is not always inlined
		g.callHelper(h)
	}
}

func (g *generator) callHelper(h *helper) {
	defer g.Leave(g.Enter("call"))
	args := make([]ir.Value, len(h.params))
	for i, param := range h.params {
		if !param.inMemory() {
			args[i] = g.value(param.typ, param.regularity, 1)
			continue
		}
		v, found := someWhere(g, g.variables, func(v *variable) bool {
			return v.pointer != 0 && v.typ == param.typ && !v.fixed && v.regularity != uniform && (g.loose() || !slices.Contains(args, v.pointer))
		})
		if !found {
			v = g.newVariable(param.typ, varying, true)
			g.assign(v, g.value(param.typ, varying, 0))
			g.variables = append(g.variables, v)
		}
		args[i] = v.pointer
	}
	callee := g.m.Func(h.id)
	if result := g.EmitImm(ir.OpCall, callee.Result, ir.Imm(h.id), args...); callee.Result != ir.Void {
		g.mix(g.remember(result, varying))
	}
}

func (g *generator) newHelper() *helper {
	defer g.Leave(g.Enter("helper"))
	caller, outer := g.function, g.scope
	defer func() { g.function, g.scope = caller, outer }()
	result := ir.Void
	if g.Weighted(1, 3) == 1 {
		result = g.anyType(10)
	}
	g.lockstep = g.OneIn(2) && g.lockstep
	g.depth, g.nesting, g.fuel, g.exits = g.depth-g.Below(2), 0, g.fuel-1, []exit{{lockstep: g.lockstep}}
	g.beginFunction(fmt.Sprint("helper", g.m.NumFuncs()), result)
	g.Control = pick(g, 0, 0, 0, 0, spv.FunctionControlInline, spv.FunctionControlDontInline)
	h := &helper{id: g.ID, made: g.scope}
	g.List("parameter", 0, 3, func() {
		t := g.anyType(10)
		if v, found := someWhere(g, outer.variables, (*variable).inMemory); g.OneIn(2) && found {
			t = v.typ
		}
		param := &variable{typ: t, regularity: varying}
		if g.OneIn(3) {
			param.pointer = g.AddParam(g.m.Pointer(spv.StorageClassFunction, t))
		} else {
			param = g.newVariable(t, g.anyRegularity(), false)
			g.assign(param, g.AddParam(t))
		}
		h.params, g.variables = append(h.params, param), append(g.variables, param)
	})
	g.List("variable", 0, 1, g.declareVariable)
	g.List(statementKind, 1, 3, g.statement)
	g.leaveBy(g.exits[0])
	g.endFunction()
	g.helpers = append(g.helpers, h)
	return h
}

// mix makes a value, or a part of it, count towards the invocation's sum.
func (g *generator) mix(v ir.Value) {
	for !g.Type(v).IsScalar() {
		v = g.Extract(v, uint32(g.Below(g.numParts(g.Type(v)))))
	}
	if t := g.Type(v); t.IsFloat() {
		v = g.bitsOf(v, ir.IntType(t.Bits(), false))
	}
	if t := g.Type(v); t.Bits() == 64 {
		v = g.Emit(ir.OpXor, t, v, g.Emit(ir.OpLShr, t, v, g.word(32)))
	}
	sum := g.Global(g.sum)
	g.Store(sum, g.Emit(ir.OpIAdd, ir.U32, g.Emit(ir.OpIMul, ir.U32, g.Load(sum), g.word(31)), g.convert(v, ir.U32)))
}

// showSum adds to the invocation's word of a buffer, so that running twice shows too.
func (g *generator) showSum() {
	if len(g.regions[result]) == 0 {
		g.newResult(ir.U32)
	}
	p := g.pointer(g.element(g.regions[result][0], g.place()))
	g.Store(p, g.Emit(ir.OpIAdd, ir.U32, g.Load(p), g.Load(g.Global(g.sum))))
}

// showVariables stores most of the variables. The others leave the optimizer something to remove.
func (g *generator) showVariables() {
	defer g.Leave(g.Enter("show"))
	var shown []*variable
	var types []ir.Type
	for _, v := range g.variables {
		if !v.fixed && g.Weighted(1, 7) == 1 {
			shown, types = append(shown, v), append(types, v.typ)
		}
	}
	if len(shown) == 0 {
		return
	}
	if len(g.regions[result]) == 0 {
		g.newResult(ir.U32)
	}
	all := g.element(g.newResult(g.structOf(types...)), g.place())
	for i, v := range shown {
		g.store(g.part(all, i), g.current(v))
	}
}
