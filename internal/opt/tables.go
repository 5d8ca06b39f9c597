// Tables finds arrays that are only looked up. A local one that is filled with
// constants before it is read becomes a Private global with an initializer, one for
// all equal tables, so that no invocation has to fill it. A local copy of read-only
// memory gives way to the original. Loads from a table at constant indices fold.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// tableMaxFilled bounds a table that is put together from stores to its elements.
const tableMaxFilled = 1 << 12

type tableMaker struct {
	*Options
	module   *ir.Module
	byValue  map[ir.Const]ir.Global
	readOnly []bool // by global
	added    bool
	changed  bool
}

func tables(o *Options, m *ir.Module) (change, error) {
	t := tableMaker{Options: o, module: m, byValue: map[ir.Const]ir.Global{}, readOnly: make([]bool, m.NumGlobals())}
	for g, u := range surveyPrivates(m) {
		if u.used && !u.written && m.Global(ir.Global(g)).Init != 0 {
			t.adopt(ir.Global(g))
		}
	}
	for f := range m.Funcs() {
		before := t.changed
		t.changed = false
		t.replaceLocals(&unit{Func: f, Options: o})
		if len(t.byValue) > 0 {
			t.foldLoads(f)
		}
		if t.changed {
			retypeAccesses(f)
			f.Sweep()
		}
		t.changed = t.changed || before
	}
	if !t.changed {
		return unchanged, nil
	}
	if t.added {
		t.extendInterfaces()
	}
	return changedValues, nil
}

// adopt notes that a Private global with an initializer is never stored to.
func (t *tableMaker) adopt(g ir.Global) {
	info := t.module.Global(g)
	t.readOnly[g] = true
	if t.byValue[info.Init] == 0 && !info.Has(spv.DecorationRelaxedPrecision) {
		t.byValue[info.Init] = g
	}
	// SPIR-V allows the decoration only from 1.4 on, and has no use for it.
	if t.Target == TargetCPU && !info.Has(spv.DecorationNonWritable) {
		info.Decorations = append(slices.Clip(info.Decorations), ir.Decoration{Kind: spv.DecorationNonWritable})
		t.changed = true
	}
}

// extendInterfaces lists each table for the entry points that use it, as SPIR-V asks from 1.4 on.
func (t *tableMaker) extendInterfaces() {
	if t.module.Version < 0x10400 {
		return
	}
	for _, e := range t.module.EntryPoints {
		_, used := reachFrom(t.module, e.Func)
		for _, g := range e.Interface {
			used[g] = false
		}
		for g := range t.module.Globals() {
			if used[g] && t.readOnly[g] {
				e.Interface = append(e.Interface, g)
			}
		}
	}
}

// foldLoads also makes equal tables one.
func (t *tableMaker) foldLoads(f *ir.Func) {
	m := t.module
	for v := range ir.Value(f.NumValues()) {
		if g := f.GlobalOf(v); g != 0 && t.readOnly[g] {
			if first := t.byValue[m.Global(g).Init]; first != 0 && first != g && m.Global(first).Type == m.Global(g).Type {
				f.Replace(v, f.Global(first))
				t.changed, t.added = true, true
			}
		}
		if f.Op(v) != ir.OpLoad || !t.readOnly[f.GlobalOf(baseOf(f, f.Arg(v, 0)))] {
			continue
		}
		if c := tableEntry(f, f.Arg(v, 0)); c != 0 {
			f.Replace(v, f.Const(c))
			t.changed = true
		}
	}
}

// tableEntry returns the constant that a pointer into a table leads to, or 0.
func tableEntry(f *ir.Func, pointer ir.Value) ir.Const {
	m := f.Module
	var indices []ir.Value // last first
	for ; f.Op(pointer) == ir.OpAccess; pointer = f.Arg(pointer, 0) {
		for _, index := range slices.Backward(f.Args(pointer)[1:]) {
			indices = append(indices, index)
		}
	}
	c := m.Global(f.GlobalOf(pointer)).Init
	for _, index := range slices.Backward(indices) {
		i, constant := f.ScalarBits(index)
		if n, sized := m.NumParts(m.Const(c).Type); !constant || !sized || i >= n {
			return 0
		}
		if c = m.ConstPart(c, uint32(i)); c == 0 {
			return 0
		}
	}
	return c
}

