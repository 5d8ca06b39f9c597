package lower

// Subgroup operations become three ops on words: a ballot, a read of another lane,
// and a reduction or scan. All else is arithmetic that each invocation does by
// itself. Nothing here relies on what a lane that is switched off computes, so the
// optimizer may go on seeing one invocation.

import (
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
)

const everyLane = 1<<launch.SubgroupSize - 1

func (l *lowering) subgroupOperation(v ir.Value) {
	s, _ := l.source.SubgroupOf(v)
	var args [2][]ir.Leaf
	for i, a := range l.source.Args(v)[s.First:] {
		if i < len(args) {
			args[i] = l.leavesOf(a)
		}
	}
	out := l.newLeaves(l.source.Type(v))
	if l.leaves[v] = out; l.err != nil {
		return
	}
	l.With |= ir.NoContraction // a NaN stands for a lane that is left out
	switch {
	case s.Kind == ir.SubgroupCombine:
		lanes := l.lanesFor(s.Combination)
		if s.Partitioned {
			lanes = l.integer(ir.OpAnd, lanes, ir.Value(args[1][0].Word))
		}
		for i, x := range args[0] {
			out[i] = l.combineLanes(s, x, lanes)
		}
	case s.Kind >= ir.SubgroupReadFirst:
		source := l.sourceLane(s, args[1])
		for i, x := range args[0] {
			out[i] = l.readLane(x, source)
		}
	default:
		word := l.vote(s, args)
		for i, leaf := range out {
			if out[i].Word = uint64(word); leaf.Type.IsInt() {
				out[i] = l.convert(ir.OpSConvert, leaf.Type, ir.Leaf{Type: ir.I32, Word: uint64(word)})
			}
			word = l.word(0)
		}
	}
}

// choose picks one of two leaves.
func (l *lowering) choose(cond ir.Value, yes, no ir.Leaf) ir.Leaf {
	return l.machine().Apply(ir.OpSelect, yes.Type, ir.Leaf{Type: ir.Bool, Word: uint64(cond)}, yes, no)
}

func (l *lowering) ownLane() ir.Value { return l.input(frame.Lane, launch.SubgroupSize-1) }

func (l *lowering) ballot(cond ir.Value) ir.Value {
	return l.withWord(ir.OpAnd, l.Emit(ir.OpBallot, ir.U32, cond), everyLane) // which tells ranges how small it is
}

func (l *lowering) activeLanes() ir.Value { return l.ballot(l.constant(ir.Bool, 1)) }

// hasLane tests a bit of a ballot.
func (l *lowering) hasLane(lanes, lane ir.Value) ir.Value {
	return l.op(ir.OpINe, ir.Bool, l.integer(ir.OpAnd, lanes, l.integer(ir.OpShl, l.word(1), lane)), l.word(0))
}

func (l *lowering) hasNoLane(lanes ir.Value) ir.Value {
	return l.op(ir.OpIEq, ir.Bool, lanes, l.word(0))
}

// countLanes spreads the eight bits of a ballot over the nibbles of a word, and sums those.
func (l *lowering) countLanes(lanes ir.Value) ir.Value {
	const nibbles = 0x11111111
	spread := l.withWord(ir.OpAnd, l.withWord(ir.OpLShr, l.withWord(ir.OpIMul, lanes, 0x08040201), 3), nibbles)
	return l.withWord(ir.OpLShr, l.withWord(ir.OpIMul, spread, nibbles), 28)
}

// lowestLane needs a ballot that is not empty.
func (l *lowering) lowestLane(lanes ir.Value) ir.Value {
	below := l.integer(ir.OpAnd, l.withWord(ir.OpISub, lanes, 1), l.op(ir.OpNot, ir.U32, lanes))
	return l.withWord(ir.OpAnd, l.countLanes(below), launch.SubgroupSize-1)
}

// lanesFor returns a ballot of the lanes that count towards this one's result, if they are active.
func (l *lowering) lanesFor(c ir.Combination) ir.Value {
	switch {
	case c.Scan == ir.InclusiveScan:
		return l.withWord(ir.OpISub, l.integer(ir.OpShl, l.word(2), l.ownLane()), 1)
	case c.Scan == ir.ExclusiveScan:
		return l.withWord(ir.OpISub, l.integer(ir.OpShl, l.word(1), l.ownLane()), 1)
	case c.Cluster < launch.SubgroupSize:
		return l.integer(ir.OpShl, l.word(1<<c.Cluster-1), l.withWord(ir.OpAnd, l.ownLane(), -uint32(c.Cluster)))
	}
	return l.word(everyLane)
}

