// The first step of the pointers pass. Promotion can leave an image in a phi, or an
// image or a pointer in a struct that is a value; Vulkan allows neither. Here such
// a struct is taken apart, and a choice between images that were loaded becomes a
// load through a choice between their pointers. A dynamic index into a local array
// of such things becomes a choice between its elements.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// handleMaxParts bounds the parts of a value that is taken apart.
const handleMaxParts = 256

type handleExposer struct {
	ir.Builder
	unit    *unit
	handles *typeSearch
	late    []handlePhi
	changed bool
}

// handlePhi is the phi of a part. Its arguments are the wholes until every block is filled again.
type handlePhi struct {
	phi  ir.Value
	part uint32
}

func exposeHandles(u *unit, handles *typeSearch) change {
	e := handleExposer{Builder: ir.Builder{Func: u.Func}, unit: u, handles: handles}
	for e.has(func(v ir.Value) bool { at, _ := e.indexOfHandles(v); return at != 0 }) {
		e.rewrite(e.selectElement)
	}
	for e.has(e.isAggregateChoice) {
		e.rewrite(e.splitChoice)
	}
	if e.has(func(v ir.Value) bool { return e.Op(v) == ir.OpExtract && handles.in(e.Type(e.Arg(v, 0))) }) {
		e.rewrite(e.foldExtract)
	}
	if e.has(e.isImageChoice) && !u.Module.Has(spv.CapabilityBindlessTextureNV) {
		e.choosePointers()
	}
	if !e.changed {
		return unchanged
	}
	u.Sweep()
	return changedValues
}

func (e *handleExposer) has(wanted func(ir.Value) bool) bool {
	for v := range ir.Value(e.NumValues()) {
		if wanted(v) {
			return true
		}
	}
	return false
}

// rewrite offers each phi and instruction to visit, which may append others before it.
// What it appends for a phi comes first in the block.
func (e *handleExposer) rewrite(visit func(ir.Value)) {
	order := e.unit.Dominators().Preorder()
	old := make([][]ir.Value, len(order))
	for i, b := range order {
		info := e.Block(b)
		old[i], info.Insts = info.Insts, nil
	}
	e.late = e.late[:0]
	for i, b := range order {
		for _, v := range slices.Concat(e.Block(b).Phis, old[i]) {
			e.At, e.Source, e.With = b, e.Inst(v).Source, e.Flags(v)&ir.NonUniform
			if visit(v); e.Op(v) != ir.OpPhi && e.Op(v) != ir.OpNone {
				e.Append(b, v)
			}
		}
	}
	for _, late := range e.late {
		for i, p := range e.Preds(e.BlockOf(late.phi)) {
			e.At, e.Source, e.With = p, e.Inst(late.phi).Source, 0
			e.SetArg(late.phi, i, extractPart(&e.Builder, e.Arg(late.phi, i), late.part))
		}
	}
}

// indexOfHandles returns which argument of v is the first dynamic index into a local array
// that holds handles, or 0, and the length of that array.
func (e *handleExposer) indexOfHandles(v ir.Value) (at int, length uint64) {
	m := e.Module
	if e.Op(v) != ir.OpAccess || !isLocalPointer(m, e.Type(v)) {
		return 0, 0
	}
	t := m.Elem(e.Type(e.Arg(v, 0)))
	for i, index := range e.Args(v)[1:] {
		member, constant := e.ScalarBits(index)
		if n, sized := m.NumParts(t); !constant && sized && n <= handleMaxParts && e.handles.in(t) && m.Leaves(t) <= pointerMaxArms {
			return i + 1, n
		}
		t = m.Part(t, uint32(member))
	}
	return 0, 0
}

// selectElement makes such an access a choice between constant indices, so that the array can be promoted.
func (e *handleExposer) selectElement(v ir.Value) {
	at, length := e.indexOfHandles(v)
	if at == 0 {
		return
	}
	args := slices.Clone(e.Args(v))
	index, t := args[at], e.Type(v)
	chosen := unsetValue(e.Func, e.unit.Options, t)
	for i := range length {
		args[at] = e.Splat(e.Type(index), i)
		chosen = e.Emit(ir.OpSelect, t, e.Emit(ir.OpIEq, ir.Bool, index, args[at]), e.Emit(ir.OpAccess, t, args...), chosen)
	}
	e.Replace(v, chosen)
	e.changed = true
}

func (e *handleExposer) isChoice(v ir.Value) bool {
	return e.Op(v) == ir.OpPhi || e.Op(v) == ir.OpSelect
}

// options returns the arguments that the phi or the select v chooses between.
func (e *handleExposer) options(v ir.Value) []ir.Value {
	if e.Op(v) == ir.OpSelect {
		return e.Args(v)[1:]
	}
	return e.Args(v)
}

