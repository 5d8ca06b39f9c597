package cpu

// The runtime's side of checks: finding the lowest invocation that failed one.

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// patience is how many budgets one chunk may use up once a fault is known. An
// invocation that has faulted may be in a loop that its panic would have ended.
const patience = 1 << 12

// errMoot stops a worker whose invocations no longer matter.
var errMoot = errors.New("a lower invocation has faulted")

// sitesOf describes each check of a lowered function, by its value.
func sitesOf(f *ir.Func) map[uint32]launch.Fault {
	sites := map[uint32]launch.Fault{}
	for _, info := range f.Blocks() {
		for _, v := range info.Insts {
			if in := f.Inst(v); in.Op == ir.OpCheck {
				at := f.Module.Position(in.Pos)
				sites[uint32(v)] = launch.Fault{Kind: launch.FaultKind(in.Imm), File: at.File, Line: at.Line, Column: at.Column, Word: in.Offset}
			}
		}
	}
	return sites
}

// maySpin reports whether a lowered function has an atomic in a loop, besides the one over chunks.
func maySpin(f *ir.Func, loops *cfg.Loops) bool {
	for b, info := range f.Blocks() {
		if loops.Depth(loops.Of(b)) > 1 && slices.ContainsFunc(info.Insts, func(v ir.Value) bool { return f.Op(v) == ir.OpAtomicAt }) {
			return true
		}
	}
	return false
}

// invocationAt returns the global id of a lane of the chunk at a position.
func (w *worker) invocationAt(position, y, z uint32, lane, width int) [3]uint32 {
	id := [3]uint32{position, y, z}
	if !w.layout.Cooperates {
		return [3]uint32{position + uint32(lane%width), y + uint32(lane/width), z}
	}
	for axis, size := range w.layout.LocalSize {
		id[axis] = id[axis]*size + frame.LocalID(w.layout.LocalSize, frame.LocalX+frame.Input(axis), lane)
	}
	return id
}

// takeReport records the lowest lane of a check that failed.
func (w *worker) takeReport(v *version) {
	h := w.header
	for lane := range v.Lanes() {
		vector, i := &h.Report.Vectors[lane/mir.Lanes], lane%mir.Lanes
		if vector.Failed[i] == 0 {
			continue
		}
		fault := w.sites[h.Report.Site]
		fault.Invocation = w.invocationAt(h.Position, h.Inputs[frame.Y], h.Inputs[frame.Z], int(h.Report.First)+lane, v.Width())
		fault.A, fault.B = uint32(vector.A[i]), uint32(vector.B[i])
		w.team.record(fault)
		break
	}
	h.Report.Site = 0
}

func (t *team) record(fault launch.Fault) {
	for lowest := t.fault.Load(); fault.Before(lowest); lowest = t.fault.Load() {
		kept := fault
		t.fault.CompareAndSwap(lowest, &kept)
	}
}

// isMoot reports whether the worker is past a fault, or stuck after one. It is
// asked once a budget, and the chunks that it has yet to run start at ever higher ids.
func (w *worker) isMoot() bool {
	fault := w.team.fault.Load()
	if fault == nil {
		return false
	}
	here := launch.Fault{Invocation: w.invocationAt(w.header.Position, w.strip.y, w.strip.z, 0, 1)}
	if w.stuck++; here.Invocation != w.stuckAt {
		w.stuck, w.stuckAt = 0, here.Invocation
	}
	// A worker that is paused in a chunk may hold a lock that a lower invocation waits for, so it ends its call first.
	w.leaving = fault.Before(&here)
	return w.leaving && !w.spins || w.stuck > patience
}
