package cpu_test

// Runs files in the form of package irtest as machine code: this package's, and the optimizer's.

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtest"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
)

func execute(ctx context.Context, m *ir.Module, options cpu.Options, d *launch.Dispatch) error {
	kernel, err := compile(m, options)
	if err != nil {
		return err
	}
	defer kernel.Close()
	return kernel.Run(ctx, d)
}

func TestFiles(t *testing.T) {
	needBackEnd(t)
	var config irtest.Config
	for i, options := range variants[:4] {
		run := func(ctx context.Context, m *ir.Module, _ *ir.EntryPoint, d *launch.Dispatch) error {
			d.Threads = 1 + i%2
			return execute(ctx, m, options, d)
		}
		config.Executors = append(config.Executors, irtest.Executor{Name: nameOf(options), Run: run})
	}
	irtest.Run(t, "testdata/*.ir", config)
}

func TestOptimizerFiles(t *testing.T) {
	needBackEnd(t)
	paths, err := filepath.Glob("../opt/testdata/*/*.ir")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		archive.Comment = []byte("expect: unchanged\n")
		archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == "output" })
		if len(archive.Files) > 1 {
			name := filepath.Base(filepath.Dir(path)) + "_" + filepath.Base(path)
			if err := os.WriteFile(filepath.Join(dir, name), txtar.Format(archive), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	runs := 0
	run := func(ctx context.Context, m *ir.Module, _ *ir.EntryPoint, d *launch.Dispatch) error {
		runs++
		return execute(ctx, m, variants[runs%len(variants)], d)
	}
	irtest.Run(t, dir+"/*.ir", irtest.Config{
		Specialize: func(m *ir.Module, values map[uint32]uint64) error { return opt.Specialize(m, values, true) },
		Executors:  []irtest.Executor{{Name: "machine code", Run: run}},
	})
}