func (e *handleExposer) isAggregateChoice(v ir.Value) bool {
	if !e.isChoice(v) || !e.handles.in(e.Type(v)) {
		return false
	}
	n, sized := e.Module.NumParts(e.Type(v))
	return sized && n <= handleMaxParts
}

// splitChoice makes a choice between aggregates one for each part.
func (e *handleExposer) splitChoice(v ir.Value) {
	if !e.isAggregateChoice(v) {
		return
	}
	t := e.Type(v)
	n, _ := e.Module.NumParts(t)
	parts := make([]ir.Value, n)
	for i := range uint32(n) {
		if part := e.Module.Part(t, i); e.Op(v) == ir.OpPhi {
			parts[i] = e.Emit(ir.OpPhi, part, e.Args(v)...)
			e.late = append(e.late, handlePhi{parts[i], i})
		} else {
			parts[i] = e.Emit(ir.OpSelect, part, e.Arg(v, 0), extractPart(&e.Builder, e.Arg(v, 1), i), extractPart(&e.Builder, e.Arg(v, 2), i))
		}
	}
	e.Replace(v, e.Emit(ir.OpConstruct, t, parts...))
	e.changed = true
}

func (e *handleExposer) isBoundLoad(v ir.Value) bool {
	return e.Op(v) == ir.OpLoad && e.Module.Type(e.Type(e.Arg(v, 0))).Storage == spv.StorageClassUniformConstant
}

// foldExtract takes a part from where it was put in, or loads it alone.
func (e *handleExposer) foldExtract(v ir.Value) {
	if e.Op(v) != ir.OpExtract || !e.handles.in(e.Type(e.Arg(v, 0))) {
		return
	}
	part, rest := knownPart(e.Func, e.Arg(v, 0), e.Path(v))
	switch {
	case len(rest) == 0:
	case e.isBoundLoad(part):
		args := []ir.Value{e.Arg(part, 0)}
		for _, i := range rest {
			args = append(args, e.Splat(ir.U32, uint64(i)))
		}
		e.With |= e.Flags(part) & ir.NonUniform
		part = e.Load(e.Emit(ir.OpAccess, e.Module.Pointer(spv.StorageClassUniformConstant, e.Type(v)), args...))
	case part != e.Arg(v, 0):
		part = e.Extract(part, rest...)
	default:
		return
	}
	replaceKeepingNonUniform(e.Func, v, part)
	e.changed = true
}

func (e *handleExposer) isImageChoice(v ir.Value) bool {
	return e.isChoice(v) && e.Module.Kind(e.Type(v)) == ir.KindForeign && isHandle(e.Module, e.Type(v))
}

// loadedChoices marks the choices between images that all come from loads of bindings.
func (e *handleExposer) loadedChoices() []bool {
	loaded, users := make([]bool, e.NumValues()), make([][]ir.Value, e.NumValues())
	var spoiled []ir.Value
	for v := range ir.Value(e.NumValues()) {
		if loaded[v] = e.isImageChoice(v); !loaded[v] {
			continue
		}
		for _, option := range e.options(v) {
			if e.isChoice(option) {
				users[option] = append(users[option], v)
			} else if !e.isBoundLoad(option) && !isUndefValue(e.Func, option) {
				spoiled = append(spoiled, v)
			}
		}
	}
	for ; len(spoiled) > 0; spoiled = spoiled[1:] {
		if v := spoiled[0]; loaded[v] {
			loaded[v], spoiled = false, append(spoiled, users[v]...)
		}
	}
	return loaded
}

func (e *handleExposer) choosePointers() {
	loaded := e.loadedChoices()
	var made []ir.Value
	e.rewrite(func(v ir.Value) {
		if loaded[v] {
			pointer := e.Emit(e.Op(v), e.Module.Pointer(spv.StorageClassUniformConstant, e.Type(v)), e.Args(v)...)
			e.Replace(v, e.Load(pointer))
			made, e.changed = append(made, pointer), true
		}
	})
	// Each option is a load by now, or undefined.
	for _, pointer := range made {
		for i := len(e.Args(pointer)) - len(e.options(pointer)); i < len(e.Args(pointer)); i++ {
			if option := e.Arg(pointer, i); e.Op(option) == ir.OpLoad {
				e.SetArg(pointer, i, e.Arg(option, 0))
				in := e.Inst(pointer)
				in.Flags |= e.Flags(option) & ir.NonUniform
				e.SetInst(pointer, in)
			} else {
				e.SetArg(pointer, i, e.Const(e.Module.Undef(e.Type(pointer))))
			}
		}
	}
}