// vote lowers an operation whose result is one word or one boolean.
func (l *lowering) vote(s ir.Subgroup, args [2][]ir.Leaf) ir.Value {
	switch s.Kind {
	case ir.SubgroupElect:
		active := l.activeLanes()
		return l.hasLane(l.integer(ir.OpAnd, active, l.op(ir.OpINeg, ir.U32, active)), l.ownLane())
	case ir.SubgroupBallot:
		return l.ballot(ir.Value(args[0][0].Word))
	case ir.SubgroupAllEqual:
		return l.hasNoLane(l.ballot(l.op(ir.OpNot, ir.Bool, l.agrees(args[0], l.lowestLane(l.activeLanes())))))
	case ir.SubgroupPartition:
		lanes := l.integer(ir.OpShl, l.word(1), l.ownLane())
		for lane := range uint32(launch.SubgroupSize) {
			lanes = l.integer(ir.OpOr, lanes, l.op(ir.OpSelect, ir.U32, l.agrees(args[0], l.word(lane)), l.word(1<<lane), l.word(0)))
		}
		return l.integer(ir.OpAnd, lanes, l.activeLanes())
	}
	lanes := l.withWord(ir.OpAnd, ir.Value(args[0][0].Word), everyLane)
	switch s.Kind {
	case ir.SubgroupInverseBallot:
		return l.hasLane(lanes, l.ownLane())
	case ir.SubgroupBitExtract:
		return l.hasLane(lanes, l.laneNumber(args[1][0]))
	case ir.SubgroupFindLSB:
		return l.op(ir.OpSelect, ir.U32, l.hasNoLane(lanes), l.word(maxUint32), l.lowestLane(lanes))
	case ir.SubgroupFindMSB:
		for distance := uint32(1); distance < launch.SubgroupSize; distance *= 2 {
			lanes = l.integer(ir.OpOr, lanes, l.withWord(ir.OpLShr, lanes, distance))
		}
		return l.withWord(ir.OpISub, l.countLanes(lanes), 1)
	}
	return l.countLanes(l.integer(ir.OpAnd, lanes, l.lanesFor(s.Combination)))
}

// agrees tests whether a value is equal to what it is in another lane.
func (l *lowering) agrees(value []ir.Leaf, lane ir.Value) ir.Value {
	all := l.constant(ir.Bool, 1)
	for _, x := range value {
		op := ir.OpIEq
		if x.Type.IsFloat() {
			op = ir.OpFEq
		}
		all = l.op(ir.OpAnd, ir.Bool, all, ir.Value(l.machine().Apply(op, ir.Bool, x, l.readLane(x, lane), ir.Leaf{}).Word))
	}
	return all
}

// laneNumber turns an integer of any width into a word that is at most the size of a subgroup.
func (l *lowering) laneNumber(x ir.Leaf) ir.Value {
	return ir.Value(l.convert(ir.OpUConvert, ir.U32, l.combine(ir.OpUMin, x, l.machine().Const(x.Type, launch.SubgroupSize))).Word)
}

// sourceLane returns the lane that an exchange reads, which may lie outside the subgroup.
func (l *lowering) sourceLane(s ir.Subgroup, operand []ir.Leaf) ir.Value {
	lane := l.ownLane()
	switch s.Kind {
	case ir.SubgroupReadFirst:
		return l.lowestLane(l.activeLanes())
	case ir.SubgroupRotate:
		moved := l.add(lane, ir.Value(l.convert(ir.OpUConvert, ir.U32, operand[0]).Word))
		return l.integer(ir.OpOr, l.withWord(ir.OpAnd, lane, -uint32(s.Cluster)), l.withWord(ir.OpAnd, moved, uint32(s.Cluster)-1))
	}
	n := l.laneNumber(operand[0])
	switch s.Kind {
	case ir.SubgroupShuffleXor:
		return l.integer(ir.OpXor, lane, n)
	case ir.SubgroupShuffleUp:
		return l.integer(ir.OpISub, lane, n)
	case ir.SubgroupShuffleDown:
		return l.add(lane, n)
	case ir.SubgroupQuadBroadcast:
		inQuad := l.op(ir.OpULt, ir.Bool, n, l.word(4))
		return l.op(ir.OpSelect, ir.U32, inQuad, l.add(l.withWord(ir.OpAnd, lane, ^uint32(3)), n), l.word(launch.SubgroupSize))
	case ir.SubgroupQuadSwap:
		return l.integer(ir.OpXor, lane, l.withWord(ir.OpIAdd, n, 1))
	}
	return n
}

