package collect

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMergeOrdersByKeyThenByAppend(t *testing.T) {
	type record struct {
		id   uint32
		data [3]byte
	}
	random := rand.New(rand.NewPCG(2, 3))
	for trial := range 12 {
		ascending, total := trial%2 == 0, random.IntN(150_000)
		room := make([]byte, 3*[]int{0, 100, 200_000}[trial%3])
		threads := []*Records{{}, {}, {}}
		for _, r := range threads {
			r.Reset(3, room, ascending)
		}
		var all []record
		for i := range total {
			r := record{uint32(i / 5), [3]byte{byte(i), byte(i >> 8), byte(i >> 16)}}
			if !ascending {
				r.id = random.Uint32N(5000)
			}
			copy(threads[r.id%3].Extend(KeyOf(r.id%70, r.id/70, 0), 1), r.data[:])
			all = append(all, r)
		}
		slices.SortStableFunc(all, func(a, b record) int { return cmp.Compare(a.id, b.id) })
		want := make([]byte, len(room))
		for i, r := range all[:min(total, len(room)/3)] {
			copy(want[3*i:], r.data[:])
		}
		if count := Merge(room, threads); count != uint64(total) || !bytes.Equal(room, want) {
			t.Errorf("trial %d: counted %d of %d, and the records are right: %v", trial, count, total, bytes.Equal(room, want))
		}
		if held := len(threads[0].data); held > 2*len(room)+1<<17 {
			t.Errorf("trial %d: %d bytes are held for a room of %d", trial, held, len(room))
		}
	}
}
