// Package machine runs effects as machine code. It reads the bytecode back into the
// IR, makes a kernel of each function, and hands that to the CPU back end.
package machine

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/lift"
)

// New validates and compiles a program. It fails where there is no back end, or generated code may not run.
func New(p *vm.Program) (vm.Executor, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := cpu.Supported(); err != nil {
		return nil, err
	}
	src := lift.Source(p)
	for f := range src.Module.Funcs() {
		lift.Rebranch(f)
	}
	return On(src, func(m *ir.Module, entry *ir.EntryPoint) (Code, error) { return cpu.Compile(m, entry, cpu.Options{}) })
}

// Code is a compiled kernel.
type Code interface {
	Run(ctx context.Context, d *launch.Dispatch) error
	Close()
}

// version is one kernel, with what it binds.
type version struct {
	Code
	buffers []buffer  // by binding
	stored  []bool    // by column
	windows []uintptr // where each starts in a row, in bytes
}

type executor struct {
	// versions are by function, and by whether the particles have emitters of their own.
	versions          [vm.NumFunctions][2]*version
	columns, rowWords int
}

// On makes an executor with any back end, which takes over each module that it is given.
// All draws of the source must have their numbers.
func On(src *vm.Source, compile func(*ir.Module, *ir.EntryPoint) (Code, error)) (vm.Executor, error) {
	e := &executor{columns: src.NumColumns(), rowWords: src.RowWords()}
	for f := range vm.NumFunctions {
		for mixed := range 2 {
			k, err := newKernel(src, f, mixed == 1)
			if err == nil {
				k.Code, err = compile(k.Module, k.Module.EntryPoints[0])
			}
			if err != nil {
				e.Close()
				return nil, err
			}
			if e.versions[f][mixed] = k.version; !k.readsRow {
				e.versions[f][1] = k.version
				break
			}
		}
	}
	return e, nil
}

func (e *executor) Close() {
	for _, versions := range e.versions {
		if versions[0] != nil {
			versions[0].Close()
		}
		if versions[1] != nil && versions[1] != versions[0] {
			versions[1].Close()
		}
	}
}

const (
	// maxRun keeps a dispatch within the back end's limits on buffers.
	maxRun = 1 << 28
	// stagedRun is how many particles with emitters of their own run at a time.
	stagedRun = 2048
)

type runFunc = func(context.Context, *launch.Dispatch) error

// ownRun returns a way to run the version that needs no more memory, if its back end has one.
func (v *version) ownRun() runFunc {
	if k, native := v.Code.(*cpu.Kernel); native {
		return k.NewRunner()
	}
	return v.Run
}

type runner struct {
	*executor
	runs     map[*version]runFunc
	dispatch launch.Dispatch
	staged   []window // by particle, then as the version lists them
}

func (e *executor) NewRunner() vm.Runner {
	buffers, windows, runs := 0, 0, map[*version]runFunc{}
	for _, v := range slices.Concat(e.versions[vm.Spawn][:], e.versions[vm.Update][:]) {
		buffers, windows = max(buffers, len(v.buffers)), max(windows, len(v.windows))
		if runs[v] == nil {
			runs[v] = v.ownRun()
		}
	}
	dispatch := launch.Dispatch{Threads: 1, Push: make([]byte, 4*(rowUniforms+e.rowWords)), Buffers: make([]launch.Buffer, 0, buffers)}
	return &runner{e, runs, dispatch, make([]window, windows*stagedRun)}
}

func (r *runner) Run(f vm.Function, job *vm.Job) {
	job.Check(f, r.columns)
	v, run := r.versions[f][0], maxRun
	if job.Emitter != nil && r.versions[f][1] != v {
		v, run = r.versions[f][1], stagedRun
	}
	if f == vm.Spawn {
		clear(job.Age[job.From:job.To])
		for column, stored := range v.stored {
			if !stored {
				clear(job.Columns[column][job.From:job.To])
			}
		}
	}
	d := &r.dispatch
	binary.LittleEndian.PutUint32(d.Push[4*deltaTimeUniform:], math.Float32bits(job.DeltaTime))
	binary.LittleEndian.PutUint32(d.Push[4*keyUniform:], vm.StepKey(job.Seed, job.Step, f))
	if clear(d.Push[4*rowUniforms:]); len(job.Rows) >= r.rowWords {
		copy(d.Push[4*rowUniforms:], byteview.Of(job.Rows))
	}
	for from := job.From; from < job.To; from += run {
		to := from + min(job.To-from, run)
		d.Size, d.Groups = [3]uint32{uint32(to - from), 1, 1}, [3]uint32{uint32(to-from+groupSize-1) / groupSize, 1, 1}
		for binding, b := range v.buffers {
			d.Buffers = append(d.Buffers, launch.Buffer{Slot: launch.Slot{Binding: uint32(binding)}, Data: r.data(v, b, job, from, to)})
		}
		err := r.runs[v](context.Background(), d)
		clear(d.Buffers)
		if d.Buffers = d.Buffers[:0]; err != nil {
			panic(err) // the kernel has no checks and no loops, so the executor was closed
		}
	}
}

func (r *runner) data(v *version, b buffer, job *vm.Job, from, to int) []byte {
	switch b.kind {
	case columnBuffer:
		return byteview.Of(job.Columns[b.index][from:to])
	case birthBuffer:
		if column := job.Birth[b.index]; column != nil {
			return byteview.Of(column[from-job.From : to-job.From])
		}
		return nil // loads outside a buffer give zero
	case ageBuffer:
		return byteview.Of(job.Age[from:to])
	case idBuffer:
		return byteview.Of(job.ID[from:to])
	case windowsBuffer:
		staged := r.staged[:(to-from)*len(v.windows)]
		stage(staged, v.windows, job.Rows, r.rowWords, job.Emitter[from:to])
		return byteview.Of(staged)
	default:
		return job.Killed[from:to]
	}
}
