package kernels

import "github.com/weft/weft/lane"

func combined[T int32 | uint32 | int64 | uint64 | float32 | float64](t lane.Thread, v []T) {
	x := v[0]
	put(v, lane.SubgroupReduce(t, lane.OpAdd, x), lane.SubgroupReduce(t, lane.OpMul, x), lane.SubgroupReduce(t, lane.OpMin, x),
		lane.SubgroupScan(t, lane.OpAdd, x), lane.SubgroupScan(t, lane.OpMax, x), lane.ClusterReduce(t, lane.OpAdd, x, 4),
		lane.SubgroupExclusiveScan(t, lane.OpMul, x), lane.SubgroupExclusiveScan(t, lane.OpMin, x), lane.SubgroupExclusiveScan(t, lane.OpMax, x))
}

// Scans has a last subgroup that is not full.
//
//weft:kernel size=20
func Scans(t lane.Thread, a []int32, b []uint32, c []int64, d []uint64, e []float32, f []float64) {
	if t.Group.X == 3 {
		return
	}
	combined(t, row(t, a))
	combined(t, row(t, b))
	combined(t, row(t, c))
	combined(t, row(t, d))
	combined(t, row(t, e))
	combined(t, row(t, f))
	v := row(t, c)[10:]
	put(v, lane.SubgroupExclusiveScan(t, lane.OpAnd, v[0]), lane.SubgroupScan(t, lane.OpOr, v[0]), lane.ClusterReduce(t, lane.OpXor, v[0], 2))
}

//weft:kernel size=16
func Shuffles(t lane.Thread, ints, more []int, records []Mixed, tile *lane.Shared[[16]int]) {
	n, m, r := row(t, ints), row(t, more), row(t, records)
	x, own := n[0], t.SubgroupLane()
	mask := t.Ballot(x > 0)
	put(n, t.SubgroupSize(), own, t.SubgroupIndex(), t.SubgroupCount(), int(bit(t.Elect())), int(bit(t.All(x > -80))), int(bit(t.Any(x > 80))),
		int(bit(lane.AllEqual(t, x > -80))), mask.Count(), mask.Below(own).Count(), mask.First(), mask.Last(), int(bit(mask.Has(x%9))))
	up, down := lane.ShuffleUp(t, x, 1), lane.ShuffleDown(t, x, 2)
	if own == 0 || own >= 6 {
		up, down = 0, 0
	}
	tile.Value[t.Index] = x
	t.SubgroupBarrier()
	put(m, up, down, lane.ShuffleXor(t, x, 5), lane.QuadBroadcast(t, x, 2), lane.Shuffle(t, [2]int{x, -x}, x&7)[1], tile.Value[t.Index^1])
	put(r, lane.ReadFirst(t, r[0]), lane.Shuffle(t, r[0], x&7))
}

func sumUnless(t lane.Thread, skip bool, x int32) int32 {
	if skip {
		return -1
	}
	return lane.SubgroupReduce(t, lane.OpAdd, x)
}

// Diverging records which lanes are active in each kind of branch. Plain Go cannot run it.
//
//weft:kernel
func Diverging(t lane.Thread, out []uint32) {
	v, own := row(t, out), t.SubgroupLane()
	if own%2 == 0 {
		v[0] = t.Ballot(true)[0]
	} else {
		v[0] = t.Ballot(true)[0]
	}
	v[1] = t.Ballot(true)[0]
	for round := range 3 {
		if own%3 == round {
			v[2] = t.Ballot(true)[0]
		}
	}
	for round := 0; ; round++ {
		if own/2 == round {
			v[3] = t.Ballot(true)[0]
			break
		}
		if own%2 == 1 {
			continue
		}
		v[4] = t.Ballot(true)[0]
	}
	switch own % 4 {
	case 0:
		v[5] = t.Ballot(true)[0]
		fallthrough
	case 1:
		v[6] = t.Ballot(true)[0]
	}
	v[7] = uint32(sumUnless(t, own < 5, int32(own)))
	v[8] = uint32(bit(own > 2 && t.Elect()))
outer:
	for i := range 2 {
		for j := range 2 {
			if own/2 == 2*i+j {
				v[9] = t.Ballot(true)[0]
				break outer
			}
		}
	}
	if own == 0 {
		return
	}
	v[10] = uint32(lane.ReadFirst(t, own))
}

// DivergingResult is what Diverging leaves in the zeroed row of a lane.
func DivergingResult(own int) (v [16]uint32) {
	pair := uint32(3) << (own &^ 1)
	v[0], v[1], v[2], v[3], v[9] = 0x55<<(own%2), 0xff, 0x49<<(own%3)&0xff, pair, pair
	if own%2 == 0 && own > 0 {
		v[4] = 0x55 >> own << own
	}
	v[5], v[6] = [4]uint32{0x11}[own%4], [4]uint32{0x33, 0x33}[own%4]
	if v[7] = 5 + 6 + 7; own < 5 {
		v[7] = 1<<32 - 1
	}
	v[8], v[10] = uint32(bit(own == 3)), uint32(bit(own > 0))
	return v
}
