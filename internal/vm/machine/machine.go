// Package machine runs effects as machine code. It reads the bytecode back into the
// IR, makes a kernel of each function, and hands that to the CPU back end.
package machine

import (
	"context"
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/lift"
	"github.com/weft/weft/internal/vm/portable"
)

// New validates and compiles a program. It fails where there is no back end, or generated code may not run.
func New(p *vm.Program) (vm.Executor, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := cpu.Supported(); err != nil {
		return nil, err
	}
	return On(lift.Source(p), func(m *ir.Module, entry *ir.EntryPoint) (Code, error) { return cpu.Compile(m, entry, cpu.Options{}) })
}

// OrPortable is [New], or else the portable executor, which gives the same bits.
func OrPortable(p *vm.Program) (vm.Executor, error) {
	if e, err := New(p); err == nil {
		return e, nil
	}
	return portable.New(p)
}

// Code is a compiled kernel.
type Code interface {
	Run(ctx context.Context, d *launch.Dispatch) error
	Close()
}

// version is one kernel, with what it binds.
type version struct {
	Code
	buffers []buffer // by binding
	stored  []bool   // by column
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

type runner struct {
	*executor
	dispatch launch.Dispatch
}

func (e *executor) NewRunner() vm.Runner {
	return &runner{e, launch.Dispatch{
		Threads: 1, Push: make([]byte, 4*(rowUniforms+e.rowWords)),
		Buffers: make([]launch.Buffer, 0, e.columns+vm.BirthWords+int(numBufferKinds)),
	}}
}

// maxRun keeps a dispatch within the back end's limits on buffers.
const maxRun = 1 << 28

func (r *runner) Run(f vm.Function, job *vm.Job) {
	job.Check(f, r.columns)
	v := r.versions[f][0]
	if job.Emitter != nil {
		v = r.versions[f][1]
	}
	if f == vm.Spawn {
		clear(job.Age[job.From:job.To])
		for column, stored := range v.stored {
			if !stored {
				clear(job.Columns[column][job.From:job.To])
			}
		}
	}
	d, rows := &r.dispatch, job.Rows[:len(job.Rows)/r.rowWords*r.rowWords]
	binary.LittleEndian.PutUint32(d.Push[4*deltaTimeUniform:], math.Float32bits(job.DeltaTime))
	binary.LittleEndian.PutUint32(d.Push[4*keyUniform:], vm.StepKey(job.Seed, job.Step, f))
	clear(d.Push[4*rowUniforms:])
	copy(d.Push[4*rowUniforms:], bytesOf(rows))
	for from := job.From; from < job.To; from += maxRun {
		to := from + min(job.To-from, maxRun)
		d.Size, d.Groups = [3]uint32{uint32(to - from), 1, 1}, [3]uint32{uint32(to-from+groupSize-1) / groupSize, 1, 1}
		for binding, b := range v.buffers {
			d.Buffers = append(d.Buffers, launch.Buffer{Slot: launch.Slot{Binding: uint32(binding)}, Data: b.data(job, rows, from, to)})
		}
		err := v.Run(context.Background(), d)
		clear(d.Buffers)
		if d.Buffers = d.Buffers[:0]; err != nil {
			panic(err) // the kernel has no checks and no loops, so the executor was closed
		}
	}
}

func (b buffer) data(job *vm.Job, rows []float32, from, to int) []byte {
	switch b.kind {
	case columnBuffer:
		return bytesOf(job.Columns[b.index][from:to])
	case birthBuffer:
		if column := job.Birth[b.index]; column != nil {
			return bytesOf(column[from-job.From : to-job.From])
		}
		return nil // loads outside a buffer give zero
	case ageBuffer:
		return bytesOf(job.Age[from:to])
	case idBuffer:
		return bytesOf(job.ID[from:to])
	case emitterBuffer:
		return bytesOf(job.Emitter[from:to])
	case rowsBuffer:
		return bytesOf(rows)
	default:
		return job.Killed[from:to]
	}
}

func bytesOf[T float32 | uint32](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
}
