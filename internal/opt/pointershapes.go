// The shapes that each pointer may have, for the pointers pass. They flow forward
// from the variables, through accesses, phis and selects, until nothing grows.
// Each access leads to a smaller type, so there are only so many.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// pointerShape names a variable and a path into it whose indices into arrays are open.
type pointerShape uint32

// pointerNull is the shape of a pointer to nothing.
const pointerNull pointerShape = 1

// pointerStep is the last step of a shape.
type pointerStep struct {
	from  pointerShape // 0 at the variable
	value ir.Value     // the variable, a constant index, or 0 for an open index
}

type pointerStepInfo struct {
	pointerStep
	open  int     // the open indices up to here
	array ir.Type // what this step indexes, if it is open
}

type pointerFacts struct {
	shapes  []pointerShape // sorted
	users   []ir.Value     // the pointers that are derived from it
	merged  bool           // it is, or is derived from, something that has to go
	stuck   bool           // it may come from where no shape describes
	carried bool           // its selector and its indices are needed
	queued  bool
}

type pointerShapes struct {
	*unit
	handles   *typeSearch
	facts     []pointerFacts // by value
	steps     []pointerStepInfo
	index     map[pointerStep]pointerShape
	indexType ir.Type
	flags     ir.Flags // NonUniform, if any carried pointer is
}

// findPointerShapes returns nil if there is no pointer that has to go.
func findPointerShapes(u *unit, handles *typeSearch) *pointerShapes {
	s := &pointerShapes{unit: u, handles: handles, indexType: ir.U32}
	all := u.work().values.Make(u.NumValues() / 4)[:0]
	for v := range ir.Value(u.NumValues()) {
		if u.Op(v) != ir.OpNone && u.Module.Kind(u.Type(v)) == ir.KindPointer && isHandle(u.Module, u.Type(v)) {
			all = append(all, v)
		}
	}
	if !slices.ContainsFunc(all, s.mustGo) {
		return nil
	}
	s.facts, s.steps, s.index = make([]pointerFacts, u.NumValues()), make([]pointerStepInfo, pointerNull+1), map[pointerStep]pointerShape{}
	for _, v := range all {
		s.facts[v].queued = true
		for _, source := range s.sources(v) {
			s.facts[source].users = append(s.facts[source].users, v)
		}
	}
	for queue := slices.Clone(all); len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if s.facts[v].queued = false; !s.update(v) {
			continue
		}
		for _, user := range s.facts[v].users {
			if !s.facts[user].queued {
				s.facts[user].queued, queue = true, append(queue, user)
			}
		}
	}
	s.markCarried(slices.DeleteFunc(all, func(v ir.Value) bool { return !s.isMerged(v) }))
	return s
}

// mustGo reports whether the target cannot have the pointer v.
func (s *pointerShapes) mustGo(v ir.Value) bool {
	switch s.Op(v) {
	case ir.OpPhi, ir.OpSelect:
		return s.Target == TargetCPU || !allowsVariablePointer(s.Module, s.Type(v))
	case ir.OpConst, ir.OpCopy:
		return s.Target == TargetCPU
	}
	return s.Target == TargetCPU && s.isStep(v)
}

func allowsVariablePointer(m *ir.Module, t ir.Type) bool {
	switch m.Type(t).Storage {
	case spv.StorageClassStorageBuffer:
		return m.Has(spv.CapabilityVariablePointers) || m.Has(spv.CapabilityVariablePointersStorageBuffer)
	case spv.StorageClassWorkgroup:
		return m.Has(spv.CapabilityVariablePointers)
	}
	return false
}

// isStep reports whether v is an OpPtrAccessChain, which steps to a neighbouring element before it follows its path.
func (s *pointerShapes) isStep(v ir.Value) bool {
	if s.Op(v) != ir.OpForeign {
		return false
	}
	m, args := s.Module, s.Args(v)
	if op := m.Foreign(s.Imm(v)).Opcode; op != spv.OpPtrAccessChain && op != spv.OpInBoundsPtrAccessChain || len(args) < 2 {
		return false
	}
	// The verifier does not look into a foreign instruction.
	from, to := m.Type(s.Type(args[0])), m.Type(s.Type(v))
	if from.Kind != ir.KindPointer || to.Kind != ir.KindPointer || from.Storage != to.Storage || !s.Type(args[1]).IsInt() {
		return false
	}
	t := from.Elem
	for _, index := range args[2:] {
		member, constant := s.ScalarBits(index)
		if !m.IsComposite(t) || !s.Type(index).IsInt() || m.Kind(t) == ir.KindStruct && (!constant || member >= uint64(len(m.Type(t).Members))) {
			return false
		}
		t = m.Part(t, uint32(member))
	}
	return t == to.Elem
}

// sources returns the pointers that the pointer v is derived from.
func (s *pointerShapes) sources(v ir.Value) []ir.Value {
	switch op := s.Op(v); {
	case op == ir.OpPhi:
		return s.Args(v)
	case op == ir.OpSelect:
		return s.Args(v)[1:]
	case op == ir.OpAccess, op == ir.OpCopy, s.isStep(v):
		return s.Args(v)[:1]
	}
	return nil
}

// pathOf returns the indices that v follows from its source.
func (s *pointerShapes) pathOf(v ir.Value) []ir.Value {
	switch s.Op(v) {
	case ir.OpAccess:
		return s.Args(v)[1:]
	case ir.OpForeign:
		return s.Args(v)[2:]
	}
	return nil
}

