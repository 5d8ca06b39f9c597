// Package explain tells a kernel's author what the CPU back end made of it, by source line.
//
// It decides nothing itself. It runs the back end through [cpu.Inspect], and reads the
// notes that the vectorizer takes as it emits code, the places that the allocator gave,
// and the trace that leads from each byte of code back to an instruction of the IR.
//
// Names and source text come from files, so they are cleaned for a terminal (text.go)
// and reach a page only as JSON (page.go).
package explain

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64"
	amd64text "github.com/weft/weft/internal/cpu/amd64/disasm"
	"github.com/weft/weft/internal/cpu/arm64"
	arm64text "github.com/weft/weft/internal/cpu/arm64/disasm"
	"github.com/weft/weft/internal/cpu/vectorize"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
)

// Input is a module that has been loaded.
type Input struct {
	Path   string // of its file; sources are also looked for beside it
	Module *weft.Module
	Code   *ir.Module // as it was read
}

// Options say what to explain.
type Options struct {
	weft.Options        // its device is ignored
	Arch         string // amd64 or arm64, or empty for this machine's
	Passes       bool   // keep the IR after each pass, for [Report.Page]
	Optimized    bool   // keep the IR from before lowering, for [Report.OptimizedIR]
}

// Report is what became of one kernel.
type Report struct {
	title, width string
	reasons      []string // for the width
	idle         string   // says so, if many lanes never have work
	sources      *sources
	buffers      map[launch.Slot]string // their names
	kernel       *vectorize.Kernel
	choices      vectorize.Choices // of the main version
	versions     []version
	loops        []loop    // of the main version, by loop of the kernel
	findings     []finding // the worst first
	lines        map[place]*line
	history      history
	optimized    string
}

// Kernel compiles a compute entry point as [weft.Module.Compile] would, and runs nothing.
func Kernel(in Input, options Options) (*Report, error) {
	target, disassemble, err := targetOf(options.Arch)
	if err != nil {
		return nil, err
	}
	var job interceptor
	options.Device = &job
	if _, err := in.Module.Compile(options.Options); !errors.Is(err, errIntercepted) {
		return nil, err
	}
	r := &Report{sources: newSources(in)}
	afterPass := func(pass string, m *ir.Module) {
		if options.Passes {
			r.history.add(pass, m, r.sources)
		}
	}
	afterPass("specialize", job.module)
	listings, err := cpu.Inspect(job.module, job.entry, cpu.Options{
		FastMath: job.FastMath, CheckBounds: job.CheckBounds, Target: target, AfterPass: afterPass,
	})
	if err != nil {
		return nil, err
	}
	if options.Optimized {
		r.optimized = irtext.Print(job.module)
	}
	r.kernel, r.buffers = listings[0].Kernel, bufferNames(job.module, job.entry)
	r.choices = r.kernel.Notes.Versions[0]
	r.findLoops()
	for i, listing := range listings {
		v, err := r.readVersion(listing, i, disassemble)
		if err != nil {
			return nil, err
		}
		r.versions = append(r.versions, v)
	}
	math := "exact"
	if r.kernel.FastMath {
		math = "fast"
	}
	r.title = fmt.Sprintf("%s in %s, for %s with %s math", clean(job.entry.Name, maxName), clean(in.Path, maxText), target, math)
	r.explainWidth(listings)
	r.measureLoops()
	r.find()
	return r, nil
}

// targetOf prefers this processor's own target, which knows its extensions.
func targetOf(arch string) (target cpu.Target, disassemble func([]byte) string, err error) {
	if arch == "" && cpu.Host() != nil {
		arch = runtime.GOARCH
	}
	switch arch {
	case "amd64", "":
		target, disassemble = amd64.Target{}, amd64text.Disassemble
	case "arm64":
		target, disassemble = arm64.Target{}, arm64text.Disassemble
	default:
		return nil, nil, fmt.Errorf("there is no machine-code back end for %s", arch)
	}
	if arch == runtime.GOARCH {
		target = cpu.Host()
	}
	return target, disassemble, nil
}

// interceptor is a device that keeps what it is asked to compile. So the entry point
// is chosen and specialized by the same code as for a run.
type interceptor struct {
	module *ir.Module
	entry  *ir.EntryPoint
	device.Options
}

var errIntercepted = errors.New("the kernel was taken to be explained")

func (*interceptor) String() string            { return "explain" }
func (i *interceptor) Backend() device.Backend { return i }
func (*interceptor) SubgroupSize() int         { return launch.SubgroupSize }

func (i *interceptor) Compile(m *ir.Module, e *ir.EntryPoint, options device.Options) (device.Program, error) {
	*i = interceptor{m, e, options}
	return nil, errIntercepted
}