// tableLocal is a local that may turn out to be a table.
type tableLocal struct {
	value    ir.Value
	whole    ir.Value   // what was stored to all of it
	elements []ir.Const // if some were stored to since
	filled   ir.Block   // the block of the latest stores
	stores   []ir.Value // and debug uses, which go too
	loads    []ir.Value
	accesses []ir.Value
	words    int // of SPIR-V, that the variable and its stores take

	indexed, refused bool
	early            bool // a pointer into it is made before it is filled
}

func (t *tableMaker) replaceLocals(u *unit) {
	m := t.module
	var locals []tableLocal
	for _, v := range u.Block(ir.Entry).Insts {
		if u.Op(v) != ir.OpLocal {
			continue
		}
		note, held := m.Note(u.Inst(v).Note), m.Elem(u.Type(v))
		if m.IsComposite(held) && m.Kind(held) != ir.KindVector && !note.Has(spv.DecorationVolatile) {
			l := tableLocal{value: v, words: localMemoryWords}
			if note.Name != "" {
				l.words += 3 + len(note.Name)/4
			}
			if len(u.Args(v)) > 0 {
				l.whole, l.filled = u.Arg(v, 0), ir.Entry
			}
			locals = append(locals, l)
		}
	}
	if len(locals) == 0 {
		return
	}
	tableSurvey(u, locals)
	for i := range locals {
		if l := &locals[i]; l.indexed && !l.refused && len(l.loads) > 0 {
			t.replace(u, l)
		}
	}
}

func tableSurvey(u *unit, locals []tableLocal) {
	of := make([]uint32, u.NumValues())
	for i, l := range locals {
		of[l.value] = uint32(i + 1)
	}
	for _, b := range u.Dominators().Preorder() {
		for v := range u.Block(b).All() {
			for i, arg := range u.Args(v) {
				if at := of[baseOf(u.Func, arg)]; at != 0 {
					locals[at-1].use(u, v, i)
				}
			}
		}
	}
}

// use notes that argument i of v points into l.
func (l *tableLocal) use(u *unit, v ir.Value, i int) {
	isFilled := l.filled != 0 && u.Dominators().Dominates(l.filled, u.BlockOf(v))
	switch op := u.Op(v); {
	case isDebugUse(u.Func, v):
		l.stores = append(l.stores, v)
	case u.Effects(v)&ir.Volatile != 0:
		l.refused = true
	case op == ir.OpAccess:
		l.accesses, l.early = append(l.accesses, v), l.early || !isFilled
		l.indexed = l.indexed || slices.ContainsFunc(u.Args(v)[1:], func(index ir.Value) bool { return u.Op(index) != ir.OpConst })
	case op == ir.OpLoad, op == ir.OpCopyMemory && i == 1:
		l.loads, l.refused = append(l.loads, v), l.refused || !isFilled
	case op == ir.OpStore && i == 0:
		l.stores, l.refused = append(l.stores, v), l.refused || !l.store(u, v, isFilled)
	default:
		l.refused = true
	}
}

// store reports whether every load still finds the same content after the store v.
func (l *tableLocal) store(u *unit, v ir.Value, isFilled bool) bool {
	m, b, pointer, value := u.Module, u.BlockOf(v), u.Arg(v, 0), u.Arg(v, 1)
	isWhole := pointer == l.value
	l.words += localMemoryWords - 1
	if isWhole && l.elements == nil && value == l.whole {
		if !isFilled {
			l.filled = b
		}
		return true
	}
	// Otherwise the content changes, which no load may have seen and none may miss.
	if len(l.loads) > 0 || l.filled != 0 && l.filled != b && !isFilled {
		return false
	}
	if isWhole {
		// A store that comes round again in a loop is followed by this one before any load.
		l.whole, l.elements, l.filled, l.early = value, nil, b, l.early || len(l.accesses) > 0
		return true
	}
	held := m.Elem(u.Type(l.value))
	n, sized := m.NumParts(held)
	if args := u.Args(pointer); len(args) != 2 || args[0] != l.value || u.Op(value) != ir.OpConst || !sized || n > tableMaxFilled {
		return false
	}
	i, constant := u.ScalarBits(u.Arg(pointer, 1))
	if !constant || i >= n || l.elements == nil && !l.spread(u, held, uint32(n)) {
		return false
	}
	l.elements[i], l.filled = u.ConstOf(value), b
	l.words += localAccessWords
	return true
}

