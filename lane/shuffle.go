package lane

// The subgroup operations that are made of others.

// ShuffleXor is [Shuffle] from the lane whose number differs from the caller's in the bits of
// mask. Within a quad, 1 swaps horizontally, 2 vertically and 3 diagonally.
func ShuffleXor[T any](t Thread, x T, mask int) T { return Shuffle(t, x, t.SubgroupLane()^mask) }

// ShuffleUp is [Shuffle] from the lane that is distance below the caller's.
func ShuffleUp[T any](t Thread, x T, distance int) T { return Shuffle(t, x, t.SubgroupLane()-distance) }

// ShuffleDown is [Shuffle] from the lane that is distance above the caller's.
func ShuffleDown[T any](t Thread, x T, distance int) T {
	return Shuffle(t, x, t.SubgroupLane()+distance)
}

// QuadBroadcast is [Shuffle] from a lane of the caller's quad, which is four lanes
// that start at a multiple of four. The index is taken modulo 4.
func QuadBroadcast[T any](t Thread, x T, index int) T {
	return Shuffle(t, x, t.SubgroupLane()&^3|index&3)
}

// AllEqual reports whether x is equal in all active lanes. A NaN is equal to nothing.
func AllEqual[T comparable](t Thread, x T) bool { return t.All(x == ReadFirst(t, x)) }
