// Localize turns a Private variable into a local of each function that uses it,
// where all those are entry points that nothing calls: each then starts with a
// fresh variable either way. Promotion does the rest.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func localize(_ *Options, m *ir.Module) (change, error) {
	uses := surveyPrivates(m)
	if uses == nil {
		return unchanged, nil
	}
	moves := func(g ir.Global) bool {
		u := uses[g]
		if !u.used || u.passed || u.inCallee {
			return false
		}
		t := m.Elem(m.Global(g).Type)
		isTable := !u.written && m.Global(g).Init != 0 && m.IsComposite(t) && m.Kind(t) != ir.KindVector
		return !isTable
	}
	changed := unchanged
	for f := range m.Funcs() {
		if localizeIn(f, moves) {
			changed = changedValues
		}
	}
	if changed != unchanged {
		removeGlobals(m, moves)
	}
	return changed, nil
}

// removeGlobals drops globals that no code uses any more.
func removeGlobals(m *ir.Module, gone func(ir.Global) bool) {
	for _, e := range m.EntryPoints {
		e.Interface = slices.DeleteFunc(e.Interface, gone)
	}
	for g := range m.Globals() {
		if gone(g) {
			m.RemoveGlobal(g)
		}
	}
	forgetRemoved(m)
}

func localizeIn(f *ir.Func, moves func(ir.Global) bool) bool {
	m := f.Module
	var locals []ir.Value
	for v := range ir.Value(f.NumValues()) {
		g := f.GlobalOf(v)
		if g == 0 || !moves(g) {
			continue
		}
		info := m.Global(g)
		in := ir.Inst{Op: ir.OpLocal, Type: m.Pointer(spv.StorageClassFunction, m.Elem(info.Type))}
		if info.Has(spv.DecorationRelaxedPrecision) {
			in.Flags = ir.Relaxed
		}
		in.Note = m.AddNote(ir.Annotations{Name: info.Name, Decorations: slices.DeleteFunc(slices.Clone(info.Decorations),
			func(d ir.Decoration) bool { return d.Kind == spv.DecorationRelaxedPrecision })})
		local := f.New(in)
		if info.Init != 0 {
			f.SetArgs(local, f.Const(info.Init))
		}
		f.Replace(v, local)
		locals = append(locals, local)
	}
	if len(locals) == 0 {
		return false
	}
	declareLocals(f, locals)
	retypeAccesses(f)
	f.Sweep()
	return true
}

// retypeAccesses gives each chain of accesses the storage class of what it starts from.
func retypeAccesses(f *ir.Func) {
	m := f.Module
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v) != ir.OpAccess {
			continue
		}
		if in, storage := f.Inst(v), m.Type(f.Type(baseOf(f, v))).Storage; m.Type(in.Type).Storage != storage {
			in.Type = m.Pointer(storage, m.Elem(in.Type))
			f.SetInst(v, in)
		}
	}
}

// privateUses is how a Private variable is used.
type privateUses struct {
	used, written bool
	passed        bool // where its pointer goes, the storage class is part of a type
	inCallee      bool // a function uses it that may run more than once
}

// surveyPrivates returns the uses of each Private global, or nil if there is no such global.
func surveyPrivates(m *ir.Module) []privateUses {
	var uses []privateUses
	for g, info := range m.Globals() {
		if m.Storage(g) == spv.StorageClassPrivate {
			if uses == nil {
				uses = make([]privateUses, m.NumGlobals())
			}
			linked := info.Has(spv.DecorationLinkageAttributes)
			uses[g] = privateUses{passed: linked, written: linked || info.Has(spv.DecorationVolatile)}
		}
	}
	if uses == nil {
		return nil
	}
	runsOnce := make([]bool, m.NumFuncs())
	for _, e := range m.EntryPoints {
		runsOnce[e.Func] = true
	}
	named := func(o ir.Operand) {
		switch o.Kind {
		case ir.OperandFunc:
			runsOnce[o.Word] = false
		case ir.OperandGlobal:
			uses[o.Word].passed, uses[o.Word].written = true, true
		}
	}
	moduleOperands(m, named)
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			namedBy(f, v, named)
		}
	}
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if f.Op(v) != ir.OpAccess && !isDebugUse(f, v) {
				notePrivateUses(f, v, uses, runsOnce[f.ID])
			}
		}
	}
	return uses
}

func notePrivateUses(f *ir.Func, v ir.Value, uses []privateUses, runsOnce bool) {
	for i, arg := range f.Args(v) {
		g := f.GlobalOf(baseOf(f, arg))
		if g == 0 || f.Module.Storage(g) != spv.StorageClassPrivate {
			continue
		}
		u, op := &uses[g], f.Op(v)
		reads := op == ir.OpLoad || op == ir.OpCopyMemory && i == 1
		writes := (op == ir.OpStore || op == ir.OpCopyMemory) && i == 0
		anyClass := op == ir.OpForeign && f.Module.Kind(f.Type(v)) != ir.KindPointer // such as modf, or a ray query
		u.used, u.inCallee = true, u.inCallee || !runsOnce
		u.written = u.written || !reads || f.Effects(v)&ir.Volatile != 0
		u.passed = u.passed || !reads && !writes && !anyClass
	}
}
