// Inline replaces calls by copies of their callees.
//
// A function that is called from several places is flattened and cleaned first,
// so that the work is done once. One that is called from a single place is copied
// as it is, and its own calls are expanded in the copy, so that a deep chain of
// calls is not copied once for each link. Either way time is linear in the output.
//
// This file decides which calls go; inlinebody.go does the copying, and
// inlineparams.go makes the calls that stay cheaper.

package opt

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

const (
	// inlineLimit is how many instructions inlining may add to a module. Past it is an error.
	inlineLimit = 1 << 19
	// inlineBudget is how many it adds for TargetSPIRV by choice. Past it, calls stay.
	inlineBudget = 1 << 18
)

// inlineCallee is what is known of a function.
type inlineCallee struct {
	calls    []ir.FuncID // one for each call in it
	size     int         // its instructions
	sites    int         // the calls of it
	outputs  []bool      // by parameter: some caller may see a store through it; nil if none may
	kept     bool        // calls of it stay, where they are legal
	expanded bool
	shape    *inlineShape // or nil until it is first copied
}

type inliner struct {
	*Options
	module  *ir.Module
	funcs   []inlineCallee
	room    int         // how many more instructions may be copied
	budget  int         // and how many by choice
	waiting []ir.FuncID // callees of calls that stayed
	changed bool

	mayAlias       bool // some function may reach one local through two parameters
	privateHandles bool // a Private variable holds a handle, which can leave it only once all is inlined

	handles, foreigns, pointers, bulky typeSearch
}

func inline(o *Options, m *ir.Module) (change, error) {
	if m.NumFuncs() <= 2 { // one function, and the handle for none
		return unchanged, nil
	}
	in, roots := newInliner(o, m), inlineRoots(m)
	order := in.calleesFirst(roots)
	if !slices.ContainsFunc(in.funcs, func(c inlineCallee) bool { return c.sites > 0 }) {
		return unchanged, nil
	}
	if err := in.checkGrowth(order); err != nil {
		return unchanged, err
	}
	for _, id := range order {
		_, isRoot := slices.BinarySearch(roots, id)
		if err := in.prepare(m.Func(id), isRoot); err != nil {
			return changedFlow, err
		}
	}
	for i := 0; i < len(in.waiting); i++ { //nolint:intrange // expanding adds to the list
		if err := in.expand(m.Func(in.waiting[i])); err != nil {
			return changedFlow, err
		}
	}
	if !in.changed {
		return unchanged, nil
	}
	shakeFuncs(m)
	forgetRemoved(m)
	return changedFlow, nil
}

func newInliner(o *Options, m *ir.Module) *inliner {
	isForeign := func(m *ir.Module, t ir.Type) bool { return m.Kind(t) == ir.KindForeign || isHandle(m, t) }
	isBulky := func(m *ir.Module, t ir.Type) bool { return m.Kind(t) == ir.KindArray || isForeign(m, t) }
	in := &inliner{
		Options: o, module: m, funcs: make([]inlineCallee, m.NumFuncs()), budget: inlineBudget, room: inlineLimit,
		handles: handleSearch(m), foreigns: typeSearch{module: m, matches: isForeign},
		pointers: typeSearch{module: m, matches: isLocalPointer}, bulky: typeSearch{module: m, matches: isBulky},
	}
	for g, info := range m.Globals() {
		if m.Storage(g) == spv.StorageClassPrivate && in.handles.in(m.Elem(info.Type)) {
			in.privateHandles = true
		}
	}
	return in
}

// inlineRoots lists the functions that are run other than by a call.
func inlineRoots(m *ir.Module) []ir.FuncID {
	roots := rootFuncs(m)
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if f.Op(v) == ir.OpForeign {
				namedBy(f, v, func(o ir.Operand) {
					if o.Kind == ir.OperandFunc {
						roots = append(roots, ir.FuncID(o.Word))
					}
				})
			}
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// calleesFirst counts the calls, and lists the functions that the roots reach, each after all that it calls.
func (in *inliner) calleesFirst(roots []ir.FuncID) (order []ir.FuncID) {
	type frame struct {
		id   ir.FuncID
		next int
	}
	var stack []frame
	seen := make([]bool, len(in.funcs))
	enter := func(id ir.FuncID) {
		if !seen[id] {
			seen[id], stack = true, append(stack, frame{id: id})
			in.count(in.module.Func(id))
		}
	}
	for _, root := range roots {
		for enter(root); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if calls := in.funcs[top.id].calls; top.next < len(calls) {
				top.next++
				enter(calls[top.next-1])
			} else {
				order, stack = append(order, top.id), stack[:len(stack)-1]
			}
		}
	}
	return order
}

func (in *inliner) count(f *ir.Func) {
	c := &in.funcs[f.ID]
	for _, info := range f.Blocks() {
		c.size += len(info.Phis) + len(info.Insts) + 1
		for _, v := range info.Insts {
			if f.Op(v) == ir.OpCall {
				c.calls = append(c.calls, ir.FuncID(f.Imm(v)))
				in.funcs[f.Imm(v)].sites++
			}
		}
	}
	if in.room += 2 * c.size; in.Size && len(c.calls) > 0 {
		in.surveyArguments(f)
	}
}

