package lane_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/lane"
)

var oneSubgroup = lane.Grid{Size: lane.ID{X: 8}, Group: lane.ID{X: 8}, Barriers: true}

func ExampleSubgroupScan() {
	in, sums, next := []int32{3, 1, 4, 1, 5, 9, 2, 6}, make([]int32, 8), make([]int32, 8)
	err := lane.Run(context.Background(), oneSubgroup, func(t lane.Thread) {
		i := t.Global.X
		sums[i] = lane.SubgroupScan(t, lane.OpAdd, in[i])
		next[i] = lane.Shuffle(t, in[i], (t.SubgroupLane()+1)%t.SubgroupSize())
		if odd := t.Ballot(in[i]%2 == 1); t.Elect() {
			fmt.Println(odd.Count(), "are odd, the last in lane", odd.Last())
		}
	})
	fmt.Println(sums, next, err)
	// Output:
	// 5 are odd, the last in lane 5
	// [3 4 8 9 14 23 25 31] [1 4 1 5 9 2 6 3] <nil>
}

func ExampleFloat16() {
	third := lane.F16(1).Div(lane.F16(3))
	fmt.Printf("%v %#x\n", third.Float32(), third.Bits)
	// Output: 0.33325195 0x3555
}

func ExamplePackUnorm4x8() {
	packed := lane.PackUnorm4x8(lane.V4(1, 0.5, -3, 0.2))
	fmt.Printf("%#x %d %d\n", packed, lane.ExtractBits(int32(packed), 8, 8), lane.DotUint8(packed, 0x01010101))
	// Output: 0x330080ff -128 434
}

func TestSubgroupsThatCannotRunUncompiled(t *testing.T) {
	for want, kernel := range map[string]func(lane.Thread){
		"invocation (5, 0, 0) did not come to": func(t lane.Thread) {
			if t.Index != 5 {
				t.Elect()
			}
		},
		"invocation (0, 0, 0) did not come to": func(t lane.Thread) {
			if t.Index == 0 {
				t.Barrier()
			}
			t.Elect()
		},
		"in invocation (3, 0, 0)": func(t lane.Thread) {
			for t.Any(1/(t.Index-3) < 9) { // the others would go on for ever
				continue
			}
		},
	} {
		if err := lane.Run(t.Context(), oneSubgroup, kernel); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := lane.Run(t.Context(), lane.Grid{Size: lane.ID{X: 8}}, func(t lane.Thread) { t.Elect() }); err == nil || !strings.Contains(err.Error(), "Grid.Barriers") {
		t.Errorf("without Barriers: %v", err)
	}
}

func TestMasksHave128Lanes(t *testing.T) {
	m := lane.Mask{0, 1 << 3, 1, 1 << 31}
	got := fmt.Sprint(m.First(), m.Last(), m.Count(), m.Below(64).Count(), m.Below(65).Count(), m.Below(999).Count(), m.Has(35), m.Has(3), m.Has(-1), m.Has(127), lane.Mask{}.First())
	if want := "35 127 3 1 2 3 true false false true -1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
