package amd64

import (
	"errors"

	"golang.org/x/sys/cpu"

	"github.com/weft/weft/internal/cpu/frame"
)

// Supported reports why this CPU cannot run the target's code, if it cannot.
func (Target) Supported() error {
	if x := &cpu.X86; !x.HasAVX2 || !x.HasFMA || !x.HasBMI1 || !x.HasBMI2 {
		return errors.New("this CPU lacks AVX2, FMA or BMI")
	}
	return nil
}

// Call runs code until it is done, pauses or abandons a chunk.
func (Target) Call(code uintptr, context *frame.Header) frame.Status { return call(code, context) }

func call(code uintptr, context *frame.Header) frame.Status
