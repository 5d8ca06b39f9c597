// Shake removes what no entry point needs: functions, globals, entries of
// interfaces and specialization constants. A Private or Workgroup variable that is
// only ever stored to goes with its stores. Debug information keeps nothing alive;
// where it named something that goes, it then says DebugInfoNone.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

func shake(o *Options, m *ir.Module) (change, error) {
	s := shaker{Module: m, Options: o, needed: make([]bool, m.NumGlobals()), pinned: make([]bool, m.NumGlobals())}
	changed := shakeFuncs(m)
	s.findNeeded()
	if s.removeGlobals() {
		changed = true
	}
	if s.trimInterfaces() {
		changed = true
	}
	if changed {
		forgetRemoved(m)
	}
	if len(m.Kept) > 0 && !o.PreserveSpecConstants { // then only those that are used are written
		m.Kept, changed = nil, true
	}
	if !changed {
		return unchanged, nil
	}
	return changedValues, nil
}

// moduleOperands yields the operands outside functions that keep what they name alive.
func moduleOperands(m *ir.Module, yield func(ir.Operand)) {
	all := func(operands []ir.Operand) {
		for _, o := range operands {
			yield(o)
		}
	}
	for _, e := range m.EntryPoints {
		for _, mode := range e.Modes {
			all(mode.Operands)
		}
	}
	for _, foreign := range m.Preamble {
		all(foreign.Operands)
	}
	for c := range ir.Const(m.NumConsts()) {
		if info := m.Const(c); info.Kind == ir.ConstForeign && !isDebugSet(m.Foreign(info.Imm).Set) {
			all(m.Foreign(info.Imm).Operands)
		}
	}
}

// namedBy yields what v names other than through its arguments, unless it is for a debugger.
func namedBy(f *ir.Func, v ir.Value, yield func(ir.Operand)) {
	switch {
	case f.Op(v) == ir.OpCall:
		yield(ir.Operand{Kind: ir.OperandFunc, Word: uint32(f.Imm(v))})
	case f.Op(v) == ir.OpForeign && !isDebugUse(f, v):
		for _, o := range f.Module.Foreign(f.Imm(v)).Operands {
			yield(o)
		}
	}
}

// funcOperands yields the functions and the globals that the instructions of f
// name, other than those for a debugger.
func funcOperands(f *ir.Func, yield func(ir.Operand)) {
	for _, info := range f.Blocks() {
		for v := range info.All() {
			if isDebugUse(f, v) {
				continue
			}
			namedBy(f, v, yield)
			for _, arg := range f.Args(v) {
				if g := f.GlobalOf(arg); g != 0 {
					yield(ir.Operand{Kind: ir.OperandGlobal, Word: uint32(g)})
				}
			}
		}
	}
}

// rootFuncs lists the functions that something outside the module's code can call.
func rootFuncs(m *ir.Module) (roots []ir.FuncID) {
	for _, e := range m.EntryPoints {
		roots = append(roots, e.Func)
	}
	for f := range m.Funcs() {
		if f.Has(spv.DecorationLinkageAttributes) {
			roots = append(roots, f.ID)
		}
	}
	moduleOperands(m, func(o ir.Operand) {
		if o.Kind == ir.OperandFunc {
			roots = append(roots, ir.FuncID(o.Word))
		}
	})
	return roots
}

// reachFrom marks the functions and the globals that running the roots may use.
func reachFrom(m *ir.Module, roots ...ir.FuncID) (funcs, globals []bool) {
	funcs, globals = make([]bool, m.NumFuncs()), make([]bool, m.NumGlobals())
	for stack := slices.Clone(roots); len(stack) > 0; {
		id := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; funcs[id] {
			continue
		}
		funcs[id] = true
		funcOperands(m.Func(id), func(o ir.Operand) {
			switch o.Kind {
			case ir.OperandFunc:
				stack = append(stack, ir.FuncID(o.Word))
			case ir.OperandGlobal:
				globals[o.Word] = true
			}
		})
	}
	return funcs, globals
}

// shakeFuncs removes the functions that nothing calls. [forgetRemoved] follows it.
func shakeFuncs(m *ir.Module) (changed bool) {
	roots, count := rootFuncs(m), 0
	for range m.Funcs() {
		count++
	}
	if count == 1 && len(roots) > 0 {
		return false
	}
	reached, _ := reachFrom(m, roots...)
	for f := range m.Funcs() {
		if !reached[f.ID] {
			m.RemoveFunc(f.ID)
			changed = true
		}
	}
	return changed
}

// baseOf returns the pointer that a chain of accesses starts from.
func baseOf(f *ir.Func, pointer ir.Value) ir.Value {
	for f.Op(pointer) == ir.OpAccess {
		pointer = f.Arg(pointer, 0)
	}
	return pointer
}

type shaker struct {
	*ir.Module
	*Options
	needed []bool // by global
	pinned []bool // by global: it is needed although no code may name it
}

