//go:build unix || windows

package bufferfile

import "testing"

func TestCanAllocate(t *testing.T) {
	for size, want := range map[uint64]bool{0: true, 100 << 20: true, 1 << 60: false, 1<<63 - 1: false} {
		if got := canAllocate(size); got != want {
			t.Errorf("%d bytes: got %t", size, got)
		}
	}
}
