package irtest

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spirv"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// Update is the -update flag, which other snapshot tests of the same package share.
var Update = flag.Bool("update", false, "rewrite snapshots")

// Config is what the calling package supplies.
type Config struct {
	// Transform changes the module as the directives say, and refuses those that it
	// does not know. If it is nil the module stays as it is.
	Transform func(m *ir.Module, directives []Directive) error
	// Specialize fixes every specialization constant before a run. Values are bits by SpecId.
	Specialize func(m *ir.Module, values map[uint32]uint64) error
	// Executors run each case besides the interpreter.
	Executors []Executor
}

// Run makes a subtest of each file that matches. In "dir/**/*.ir" the middle is any number of folders.
func Run(t *testing.T, glob string, config Config) {
	t.Helper()
	root, paths, err := find(glob)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", glob, err)
	}
	for _, path := range paths {
		name := strings.TrimPrefix(filepath.ToSlash(path), root+"/")
		t.Run(strings.TrimSuffix(name, filepath.Ext(name)), func(t *testing.T) {
			if err := config.testFile(t, path); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		})
	}
}

func find(glob string) (root string, paths []string, err error) {
	root, pattern, deep := strings.Cut(glob, "/**/")
	if !deep {
		paths, err = filepath.Glob(glob)
		return filepath.ToSlash(filepath.Dir(glob)), paths, err
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		matches, err := filepath.Match(pattern, entry.Name())
		if matches && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return root, paths, err
}

func (c *Config) testFile(t testing.TB, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	f, err := parseFile(string(text))
	if err != nil {
		return err
	}
	return c.test(t, f, func(output string) error {
		if !*Update {
			return f.compareSnapshot(output)
		}
		if f.compareSnapshot(output) == nil {
			return nil
		}
		return os.WriteFile(path, f.withSnapshot(output), 0o600)
	})
}

func (c *Config) test(t testing.TB, f *file, snapshot func(output string) error) error {
	before, after, err := c.transformed(t, f)
	if f.failure != "" {
		if err == nil || !strings.Contains(err.Error(), f.failure) {
			return errors.Join(fmt.Errorf("want an error with %q", f.failure), err)
		}
		return nil
	}
	if err != nil {
		return err
	}
	output := show(after)
	faults := []error{f.checks.apply(output), c.isRepeatable(f, before, output), printsStably(output)}
	for _, r := range f.runs {
		faults = append(faults, c.run(r, before, after))
	}
	if err := errors.Join(faults...); err != nil {
		return fmt.Errorf("%w\nthe output is:\n%s", err, output)
	}
	switch {
	case f.unchanged:
		return differ("the module changed", show(before), output)
	case f.snapshot != nil || f.isIR():
		return snapshot(output)
	case len(f.checks) == 0 && len(f.runs) == 0:
		return errors.New("the file expects nothing")
	}
	return nil
}

func show(m *ir.Module) string { return irtext.Options{OmitOffsets: true}.Print(m) }

func differ(complaint, want, got string) error {
	if want == got {
		return nil
	}
	return fmt.Errorf("%s (-want +got):\n%s", complaint, cmp.Diff(strings.Split(want, "\n"), strings.Split(got, "\n")))
}

func (c *Config) transformed(t testing.TB, f *file) (before, after *ir.Module, err error) {
	if before, err = f.module(t); err != nil {
		return nil, nil, fmt.Errorf("input: %w", err)
	}
	after = before.Clone()
	if c.Transform == nil {
		if len(f.directives) > 0 {
			return nil, nil, fmt.Errorf("%q is no directive", f.directives[0].Key)
		}
		return before, after, nil
	}
	if err = c.Transform(after, f.directives); err == nil {
		err = ir.Verify(after)
	}
	if err != nil && f.failure == "" {
		err = fmt.Errorf("%w\nthe module is then:\n%s", err, show(after))
	}
	return before, after, err
}

func (c *Config) isRepeatable(f *file, before *ir.Module, output string) error {
	if c.Transform == nil {
		return nil
	}
	again := before.Clone()
	if err := c.Transform(again, f.directives); err != nil {
		return fmt.Errorf("a second transformation fails: %w", err)
	}
	return differ("a second transformation gives another result", output, show(again))
}

func printsStably(output string) error {
	m, err := irtext.Parse(output)
	if err != nil {
		return fmt.Errorf("the output does not parse: %w", err)
	}
	return differ("the output changes when it is parsed and printed", output, show(m))
}

func (f *file) isIR() bool { return f.input.Name == "input" }

// module reads and verifies the input.
func (f *file) module(t testing.TB) (*ir.Module, error) {
	source, words := string(f.input.Data), strings.Fields(f.input.Name)
	switch {
	case f.isIR():
		// The blank lines make an error give the line in the file.
		m, err := irtext.Parse(strings.Repeat("\n", f.inputLine) + source)
		if err != nil {
			return nil, err
		}
		return m, ir.Verify(m)
	case f.input.Name == "input.spvasm":
		return spirv.Read(spirvtest.Assemble(t, source))
	case words[0] == "input.spvasm":
		return spirv.Read(spirvtest.AssembleFor(t, words[1], source))
	}
	return spirv.Read(spirvtest.Stage(t, strings.TrimPrefix(words[0], "input."), source, words[1:]...))
}

func (f *file) compareSnapshot(output string) error {
	if f.snapshot == nil {
		return errors.New("it has no snapshot: run the test with -update")
	}
	return differ("the output is not the snapshot, which -update rewrites", string(f.snapshot.Data), output)
}

func (f *file) withSnapshot(output string) []byte {
	if f.snapshot == nil {
		f.archive.Files = append(f.archive.Files, txtar.File{Name: "output", Data: []byte(output)})
	} else {
		f.snapshot.Data = []byte(output)
	}
	return txtar.Format(f.archive)
}
