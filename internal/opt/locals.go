// The survey of local variables that split and promote share. It first brings
// every pointer into a local to one form, the local itself or a single access
// from it, then counts how each local is used, and chooses what to do with it.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// localPlan is what becomes of a local.
type localPlan uint8

const (
	localStays    localPlan = iota
	localSplits             // into one local for each part that is used
	localPromotes           // to values of its own type
	localGoes               // with its stores, since nothing reads it
)

// localUses is how one local is used. A whole access is one of the local itself.
type localUses struct {
	value ir.Value
	typ   ir.Type
	plan  localPlan

	wholeLoads, wholeStores, partLoads, partStores int
	// Whole accesses that cost no instruction once the local is split: copies between
	// locals, and stores of values whose parts are at hand.
	freeLoads, freeStores int
	parts                 []uint32 // the constant first indices

	escapes     bool // it is volatile, or its address is used for more than loading and storing
	indexed     bool // its first index is dynamic, and it is no vector
	pinned      bool // a part has to stay in memory
	arrayStores bool // a store changes only some of an array

	declare ir.Value // its DebugDeclare, or 0
	home    ir.Block // a block that dominates its accesses
}

// localSurvey holds the uses of all locals of a function.
type localSurvey struct {
	*unit
	locals  []localUses
	root    []uint32 // for a pointer into a local, one more than its index in locals
	handles typeSearch
	changed bool
	freed   bool // a pointer has come out of a local or a struct
	scratch []ir.Value
}

// of returns the local that pointer leads into, or nil.
func (s *localSurvey) of(pointer ir.Value) *localUses {
	if int(pointer) >= len(s.root) || s.root[pointer] == 0 {
		return nil
	}
	return &s.locals[s.root[pointer]-1]
}

func (s *localSurvey) hasPlan(plan localPlan) bool {
	return slices.ContainsFunc(s.locals, func(l localUses) bool { return l.plan == plan })
}

// indices returns those of a pointer into a local.
func (s *localSurvey) indices(pointer ir.Value) []ir.Value {
	if s.Op(pointer) == ir.OpLocal {
		return nil
	}
	return s.Args(pointer)[1:]
}

// survey looks at the function anew, and reports whether it has locals.
func (s *localSurvey) survey() bool {
	s.locals = s.locals[:0]
	for _, v := range s.Block(ir.Entry).Insts {
		if s.Op(v) == ir.OpLocal {
			s.locals = append(s.locals, localUses{value: v, typ: s.Module.Elem(s.Type(v)),
				escapes: s.Module.Note(s.Inst(v).Note).Has(spv.DecorationVolatile)})
		}
	}
	if len(s.locals) == 0 {
		return false
	}
	s.root = append(s.root[:0], make([]uint32, s.NumValues())...)
	for i := range s.locals {
		s.root[s.locals[i].value] = uint32(i + 1)
	}
	for _, b := range s.Dominators().Preorder() {
		for _, v := range s.Block(b).Insts {
			s.visit(v)
		}
	}
	for _, info := range s.Blocks() {
		for _, phi := range info.Phis {
			s.escapeArgs(phi)
		}
		s.escapeArgs(info.Term)
	}
	for i := range s.locals {
		s.locals[i].plan = s.choose(&s.locals[i])
	}
	return true
}

func (s *localSurvey) visit(v ir.Value) {
	switch s.Op(v) {
	case ir.OpAccess:
		s.visitAccess(v)
	case ir.OpCopy:
		if s.handles.in(s.Type(v)) {
			s.replace(v, s.Arg(v, 0))
		}
	case ir.OpExtract:
		if !s.handles.in(s.Type(v)) {
			return
		}
		if part, rest := knownPart(s.Func, s.Arg(v, 0), s.Path(v)); len(rest) == 0 {
			s.replace(v, part)
			s.freed = true
		}
	case ir.OpLoad:
		s.visitLoad(v, s.Arg(v, 0))
	case ir.OpStore:
		s.escape(s.Arg(v, 1))
		s.visitStore(v, s.Arg(v, 0), s.Arg(v, 1))
	case ir.OpCopyMemory:
		target, source := s.Arg(v, 0), s.Arg(v, 1)
		if s.Module.Elem(s.Type(target)) != s.Module.Elem(s.Type(source)) {
			s.escapeArgs(v)
			return
		}
		s.visitLoad(v, source)
		s.visitStore(v, target, 0)
	default:
		if isDebugUse(s.Func, v) {
			s.visitDebug(v)
		} else {
			s.escapeArgs(v)
		}
	}
}

