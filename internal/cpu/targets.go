package cpu

// The instruction sets, and which of them this machine runs.

import (
	"fmt"
	"runtime"

	"github.com/weft/weft/internal/cpu/emit"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
	"github.com/weft/weft/internal/cpu/vectorize"
)

// Target is what differs between instruction sets: amd64.Target, or an arm64.Target.
// Either compiles on any machine.
type Target interface {
	fmt.Stringer
	vectorize.Target
	// Prepare fits a vectorized function to the target's registers, and returns
	// those that it may use. This is where vectors are split or paired, and masks get [mir.Mask].
	Prepare(f *mir.Func) regalloc.File
	Encode(emit.Function) ([]byte, error)
}

// native is a target of the architecture that this program was built for.
type native interface {
	Target
	Supported() error
	Call(code uintptr, context *frame.Header) frame.Status
}

// Host returns the target of this processor, or nil if it has none.
func Host() Target { return host }

// Supported reports why this machine has no back end, if it has none.
func Supported() error { return canRun(host) }

func canRun(t Target) error {
	if n, isNative := t.(native); isNative {
		return n.Supported()
	} else if t != nil {
		return fmt.Errorf("%s code does not run on %s", t, runtime.GOARCH)
	}
	return fmt.Errorf("there is no machine-code back end for %s", runtime.GOARCH)
}