// spread lists the elements that l has so far, and reports whether they are constants.
func (l *tableLocal) spread(u *unit, held ir.Type, n uint32) bool {
	m := u.Module
	whole := u.ConstOf(l.whole)
	if l.whole == 0 || isUndefValue(u.Func, l.whole) {
		whole = m.Zero(held)
	}
	for i := range n {
		l.elements = append(l.elements, m.ConstPart(whole, i))
	}
	return !slices.Contains(l.elements, 0)
}

func (t *tableMaker) replace(u *unit, l *tableLocal) {
	m := t.module
	content := u.ConstOf(u.Resolve(l.whole))
	if l.elements != nil {
		content = m.Composite(m.Elem(u.Type(l.value)), l.elements)
	}
	switch {
	case content == 0:
		source := l.original(u)
		if source == 0 {
			return
		}
		u.Replace(l.value, source)
	case m.Const(content).Kind == ir.ConstUndef:
		return
	case t.Target == TargetCPU || t.isNoLarger(u, l, content):
		u.Replace(l.value, u.Global(t.global(u, l, content)))
	case slices.ContainsFunc(l.stores, func(v ir.Value) bool { return u.Op(v) == ir.OpStore }):
		u.SetArgs(l.value, u.Const(content))
		l.stores = slices.DeleteFunc(l.stores, func(v ir.Value) bool { return u.Op(v) != ir.OpStore })
	default:
		return
	}
	for _, v := range l.stores {
		u.Remove(v)
	}
	t.changed = true
}

// isNoLarger reports whether a global, with the pointer types that it may need, takes no more words than l.
func (t *tableMaker) isNoLarger(u *unit, l *tableLocal, content ir.Const) bool {
	const globalWords, typeWords = 6, 4
	var types []ir.Type
	for _, v := range l.accesses {
		types = append(types, u.Type(v))
	}
	slices.Sort(types)
	return t.byValue[content] != 0 || globalWords+typeWords*len(slices.Compact(types)) <= l.words
}

func (t *tableMaker) global(u *unit, l *tableLocal, content ir.Const) ir.Global {
	m := t.module
	if t.added = true; t.byValue[content] == 0 {
		info := ir.GlobalInfo{Type: m.Pointer(spv.StorageClassPrivate, m.Const(content).Type), Init: content}
		if t.Target == TargetCPU {
			info.Name = m.Note(u.Inst(l.value).Note).Name
		}
		t.readOnly = append(t.readOnly, false)
		t.adopt(m.AddGlobal(info))
	}
	return t.byValue[content]
}

// original returns the read-only memory of which l is a copy, or 0. It makes the accesses of l fit that.
func (l *tableLocal) original(u *unit) ir.Value {
	m, load := u.Module, u.Resolve(l.whole)
	if u.Op(load) == ir.OpCopyLogical {
		load = u.Arg(load, 0)
	}
	if l.early || u.Op(load) != ir.OpLoad || u.Imm(load) != 0 || u.Flags(load)&ir.NonUniform != 0 || !analysis.IsReadOnly(u.Func, u.Arg(load, 0)) {
		return 0
	}
	source := u.Arg(load, 0)
	if u.Type(load) == u.Type(u.Resolve(l.whole)) {
		return source
	}
	// The two differ in layout, so only their scalars, vectors and matrices are of one type.
	for _, v := range l.loads {
		if u.Op(v) != ir.OpLoad || m.Kind(u.Type(v)) > ir.KindMatrix {
			return 0
		}
	}
	for _, v := range l.accesses {
		in, t := u.Inst(v), u.Type(load)
		if base := u.Arg(v, 0); base != l.value {
			t = m.Elem(u.Type(base))
		}
		for _, index := range u.Args(v)[1:] {
			member, _ := u.ScalarBits(index)
			t = m.Part(t, uint32(member))
		}
		in.Type = m.Pointer(m.Type(u.Type(source)).Storage, t)
		u.SetInst(v, in)
	}
	return source
}
