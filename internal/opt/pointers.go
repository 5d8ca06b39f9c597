// Pointers removes the phis and selects of pointers that the target cannot have.
//
// The shape of a pointer is its variable and its path with the indices into arrays
// left open. A pointer that may have several shapes is carried as the number of its
// shape, the selector, and the open indices. Each instruction that uses it is put
// under a branch on the selector, with a plain chain of accesses in each arm.
// pointerbindings.go says what is done instead for one that takes derivatives.
//
// pointershapes.go finds the shapes. pointerhandles.go first brings images, and
// structs that hold images or pointers, to the same form.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

const (
	// pointerMaxRounds bounds how often pointers to pointers are followed.
	pointerMaxRounds = 8
	// pointerMaxArms bounds the copies of one instruction.
	pointerMaxArms = 1 << 12
)

func pointers(u *unit) change {
	if a := u.Module.Addressing; a != spv.AddressingModelLogical && a != spv.AddressingModelPhysicalStorageBuffer64 {
		return unchanged
	}
	changed, handles := unchanged, handleSearch(u.Module)
	for range pointerMaxRounds {
		round := exposeHandles(u, &handles)
		shapes := findPointerShapes(u, &handles)
		if shapes != nil && shapes.hasMergedUse() {
			round = max(round, branchOnPointers(shapes))
		}
		if round == changedFlow {
			u.flowChanged()
		}
		if round != unchanged || shapes != nil {
			round = max(round, deadCode(u)) // the old phis would keep their variables in memory
		}
		if changed = max(changed, round); round == unchanged || !slices.ContainsFunc(u.Block(ir.Entry).Insts, func(v ir.Value) bool {
			return u.Op(v) == ir.OpLocal && handles.in(u.Module.Elem(u.Type(v)))
		}) {
			break
		}
		promote(u)
	}
	return changed
}

// pointerParts is a pointer as plain values.
type pointerParts struct {
	selector ir.Value
	indices  []ir.Value // the open ones; a shape that has fewer takes the last
}

type pointerRewriter struct {
	blockCutter
	shapes *pointerShapes
	parts  []pointerParts // by value
	phis   []ir.Value

	// These describe the function as it was before any block was cut.
	uniform []bool     // by merged pointer: all invocations choose alike
	home    []ir.Block // by carried pointer that has been visited
	inLoop  []bool     // by block
	tree    *cfg.DomTree
	block   ir.Block // the one being visited
}

func branchOnPointers(shapes *pointerShapes) change {
	u := shapes.unit
	r := pointerRewriter{blockCutter: blockCutter{Builder: ir.Builder{Func: u.Func}}, shapes: shapes, parts: make([]pointerParts, u.NumValues())}
	r.uniform, r.home, r.tree = shapes.uniformChoices(), make([]ir.Block, u.NumValues()), u.Dominators()
	r.inLoop = make([]bool, u.NumBlocks())
	structure := u.Structure(r.tree)
	for b, info := range u.Blocks() {
		r.inLoop[b] = info.Construct == ir.Loop || structure.Loop(b) != 0
	}
	for _, b := range r.tree.Preorder() {
		r.block = b
		for _, phi := range u.Block(b).Phis {
			if shapes.isCarried(phi) {
				r.carryPhi(b, phi)
			}
		}
		r.refill(b, r.visit)
	}
	for _, phi := range r.phis {
		r.completePhi(phi)
	}
	r.renamePreds()
	(&ir.Host{Func: u.Func}).RemoveRedundantPhis()
	u.Sweep()
	if len(r.cuts) > 0 {
		return changedFlow
	}
	return changedValues
}

func (r *pointerRewriter) number(shape pointerShape) ir.Value { return r.Splat(ir.U32, uint64(shape)) }

func (r *pointerRewriter) partsOf(pointer ir.Value) pointerParts {
	if int(pointer) < len(r.parts) && r.parts[pointer].selector != 0 {
		return r.parts[pointer]
	}
	if shapes := r.shapes.of(pointer); len(shapes) > 0 {
		return pointerParts{selector: r.number(shapes[0])}
	}
	return pointerParts{selector: r.number(pointerNull)}
}

// index returns the open index of p that has after others behind it.
func (r *pointerRewriter) index(p pointerParts, after int) ir.Value {
	if after >= len(p.indices) {
		return r.Splat(r.shapes.indexType, 0)
	}
	return p.indices[len(p.indices)-1-after]
}

func (r *pointerRewriter) carryPhi(b ir.Block, phi ir.Value) {
	r.At, r.Source, r.With = b, r.Inst(phi).Source, r.Flags(phi)&ir.NonUniform
	p := pointerParts{selector: r.Emit(ir.OpPhi, ir.U32)}
	for range r.shapes.numOpen(phi) {
		p.indices = append(p.indices, r.Emit(ir.OpPhi, r.shapes.indexType))
	}
	r.parts[phi], r.phis = p, append(r.phis, phi)
}

