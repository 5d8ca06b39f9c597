// The copying half of inlining. A block is cut at each call: the part before jumps
// to the copy, and each return of the copy jumps to the part after. If a return
// leaves a construct, the part before heads a selection that merges at the part after.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// inlineHost is a function whose calls are being replaced.
type inlineHost struct {
	*inliner
	blockCutter
	work   []inlineBlock
	locals []ir.Value

	// The copy in hand.
	callee *ir.Func
	site   debugCallSite
	values []ir.Value // by value of the callee
	blocks []ir.Block // by block of the callee
	args   []ir.Value
}

// inlineBlock is a block that has a call.
type inlineBlock struct {
	block      ir.Block
	inContinue bool
}

// expand inlines the calls of f, and the calls that this brings into it.
func (in *inliner) expand(f *ir.Func) error {
	c := &in.funcs[f.ID]
	if c.expanded || len(c.calls) == 0 {
		return nil
	}
	h := inlineHost{inliner: in, blockCutter: blockCutter{Builder: ir.Builder{Func: f}}}
	inContinue := inlineContinues(&unit{Func: f})
	for b := range f.Blocks() {
		h.enqueue(b, inContinue[b])
	}
	for i := 0; i < len(h.work); i++ { //nolint:intrange // copies add to the list
		if h.expandBlock(h.work[i]); in.room < 0 {
			return inlineTooLarge(f)
		}
	}
	h.renamePreds()
	declareLocals(f, h.locals)
	f.Prune() // what follows a call that never returns
	f.Sweep()
	c.expanded, c.shape = true, nil
	return nil
}

func (h *inlineHost) enqueue(b ir.Block, inContinue bool) {
	if slices.ContainsFunc(h.Block(b).Insts, func(v ir.Value) bool { return h.Op(v) == ir.OpCall }) {
		h.work = append(h.work, inlineBlock{b, inContinue})
	}
}

func (h *inlineHost) expandBlock(w inlineBlock) {
	h.refill(w.block, func(v ir.Value) {
		if h.Op(v) != ir.OpCall {
			h.Append(h.At, v)
			return
		}
		if h.fitArguments(v); h.stays(h.Func, v, w.inContinue) {
			h.Append(h.At, v)
			h.waiting = append(h.waiting, ir.FuncID(h.Imm(v)))
		} else {
			h.expandCall(v, w.inContinue)
		}
	})
}

func (h *inlineHost) expandCall(call ir.Value, inContinue bool) {
	h.callee, h.Source, h.changed = h.Callee(call), h.Inst(call).Source, true
	shape := h.shapeOf(h.callee)
	if h.room -= shape.size; h.room < 0 {
		return
	}
	h.site = newDebugCallSite(h.module, h.Source.Pos)
	h.values = append(h.values[:0], make([]ir.Value, h.callee.NumValues())...)
	for i, p := range h.callee.Params {
		h.values[p] = h.Arg(call, i)
		if h.callee.Flags(p)&ir.NonUniform != 0 && !h.handles.in(h.callee.Type(p)) {
			h.values[p] = h.Append(h.At, h.New(ir.Inst{Op: ir.OpCopy, Flags: ir.NonUniform, Type: h.callee.Type(p), Source: h.Source}, h.values[p]))
		}
	}
	var result ir.Value
	if entry := h.callee.Block(ir.Entry); h.isLeafBlock(entry) {
		h.copyInsts(entry, shape, h.At)
		result = h.resultOf(entry)
	} else {
		result = h.copyBlocks(shape, inContinue)
	}
	if result != 0 {
		replaceKeepingNonUniform(h.Func, call, result)
	}
	h.Remove(call)
}

// isLeafBlock reports whether entry is all of the callee, and calls nothing.
func (h *inlineHost) isLeafBlock(entry *ir.BlockInfo) bool {
	return h.callee.Op(entry.Term) == ir.OpReturn &&
		!slices.ContainsFunc(entry.Insts, func(v ir.Value) bool { return h.callee.Op(v) == ir.OpCall })
}

// resultOf returns the copy of what a block returns, or 0.
func (h *inlineHost) resultOf(info *ir.BlockInfo) ir.Value {
	if args := h.callee.Args(info.Term); len(args) > 0 {
		return h.value(args[0])
	}
	return 0
}

