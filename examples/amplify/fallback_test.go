package main

// These tests also run as wasm, where a launcher runs the Go function.

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/weft/weft"
)

func TestADeadlineEndsALaunch(t *testing.T) {
	for _, device := range []weft.Device{weft.CPU, weft.Interpreter} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		err := AmplifyKernel.With(weft.Options{Device: device}, 1).Run3D(ctx, 1, 1<<20, 1<<20, 2, []float32{1}, []float32{0})
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%v: got %v", device, err)
		}
	}
}
