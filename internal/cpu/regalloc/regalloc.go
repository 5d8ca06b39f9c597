// Package regalloc gives each value of a machine function a register or a spill slot.
//
// In SSA form, a function that never has more values in registers than there are
// registers can be coloured in one walk down the dominator tree. So spilling is
// settled first, and no later step goes back on it.
//
//  1. Liveness (live.go) lists, for each block, the values that are live at its
//     start and how far away their next uses are. Leaving a loop, passing a barrier
//     and entering a cold block each count as a long way.
//  2. The spiller (spill.go, enter.go) follows Braun and Hack, "Register Spilling
//     and Live-Range Splitting for SSA-Form Programs" (2009). It walks the blocks
//     with the set of values that are in registers, and makes room by evicting the
//     one whose next use is furthest for what the eviction costs. A join starts with
//     what its hot predecessors hold, and a loop with what it uses. It only places
//     stores and reloads.
//  3. Each reload is a new name for its value. SSA repair (repair.go) has package ssa
//     find the name that reaches each use, and put phis where different names meet.
//  4. A live value that is in no register is in its slot. To make that so (store.go),
//     it is stored after its definition, unless it is cheaper to do so where it is
//     evicted: in cold blocks, or outside the loop that defines it. A floating value
//     is never stored, since its home serves as a slot.
//  5. Slots (slots.go) are shared by a spilled phi and its arguments where they do
//     not interfere, and by values whose lives do not overlap.
//  6. Colouring (colour.go) picks for each name the register of the phi that it flows
//     into, or else that of a dying argument, or else one that no phi is waiting for.
//  7. Each edge (edges.go) gets one parallel copy for its phis, reloads and stores,
//     which is then put in sequence.
//
// Each class of registers (file.go) is counted and coloured by itself, and all share the slots.
// The checker (check.go) shares no analysis with any of these.
package regalloc

import (
	"fmt"

	"github.com/weft/weft/internal/cpu/mir"
)

// Where is the kind of a place.
type Where uint8

// The kinds of place.
const (
	Home Where = iota // of a floating value; also what an instruction without a result has
	InReg
	InSlot
)

// Place is where a value is for all of its life.
type Place struct {
	Where  Where
	Reg    Reg
	Offset int32 // of a slot, in bytes from the first; a multiple of its size
}

// Allocation is the result for one function.
type Allocation struct {
	Places    []Place // by value
	SlotBytes int32   // a whole number of vector registers
}

// Allocate rewrites f, which has been swept, so that it can be encoded one
// instruction at a time with its phis ignored. It adds [mir.Move] instructions,
// and blocks on edges. If check is set, it proves the result right or fails.
//
// Afterwards an argument stands only for a place, which several moves may write,
// so f must not be swept again.
func Allocate(f *mir.Func, registers File, check bool) (*Allocation, error) {
	var before *original
	if check {
		before = snapshot(f)
	}
	a, err := newAllocator(f, registers)
	if err != nil {
		return nil, fmt.Errorf("register allocation: %w", err)
	}
	a.findLiveness()
	if err := a.spill(); err != nil {
		return nil, fmt.Errorf("register allocation: %w", err)
	}
	a.repair()
	a.demotePhis()
	a.assignSlots()
	a.placeStores()
	a.colour()
	a.resolveEdges()
	result := &Allocation{Places: a.places, SlotBytes: registers.wholeVectors(a.slotBytes)}
	if check {
		if err := before.check(f, registers, result); err != nil {
			return nil, fmt.Errorf("wrong register allocation: %w", err)
		}
	}
	return result, nil
}
