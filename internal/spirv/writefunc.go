package spirv

// Writing a function's blocks, once its control flow is SPIR-V's.

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spv"
)

// bodyWriter is the state of writing one function.
type bodyWriter struct {
	f      *ir.Func
	values []valueState
	blocks []blockState
	label  id      // of the current block
	unused section // merge and continue blocks that nothing reaches
	words  []uint32
	lines  lines
	file   string // that OpLine last named
	fileID id
}

type valueState struct {
	id id
	in id // for OpSampledImage, the label of the block in which it has that id
}

type blockState struct {
	label   id
	isExit  bool // some header names it
	fused   bool // it continues its only predecessor, without a jump or a label
	visited bool
}

// fail ends writing with a fault of the instruction v.
func (w *writer) fail(v ir.Value, format string, args ...any) {
	panic(abort{w.f.Errorf(v, format, args...)})
}

func (w *writer) function(f *ir.Func) {
	w.f, w.unused = f, w.unused[:0]
	w.values, w.blocks = scratch.Zeroed(w.values, f.NumValues()), scratch.Zeroed(w.blocks, f.NumBlocks())
	w.code = slices.Grow(w.code, 4*min(f.NumValues(), 1<<12))
	signature := []uint32{w.typeID(f.Result)}
	for _, p := range f.Params {
		signature = append(signature, w.typeID(f.Type(p)))
	}
	w.code.add(spv.OpFunction, signature[0], w.funcID(f.ID), uint32(f.Control), w.declarePlain(spv.OpTypeFunction, 0, signature...))
	w.annotate(w.funcID(f.ID), &f.Annotations)
	for _, p := range f.Params {
		w.define(p, spv.OpFunctionParameter)
	}
	order := w.blockOrder()
	w.assignLabels(order)
	for _, b := range order {
		w.writeBlock(b)
	}
	w.code = append(w.code, w.unused...)
	w.code.add(spv.OpFunctionEnd)
}

// blockOrder is a reverse postorder in which a construct's blocks precede its continue block and its merge.
func (w *writer) blockOrder() []ir.Block {
	type visit struct {
		block ir.Block
		done  bool
	}
	order := make([]ir.Block, 0, len(w.blocks))
	for stack := []visit{{block: ir.Entry}}; len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if top.done {
			order = append(order, top.block)
		}
		if top.block == 0 || w.blocks[top.block].visited {
			continue
		}
		w.blocks[top.block].visited = true
		info := w.f.Block(top.block)
		stack = append(stack, visit{top.block, true})
		for _, s := range info.Succs {
			stack = append(stack, visit{block: s})
		}
		stack = append(stack, visit{block: info.Continue}, visit{block: info.Merge})
		w.blocks[info.Merge].isExit, w.blocks[info.Continue].isExit = true, true
	}
	slices.Reverse(order)
	return order
}

func (w *writer) assignLabels(order []ir.Block) {
	for i, b := range order {
		info, state := w.f.Block(b), &w.blocks[b]
		if len(info.Preds) == 1 && info.Preds[0] == order[i-1] && len(info.Phis) == 0 && !state.isExit && info.Construct != ir.Loop {
			before := w.f.Block(order[i-1])
			state.fused = before.Construct == ir.NoConstruct && len(before.Succs) == 1
		}
		if state.fused {
			state.label = w.blocks[order[i-1]].label
		} else {
			state.label = w.newID()
		}
	}
}

func (w *writer) writeBlock(b ir.Block) {
	info := w.f.Block(b)
	if state := w.blocks[b]; !state.fused {
		w.label, w.lines = state.label, lines{}
		w.code.add(spv.OpLabel, w.label)
	}
	var continueLabel id
	if info.Construct == ir.Loop {
		continueLabel = w.exitLabel(info.Continue, spv.OpBranch, w.label)
	}
	for _, phi := range info.Phis {
		w.phi(phi, info, continueLabel)
	}
	if b == ir.Entry {
		w.locals(info)
	}
	for _, v := range info.Insts {
		w.instruction(v)
	}
	if len(info.Succs) != 1 || !w.blocks[info.Succs[0]].fused {
		w.terminator(info, continueLabel)
	}
}