// copyBlocks copies the callee, leaves the builder in the block after it, and returns its result.
func (h *inlineHost) copyBlocks(shape *inlineShape, inContinue bool) ir.Value {
	h.blocks = append(h.blocks[:0], make([]ir.Block, h.callee.NumBlocks())...)
	for _, b := range shape.blocks {
		h.blocks[b] = h.NewBlock()
	}
	after := h.NewBlock()
	if shape.leaves {
		h.openSelection(after)
	}
	h.Jump(h.blocks[ir.Entry])
	var results []ir.Value
	for _, b := range shape.blocks {
		from := h.callee.Block(b)
		h.copyBlock(from, shape, h.blocks[b])
		if h.callee.Op(from.Term) == ir.OpReturn {
			results = append(results, h.resultOf(from))
			h.Terminate(h.blocks[b], h.New(ir.Inst{Op: ir.OpJump, Source: h.inst(from.Term).Source}), after)
		}
		h.enqueue(h.blocks[b], inContinue || shape.inContinue[b])
	}
	for _, b := range shape.blocks {
		for _, phi := range h.callee.Block(b).Phis {
			h.SetArgs(h.values[phi], h.argsOf(phi)...)
		}
	}
	h.At = after
	switch {
	case h.callee.Result == ir.Void:
		return 0
	case len(results) == 0:
		return unsetValue(h.Func, h.Options, h.callee.Result)
	case len(results) == 1:
		return results[0]
	}
	return h.Emit(ir.OpPhi, h.callee.Result, results...)
}

// copyBlock copies all of a block but a return and the arguments of its phis.
func (h *inlineHost) copyBlock(from *ir.BlockInfo, shape *inlineShape, b ir.Block) {
	to := h.Block(b)
	for _, phi := range from.Phis {
		h.values[phi] = h.Append(b, h.New(h.inst(phi)))
	}
	h.copyInsts(from, shape, b)
	for _, p := range from.Preds {
		to.Preds = append(to.Preds, h.blocks[p])
	}
	if h.callee.Op(from.Term) == ir.OpReturn {
		return
	}
	to.Term = h.New(h.inst(from.Term), h.argsOf(from.Term)...)
	h.SetBlockOf(to.Term, b)
	to.Succs, to.Cases, to.Header = slices.Clone(from.Succs), slices.Clone(from.Cases), from.Header
	to.Merge, to.Continue = h.blocks[from.Merge], h.blocks[from.Continue]
	for i, s := range to.Succs {
		to.Succs[i] = h.blocks[s]
	}
	for i, c := range to.Cases {
		to.Cases[i].Target = h.blocks[c.Target]
	}
}

func (h *inlineHost) copyInsts(from *ir.BlockInfo, shape *inlineShape, b ir.Block) {
	to := h.Block(b)
	to.Insts = slices.Grow(to.Insts, len(from.Insts))
	for _, v := range from.Insts {
		switch op := h.callee.Op(v); {
		case op == ir.OpLocal:
			h.copyLocal(v, shape.resets[v], b)
		case op == ir.OpForeign && isDebugInfo(h.module.Foreign(h.callee.Imm(v)), spv.DebugFunctionDefinition):
		default:
			h.values[v] = h.Append(b, h.New(h.inst(v), h.argsOf(v)...))
		}
	}
}

// copyLocal declares a local of the callee in the host, and gives it its first value in block b.
func (h *inlineHost) copyLocal(v ir.Value, reset bool, b ir.Block) {
	in := h.inst(v)
	h.values[v] = h.New(in)
	h.locals = append(h.locals, h.values[v])
	var first ir.Value
	switch t := h.module.Elem(in.Type); {
	case !reset:
		return
	case len(h.callee.Args(v)) > 0:
		first = h.value(h.callee.Arg(v, 0))
	case h.Target == TargetSPIRV && h.foreigns.in(t): // a ray query, for one, cannot be stored to
		return
	default:
		first = unsetValue(h.Func, h.Options, t)
	}
	h.Append(b, h.New(ir.Inst{Op: ir.OpStore, Source: in.Source}, h.values[v], first))
}

func (h *inlineHost) inst(v ir.Value) ir.Inst {
	in := h.callee.Inst(v)
	in.Pos = h.site.move(in.Pos)
	return in
}

func (h *inlineHost) value(v ir.Value) ir.Value {
	if h.values[v] == 0 {
		if g := h.callee.GlobalOf(v); g != 0 {
			h.values[v] = h.Global(g)
		} else {
			h.values[v] = h.Const(h.callee.ConstOf(v))
		}
	}
	return h.values[v]
}

// argsOf returns the copies of the arguments of v, in a slice that the next call reuses.
func (h *inlineHost) argsOf(v ir.Value) []ir.Value {
	h.args = h.args[:0]
	for _, arg := range h.callee.Args(v) {
		h.args = append(h.args, h.value(arg))
	}
	return h.args
}
