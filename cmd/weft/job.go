package main

// A kernel with its buffers and outputs, as run and bench use it.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bufferfile"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/shaderfile"
)

type job struct {
	*jobFlags
	path        string
	kernel      *weft.Kernel
	compileTime time.Duration // from SPIR-V or Go in memory to code that can run
	args        []weft.Arg
	bound       []boundBuffer
	gathered    []*gathered // a Go kernel's append buffers and reductions
	outputs     *outfile.Set
	encoders    []func() ([]byte, error) // for each output
}

// newJob does all that can fail before a run. The caller closes the kernel.
func newJob(ctx context.Context, flags *jobFlags, path string, stderr io.Writer) (*job, error) {
	if err := flags.openDevice(); err != nil {
		return nil, err
	}
	in, err := readInput(ctx, path)
	if err != nil {
		return nil, err
	}
	j := &job{jobFlags: flags, path: path}
	// Compiling comes first, while the heap is too small to be collected.
	if err := await(ctx, func() error { return j.compile(in) }); err != nil {
		return nil, shaderfile.Blame(path, err)
	}
	if err := await(ctx, j.bind); err != nil {
		j.kernel.Close()
		return nil, err
	}
	warnOfFallback(stderr, j.kernel)
	return j, nil
}

func warnOfFallback(stderr io.Writer, k *weft.Kernel) {
	if why := k.Fallback(); why != nil {
		report(stderr, fmt.Errorf("using the interpreter, which is slow: %w", why))
	}
}

// fallbackNotice is for a command that compiles many kernels.
type fallbackNotice struct {
	stderr io.Writer
	warned bool
}

func (n *fallbackNotice) warnOnce(k *weft.Kernel) {
	if !n.warned {
		warnOfFallback(n.stderr, k)
		n.warned = k.Fallback() != nil
	}
}

func (j *job) compile(in input) error {
	watch := startStopwatch()
	module, err := in.load()
	if err != nil {
		return err
	}
	j.kernel, err = module.Compile(j.Options)
	j.compileTime = watch.elapsed()
	return err
}

// bind loads the inputs and plans the outputs.
func (j *job) bind() error {
	entry := j.kernel.EntryPoint()
	for _, flag := range j.buffers {
		isThis := func(n bufferName) bool { return n.resolve(entry) == flag.resolve(entry) }
		b, err := loadBuffer(flag, entry, slices.ContainsFunc(j.mipmaps, isThis))
		if err != nil {
			return err
		}
		j.bound, j.args = append(j.bound, b), append(j.args, j.argFor(b, entry))
	}
	for _, name := range j.mipmaps {
		if b := findBuffer(j.bound, name.resolve(entry)); b == nil || b.image == nil {
			return fmt.Errorf("--mipmaps %s: no --buffer gives an image there", name.text)
		}
	}
	for _, s := range j.samplers {
		if entry.Params != nil { // where each texture of an array is a binding
			s.bufferName = s.resolve(entry)
		}
		j.args = append(j.args, place(s.bufferName, s.Sampler, weft.BindSampler, weft.BindSampler))
	}
	j.addReductions(entry)
	if j.pushFile != "" {
		data, err := bufferfile.ReadRaw(j.pushFile)
		if err != nil {
			return shaderfile.Blame(j.pushFile, err)
		}
		j.args = append(j.args, weft.Push(&data))
	}
	j.args = append(j.args, j.uniforms...)
	if err := j.rehearse(); err != nil {
		return shaderfile.Blame(j.path, withHint(err))
	}
	return j.planOutputs(entry)
}

// rehearse launches no work. That checks the arguments, so that a missing buffer is
// not blamed on its --save, and compiles whatever waits for a look at the buffers.
func (j *job) rehearse() error {
	watch := startStopwatch()
	err := j.kernel.Run(context.Background(), weft.Launch{Groups: []int{0}}, j.args...)
	j.compileTime += watch.elapsed()
	return err
}

// withHint adds the flag that would supply a missing argument.
func withHint(err error) error {
	missing, ok := errors.AsType[*device.MissingError](err)
	if !ok {
		return err
	}
	hint := "--push FILE"
	if slot := missing.Slot; slot != nil {
		name := strings.TrimPrefix(fmt.Sprintf("%d.%d", slot.Set, slot.Binding), "0.")
		if slot.Element != 0 {
			name += fmt.Sprintf("[%d]", slot.Element)
		}
		if hint = "--buffer " + name + "=FILE"; missing.Sampler {
			hint = "--sampler " + name + "=linear,clamp or the like"
		}
	}
	if missing.Field != "" {
		hint = fmt.Sprintf("--set %s=VALUE or %s", missing.Field, hint)
	}
	return fmt.Errorf("%w; add %s", err, hint)
}

func (j *job) planOutputs(entry weft.EntryPoint) (err error) {
	var paths []string
	for _, save := range j.saves {
		b := findBuffer(j.bound, save.resolve(entry))
		if b == nil {
			return fmt.Errorf("%s: cannot save buffer %s there, since no --buffer gives it", save.path, save.text)
		}
		encode, err := j.encoderFor(b, save.path)
		if err != nil {
			return fmt.Errorf("%s: cannot save buffer %s there: %w", save.path, save.text, err)
		}
		paths, j.encoders = append(paths, save.path), append(j.encoders, encode)
	}
	j.outputs, err = outfile.Plan(paths...)
	return err
}

// run runs the kernel once, and returns how long that took.
func (j *job) run(ctx context.Context) (time.Duration, error) {
	if j.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.timeout)
		defer cancel()
	}
	for _, t := range j.gathered {
		t.reset()
	}
	took, err := j.timedRun(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("timed out: the run was stopped after the --timeout of %v", j.timeout)
	}
	if full, ok := errors.AsType[*weft.FullError](err); ok {
		err = j.withSize(full)
	}
	return took, shaderfile.Blame(j.path, err)
}

func (j *job) save(ctx context.Context) error {
	contents := make([][]byte, len(j.encoders))
	for i, encode := range j.encoders {
		var err error
		if contents[i], err = encode(); err != nil {
			return shaderfile.Blame(j.saves[i].path, err)
		}
	}
	return j.outputs.Write(ctx, contents...)
}
