// Package fuzz_test carries whatever the readers of SPIR-V and of IR text accept on through
// optimizing, compiling and running. Nothing may panic, hang or touch a guard page.
package fuzz_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/guard"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/spv"
)

func seeds(f *testing.F, pattern string) (files [][]byte) {
	f.Helper()
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		files = append(files, data)
	}
	if len(files) == 0 {
		f.Fatal("there is no", pattern)
	}
	return files
}

func FuzzSPIRV(f *testing.F) {
	for _, module := range seeds(f, "../../testdata/*.spv") {
		f.Add(module)
	}
	for _, source := range seeds(f, "testdata/*.comp") {
		f.Add(spirvtest.GLSL(f, string(source)))
	}
	f.Fuzz(func(t *testing.T, module []byte) { carry(t, module) })
}

// The mutations of Go's fuzzer seldom leave a module readable, and a changed word often does.
func FuzzSPIRVWords(f *testing.F) {
	var modules [][]byte
	for i, source := range seeds(f, "testdata/*.comp") {
		modules = append(modules, spirvtest.GLSL(f, string(source)))
		if ran := carry(f, modules[i]); ran == 0 {
			f.Fatalf("seed %d does not get as far as running", i)
		}
		f.Add(uint8(i), []byte{0, 1, 1})
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		module := append([]byte{}, modules[int(which)%len(modules)]...)
		for ; len(edits) >= 3; edits = edits[3:] {
			module[4*((int(edits[0])|int(edits[1])<<8)%(len(module)/4))] += edits[2]
		}
		carry(t, module)
	})
}

func FuzzIRText(f *testing.F) {
	for _, file := range seeds(f, "../cpu/testdata/*.ir") {
		if first := txtar.Parse(file).Files[0]; first.Name == "input" {
			f.Add(string(first.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := irtext.Parse(text)
		if err != nil || ir.Verify(m) != nil {
			return
		}
		if module, err := spirv.Write(m.Clone()); err == nil {
			carry(t, module)
		}
		// The text can also say what SPIR-V cannot.
		if opt.Specialize(m, nil, true) == nil && len(m.EntryPoints) > 0 && m.EntryPoints[0].Model == spv.ExecutionModelGLCompute {
			if k, err := cpu.Compile(m, m.EntryPoints[0], cpu.Options{Check: true}); err == nil {
				k.Close()
			}
		}
	})
}

// refused reports whether there is an error, which must not come from a panic.
func refused(t testing.TB, err error) bool {
	t.Helper()
	if err != nil && strings.Contains(err.Error(), "bug in weft") {
		t.Fatal(err)
	}
	return err != nil
}

// carry returns how many runs ended well.
func carry(t testing.TB, module []byte) (ran int) {
	m, err := weft.Load(module)
	if refused(t, err) {
		return 0
	}
	for _, goal := range []weft.Goal{weft.ForSpeed, weft.ForSize} {
		if optimized, err := weft.Optimize(module, weft.OptimizeOptions{Goal: goal}); !refused(t, err) {
			_, err = weft.Load(optimized.Binary)
			refused(t, err)
		}
	}
	for _, options := range []weft.Options{{}, {CheckBounds: true, Math: weft.Fast}, {Device: weft.Interpreter}} {
		k, err := m.Compile(options)
		if refused(t, err) {
			continue
		}
		for _, atEnd := range []bool{false, true} {
			if !refused(t, run(t, k, atEnd)) {
				ran++
			}
		}
		k.Close()
	}
	return ran
}

// run gives each binding memory that starts or ends at a guard page.
func run(t testing.TB, k *weft.Kernel, atEnd bool) error {
	var frees []func()
	defer func() {
		for _, free := range frees {
			free()
		}
	}()
	memory := func(size int) []byte {
		data, free, err := guard.Alloc(size, 16, atEnd)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < size; i += 4 {
			data[i] = byte(i * 7 / 4)
		}
		frees = append(frees, free)
		return data
	}
	entry, given := k.EntryPoint(), map[[2]int]bool{}
	args := []weft.Arg{weft.BindAt(16, memory(64))}
	if entry.Push != nil {
		args = append(args, weft.Push(new(memory(min(entry.Push.Size, 1024)))))
	}
	for _, b := range entry.Bindings {
		for i := 0; i < min(max(b.Count, 1), 8) && !given[[2]int{b.Set, b.Binding}]; i++ {
			for _, arg := range argsFor(b, memory) {
				args = append(args, arg.InSet(b.Set).Element(i))
			}
		}
		given[[2]int{b.Set, b.Binding}] = true
	}
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	return k.Run(ctx, weft.Launch{Groups: []int{3}, Threads: 1}, args...)
}

func argsFor(b weft.Binding, memory func(size int) []byte) (args []weft.Arg) {
	if b.Kind == weft.SeparateSampler || b.Kind == weft.CombinedImageSampler {
		args = append(args, weft.BindSampler(b.Binding, weft.Sampler{Mag: weft.Linear}))
	}
	switch t := b.Image; {
	case t != nil:
		im := &weft.Image{Format: t.Format, Width: 4, Height: min(t.Dimensions, 2) * min(t.Dimensions, 2), Layers: 1}
		if im.Format == 0 && t.Integers {
			im.Format = weft.R32UI
		} else if im.Format == 0 {
			im.Format = weft.RGBA8
		}
		if t.Cube {
			im.Layers = 6
		}
		im.Data = memory(im.Width * im.Height * im.Layers * im.Format.Bytes())
		args = append(args, weft.BindImage(b.Binding, im))
	case b.Kind != weft.SeparateSampler:
		args = append(args, weft.Bind(b.Binding, memory(176)))
	}
	return args
}