// update reports whether more is now known to reach v.
func (s *pointerShapes) update(v ir.Value) bool {
	facts := &s.facts[v]
	before := *facts
	facts.merged, facts.shapes = facts.merged || s.mustGo(v), nil
	switch op := s.Op(v); {
	case op == ir.OpLocal, op == ir.OpGlobal, op == ir.OpParam:
		facts.shapes = []pointerShape{s.step(pointerStep{value: v}, 0)}
	case op != ir.OpConst:
		facts.stuck = facts.stuck || len(s.sources(v)) == 0
	case s.Target == TargetCPU || !isUndefValue(s.Func, v):
		facts.shapes = []pointerShape{pointerNull}
	}
	for _, source := range s.sources(v) {
		from := &s.facts[source]
		facts.merged, facts.stuck = facts.merged || from.merged, facts.stuck || from.stuck
		for _, shape := range from.shapes {
			facts.shapes = append(facts.shapes, s.extend(shape, v))
			facts.stuck = facts.stuck || s.Op(v) == ir.OpForeign && !s.staysPut(v) && !s.canStep(shape, s.Type(source))
		}
	}
	slices.Sort(facts.shapes)
	if facts.shapes = slices.Compact(facts.shapes); facts.stuck || len(facts.shapes) > pointerMaxArms {
		facts.stuck, facts.shapes = true, nil
	}
	return len(facts.shapes) != len(before.shapes) || facts.merged != before.merged || facts.stuck != before.stuck
}

// staysPut reports whether the step v is by no elements, which any pointer can take.
func (s *pointerShapes) staysPut(v ir.Value) bool {
	elements, constant := s.ScalarBits(s.Arg(v, 1))
	return constant && elements == 0
}

// canStep reports whether stepping a pointer of type t is the same as adding to the last index of its shape.
func (s *pointerShapes) canStep(shape pointerShape, t ir.Type) bool {
	return shape == pointerNull || s.Module.StepsAlong(t, s.steps[shape].array)
}

func (s *pointerShapes) step(step pointerStep, array ir.Type) pointerShape {
	shape, found := s.index[step]
	if !found {
		info := pointerStepInfo{step, s.steps[step.from].open, array}
		if step.value == 0 {
			info.open++
		}
		shape = pointerShape(len(s.steps))
		s.steps, s.index[step] = append(s.steps, info), shape
	}
	return shape
}

// isOpen reports whether an index into t is left out of the shape. A constant one into an
// array of bindings or handles is not: a dynamic one would need a capability, or memory.
func (s *pointerShapes) isOpen(t ir.Type, index ir.Value) bool {
	m := s.Module
	if m.Kind(t) == ir.KindStruct {
		return false
	}
	elem := m.Type(m.Elem(t))
	i, constant := s.ScalarBits(index)
	isBinding := s.handles.in(t) || elem.Has(spv.DecorationBlock) || elem.Has(spv.DecorationBufferBlock)
	return !isBinding || !constant || i>>32 != 0
}

// extend returns the shape of v, given that of its source.
func (s *pointerShapes) extend(shape pointerShape, v ir.Value) pointerShape {
	path := s.pathOf(v)
	if len(path) == 0 || shape == pointerNull {
		return shape
	}
	m := s.Module
	t := m.Elem(s.Type(s.Arg(v, 0)))
	for _, index := range path {
		member, _ := s.ScalarBits(index)
		if s.isOpen(t, index) {
			shape = s.step(pointerStep{from: shape}, t)
		} else {
			shape = s.step(pointerStep{shape, s.Splat(ir.U32, member)}, 0)
		}
		t = m.Part(t, uint32(member))
	}
	return shape
}

// markCarried also picks the type of the open indices, which is signed where a step may make one negative.
func (s *pointerShapes) markCarried(stack []ir.Value) {
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; s.facts[v].carried {
			continue
		}
		s.facts[v].carried, stack = true, append(stack, s.sources(v)...)
		s.flags |= s.Flags(v) & ir.NonUniform
		width := s.indexType.Bits()
		if slices.ContainsFunc(s.Args(v), func(arg ir.Value) bool { return s.Type(arg).IsInt() && s.Type(arg).Bits() == 64 }) {
			width = 64
		}
		s.indexType = ir.IntType(width, s.indexType.IsSigned() || s.Target == TargetCPU && s.isStep(v))
	}
}

// hasMergedUse reports whether rewriting would achieve anything.
func (s *pointerShapes) hasMergedUse() bool {
	for _, info := range s.Blocks() {
		for _, v := range info.Insts {
			if !s.isDerived(v) && slices.ContainsFunc(s.Args(v), s.isMerged) {
				return true
			}
		}
	}
	return false
}

func (s *pointerShapes) of(v ir.Value) []pointerShape {
	if int(v) >= len(s.facts) {
		return nil
	}
	return s.facts[v].shapes
}

func (s *pointerShapes) isMerged(v ir.Value) bool {
	return int(v) < len(s.facts) && s.facts[v].merged && !s.facts[v].stuck
}

func (s *pointerShapes) isCarried(v ir.Value) bool {
	return int(v) < len(s.facts) && s.facts[v].carried
}

// isDerived reports whether v is a pointer that is made from others.
func (s *pointerShapes) isDerived(v ir.Value) bool {
	return s.Module.Kind(s.Type(v)) == ir.KindPointer && len(s.sources(v)) > 0
}

// numOpen returns how many open indices v needs.
func (s *pointerShapes) numOpen(v ir.Value) (n int) {
	for _, shape := range s.of(v) {
		n = max(n, s.steps[shape].open)
	}
	return n
}