func (s *localSurvey) replace(old, by ir.Value) {
	replaceKeepingNonUniform(s.Func, old, by)
	s.changed = true
}

func (s *localSurvey) visitAccess(v ir.Value) {
	args := s.Args(v)
	base := args[0]
	if s.of(base) == nil {
		return
	}
	s.root[v] = s.root[base]
	switch {
	case len(args) == 1:
		s.replace(v, base)
	case s.Op(base) == ir.OpAccess:
		s.scratch = append(append(s.scratch[:0], s.Args(base)...), args[1:]...)
		in := s.Inst(v)
		in.Flags &= s.Flags(base) | ^ir.InBounds
		s.SetInst(v, in)
		s.SetArgs(v, s.scratch...)
		s.changed = true
	}
}

func (s *localSurvey) visitDebug(v ir.Value) {
	args := s.Args(v)
	if len(args) != 1 || s.Op(args[0]) != ir.OpLocal {
		return
	}
	if l, foreign := s.of(args[0]), s.Module.Foreign(s.Imm(v)); l.declare == 0 && isDebugInfo(foreign, spv.DebugDeclare) {
		l.declare = v
	}
}

func (s *localSurvey) escapeArgs(v ir.Value) {
	for _, arg := range s.Args(v) {
		s.escape(arg)
	}
}

// escape keeps in memory what pointer can reach: one member of a struct, or else all of the local.
func (s *localSurvey) escape(pointer ir.Value) {
	l := s.of(pointer)
	if l == nil {
		return
	}
	if indices := s.indices(pointer); len(indices) > 0 && s.Module.Kind(l.typ) == ir.KindStruct {
		member, _ := s.ScalarBits(indices[0])
		l.pinned, l.parts = true, append(l.parts, uint32(member))
		l.partLoads++
		return
	}
	l.escapes = true
}

func (s *localSurvey) visitLoad(v, pointer ir.Value) {
	switch l := s.reach(v, pointer, false); {
	case l == nil:
	case pointer == l.value:
		l.wholeLoads++
	default:
		l.partLoads++
	}
}

// visitStore notes a store of value, which is 0 for a copy.
func (s *localSurvey) visitStore(v, pointer, value ir.Value) {
	l := s.reach(v, pointer, true)
	if l == nil {
		return
	}
	if pointer != l.value {
		l.partStores++
		return
	}
	l.wholeStores++
	switch s.Op(value) {
	case ir.OpConst, ir.OpConstruct:
		l.freeStores++
	case ir.OpLoad:
		if from := s.of(s.Arg(value, 0)); from != nil && from.value == s.Arg(value, 0) {
			l.freeStores++
			from.freeLoads++
		}
	}
}

// reach notes the path of an access, and returns its local. It returns nil if there is
// none, or if there is nothing more to count.
func (s *localSurvey) reach(v, pointer ir.Value, stores bool) *localUses {
	l := s.of(pointer)
	if l == nil {
		return nil
	}
	outside := s.leadsOutside(l.typ, s.indices(pointer))
	if s.Effects(v)&ir.Volatile != 0 || outside && s.Op(v) == ir.OpCopyMemory {
		s.escape(pointer)
		return nil
	}
	if outside {
		if s.changed = true; stores {
			s.Remove(v)
		} else {
			s.Replace(v, s.outsideValue(s.Type(v)))
		}
		return nil
	}
	if b := s.BlockOf(v); b != l.home {
		l.home = s.Dominators().Common(l.home, b)
	}
	t := l.typ
	for depth, index := range s.indices(pointer) {
		i, constant := s.ScalarBits(index)
		_, sized := s.Module.NumParts(t)
		kind := s.Module.Kind(t)
		if !sized || !constant && kind != ir.KindVector {
			l.pinned, l.indexed = true, l.indexed || depth == 0
			break
		}
		if depth == 0 && kind != ir.KindVector {
			l.parts = append(l.parts, uint32(i))
		}
		l.arrayStores = l.arrayStores || stores && kind == ir.KindArray
		t = s.Module.Part(t, uint32(i))
	}
	return l
}

