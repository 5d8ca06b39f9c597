//go:build unix || windows

package execmem

import (
	"bytes"
	"os"
	"sync"
	"testing"
)

func mustMap(t *testing.T, code []byte) *Region {
	t.Helper()
	r, err := Map(code)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Free)
	return r
}

func TestMapAndFree(t *testing.T) {
	page := os.Getpagesize()
	for size, pages := range map[int]int{1: 1, page: 1, page + 1: 2} {
		code := bytes.Repeat([]byte{0xc3}, size)
		r := mustMap(t, code)
		if !bytes.HasPrefix(r.memory, code) || r.Addr() == 0 || r.Addr()%uintptr(page) != 0 {
			t.Errorf("%d bytes: the region at %#x is misaligned or does not hold the code", size, r.Addr())
		}
		if Live() != int64(pages*page) {
			t.Errorf("%d bytes: Live() = %d, want %d", size, Live(), pages*page)
		}
		var frees sync.WaitGroup
		for range 4 {
			frees.Go(r.Free)
		}
		frees.Wait()
		if Live() != 0 || r.Addr() != 0 {
			t.Errorf("%d bytes: after Free, Live() = %d and Addr() = %#x", size, Live(), r.Addr())
		}
	}
}

func TestMapRefusesNoCode(t *testing.T) {
	r, err := Map(nil)
	if err == nil {
		t.Error("no error")
	}
	r.Free()
}

func BenchmarkMapAndFree(b *testing.B) {
	code := make([]byte, 4000)
	for b.Loop() {
		r, err := Map(code)
		if err != nil {
			b.Fatal(err)
		}
		r.Free()
	}
}
