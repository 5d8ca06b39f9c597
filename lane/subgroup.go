package lane

import "github.com/weft/weft/internal/launch"

// SubgroupSize returns how many lanes a subgroup has: 8, or on a GPU a power of two up to 128.
//
// A subgroup is the invocations of a workgroup that run in step, and can exchange values without
// memory. The lanes that are active at an operation are those that reach it through the same
// calls, and in the same round of each loop. A launch of a kernel that has such an operation is
// rounded up to whole workgroups. [Run] has a limit on what they may do uncompiled.
func (t Thread) SubgroupSize() int { return launch.SubgroupSize }

// SubgroupLane returns the place of the invocation in its subgroup.
func (t Thread) SubgroupLane() int { return t.Index % launch.SubgroupSize }

// SubgroupIndex returns the place of the subgroup in its workgroup.
func (t Thread) SubgroupIndex() int { return t.Index / launch.SubgroupSize }

// SubgroupCount returns how many subgroups a workgroup has. The last one may not be full.
func (t Thread) SubgroupCount() int { return t.subgroups }

// SubgroupBarrier is like [Thread.Barrier] for the active lanes of the subgroup.
func (t Thread) SubgroupBarrier() { gather(t, struct{}{}) }

// Elect is true in the lowest active lane.
func (t Thread) Elect() bool { return t.Ballot(true).First() == t.SubgroupLane() }

// All reports whether cond is true in all active lanes.
func (t Thread) All(cond bool) bool { return !t.Any(!cond) }

// Any reports whether cond is true in some active lane.
func (t Thread) Any(cond bool) bool { return t.Ballot(cond) != Mask{} }

// Ballot returns the active lanes in which cond is true.
func (t Thread) Ballot(cond bool) (m Mask) {
	for lane, holds := range gather(t, cond) {
		if holds {
			m[0] |= 1 << lane
		}
	}
	return m
}

// ReadFirst returns the x of the lowest active lane. T is a number, a bool, or an array or a struct of those.
func ReadFirst[T any](t Thread, x T) T { return gather(t, x)[0] }

// Shuffle returns the x of a lane, which each invocation chooses for itself. T is as for [ReadFirst].
// A lane that is inactive or does not exist gives zero, and on a GPU anything.
func Shuffle[T any](t Thread, x T, lane int) (theirs T) {
	if all := gather(t, x); lane >= 0 && lane < len(all) {
		return all[lane]
	}
	return theirs
}

// Op says how a reduction or a scan across a subgroup combines two numbers. A kernel gives it as a constant.
type Op uint8

// The operations. OpMin and OpMax pass over a NaN, and the last three are for integers.
const (
	OpAdd Op = iota + 1
	OpMul
	OpMin
	OpMax
	OpAnd
	OpOr
	OpXor
)

// SubgroupReduce combines the x of all active lanes: neighbours first, then pairs, then
// halves. On a GPU the order, and so the rounding of floats, is the driver's.
func SubgroupReduce[T wordNumber](t Thread, op Op, x T) T { return combineAll(op, gather(t, x)) }

// SubgroupScan is like [SubgroupReduce] for the active lanes up to the caller's own.
func SubgroupScan[T wordNumber](t Thread, op Op, x T) T {
	return combineAll(op, gather(t, x)[:t.SubgroupLane()+1])
}

// SubgroupExclusiveScan is like [SubgroupReduce] for the active lanes below the caller's
// own. With none it returns the identity of op, such as 0 for OpAdd, or the greatest T for OpMin.
func SubgroupExclusiveScan[T wordNumber](t Thread, op Op, x T) T {
	return combineAll(op, gather(t, x)[:t.SubgroupLane()])
}

// ClusterReduce is like [SubgroupReduce] for the caller's cluster, which is size lanes that start at a
// multiple of size. That is a constant power of two. On a GPU it must not pass the size of a subgroup.
func ClusterReduce[T wordNumber](t Thread, op Op, x T, size int) T {
	if size < 1 || size&(size-1) != 0 {
		panic("the size of a cluster is a power of two")
	}
	all := gather(t, x)[t.SubgroupLane()&^(size-1):]
	return combineAll(op, all[:min(size, len(all))])
}
