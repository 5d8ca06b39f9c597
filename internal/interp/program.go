// Package interp is the reference interpreter: the meaning that every pass and
// every back end must keep. It shares nothing with them but the op table.
//
// A module has no recursion, so each value and each local variable has one fixed
// place in an invocation, flattened to [ir.Leaf]. Whatever lies outside the
// invocation is reached a scalar at a time through a [Memory].
//
// The invocations of a workgroup run one after another, in order of local index,
// up to each barrier. One that has ended holds up no barrier. See schedule.go for
// how a subgroup stays together.
//
// [New] prepares a compute kernel to run on buffers. [NewProbe] prepares a shader
// of any stage to run in a [World] that the caller makes up.
package interp

import (
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// The interpreter's own limits, in leaves of 16 bytes.
const (
	maxValueLeaves = 1 << 23 // the values of an invocation; the constants
	maxLiveLeaves  = 1 << 28 // all invocations that exist at once in a run
)

// code is an entry point and all that it calls, decoded. Running never changes it.
type code struct {
	module     *ir.Module
	steps      []step
	constants  []ir.Leaf
	regions    []region
	steppable  map[ir.Type]bool // what the pointers that are stepped or compared point to
	privates   []move           // from the constants to an invocation's cells, as it starts
	numValues  uint32           // leaves
	numCells   uint32
	blockBytes uint64 // of the largest shared block
}

// step is an instruction with its operands located.
type step struct {
	ir.Inst
	fn    *ir.Func
	value ir.Value
	cost  int // about the leaves that it touches
	out   operand
	args  []operand
	edges []edge       // of a terminator, by successor; of a call, the one to the callee
	cases []switchCase // of a switch
	cell  uint32       // where a local variable starts

	effects ir.Effects
	foreign *ir.Foreign
	compute func(*machine, *invocation, *step) // a foreign instruction that needs one invocation
	combine func(*tangle)                      // one that needs those of a subgroup
}

// operand is a run of leaves among an invocation's values, or among the constants.
type operand struct {
	typ      ir.Type
	at, size uint32
	constant bool
}

// edge is a transfer of control, with the phis or the parameters that it sets.
type edge struct {
	target  int
	loopEnd int // if the target heads a loop, the first step after the loop; else 0
	moves   []move
}

type move struct {
	to   uint32
	from operand
}

type switchCase struct {
	value uint64
	edge  int
}

// Program is a compute kernel that is ready to run.
type Program struct {
	// CheckBounds makes a fault of every load, store and atomic that is out of bounds. Set it before any run.
	CheckBounds bool

	*code
	exact       bool // it runs only the invocations of a dispatch's size
	cooperates  bool // invocations wait for each other
	size        [3]uint32
	invocations int // in a workgroup
	maxThreads  int
}

// New prepares an entry point of a verified, specialized module, which must not
// change afterwards. It refuses whatever the entry point reaches and cannot run.
func New(m *ir.Module, e *ir.EntryPoint) (*Program, error) {
	f := m.Func(e.Func)
	if e.Model != spv.ExecutionModelGLCompute {
		return nil, f.Errorf(0, "entry point %s is a %v shader, and only compute shaders run", e.Name, e.Model)
	}
	if _, err := m.FloatControls(e); err != nil {
		return nil, err
	}
	size, known := m.LocalSize(e)
	if !known {
		return nil, f.Errorf(0, "entry point %s has no fixed workgroup size", e.Name)
	}
	count := min(uint64(size[0])*uint64(size[1]), launch.MaxInvocations+1) * uint64(size[2])
	if count == 0 || count > launch.MaxInvocations {
		return nil, f.Errorf(0, "a workgroup of %d by %d by %d is not between 1 and %d invocations",
			size[0], size[1], size[2], launch.MaxInvocations)
	}
	c, err := decode(m, f, false)
	if err != nil {
		return nil, err
	}
	live := min(count, launch.SubgroupSize)
	if slices.ContainsFunc(c.steps, func(s step) bool { return s.Op == ir.OpBarrier }) {
		live = count
	}
	leaves := live * (uint64(c.numValues) + uint64(c.numCells) + 1)
	if leaves > maxLiveLeaves {
		return nil, f.Errorf(0, "a workgroup holds %d scalars, and the interpreter's limit is %d", leaves, maxLiveLeaves)
	}
	return &Program{
		code: c, size: size, invocations: int(count), maxThreads: int(maxLiveLeaves / leaves), exact: !m.RunsWholeGroups(e),
		cooperates: slices.ContainsFunc(c.steps, func(s step) bool { return s.Op == ir.OpBarrier || s.combine != nil }),
	}, nil
}