// checkGrowth refuses, before any work is done, a module that has to be inlined whole and cannot be.
func (in *inliner) checkGrowth(order []ir.FuncID) error {
	if in.Target != TargetCPU {
		return nil
	}
	flat := make([]int, len(in.funcs))
	for _, id := range order {
		flat[id] = in.funcs[id].size
		for _, callee := range in.funcs[id].calls {
			flat[id] = min(flat[id]+flat[callee], math.MaxInt32/2)
		}
		if flat[id] > in.room {
			return inlineTooLarge(in.module.Func(id))
		}
	}
	in.room = math.MaxInt
	return nil
}

func inlineTooLarge(f *ir.Func) error {
	return f.Errorf(0, "inlining its calls would add more than %d instructions; call the helpers in a loop instead", inlineLimit)
}

// prepare flattens f if it is to stay or to be copied more than once, and decides which of the two.
func (in *inliner) prepare(f *ir.Func, isRoot bool) error {
	c := &in.funcs[f.ID]
	mayKeep := in.Target == TargetSPIRV && in.isLegal(f)
	c.kept = mayKeep && f.Control&spv.FunctionControlDontInline != 0
	if !isRoot && !c.kept && c.sites < 2 {
		return nil
	}
	if err := in.expand(f); err != nil || c.sites < 2 || c.kept {
		return err
	}
	if in.Size && mayKeep && !isRoot && !in.mayAlias {
		in.passByValue(f)
	}
	u := &unit{Func: f, Options: in.Options}
	for _, clean := range [...]func(*unit) change{promote, simplify, flow, number, forward, deadCode} {
		changed := clean(u)
		if in.changed = in.changed || changed != unchanged; changed == changedFlow {
			u.flowChanged()
		}
	}
	if c.shape = nil; !mayKeep {
		return nil
	}
	insts, promotable := inlineSize(f)
	growth := (c.sites - 1) * insts
	c.kept = growth > in.budget || in.Size && f.Control&spv.FunctionControlInline == 0 && inlineCallIsSmaller(f, c.sites, insts, promotable)
	if !c.kept {
		in.budget -= growth
	}
	return nil
}

// inlineSize counts the instructions of f, and those among them that access its
// parameters and Private variables, which a copy loses to promotion.
func inlineSize(f *ir.Func) (insts, promotable int) {
	for _, info := range f.Blocks() {
		if info.Construct != ir.NoConstruct {
			insts++
		}
		for v := range info.All() {
			if isDebugUse(f, v) {
				continue
			}
			insts++
			if op := f.Op(v); op == ir.OpLoad || op == ir.OpStore || op == ir.OpAccess {
				base := baseOf(f, f.Arg(v, 0))
				storage := f.Module.Type(f.Type(base)).Storage
				if f.Op(base) == ir.OpParam && storage == spv.StorageClassFunction || storage == spv.StorageClassPrivate {
					promotable++
				}
			}
		}
	}
	return insts, promotable
}

// inlineCallIsSmaller reports whether calling f from all its sites takes fewer instructions than copying it there.
func inlineCallIsSmaller(f *ir.Func, sites, insts, promotable int) bool {
	const funcInsts, pointerInsts = 4, 3 // a pointer argument takes a variable, a store and a load
	call := 1
	for _, p := range f.Params {
		if isLocalPointer(f.Module, f.Type(p)) {
			call += pointerInsts
		}
	}
	copied := insts - promotable - 1
	// Further copies shrink by about a third, from constant arguments and from what they share.
	return funcInsts+len(f.Params)+insts+sites*call < copied+(sites-1)*copied*2/3
}

// isLegal reports whether Vulkan allows f to stay a function.
func (in *inliner) isLegal(f *ir.Func) bool {
	m := in.module
	if in.privateHandles || in.handles.in(f.Result) {
		return false
	}
	for _, p := range f.Params {
		t := m.Type(f.Type(p))
		switch {
		case !in.handles.in(f.Type(p)), t.Storage == spv.StorageClassUniformConstant && t.Kind == ir.KindPointer:
		case t.Kind != ir.KindPointer, in.handles.in(t.Elem):
			return false
		case t.Storage != spv.StorageClassFunction && t.Storage != spv.StorageClassPrivate:
			return false
		}
	}
	return true
}

// stays reports whether a call remains one.
func (in *inliner) stays(f *ir.Func, call ir.Value, inContinue bool) bool {
	callee := f.Callee(call)
	if in.Target == TargetCPU {
		return false
	}
	if !in.funcs[callee.ID].kept {
		// Every path through a continue construct has to reach the back edge.
		return inContinue && in.shapeOf(callee).aborts
	}
	isDerivedPointer := func(arg ir.Value) bool {
		op := f.Op(arg)
		return isHandle(in.module, f.Type(arg)) && op != ir.OpLocal && op != ir.OpGlobal && op != ir.OpParam
	}
	return !slices.ContainsFunc(f.Args(call), isDerivedPointer) || inContinue && in.shapeOf(callee).aborts
}
