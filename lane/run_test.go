package lane_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/lane"
)

// forEachOrder runs a test in the runner's three ways: by global id, by workgroup, and with coroutines.
func forEachOrder(t *testing.T, size, group lane.ID, test func(t *testing.T, grid lane.Grid, state ...lane.State)) {
	t.Run("plain", func(t *testing.T) { test(t, lane.Grid{Size: size, Group: group}) })
	t.Run("shared", func(t *testing.T) { test(t, lane.Grid{Size: size, Group: group}, new(lane.Shared[int])) })
	t.Run("barriers", func(t *testing.T) { test(t, lane.Grid{Size: size, Group: group, Barriers: true}) })
}

func TestIDsAndOrderOfRecords(t *testing.T) {
	type record struct {
		global, local, group lane.ID
		index, turn          int
	}
	forEachOrder(t, lane.ID{X: 7, Y: 3, Z: 5}, lane.ID{X: 3, Y: 2, Z: 4}, func(t *testing.T, grid lane.Grid, state ...lane.State) {
		size := grid.Size
		if grid.Barriers || len(state) > 0 {
			size = lane.ID{X: 9, Y: 4, Z: 8}
		}
		var want []record
		for i := range 2 * size.X * size.Y * size.Z {
			x, y, z := i/2%size.X, i/2/size.X%size.Y, i/2/size.X/size.Y
			want = append(want, record{
				lane.ID{X: x, Y: y, Z: z}, lane.ID{X: x % 3, Y: y % 2, Z: z % 4}, lane.ID{X: x / 3, Y: y / 2, Z: z / 4},
				x%3 + y%2*3 + z%4*6, i % 2,
			})
		}
		all, few := lane.NewAppend(make([]record, 1000)), lane.NewAppend(make([]record, 20))
		err := lane.Run(t.Context(), grid, func(t lane.Thread) {
			for turn := range 2 {
				all.Append(record{t.Global, t.Local, t.Group, t.Index, turn})
				few.Append(record{t.Global, t.Local, t.Group, t.Index, turn})
				if grid.Barriers {
					t.Barrier()
				}
			}
		}, append(state, all, few, all)...)
		if err != nil || !slices.Equal(all.Records(), want) {
			t.Errorf("got %v, %v", all.Records(), err)
		}
		if !slices.Equal(few.Records(), want[:20]) || few.Needed() != len(want) {
			t.Errorf("a full buffer needs %d and holds %v", few.Needed(), few.Records())
		}
	})
}

func TestEmptyLaunch(t *testing.T) {
	forEachOrder(t, lane.ID{}, lane.ID{X: 4}, func(t *testing.T, grid lane.Grid, state ...lane.State) {
		if err := lane.Run(t.Context(), grid, func(lane.Thread) { panic("ran") }, state...); err != nil {
			t.Error(err)
		}
	})
}

func TestSharedStartsAsZero(t *testing.T) {
	for barriers, want := range map[bool][]int32{false: {0, 1, 2, 0, 1, 2}, true: {3, 3, 3, 3, 3, 3}} {
		count := lane.Shared[int32]{Value: 99}
		var got []int32
		err := lane.Run(t.Context(), lane.Grid{Size: lane.ID{X: 5}, Group: lane.ID{X: 3}, Barriers: barriers}, func(t lane.Thread) {
			seen := lane.AtomicAdd(&count.Value, 1)
			if barriers {
				t.Barrier()
				seen = count.Value
			}
			got = append(got, seen)
		}, &count)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestLowestFaultIsReported(t *testing.T) {
	forEachOrder(t, lane.ID{X: 8, Y: 8}, lane.ID{X: 4, Y: 4}, func(t *testing.T, grid lane.Grid, state ...lane.State) {
		err := lane.Run(t.Context(), grid, func(t lane.Thread) {
			if t.Global == (lane.ID{X: 1, Y: 2}) || t.Global == (lane.ID{X: 7, Y: 1}) {
				panic("early")
			}
			if grid.Barriers {
				t.Barrier()
			}
			if t.Global == (lane.ID{X: 6, Y: 1}) {
				panic("late")
			}
		}, state...)
		if err == nil || !strings.HasSuffix(err.Error(), "the kernel panicked, in invocation (6, 1, 0): late") {
			t.Errorf("got %v", err)
		}
	})
}

func TestPanicsBecomeFaults(t *testing.T) {
	data, zero := make([]int32, 3), 0
	_, _, line, _ := runtime.Caller(0)
	for i, c := range []struct {
		kernel func(lane.Thread)
		cause  string
	}{
		{func(lane.Thread) { data[zero+5] = 1 }, "index 5 is out of range for length 3"},
		{func(lane.Thread) { data[zero-1] = 1 }, "index -1 is out of range for length 3"},
		{func(lane.Thread) { data[uint32(zero-1)] = 1 }, "index 4294967295 is out of range for length 3"},
		{func(lane.Thread) { data = data[:zero+4] }, "slice bound 4 is outside 0 to 3"},
		{func(lane.Thread) { data = data[zero+2 : 1] }, "slice bound 2 is outside 0 to 1"},
		{func(lane.Thread) { zero = 1 / zero }, "integer division by zero"},
		{func(lane.Thread) { panic(data) }, "the kernel panicked"},
		{func(t lane.Thread) { t.Barrier() }, "the kernel panicked"},
	} {
		err := lane.Run(t.Context(), lane.Grid{Size: lane.ID{X: 2}}, c.kernel)
		want := fmt.Sprintf("run_test.go:%d: %s, in invocation (0, 0, 0)", line+5+i, c.cause)
		if fault, ok := errors.AsType[*launch.Fault](err); !ok || fault.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWorkgroupsThatCannotFinish(t *testing.T) {
	before := runtime.NumGoroutine()
	for want, first := range map[string]func(){
		"invocation (1, 0, 0) waits at a barrier that invocation (0, 0, 0) returned without reaching": func() {},
		"in invocation (0, 0, 0): gone": func() { panic("gone") },
	} {
		err := lane.Run(t.Context(), lane.Grid{Size: lane.ID{X: 8}, Group: lane.ID{X: 4}, Barriers: true}, func(t lane.Thread) {
			for t.Index > 0 {
				t.Barrier()
			}
			first()
		})
		if err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if after := runtime.NumGoroutine(); after > before {
		t.Errorf("%d coroutines are left", after-before)
	}
}

func TestCancel(t *testing.T) {
	const huge = 1<<31 - 1
	forEachOrder(t, lane.ID{X: huge, Y: huge, Z: huge}, lane.ID{X: 4}, func(t *testing.T, grid lane.Grid, state ...lane.State) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := lane.Run(ctx, grid, func(t lane.Thread) {
			for cancel(); grid.Barriers; {
				t.Barrier()
			}
		}, state...)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBadLaunches(t *testing.T) {
	for _, c := range []struct {
		grid  lane.Grid
		state lane.State
		want  string
	}{
		{lane.Grid{Size: lane.ID{X: 1, Y: -1}}, nil, "the size is"},
		{lane.Grid{Group: lane.ID{X: -1, Y: -1}}, nil, "the workgroup is"},
		{lane.Grid{Group: lane.ID{X: 1 << 10, Y: 1 << 10}}, nil, "the workgroup is"},
		{lane.Grid{}, nil, "state 0 is nil"},
		{lane.Grid{}, (*lane.Append[int])(nil), "state 0 is nil"},
	} {
		if err := lane.Run(t.Context(), c.grid, func(lane.Thread) {}, c.state); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want %s", c.grid, err, c.want)
		}
	}
}