func (s *localSurvey) outsideValue(t ir.Type) ir.Value {
	if s.handles.in(t) { // SPIR-V has no null image
		return unsetValue(s.Func, s.Options, t)
	}
	return s.Const(s.Module.Zero(t))
}

// leadsOutside reports whether a constant index is beyond its array, matrix or vector.
func (s *localSurvey) leadsOutside(t ir.Type, indices []ir.Value) bool {
	for _, index := range indices {
		i, constant := s.ScalarBits(index)
		if n, sized := s.Module.NumParts(t); constant && sized && i >= n {
			return true
		}
		if !s.Module.IsComposite(t) {
			break
		}
		t = s.Module.Part(t, uint32(i))
	}
	return false
}

// The sizes of instructions in words of SPIR-V, by which plans are compared.
const (
	localConstructWords = 3 // and one for each part
	localExtractWords   = 5
	localInsertWords    = 6
	localMemoryWords    = 4 // a load, a store or a variable
	localAccessWords    = 5
)

func (s *localSurvey) choose(l *localUses) localPlan {
	whole, partial := l.wholeLoads+l.wholeStores, l.partLoads+l.partStores
	kind, handles := s.Module.Kind(l.typ), s.handles.in(l.typ)
	count, sized := s.Module.NumParts(l.typ)
	switch {
	case l.escapes:
		return localStays
	case l.wholeLoads+l.partLoads == 0:
		return localGoes
	case l.indexed:
		return localStays
	case !sized, kind == ir.KindVector, partial == 0 && !handles:
		return localPromotes
	}
	slices.Sort(l.parts)
	l.parts = slices.Compact(l.parts)
	parts := len(l.parts)
	if l.wholeLoads > 0 {
		parts = int(min(count, 1<<24))
	}
	splitCost := max(l.wholeLoads-l.freeLoads, 0)*(localConstructWords+parts) + (l.wholeStores-l.freeStores)*localExtractWords*parts
	other, otherCost := localPromotes, l.partStores*localInsertWords+l.partLoads*localExtractWords
	if l.pinned || l.arrayStores {
		other, otherCost = localStays, (1+whole+partial)*localMemoryWords+partial*localAccessWords
	}
	switch {
	case whole*parts > 32*(whole+partial)+256: // splitting would not take linear time
		return other
	case handles, s.Target == TargetCPU:
		return localSplits
	case l.pinned && kind != ir.KindStruct:
		return localStays
	case splitCost <= otherCost:
		return localSplits
	}
	return other
}

// rewrite refills each block, dominators first. It offers each instruction to
// visit, which may append others before it, and keeps the ones that are not removed.
// A copy that touches a local for which chosen holds is offered as a load and a store.
func (s *localSurvey) rewrite(chosen func(*localUses) bool, visit func(*ir.Builder, ir.Value), filled func(ir.Block)) {
	touches := func(pointer ir.Value) bool { return s.of(pointer) != nil && chosen(s.of(pointer)) }
	b := ir.Builder{Func: s.Func}
	offer := func(v ir.Value) {
		b.Source, b.With = s.Inst(v).Source, 0
		if visit(&b, v); s.Op(v) != ir.OpNone {
			s.Append(b.At, v)
		}
	}
	var old []ir.Value
	for _, b.At = range s.Dominators().Preorder() {
		info := s.Block(b.At)
		old, info.Insts = append(old[:0], info.Insts...), info.Insts[:0]
		for _, v := range old {
			switch {
			case s.Op(v) == ir.OpCopyMemory && slices.ContainsFunc(s.Args(v), touches):
				load, store := expandCopyMemory(s.Func, v)
				offer(load)
				offer(store)
			case isDebugUse(s.Func, v) && slices.ContainsFunc(s.Args(v), touches):
				s.Remove(v)
			default:
				offer(v)
			}
		}
		filled(b.At)
	}
	for v := range ir.Value(len(s.root)) {
		if touches(v) {
			s.Remove(v)
		}
	}
	s.changed = true
}

// finish ends the pass.
func (s *localSurvey) finish() change {
	if !s.changed {
		return unchanged
	}
	s.Sweep()
	return changedValues
}