// readLane gives zero if the lane is not active, or lies outside the subgroup.
func (l *lowering) readLane(x ir.Leaf, lane ir.Value) ir.Leaf {
	inside := l.op(ir.OpULt, ir.Bool, lane, l.word(launch.SubgroupSize))
	return l.mapWords(x, func(word ir.Value) ir.Value {
		t := l.Type(word)
		if t == ir.F32 {
			word = l.as(ir.U32, word)
		}
		read := l.Emit(ir.OpReadLane, l.Type(word), word, lane)
		return l.as(t, l.op(ir.OpSelect, l.Type(word), inside, read, l.constant(l.Type(word), 0)))
	})
}

// combineLanes reduces or scans one component, over those of the given lanes that are active.
func (l *lowering) combineLanes(s ir.Subgroup, x ir.Leaf, lanes ir.Value) (result ir.Leaf) {
	t := x.Type
	if t == ir.Bool {
		return ir.Leaf{Type: t, Word: uint64(l.combineBooleans(s.Op, ir.Value(x.Word), lanes))}
	}
	lanes = l.integer(ir.OpAnd, lanes, l.activeLanes())
	if s.Partitioned || isWide(t) || t == ir.F16 {
		result = l.combineInEachLane(s.Combination, x, lanes)
	} else {
		result = l.combineWords(s.Combination, x)
	}
	if (s.Partitioned || s.Scan == ir.ExclusiveScan) && (t.IsFloat() || isNarrow(t)) {
		result = l.choose(l.hasNoLane(lanes), l.machine().Const(t, s.Identity(t)), result)
	}
	return result
}

func (l *lowering) combineBooleans(op ir.Op, x, lanes ir.Value) ir.Value {
	if op == ir.OpAnd {
		x = l.op(ir.OpNot, ir.Bool, x)
	}
	set := l.integer(ir.OpAnd, l.ballot(x), lanes)
	switch op {
	case ir.OpAnd:
		return l.hasNoLane(set)
	case ir.OpXor:
		set = l.withWord(ir.OpAnd, l.countLanes(set), 1)
	}
	return l.op(ir.OpINe, ir.Bool, set, l.word(0))
}

// combineWords leaves the work to the vector unit.
func (l *lowering) combineWords(c ir.Combination, x ir.Leaf) ir.Leaf {
	word := l.as(ir.U32, ir.Value(x.Word))
	if c.Op == ir.OpSMin || c.Op == ir.OpSMax {
		word = l.signExtend(x.Type, word)
	}
	if word = l.EmitImm(ir.OpCombineLanes, ir.U32, c.Imm(), word); isNarrow(x.Type) {
		word = l.withWord(ir.OpAnd, word, uint32(x.Type.Mask()))
	}
	return ir.Leaf{Type: x.Type, Word: uint64(l.as(lowered(x.Type), word))}
}

// combineInEachLane has each invocation fetch its cluster and go through the whole
// tree, which works for any type and any set of lanes.
func (l *lowering) combineInEachLane(c ir.Combination, x ir.Leaf, lanes ir.Value) ir.Leaf {
	first, neutral := l.word(0), l.machine().Const(x.Type, c.Neutral(x.Type))
	if c.Cluster < launch.SubgroupSize {
		first = l.withWord(ir.OpAnd, l.ownLane(), -uint32(c.Cluster))
	}
	tree := make([]ir.Leaf, c.Cluster)
	for i := range tree {
		lane := l.withWord(ir.OpIAdd, first, uint32(i))
		tree[i] = l.choose(l.hasLane(lanes, lane), l.readLane(x, lane), neutral)
	}
	for width := 1; width < len(tree); width *= 2 {
		for low := 0; low < len(tree); low += 2 * width {
			tree[low] = l.combine(c.Op, tree[low], tree[low+width])
		}
	}
	return tree[0]
}