func (s *shaker) findNeeded() {
	pin := func(o ir.Operand) {
		if o.Kind == ir.OperandGlobal {
			s.needed[o.Word], s.pinned[o.Word] = true, true
		}
	}
	moduleOperands(s.Module, pin)
	for g, info := range s.Globals() {
		if s.isSeenOutside(g, info) {
			s.needed[g], s.pinned[g] = true, true
		}
	}
	for f := range s.Funcs() {
		for _, info := range f.Blocks() {
			for v := range info.All() {
				s.noteUses(f, v)
			}
		}
	}
	var stack []ir.Global // a buffer names its counter in a decoration
	for g := range s.Globals() {
		if s.needed[g] {
			stack = append(stack, g)
		}
	}
	for len(stack) > 0 {
		info := s.Global(stack[len(stack)-1])
		stack = stack[:len(stack)-1]
		for _, d := range info.Decorations {
			for _, o := range d.Operands {
				if o.Kind == ir.OperandGlobal && !s.needed[o.Word] {
					stack = append(stack, ir.Global(o.Word))
				}
				pin(o)
			}
		}
	}
}

// isSeenOutside reports whether a global matters by being there.
func (s *shaker) isSeenOutside(g ir.Global, info *ir.GlobalInfo) bool {
	if info.Has(spv.DecorationLinkageAttributes) || s.PreserveBindings && info.Has(spv.DecorationBinding) {
		return true
	}
	switch s.Storage(g) {
	case spv.StorageClassOutput:
		return true
	case spv.StorageClassPrivate:
		return false
	case spv.StorageClassWorkgroup: // a block's initializer also zeroes the blocks that it overlaps
		return info.Init != 0 && s.Type(s.Elem(info.Type)).Has(spv.DecorationBlock)
	case spv.StorageClassRayPayloadKHR, spv.StorageClassCallableDataKHR,
		spv.StorageClassIncomingRayPayloadKHR, spv.StorageClassIncomingCallableDataKHR:
		if s.Has(spv.CapabilityRayTracingNV) { // which names them by location
			return true
		}
	case spv.StorageClassInput:
		// These make a fragment shader run once for each sample.
		builtIn, _ := info.Word(spv.DecorationBuiltIn)
		if b := spv.BuiltIn(builtIn); b == spv.BuiltInSampleId || b == spv.BuiltInSamplePosition || info.Has(spv.DecorationSample) {
			return true
		}
	}
	return s.PreserveInterface && slices.ContainsFunc(s.EntryPoints, func(e *ir.EntryPoint) bool { return slices.Contains(e.Interface, g) })
}

func (s *shaker) noteUses(f *ir.Func, v ir.Value) {
	op := f.Op(v)
	if op == ir.OpAccess || isDebugUse(f, v) {
		return
	}
	if op == ir.OpForeign {
		for _, o := range s.Foreign(f.Imm(v)).Operands {
			if o.Kind == ir.OperandGlobal {
				s.needed[o.Word] = true
			}
		}
	}
	for i, arg := range f.Args(v) {
		g := f.GlobalOf(baseOf(f, arg))
		if g == 0 || s.needed[g] {
			continue
		}
		stores := i == 0 && (op == ir.OpStore || op == ir.OpCopyMemory) && f.Effects(v)&ir.Volatile == 0
		if !stores || !s.isScratch(g) {
			s.needed[g] = true
		}
	}
}

// isScratch reports whether only a load through g itself can see a store to it.
func (s *shaker) isScratch(g ir.Global) bool {
	switch s.Storage(g) {
	case spv.StorageClassPrivate:
	case spv.StorageClassWorkgroup:
		if s.Has(spv.CapabilityWorkgroupMemoryExplicitLayoutKHR) { // its blocks overlap
			return false
		}
	default:
		return false
	}
	return !s.Global(g).Has(spv.DecorationVolatile)
}

func (s *shaker) removeGlobals() (changed bool) {
	for g := range s.Globals() {
		if !s.needed[g] {
			s.RemoveGlobal(g)
			changed = true
		}
	}
	if !changed {
		return false
	}
	for f := range s.Funcs() {
		gone := func(arg ir.Value) bool {
			g := f.GlobalOf(baseOf(f, arg))
			return g != 0 && !s.needed[g]
		}
		var dead []ir.Value
		for v := range ir.Value(f.NumValues()) {
			if gone(v) || slices.ContainsFunc(f.Args(v), gone) {
				dead = append(dead, v)
			}
		}
		for _, v := range dead {
			f.Remove(v)
		}
		f.Sweep()
	}
	return true
}

func (s *shaker) trimInterfaces() (changed bool) {
	for _, e := range s.EntryPoints {
		used := s.needed
		if len(s.EntryPoints) > 1 {
			_, used = reachFrom(s.Module, e.Func)
		}
		before := len(e.Interface)
		e.Interface = slices.DeleteFunc(e.Interface, func(g ir.Global) bool { return !used[g] && !s.pinned[g] })
		changed = changed || len(e.Interface) != before
	}
	return changed
}
