package main

import (
	"bytes"
	"slices"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
)

const filterLine = " filter.go --size 3 --set limit=1.5 --buffer in=x.bin"

func TestRunPrintsAndSavesWhatAGoKernelGathers(t *testing.T) {
	inScratch(t)
	for _, device := range []string{"cpu", "interp"} {
		got := succeed(t, "run"+filterLine+" --buffer hits=zero:8x8:f32 --save hits=hits.bin --save 1=hits.npy --device "+device)
		if want := "hits: 2 records\ntotal: 5\nfirst: 1\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		wantFile(t, "hits.bin", floats(2, 3))
		var saved []float32
		if err := npy.Read(bytes.NewReader(read(t, "hits.npy")), &saved); err != nil || !slices.Equal(saved, []float32{2, 3}) {
			t.Errorf("got %v and %v", saved, err)
		}
	}
	succeed(t, "bench"+filterLine+" --buffer hits=zero:8 --save hits=again.bin --repeat 3")
	wantFile(t, "again.bin", floats(2, 3))
}

func TestBadRunsOfAGoKernel(t *testing.T) {
	inScratch(t)
	for flags, want := range map[string]string{
		"":                     "parameter hits *lane.Append[float32] is not given; add --buffer 1=FILE",
		"--buffer hits=zero:4": "room for 1 records, and needs it for 2; use --buffer hits=zero:8",
		"--buffer hits=zero:6": "6 bytes are no whole number of elements",
		"--buffer hits=zero:8 --buffer total=zero:4":    "parameter total *lane.Sum[float32]: cannot use a slice",
		"--buffer hits=zero:8 --buffer 9=zero:4":        "there is no binding 9",
		"--buffer hits=zero:8 --size 4":                 "filter.go:10: index 3 is out of range for length 3, in invocation (3, 0, 0)",
		"--buffer hits=zero:2x2:f32 --save hits=no.png": "cannot save buffer hits",
	} {
		fail(t, "run"+filterLine+" "+flags, exitFailed, want)
	}
}

func TestCheckBounds(t *testing.T) {
	inScratch(t)
	const beyond = "run saxpy.spv --size 4 --buffer 0=x.bin --buffer 1=y.bin --set n=4 --set a=2"
	succeed(t, beyond)
	succeed(t, "run"+saxpy+" --check-bounds")
	fail(t, beyond+" --check-bounds", exitFailed, "index 3 is out of range for length 3, in invocation (3, 0, 0)")
}