func (r *pointerRewriter) completePhi(phi ir.Value) {
	fill := func(part ir.Value, pick func(pointerParts) ir.Value) {
		args := slices.Clone(r.Args(phi))
		for i, arg := range args {
			args[i] = pick(r.partsOf(arg))
		}
		r.SetArgs(part, args...)
	}
	p := r.parts[phi]
	fill(p.selector, func(from pointerParts) ir.Value { return from.selector })
	for after := range p.indices {
		fill(r.index(p, after), func(from pointerParts) ir.Value { return r.index(from, after) })
	}
}

func (r *pointerRewriter) visit(v ir.Value) {
	r.Source, r.With = r.Inst(v).Source, r.Flags(v)&ir.NonUniform
	switch {
	case r.shapes.isCarried(v):
		r.Append(r.At, v)
		r.carry(v)
		r.home[v] = r.block
	case r.shapes.isDerived(v), r.isRebuilt(v):
		r.Append(r.At, v)
	default:
		r.With |= r.shapes.flags
		r.visitUse(v)
	}
}

// carry emits the parts of a pointer that is no phi.
func (r *pointerRewriter) carry(v ir.Value) {
	switch args := r.Args(v); r.Op(v) {
	case ir.OpLocal:
	case ir.OpCopy:
		r.parts[v] = r.partsOf(args[0])
	case ir.OpSelect:
		cond, yes, no := args[0], r.partsOf(args[1]), r.partsOf(args[2])
		pick := func(a, b ir.Value) ir.Value {
			if a == b {
				return a
			}
			return r.Emit(ir.OpSelect, r.Type(a), cond, a, b)
		}
		p := pointerParts{selector: pick(yes.selector, no.selector)}
		for after := r.shapes.numOpen(v) - 1; after >= 0; after-- {
			p.indices = append(p.indices, pick(r.index(yes, after), r.index(no, after)))
		}
		r.parts[v] = p
	default:
		r.parts[v] = r.carryAccess(v)
	}
}

func (r *pointerRewriter) carryAccess(v ir.Value) pointerParts {
	base, path := r.Arg(v, 0), r.shapes.pathOf(v)
	from := r.partsOf(base)
	p := pointerParts{selector: r.number(pointerNull), indices: slices.Clone(from.indices)}
	if last := len(p.indices) - 1; r.Op(v) == ir.OpForeign && last >= 0 && !r.shapes.staysPut(v) {
		p.indices[last] = r.Emit(ir.OpIAdd, r.shapes.indexType, p.indices[last], r.widen(r.Arg(v, 1), ir.OpSConvert))
	}
	t := r.Module.Elem(r.Type(base))
	for _, index := range path {
		member, _ := r.ScalarBits(index)
		if r.shapes.isOpen(t, index) {
			extend := ir.OpUConvert
			if r.Type(index).IsSigned() {
				extend = ir.OpSConvert
			}
			p.indices = append(p.indices, r.widen(index, extend))
		}
		t = r.Module.Part(t, uint32(member))
	}
	for i, shape := range r.shapes.of(base) {
		if longer := r.number(r.shapes.extend(shape, v)); i == 0 {
			p.selector = longer
		} else {
			p.selector = r.Emit(ir.OpSelect, ir.U32, r.Emit(ir.OpIEq, ir.Bool, from.selector, r.number(shape)), longer, p.selector)
		}
	}
	return p
}

// widen gives an index the one type that all open indices have.
func (r *pointerRewriter) widen(index ir.Value, convert ir.Op) ir.Value {
	from, to := r.Type(index), r.shapes.indexType
	if from == to {
		return index
	}
	if from.Bits() == to.Bits() {
		convert = ir.OpBitcast
	}
	if _, constant := r.ScalarBits(index); constant {
		return r.Const(r.Module.Fold(ir.Inst{Op: convert, Type: to}, []ir.Const{r.ConstOf(index)}))
	}
	return r.Emit(convert, to, index)
}

// isRebuilt reports whether v makes a handle from handles alone, so that it can be
// made again in each arm. Otherwise the arms would end in a phi of handles.
func (r *pointerRewriter) isRebuilt(v ir.Value) bool {
	switch r.Op(v) {
	case ir.OpLoad:
		return isHandle(r.Module, r.Type(v)) && r.Module.Type(r.Type(r.Arg(v, 0))).Storage == spv.StorageClassUniformConstant
	case ir.OpCopy:
		return r.Module.Kind(r.Type(v)) == ir.KindForeign && isHandle(r.Module, r.Type(v))
	case ir.OpForeign:
		op := r.Module.Foreign(r.Imm(v)).Opcode
		return op == spv.OpSampledImage || op == spv.OpImage || op == spv.OpImageTexelPointer
	}
	return false
}

// pointerChoice is a pointer that an instruction depends on, and what it is in the arm at hand.
type pointerChoice struct{ pointer, is ir.Value }

