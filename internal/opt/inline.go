// Inline replaces calls by copies of their callees.
//
// A function that is called from several places is flattened and cleaned first,
// so that the work is done once. One that is called from a single place is copied
// as it is, and its own calls are expanded in the copy, so that a deep chain of
// calls is not copied once for each link. Either way time is linear in the output.
//
// This file decides which calls go; inlinebody.go does the copying.

package opt

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

const (
	// inlineLimit is how many instructions inlining may add to a module. Past it is an error.
	inlineLimit = 1 << 21
	// inlineBudget is how many it adds for TargetSPIRV by choice. Past it, calls stay.
	inlineBudget = 1 << 18
)

// inlineCallee is what is known of a function.
type inlineCallee struct {
	calls    []ir.FuncID // one for each call in it
	size     int         // its instructions
	sites    int         // the calls of it
	kept     bool        // calls of it stay, where they are legal
	expanded bool
	shape    *inlineShape // or nil until it is first copied
}

type inliner struct {
	*Options
	module   *ir.Module
	funcs    []inlineCallee
	handles  typeSearch
	foreigns typeSearch
	room     int // how many more instructions may be copied
	budget   int
	waiting  []ir.FuncID // callees of calls that stayed
	changed  bool
}

func inline(o *Options, m *ir.Module) (change, error) {
	in := inliner{Options: o, module: m, funcs: make([]inlineCallee, m.NumFuncs()), budget: inlineBudget, room: inlineLimit,
		handles: handleSearch(m), foreigns: typeSearch{module: m, matches: func(m *ir.Module, t ir.Type) bool {
			return m.Kind(t) == ir.KindForeign || isHandle(m, t)
		}}}
	roots := rootFuncs(m)
	order := in.calleesFirst(roots)
	if !slices.ContainsFunc(in.funcs, func(c inlineCallee) bool { return c.sites > 0 }) {
		return unchanged, nil
	}
	if err := in.checkGrowth(order); err != nil {
		return unchanged, err
	}
	for _, id := range order {
		if err := in.prepare(m.Func(id), slices.Contains(roots, id)); err != nil {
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
	in.room += 2 * c.size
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
	u := &unit{Func: f, Options: in.Options}
	for _, clean := range [...]func(*unit) change{promote, simplify, flow, deadCode} {
		changed := clean(u)
		if in.changed = in.changed || changed != unchanged; changed == changedFlow {
			u.flowChanged()
		}
	}
	if !mayKeep {
		return nil
	}
	insts, words := inlineSize(f)
	growth := (c.sites - 1) * insts
	c.kept = growth > in.budget || in.Size && f.Control&spv.FunctionControlInline == 0 && inlineCallIsSmaller(f, c.sites, words)
	if !c.kept {
		in.budget -= growth
	}
	return nil
}

// inlineSize counts the instructions of f, and estimates the words of SPIR-V that a copy of
// it leaves once its pointer parameters are promoted.
func inlineSize(f *ir.Func) (insts, words int) {
	for b, info := range f.Blocks() {
		if b != ir.Entry {
			words += 5 // its label, and its share of the branches and merges
		}
		for v := range info.All() {
			insts++
			op, args := f.Op(v), f.Args(v)
			switch {
			case (op == ir.OpLoad || op == ir.OpStore || op == ir.OpAccess) && f.Op(baseOf(f, args[0])) == ir.OpParam:
			case op == ir.OpPhi:
				words += 3 + 2*len(args)
			case v != info.Term && !isDebugUse(f, v):
				words += 3 + len(args)
			}
		}
	}
	return insts, words
}

// inlineCallIsSmaller reports whether calling f from all its sites takes fewer words than copying it there.
func inlineCallIsSmaller(f *ir.Func, sites, words int) bool {
	const callWords, funcWords, paramWords, pointerWords = 4, 16, 4, 12
	call, declaration := callWords, funcWords+len(f.Name)/4
	for _, p := range f.Params {
		call, declaration = call+1, declaration+paramWords
		if f.Module.Kind(f.Type(p)) == ir.KindPointer { // a variable, its name, a store and a load
			call, declaration = call+pointerWords, declaration+pointerWords
		}
	}
	// A copy shrinks by about a quarter, from constant arguments and what it shares with its caller.
	return declaration+words+sites*call < sites*words*3/4
}

// isLegal reports whether Vulkan allows f to stay a function.
func (in *inliner) isLegal(f *ir.Func) bool {
	m := in.module
	if in.handles.in(f.Result) {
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
	// A handle can leave a Private variable only once all its users are one function.
	for g, info := range m.Globals() {
		if m.Storage(g) == spv.StorageClassPrivate && in.handles.in(m.Elem(info.Type)) {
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

// inlineShape is what copying a function needs to know about it.
type inlineShape struct {
	blocks     []ir.Block // dominators first
	inContinue []bool     // by block
	resets     []bool     // by value: a local whose first value may be read
	size       int
	aborts     bool // it can end the invocation
	leaves     bool // some return has to leave a construct, or there are several
}

func (in *inliner) shapeOf(f *ir.Func) *inlineShape {
	c := &in.funcs[f.ID]
	if c.shape != nil {
		return c.shape
	}
	u := &unit{Func: f}
	c.shape = &inlineShape{blocks: u.Dominators().Preorder(), inContinue: inlineContinues(u), resets: inlineResets(u)}
	last := inlineLastBlock(f)
	for b, info := range f.Blocks() {
		c.shape.size += len(info.Phis) + len(info.Insts) + 1
		if f.Op(info.Term) == ir.OpReturn {
			c.shape.leaves = c.shape.leaves || b != last
		} else if len(info.Succs) == 0 {
			c.shape.aborts = true
		}
	}
	return c.shape
}

// inlineLastBlock returns the last block of f that lies outside all constructs, or 0.
func inlineLastBlock(f *ir.Func) ir.Block {
	b := ir.Entry
	for range f.NumBlocks() {
		switch info := f.Block(b); {
		case info == nil:
			return 0
		case info.Construct != ir.NoConstruct:
			b = info.Merge
		case len(info.Succs) == 1:
			b = info.Succs[0]
		default:
			return b
		}
	}
	return 0
}

// inlineContinues marks the blocks of continue constructs, however deep in them.
func inlineContinues(u *unit) []bool {
	inside, structure := make([]bool, u.NumBlocks()), u.Structure(u.Dominators())
	for _, b := range u.Dominators().Preorder() {
		inside[b] = inside[structure.Parent(b)] || structure.InContinueOf(structure.Loop(structure.Parent(b)), b)
	}
	return inside
}

// inlineResets marks the locals that each call has to initialize: all but those
// whose first use is a store that dominates the other uses.
func inlineResets(u *unit) []bool {
	resets, stored := make([]bool, u.NumValues()), make([]ir.Block, u.NumValues())
	dom := u.Dominators()
	for _, b := range dom.Preorder() {
		for v := range u.Block(b).All() {
			for i, arg := range u.Args(v) {
				switch {
				case u.Op(arg) != ir.OpLocal, isDebugUse(u.Func, v):
				case stored[arg] == 0 && u.Op(v) == ir.OpStore && i == 0:
					stored[arg] = b
				case stored[arg] == 0, u.Op(v) == ir.OpPhi, !dom.Dominates(stored[arg], b):
					resets[arg] = true
				}
			}
		}
	}
	return resets
}
