package main

import (
	"testing"
	"time"
)

// A busy machine can lengthen the steps that are seen, but not every one of them.
func TestStopwatchIsFinerThanATimerTick(t *testing.T) {
	finest := time.Hour
	for range 100 {
		var step time.Duration
		for watch := startStopwatch(); step == 0; {
			step = watch.elapsed()
		}
		finest = min(finest, step)
	}
	if finest < 0 || finest > 100*time.Microsecond {
		t.Errorf("its finest step is %v", finest)
	}
}
