package interp

// Subgroup operations. Reading from an invocation that is not there gives zero,
// and arithmetic combines in the order that [ir.Combination] gives.

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

// tangle is the invocations of a subgroup that do one step together, in order.
type tangle struct {
	*machine
	step    *step
	members []*invocation
}

func (in *invocation) lane() uint64 { return uint64(in.index % launch.SubgroupSize) }

// subgroupStep is a subgroup operation as a tangle runs it.
type subgroupStep struct {
	*tangle
	ir.Subgroup
}

// subgroupInstruction returns what runs a subgroup operation, or nil if s is none or has the wrong types.
func subgroupInstruction(s *step) func(*tangle) {
	operation, found := s.fn.SubgroupOf(s.value)
	if !found {
		return nil
	}
	return func(t *tangle) {
		for _, in := range t.members {
			subgroupStep{t, operation}.run(in)
		}
	}
}

// run sets the result of one member.
func (t subgroupStep) run(in *invocation) {
	switch t.Kind {
	case ir.SubgroupElect:
		t.give(in, truth(in == t.members[0]), false)
	case ir.SubgroupBallot:
		lanes, undefined := t.ballot(func(other *invocation) bool { return t.arg(other, 0)[0].Word != 0 })
		t.give(in, lanes, undefined)
	case ir.SubgroupAllEqual:
		lanes, undefined := t.ballot(func(other *invocation) bool { return !t.agree(t.members[0], other) })
		t.give(in, truth(lanes == 0), undefined)
	case ir.SubgroupPartition: // a NaN is alone in its part
		lanes, undefined := t.ballot(func(other *invocation) bool { return other == in || t.agree(in, other) })
		t.give(in, lanes, undefined)
	case ir.SubgroupCombine:
		t.combine(in)
	case ir.SubgroupInverseBallot, ir.SubgroupBitExtract, ir.SubgroupBitCount, ir.SubgroupFindLSB, ir.SubgroupFindMSB:
		t.readBallot(in)
	default:
		t.exchange(in)
	}
}

// arg returns one of the arguments that the kind lists.
func (t subgroupStep) arg(in *invocation, i int) []ir.Leaf {
	return t.leaves(in, t.step.args[t.First+i])
}

// give sets an invocation's result to a number, with zero in any further components.
func (t *tangle) give(in *invocation, word uint64, undefined bool) {
	scalar, out := t.module.ScalarOf(t.step.Type), t.leaves(in, t.step.out)
	for i := range out {
		out[i], word = ir.Leaf{Type: scalar, Undefined: undefined, Word: word & scalar.Mask()}, 0
	}
}

// member returns the member in a lane, or nil.
func (t *tangle) member(lane uint64) *invocation {
	for _, in := range t.members {
		if in.lane() == lane {
			return in
		}
	}
	return nil
}

// ballot returns the lanes that pass a test of their first argument.
func (t subgroupStep) ballot(test func(*invocation) bool) (lanes uint64, undefined bool) {
	for _, in := range t.members {
		lanes |= truth(test(in)) << in.lane()
		undefined = undefined || slices.ContainsFunc(t.arg(in, 0), func(l ir.Leaf) bool { return l.Undefined })
	}
	return lanes, undefined
}

func (t subgroupStep) agree(a, b *invocation) bool {
	return slices.EqualFunc(t.arg(a, 0), t.arg(b, 0), func(x, y ir.Leaf) bool {
		if x.Type.IsFloat() {
			return ir.OpFEq.Eval(ir.Bool, x.Type, x.Word, y.Word, 0) != 0
		}
		return x.Word == y.Word
	})
}

func (t subgroupStep) readBallot(in *invocation) {
	ballot := t.arg(in, 0)[0]
	set, undefined := ballot.Word&(1<<launch.SubgroupSize-1), ballot.Undefined
	var result uint64
	switch t.Kind {
	case ir.SubgroupInverseBallot:
		result = set >> in.lane() & 1
	case ir.SubgroupBitExtract:
		index := t.arg(in, 1)[0]
		result, undefined = set>>index.Word&1, undefined || index.Undefined
	case ir.SubgroupFindLSB:
		result = uint64(bits.Len64(set&-set) - 1)
	case ir.SubgroupFindMSB:
		result = uint64(bits.Len64(set) - 1)
	default:
		result = uint64(bits.OnesCount64(set & t.lanesFor(in)))
	}
	t.give(in, result, undefined)
}

// lanesFor returns the lanes that count towards an invocation's result.
func (t subgroupStep) lanesFor(in *invocation) uint64 {
	size := uint64(t.Cluster)
	from := in.lane() / size * size
	to := [...]uint64{ir.NoScan: from + size, ir.InclusiveScan: in.lane() + 1, ir.ExclusiveScan: in.lane()}[t.Scan]
	return 1<<to - 1<<from
}

// exchange gives an invocation the value of another. It stays defined where that
// one is not there: no pass can know that, so none can choose another value.
func (t subgroupStep) exchange(in *invocation) {
	source, undefined := t.sourceLane(in)
	t.give(in, 0, false)
	if other := t.member(source); other != nil {
		copy(t.leaves(in, t.step.out), t.arg(other, 0))
	}
	if undefined {
		markUndefined(t.leaves(in, t.step.out))
	}
}

func (t subgroupStep) sourceLane(in *invocation) (source uint64, undefined bool) {
	if t.Kind == ir.SubgroupReadFirst {
		return t.members[0].lane(), false
	}
	lane, operand := in.lane(), t.arg(in, 1)[0]
	switch source = min(operand.Word, launch.SubgroupSize); t.Kind {
	case ir.SubgroupShuffleXor:
		source ^= lane
	case ir.SubgroupShuffleUp:
		source = lane - source
	case ir.SubgroupShuffleDown:
		source += lane
	case ir.SubgroupRotate:
		size := uint64(t.Cluster)
		source = lane/size*size + (lane+operand.Word)%size
	case ir.SubgroupQuadBroadcast:
		if source += lane &^ 3; operand.Word > 3 {
			source = launch.SubgroupSize
		}
	case ir.SubgroupQuadSwap:
		source = lane ^ (source + 1)
	}
	return source, operand.Undefined
}

func (t subgroupStep) combine(in *invocation) {
	scalar, out := t.module.ScalarOf(t.step.Type), t.leaves(in, t.step.out)
	lanes, undefined := t.lanesFor(in), false
	if t.Partitioned {
		lanes, undefined = lanes&t.arg(in, 1)[0].Word, t.arg(in, 1)[0].Undefined
	}
	for i := range out {
		var tree [launch.SubgroupSize]ir.Leaf // a leaf without a type is left out
		for _, other := range t.members {
			if lanes>>other.lane()&1 != 0 {
				tree[other.lane()] = t.arg(other, 0)[i]
			}
		}
		for width := 1; width < len(tree); width *= 2 {
			for low := 0; low < len(tree); low += 2 * width {
				if high := tree[low+width]; tree[low].Type == ir.Void {
					tree[low] = high
				} else if high.Type != ir.Void {
					tree[low] = t.combineLeaves(t.Op, tree[low], high)
				}
			}
		}
		if out[i] = tree[0]; out[i].Type == ir.Void {
			out[i] = ir.Leaf{Type: scalar, Word: t.Identity(scalar)}
		}
	}
	if undefined {
		markUndefined(out)
	}
}