// exitLabel returns the label of a merge or continue block. Where there is none, it makes one of a single instruction.
func (w *writer) exitLabel(b ir.Block, op spv.Op, operands ...uint32) id {
	if b != 0 {
		return w.blocks[b].label
	}
	label := w.newID()
	w.unused.add(spv.OpLabel, label)
	w.unused.add(op, operands...)
	return label
}

func (w *writer) phi(phi ir.Value, info *ir.BlockInfo, continueLabel id) {
	w.locateEarly(w.f.Inst(phi).Pos)
	words := w.words[:0]
	for i, arg := range w.f.Args(phi) {
		if w.isSampledImage(arg) {
			w.fail(phi, "SPIR-V allows no choice between results of OpSampledImage")
		}
		words = append(words, w.valueID(arg), w.blocks[info.Preds[i]].label)
	}
	if info.Construct == ir.Loop && info.Continue == 0 {
		words = append(words, w.constID(w.m.Undef(w.f.Type(phi))), continueLabel)
	}
	w.words = words
	w.define(phi, spv.OpPhi, words...)
}

// locals declares the variables, which SPIR-V wants before all else.
func (w *writer) locals(entry *ir.BlockInfo) {
	for _, v := range entry.Insts {
		if w.f.Op(v) != ir.OpLocal {
			continue
		}
		w.locateEarly(w.f.Inst(v).Pos)
		if args := w.f.Args(v); len(args) == 1 && w.isInitializer(args[0]) {
			w.define(v, spv.OpVariable, uint32(spv.StorageClassFunction), w.valueID(args[0]))
		} else {
			w.define(v, spv.OpVariable, uint32(spv.StorageClassFunction))
		}
	}
	if w.f.Debug != 0 && w.hasDebugInfo() {
		w.debug(spv.DebugFunctionDefinition, w.constID(w.f.Debug), w.funcID(w.f.ID))
	}
}

// isInitializer reports whether OpVariable can name v.
func (w *writer) isInitializer(v ir.Value) bool {
	return w.f.Op(v) == ir.OpGlobal || w.f.Op(v) == ir.OpConst && w.m.Const(w.f.ConstOf(v)).Kind != ir.ConstUndef
}

func (w *writer) terminator(info *ir.BlockInfo, continueLabel id) {
	in := w.f.Inst(info.Term)
	if in.Op == ir.OpForeign {
		w.instruction(info.Term)
		return
	}
	w.locate(in.Pos)
	words := w.argIDs(info.Term)
	w.merge(&info.Header, continueLabel)
	op := spv.OpUnreachable
	switch in.Op {
	case ir.OpJump:
		op, words = spv.OpBranch, append(words, w.blocks[info.Succs[0]].label)
	case ir.OpBranch:
		op, words = spv.OpBranchConditional, append(words, w.blocks[info.Succs[0]].label, w.blocks[info.Succs[1]].label)
	case ir.OpSwitch:
		op, words = spv.OpSwitch, append(words, w.blocks[info.Succs[0]].label)
		for _, c := range info.Cases {
			words = append(appendNumber(words, w.f.Type(w.f.Arg(info.Term, 0)), c.Value), w.blocks[c.Target].label)
		}
	case ir.OpReturn:
		if op = spv.OpReturn; len(words) > 0 {
			op = spv.OpReturnValue
		}
	}
	w.code.add(op, words...)
}

func (w *writer) merge(h *ir.Header, continueLabel id) {
	if h.Construct == ir.NoConstruct {
		return
	}
	merge, control := w.exitLabel(h.Merge, spv.OpUnreachable), h.Control
	if len(control) == 0 {
		control = []uint32{0}
	}
	if h.Construct == ir.Loop {
		w.code.addLong(spv.OpLoopMerge, []uint32{merge, continueLabel}, control)
	} else {
		w.code.addLong(spv.OpSelectionMerge, []uint32{merge}, control)
	}
}
