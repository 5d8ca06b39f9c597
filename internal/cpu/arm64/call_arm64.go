package arm64

import (
	"errors"

	"golang.org/x/sys/cpu"

	"github.com/weft/weft/internal/cpu/frame"
)

// Host returns the target for this processor.
func Host() Target { return Target{LSE: cpu.ARM64.HasATOMICS, DotProduct: cpu.ARM64.HasASIMDDP} }

// Supported reports why this CPU cannot run the target's code, if it cannot.
func (t Target) Supported() error {
	if has := Host(); t.LSE && !has.LSE || t.DotProduct && !has.DotProduct {
		return errors.New("this CPU lacks the LSE or dot-product instructions")
	}
	return nil
}

// Call runs code until it is done, pauses or abandons a chunk.
func (Target) Call(code uintptr, context *frame.Header) frame.Status { return call(code, context) }

func call(code uintptr, context *frame.Header) frame.Status
