package cpu

// Code depends on things that only a dispatch tells: the formats of its images, the
// modes of its samplers, and whether a buffer ends inside an element. So a kernel
// keeps the variants that it has needed, and compiles another when none suits.

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/cpu/execmem"
	"github.com/weft/weft/internal/launch"
)

// maxVariants bounds those that a kernel keeps besides its first.
const maxVariants = 32

type variants struct {
	compile   func(d *launch.Dispatch, ragged bool) (*program, error)
	compiling sync.Mutex
	kept      atomic.Pointer[[]*program] // the oldest first; it is replaced, never changed
}

func (v *variants) list() []*program {
	if kept := v.kept.Load(); kept != nil {
		return *kept
	}
	return nil
}

func (v *variants) find(d *launch.Dispatch, ragged bool) *program {
	for _, p := range v.list() {
		if p.ragged == ragged && p.takesForms(d) {
			return p
		}
	}
	return nil
}

// get finds a variant, or compiles it.
func (v *variants) get(d *launch.Dispatch, ragged bool) (*program, error) {
	if p := v.find(d, ragged); p != nil {
		return p, nil
	}
	v.compiling.Lock()
	defer v.compiling.Unlock()
	if p := v.find(d, ragged); p != nil {
		return p, nil
	}
	p, err := v.compile(d, ragged)
	if err != nil {
		return nil, err
	}
	kept := v.list()
	if len(kept) == maxVariants { // a run may still be in the oldest, so the collector frees it
		runtime.AddCleanup(kept[0], func(code *execmem.Region) { code.Free() }, kept[0].code)
		kept = kept[1:]
	}
	kept = append(slices.Clone(kept), p)
	v.kept.Store(&kept)
	return p, nil
}

func (v *variants) free() {
	for _, p := range v.list() {
		p.code.Free()
	}
}
