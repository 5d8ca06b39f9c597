// Package launcher is what the code that weft gen writes calls at run time. It is
// not meant to be used by hand, but it stays compatible, as that code is committed.
//
// For a kernel func Scale(t lane.Thread, gain float32, data []float32, total *lane.Sum[float32]),
// a launcher does this with the [Kernel] k:
//
//	call := k.Begin()
//	launcher.Uniform(call, gain)
//	launcher.Slice(call, data)
//	call.State(total)
//	if call.Compiled() {
//		return call.Run(ctx, n, 1, 1)
//	}
//	return call.RunGo(ctx, n, 1, 1, func(t lane.Thread) { Scale(t, gain, data, total) })
//
// The closure belongs in a function of its own, since a large uniform that it
// captures would otherwise move to the heap on every launch.
package launcher

import (
	"errors"
	"fmt"
	"sync"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/stored"
)

// Kernel is a stored kernel that is compiled when it is first needed. Many goroutines may launch it at once.
type Kernel struct {
	stored  string
	options weft.Options
	threads int

	once        sync.Once
	err         error
	description *gokernel.Kernel
	wholeGroups bool
	compiled    *weft.Kernel // nil where the Go function runs instead
	fallback    error
}

// New returns the kernel that weft gen stored in the text. It does no work yet.
func New(stored string) *Kernel { return &Kernel{stored: stored} }

// With returns the same kernel with other options, which runs on at most so many
// threads; 0 means runtime.GOMAXPROCS. It is compiled anew, so keep it for many launches.
func (k *Kernel) With(options weft.Options, threads int) *Kernel {
	return &Kernel{stored: k.stored, options: options, threads: threads}
}

// Compile does the work that the first launch would, and returns the error that every launch would.
func (k *Kernel) Compile() error {
	k.once.Do(func() { k.err = k.compile() })
	return k.err
}

// Fallback says why launches run no machine code, as [weft.Kernel.Fallback] does, and compiles
// the kernel to find out. It is nil if they run on the device that was asked for, or all fail.
func (k *Kernel) Fallback() error {
	_ = k.Compile() // a failure leaves no fallback, and every launch reports it
	return k.fallback
}

func (k *Kernel) compile() error {
	if k.threads < 0 {
		return fmt.Errorf("the launch asks for %d threads", k.threads)
	}
	m, err := stored.Decode(k.stored)
	if err != nil {
		return err
	}
	if len(m.Kernels) != 1 {
		return errors.New("a launcher holds one kernel")
	}
	k.description, k.wholeGroups = m.Kernels[0], m.Code.RunsWholeGroups(m.Code.EntryPoints[0])
	usesSubgroups := m.UsesSubgroups()
	compiled, err := gokernel.Wrap(m).(*weft.Module).Compile(k.options)
	if err != nil {
		return err
	}
	// The interpreter is slower than the Go function, which cannot tell which invocations of a subgroup are active.
	if k.fallback = compiled.Fallback(); k.fallback == nil || usesSubgroups {
		k.compiled = compiled
	}
	return nil
}
