// The hoist pass moves what a loop computes the same way every time to the block
// before the outermost loop in which it does not change. Blocks are visited with
// definitions before uses, so one sweep moves whole expressions.

package opt

import (
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// hoistCare is how certain an instruction must be to run, for it to leave a loop.
type hoistCare uint8

const (
	hoistAnyway    hoistCare = iota
	hoistIfUsual             // it runs in every round that is completed
	hoistIfCertain           // it runs whenever the loop is entered
	hoistNever
)

type hoistLoop struct {
	// Those blocks that dominate last[care] run as often as care asks. It is 0 if none does.
	last [hoistNever]ir.Block
	// depth[care] is the least depth that such a block's instructions may move to.
	depth     [hoistNever]int
	effects   ir.Effects       // of all its instructions
	writes    analysis.Regions // known once there is a memory
	preheader ir.Block
}

type hoister struct {
	*unit
	nest    *cfg.Loops
	info    []hoistLoop
	open    []cfg.Loop       // the loops around the current block, outermost first
	placeOf []int32          // by block: its place in the order of nest
	fronted []ir.Block       // by block: the new preheader that now stands before it
	memory  *analysis.Memory // made for the first load that might move
	changed change
}

func hoist(u *unit) change {
	if !u.hasLoop() || u.Loops().Len() == 1 {
		return unchanged
	}
	h := hoister{unit: u, nest: u.Loops(), info: make([]hoistLoop, u.Loops().Len()), placeOf: make([]int32, u.NumBlocks())}
	h.survey()
	for _, b := range h.nest.Order() {
		l := h.nest.Of(b)
		if h.nest.IsHeader(b) {
			h.open = append(h.open[:h.nest.Depth(l)-1], l)
		}
		if h.open = h.open[:h.nest.Depth(l)]; l != 0 {
			info := u.Block(b)
			info.Insts = slices.DeleteFunc(info.Insts, func(v ir.Value) bool { return h.move(v, b) })
		}
	}
	h.renameMerges()
	return h.changed
}

func (h *hoister) survey() {
	dom := h.Dominators()
	for i, b := range h.nest.Order() {
		h.placeOf[b] = int32(i)
		l := h.nest.Of(b)
		if l == 0 {
			continue
		}
		for _, v := range h.Block(b).Insts {
			if h.Op(v) != ir.OpCheck { // the invocation goes on
				h.info[l].effects |= h.Effects(v)
			}
		}
		for _, s := range h.Succs(b) {
			left := l
			for ; !h.nest.Contains(left, s); left = h.nest.Parent(left) {
				h.info[left].last[hoistIfCertain] = dom.Common(h.info[left].last[hoistIfCertain], b)
			}
			if last := &h.info[left].last; h.nest.Header(left) == s {
				last[hoistIfUsual], last[hoistIfCertain] = b, dom.Common(last[hoistIfCertain], b)
			}
		}
	}
	for l := cfg.Loop(len(h.info) - 1); l > 0; l-- {
		h.info[h.nest.Parent(l)].effects |= h.info[l].effects
		if h.info[l].effects&ir.MayFail != 0 {
			h.info[l].last[hoistIfCertain] = 0
		}
	}
	for l := cfg.Loop(1); int(l) < len(h.info); l++ {
		for care := hoistIfUsual; care < hoistNever; care++ {
			h.info[l].depth[care] = h.leastDepth(h.nest.Header(l), h.nest.Parent(l), care)
		}
	}
}

// leastDepth says how far out an instruction of block b, in loop l, may move.
func (h *hoister) leastDepth(b ir.Block, l cfg.Loop, care hoistCare) int {
	if care == hoistAnyway || l == 0 || h.Dominators().Dominates(b, h.info[l].last[care]) {
		return h.info[l].depth[care]
	}
	return h.nest.Depth(l)
}

// move takes v out of as many loops as it can, and reports whether that is any.
func (h *hoister) move(v ir.Value, from ir.Block) bool {
	latest := int32(0)
	for _, a := range h.Args(v) {
		latest = max(latest, h.placeOf[h.BlockOf(a)])
	}
	depth, _ := slices.BinarySearchFunc(h.open, latest+1, func(l cfg.Loop, place int32) int {
		return int(h.placeOf[h.nest.Header(l)] - place)
	})
	if depth == len(h.open) {
		return false
	}
	care := h.care(v)
	if care == hoistNever {
		return false
	}
	depth = max(depth, h.leastDepth(from, h.nest.Of(from), care))
	for ; depth < len(h.open); depth++ {
		if l := h.open[depth]; h.Effects(v) == 0 || !h.mayOverwrite(l, v) {
			if to := h.preheader(l); to != 0 {
				h.Append(to, v)
				h.changed = max(h.changed, changedValues)
				return true
			}
		}
	}
	return false
}

func (h *hoister) care(v ir.Value) hoistCare {
	op, effects := h.Op(v), h.Effects(v)
	switch {
	case h.Module.Kind(h.Type(v)) == ir.KindForeign: // a sampled image must be used in its own block
		return hoistNever
	case op == ir.OpLoad && effects == ir.Reads && h.Target == TargetCPU:
		return hoistIfUsual
	case op == ir.OpLoad && effects == ir.Reads:
		return hoistIfCertain
	case op == ir.OpLoadAt && effects == ir.Reads && h.Address(v).Space != ir.SpaceBuffer:
		// A branch may be all that keeps it in bounds. A buffer may change while the loop waits for that.
		return hoistIfCertain
	case effects != 0:
		return hoistNever
	case op == ir.OpForeign, h.Target == TargetSPIRV && h.mayBeUndefined(v):
		return hoistIfCertain
	case h.Target == TargetSPIRV, isCostlyToHoist(op):
		return hoistIfUsual
	}
	return hoistAnyway
}

// mayOverwrite reports whether a load may give something else from one round of l to the next.
func (h *hoister) mayOverwrite(l cfg.Loop, load ir.Value) bool {
	if h.memory == nil {
		h.memory = &h.work().memory
		h.memory.Reset(h.Func)
		for _, b := range h.nest.Order() {
			if in := h.nest.Of(b); in != 0 && h.info[in].effects != 0 {
				for _, v := range h.Block(b).Insts {
					_, writes := h.memory.Touches(v)
					h.info[in].writes |= writes
				}
			}
		}
		for in := cfg.Loop(len(h.info) - 1); in > 0; in-- {
			h.info[h.nest.Parent(in)].writes |= h.info[in].writes
		}
	}
	reads, _ := h.memory.Touches(load)
	return !h.memory.IsPlain(load) || reads&h.info[l].writes != 0
}

// mayBeUndefined reports whether, in SPIR-V, merely running v can be an error.
func (h *hoister) mayBeUndefined(v ir.Value) bool {
	switch args := h.Args(v); h.Op(v) {
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem, ir.OpSMod:
		divisor, known := h.ScalarBits(args[1])
		return !known || divisor == 0 || divisor == h.Type(args[1]).Mask()
	case ir.OpAccess, ir.OpExtractDynamic, ir.OpInsertDynamic, ir.OpFToU, ir.OpFToS, ir.OpFRem, ir.OpFMod:
		return true
	}
	return h.Flags(v)&(ir.NoSignedWrap|ir.NoUnsignedWrap) != 0
}

func isCostlyToHoist(op ir.Op) bool {
	switch op {
	case ir.OpUDiv, ir.OpURem, ir.OpSDiv, ir.OpSRem, ir.OpSMod, ir.OpFDiv, ir.OpSqrt, ir.OpInverseSqrt,
		ir.OpFRem, ir.OpFMod, ir.OpSmoothStep:
		return true
	}
	return op.Info().Math != nil || op >= ir.OpLength && op <= ir.OpMatrixInverse
}

// preheader returns a block that leads to l alone and is the only way in. It is
// 0 if there is none and size matters.
func (h *hoister) preheader(l cfg.Loop) ir.Block {
	if h.info[l].preheader != 0 {
		return h.info[l].preheader
	}
	header := h.nest.Header(l)
	preds := h.Preds(header)
	back := slices.IndexFunc(preds, func(p ir.Block) bool { return h.nest.Contains(l, p) })
	if len(preds) == 2 && len(h.Succs(preds[1-back])) == 1 {
		h.info[l].preheader = preds[1-back]
	} else if !h.Size {
		h.info[l].preheader = h.newPreheader(header, back)
	}
	return h.info[l].preheader
}

func (h *hoister) newPreheader(header ir.Block, back int) ir.Block {
	if h.fronted == nil {
		h.fronted = make([]ir.Block, h.NumBlocks())
	}
	info, front := h.Block(header), h.NewBlock()
	latch := info.Preds[back]
	h.fronted[header], h.placeOf, h.changed = front, append(h.placeOf, h.placeOf[header]-1), changedFlow
	h.Block(front).Preds = slices.Delete(slices.Clone(info.Preds), back, back+1)
	for _, p := range h.Preds(front) {
		h.Retarget(p, header, front)
	}
	for _, phi := range info.Phis {
		h.SetArgs(phi, h.Arg(phi, back), h.entering(phi, back, front))
	}
	info.Preds = append(info.Preds[:0], latch)
	builder := ir.Builder{Func: h.Func, At: front, Source: h.Inst(info.Term).Source}
	builder.Jump(header)
	return front
}

// renameMerges hands each new preheader the roles that its loop's header had for other constructs.
func (h *hoister) renameMerges() {
	if h.fronted == nil {
		return
	}
	for b, info := range h.Blocks() {
		if front := h.fronted[info.Merge]; front != 0 {
			info.Merge = front
		}
		if front := h.fronted[info.Continue]; front != 0 && info.Continue != b {
			info.Continue = front
		}
	}
}