// pointerMaxRebuilt bounds the depth of the handles that are made again.
const pointerMaxRebuilt = 8

// choices adds the merged pointers that the arguments of v depend on.
func (r *pointerRewriter) choices(list []pointerChoice, v ir.Value, depth int) []pointerChoice {
	for i := range r.Args(v) {
		switch arg := r.Arg(v, i); {
		case r.shapes.isMerged(arg):
			if !slices.Contains(list, pointerChoice{pointer: arg}) {
				list = append(list, pointerChoice{pointer: arg})
			}
		case depth < pointerMaxRebuilt && r.isRebuilt(arg):
			list = r.choices(list, arg, depth+1)
		}
	}
	return list
}

func (r *pointerRewriter) visitUse(v ir.Value) {
	list, arms := r.choices(nil, v, 0), 1
	for _, c := range list {
		arms = min(arms*max(len(r.shapes.of(c.pointer)), 1), pointerMaxArms+1)
	}
	if len(list) == 0 || arms > pointerMaxArms {
		r.Append(r.At, v)
		return
	}
	if !isDebugUse(r.Func, v) {
		if result := r.branch(v, list, 0); r.Type(v) != ir.Void {
			r.Replace(v, result)
		}
	}
	r.Remove(v)
}

// branch emits v for each shape of the pointers from list[next] on, and returns its result.
func (r *pointerRewriter) branch(v ir.Value, list []pointerChoice, next int) ir.Value {
	if next == len(list) {
		return r.copyUse(v, list)
	}
	pointer := list[next].pointer
	arm := func(family pointerFamily) ir.Value {
		with := r.With
		list[next].is = r.build(pointer, family, nil)
		result := r.branch(v, list, next+1)
		r.With = with
		return result
	}
	effects := r.Effects(v)
	staysPut := effects&ir.Convergent != 0 && effects.Removable() && r.Type(v) != ir.Void
	families := r.shapes.families(pointer, staysPut)
	switch {
	case len(families) == 0:
		return arm(pointerFamily{pointerNull})
	case len(families) == 1:
		return arm(families[0])
	case staysPut && !r.uniform[pointer]:
		if result := r.selectResult(v, list, next, families); result != 0 {
			return result
		}
	}
	selector := r.familySelector(pointer, families)
	cases, merge := make([]ir.Case, len(families)), r.NewBlock()
	for i, family := range families {
		cases[i] = ir.Case{Value: uint64(family[0]), Target: r.NewBlock()}
	}
	r.openSelection(merge)
	if len(cases) == 2 {
		r.Branch(r.Emit(ir.OpIEq, ir.Bool, selector, r.number(families[0][0])), cases[0].Target, cases[1].Target)
	} else {
		r.Switch(selector, cases[0].Target, cases[1:])
	}
	results := make([]ir.Value, len(families))
	for i, family := range families {
		r.At = cases[i].Target
		results[i] = arm(family)
		r.Jump(merge)
	}
	if r.At = merge; r.Type(v) == ir.Void {
		return 0
	}
	return r.Emit(ir.OpPhi, r.Type(v), results...)
}

// copyUse emits v with the chosen pointers. Nothing happens through a null one.
func (r *pointerRewriter) copyUse(v ir.Value, list []pointerChoice) ir.Value {
	isNull := func(i int) bool {
		return slices.ContainsFunc(list, func(c pointerChoice) bool { return c.pointer == r.Arg(v, i) && r.Op(c.is) == ir.OpConst })
	}
	zero := func(t ir.Type) ir.Value {
		if t == ir.Void {
			return 0
		}
		return r.Const(r.Module.Zero(t))
	}
	switch op := r.Op(v); {
	case (op == ir.OpLoad || op == ir.OpStore || op == ir.OpCopyMemory || op == ir.OpArrayLength || op.IsAtomic()) && isNull(0):
		return zero(r.Type(v))
	case op == ir.OpCopyMemory && isNull(1):
		target := r.Arg(v, 0)
		return r.Store(r.substitute(target, list, 0), zero(r.Module.Elem(r.Type(target))))
	}
	return r.copyWith(v, list, 0)
}

func (r *pointerRewriter) copyWith(v ir.Value, list []pointerChoice, depth int) ir.Value {
	args := slices.Clone(r.Args(v))
	for i, arg := range args {
		args[i] = r.substitute(arg, list, depth)
	}
	in := r.Inst(v)
	if depth > 0 {
		in.Flags |= r.With & ir.NonUniform
	}
	return r.Append(r.At, r.New(in, args...))
}

func (r *pointerRewriter) substitute(arg ir.Value, list []pointerChoice, depth int) ir.Value {
	if at := slices.IndexFunc(list, func(c pointerChoice) bool { return c.pointer == arg }); at >= 0 {
		return list[at].is
	}
	if depth < pointerMaxRebuilt && r.isRebuilt(arg) {
		return r.copyWith(arg, list, depth+1)
	}
	return arg
}
