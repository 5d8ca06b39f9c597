package amd64

import (
	"errors"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/weft/weft/internal/cpu/frame"
)

// Supported reports why this CPU cannot run the target's code, if it cannot.
//
// Every processor with AVX2 has the rest, but a virtual machine or an emulator may not.
// Where LZCNT is missing it runs as BSR, and gives a wrong answer without a fault.
func (Target) Supported() error {
	x := &cpu.X86
	var missing []string
	for _, feature := range [...]struct {
		name    string
		present bool
	}{
		{"AVX2", x.HasAVX2}, {"FMA", x.HasFMA}, {"F16C", x.HasF16C}, {"BMI1", x.HasBMI1},
		{"BMI2", x.HasBMI2}, {"LZCNT", x.HasLZCNT}, {"POPCNT", x.HasPOPCNT},
	} {
		if !feature.present {
			missing = append(missing, feature.name)
		}
	}
	if missing != nil {
		return errors.New("this CPU lacks " + strings.Join(missing, ", "))
	}
	return nil
}

// Call runs code until it is done, pauses or abandons a chunk.
func (Target) Call(code uintptr, context *frame.Header) frame.Status { return call(code, context) }

func call(code uintptr, context *frame.Header) frame.Status
