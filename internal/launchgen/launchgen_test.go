package launchgen

import (
	"errors"
	"go/format"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/weft/weft/internal/testenv"
)

// module is a user's module, in a directory of its own.
type module struct {
	*testing.T
	dir string
}

func newModule(t *testing.T) module {
	archive, err := txtar.ParseFile("testdata/awkward.txtar")
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	m, weft := module{t, t.TempDir()}, module{t, root}
	for _, f := range archive.Files {
		m.write(f.Name, string(f.Data))
	}
	m.write("go.sum", weft.read("go.sum"))
	m.write("go.mod", strings.Replace(weft.read("go.mod"), weftPath, "example.com/user", 1)+
		"\nrequire "+weftPath+" v0.0.0\nreplace "+weftPath+" => \""+filepath.ToSlash(root)+"\"\n")
	return m
}

func (m module) read(name string) string {
	m.Helper()
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	if err != nil {
		m.Fatal(err)
	}
	return string(text)
}

func (m module) write(name, text string) {
	m.Helper()
	name = filepath.Join(m.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		m.Fatal(err)
	}
}

func (m module) edit(name, old, replacement string) {
	m.Helper()
	if !strings.Contains(m.read(name), old) {
		m.Fatalf("%s has no %q", name, old)
	}
	m.write(name, strings.ReplaceAll(m.read(name), old, replacement))
}

func (m module) generate(want Outcome) {
	m.Helper()
	if got, err := Write(m.Context(), m.dir); err != nil || got != want {
		m.Fatalf("got outcome %d and %v, want %d", got, err, want)
	}
}

func (m module) wantError(err error, want string) {
	m.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		m.Errorf("got %v, want %q", err, want)
	}
}

// run runs a program in the module. A failure's error has its output.
func (m module) run(env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(m.Context(), testenv.Tool(m, program), args...)
	cmd.Dir, cmd.Env = m.dir, append(append(os.Environ(), "GOWORK=off", "GOPROXY=off"), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", errors.New(err.Error() + "\n" + string(output))
	}
	return string(output), nil
}

func (m module) mustRun(env []string, program string, args ...string) string {
	m.Helper()
	output, err := m.run(env, program, args...)
	if err != nil {
		m.Fatal(err)
	}
	return output
}

func TestLaunchersRun(t *testing.T) {
	m := newModule(t)
	m.generate(Written)
	text := m.read(FileName)
	if formatted, err := format.Source([]byte(text)); err != nil || string(formatted) != text {
		t.Errorf("gofmt changes the output (%v)", err)
	}
	if got := m.mustRun(nil, "go", "run", "."); got != m.read("want") {
		t.Errorf("got\n%swant\n%s", got, m.read("want"))
	}
	if deps := m.mustRun(nil, "go", "list", "-deps", "."); strings.Contains(deps, "go/types") || !strings.Contains(deps, launcherPath) {
		t.Errorf("the program links\n%s", deps)
	}
}

func TestGoRunsWhereThereIsNoBackEnd(t *testing.T) {
	testenv.Tool(t, "node")
	m := newModule(t)
	m.generate(Written)
	// Only the Go function sees a change that was made after generating.
	m.edit("kernels.go", "arg1.Add(5)", "arg1.Add(6)")
	// This compiles the standard library, which is faster without optimization. .ci/platforms reuses it.
	m.mustRun([]string{"GOOS=js", "GOARCH=wasm"}, "go", "build", "-gcflags=all=-N -l -dwarf=false", "-o", "main.wasm", ".")
	loader := filepath.Join(strings.TrimSpace(m.mustRun(nil, "go", "env", "GOROOT")), "lib", "wasm", "wasm_exec_node.js")
	if got, want := m.mustRun(nil, "node", loader, "main.wasm"), strings.Replace(m.read("want"), "] 20", "] 24", 1); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestMistakesDoNotCompile(t *testing.T) {
	m := newModule(t)
	m.generate(Written)
	m.edit("main.go", "Params{2}, out[:3]", "Params{2}, []int32{}")
	m.edit("kernels.go", "func empty(ln.Thread)", "func empty(ln.Thread, ...int32)")
	m.edit("kernels.go", "Gain float32 }", "Gain float32; Bias int8 }")
	m.edit("kernels.go", "Meters float32", "Meters float64")
	m.edit("shapes/v2/shapes.go", "struct{ A, B T }", "struct{ B, A T }")
	m.edit("shapes/v2/shapes.go", "struct{ n uint8 }", "struct{ pad, n uint8 }")
	_, err := m.run(nil, "go", "build", "-gcflags=-e", "-o", os.DevNull, ".")
	for _, want := range []string{
		"cannot use []int32{}", "cannot use empty", "cannot convert (*Params)(nil)", "cannot convert (*Meters)(nil)",
		"cannot convert (*shapes.Pair[int16])(nil)", "unsafe.Sizeof(shapes.Hidden{})",
	} {
		m.wantError(err, want)
	}
}

func TestCheck(t *testing.T) {
	fresh := newModule(t)
	fresh.wantError(Check(t.Context(), fresh.dir), "is missing")
	fresh.generate(Written)
	for _, c := range []struct{ why, file, old, replacement, want string }{
		{"a comment", "kernels.go", "i := t.Global.X", "i := t.Global.X // the sample", ""},
		{"code that no kernel reaches", "main.go", "var calls int", "\nvar calls = 0", ""},
		{"line ends of the source", "kernels.go", "\n", "\r\n", ""},
		{"line ends of the output", FileName, "\n", "\r\n", ""},
		{"a constant", "kernels.go", "-1, 1)", "-1, 2)", "is stale"},
		{"a line, which faults name", "kernels.go", "X\n\n\tout[i]", "X\n\tout[i]", "is stale"},
		{"a workgroup", "kernels.go", "size=64", "size=32", "is stale"},
		{"a type", "kernels.go", "tile [4]uint8", "tile [5]uint8", "is stale"},
		{"an imported helper", "shapes/v2/shapes.go", "2 * x", "3 * x", "is stale"},
		{"an imported method", "shapes/v2/shapes.go", "return h.n", "return -h.n", "is stale"},
		{"the output", FileName, ", 1, 1", ", 2, 1", "is stale"},
		{"an error", "kernels.go", "p.Gain", "p.Loss", "kernels.go:16:28: p.Loss undefined"},
		{"a kernel less", "kernels.go", "//weft:kernel", "//", "is stale"},
	} {
		t.Run(c.why, func(t *testing.T) {
			m := newModule(t)
			m.write(FileName, fresh.read(FileName))
			m.edit(c.file, c.old, c.replacement)
			m.wantError(Check(t.Context(), m.dir), c.want)
		})
	}
	fresh.unmarkKernels()
	fresh.wantError(Check(t.Context(), fresh.dir), "is left over")
}

var filesWithKernels = []string{"kernels.go", "paint.go"}

func (m module) unmarkKernels() {
	m.Helper()
	for _, name := range filesWithKernels {
		m.edit(name, "//weft:kernel", "//")
	}
}

func TestCheckFollowsMethodsOfConstraints(t *testing.T) {
	m := newModule(t)
	m.write("generic.go", `package main
import ln "github.com/weft/weft/lane"
func (Meters) Half() float32 { return 0.5 }
func half[T interface{ Half() float32 }](x T) float32 { return x.Half() }
//weft:kernel size=1
func halve(t ln.Thread, out []float32) { out[0] = half(Meters(1)) }`)
	m.generate(Written)
	m.edit("generic.go", "0.5", "0.25")
	m.wantError(Check(t.Context(), m.dir), "is stale")
}

// The launchers that version 1 wrote are fresh for ever, whatever this release would write.
func TestOldOutputIsNotStale(t *testing.T) {
	old, m := module{t, "../stored/version1"}, module{t, t.TempDir()}
	m.write(FileName, old.read("launchers.go"))
	m.write("kernels.go", old.read("kernels.go"))
	m.edit("kernels.go", "// Its workgroup is 8.", "//weft:kernel size=8")
	m.edit("kernels.go", "// Its workgroup is 4 by 2.", "//weft:kernel size=4,2")
	m.wantError(Check(t.Context(), m.dir), "")
}

func TestRegenerating(t *testing.T) {
	m, elsewhere := newModule(t), newModule(t)
	m.generate(Written)
	m.generate(Unchanged)
	good := m.read(FileName)
	t.Chdir(elsewhere.dir)
	module{t, "."}.generate(Written)
	if elsewhere.read(FileName) != good {
		t.Error("the output depends on the directory")
	}
	for _, broken := range []string{"", "<<<<<<< ours\n" + good, good[:len(good)/2], strings.Replace(good, "package main", "package old", 1)} {
		m.write(FileName, broken)
		if m.generate(Written); m.read(FileName) != good {
			t.Errorf("the output differs after %.30q", broken)
		}
	}
	m.unmarkKernels()
	m.generate(Removed)
	if _, err := os.Stat(filepath.Join(m.dir, FileName)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the output is still there (%v)", err)
	}
	m.generate(NoKernel)
}

func TestRefusalsLeaveTheOutputAlone(t *testing.T) {
	const head = "package main\nimport ln \"github.com/weft/weft/lane\"\n//weft:kernel size=1\n"
	for _, c := range []struct{ file, text, want string }{
		{"x_test.go", "package main\nvar AmplifyKernel int", "x_test.go:2:5: the launcher of Amplify needs the name AmplifyKernel"},
		{"x.go", head + "func x(ln.Thread) { go x(ln.Thread{}) }", string(filepath.Separator) + "x.go:4:"},
		{"x.go", "//go:build go1.1\n\n" + head + "func x(ln.Thread) {}", "Amplify and x have different build constraints"},
		{"x_" + runtime.GOOS + ".go", head + "func x(ln.Thread) {}", "limits it to some platforms"},
		{FileName, "package main // mine\n", "was not written by weft gen"},
	} {
		m := newModule(t)
		m.write(FileName, marker)
		m.write(c.file, c.text)
		before := m.read(FileName)
		_, err := Write(t.Context(), m.dir)
		if m.wantError(err, c.want); m.read(FileName) != before {
			t.Errorf("%s: the output has changed", c.want)
		}
	}
}

func TestBuildConstraintIsCarriedOver(t *testing.T) {
	m := newModule(t)
	for _, name := range filesWithKernels {
		m.write(name, "//go:build !plan9\n\n"+m.read(name))
	}
	m.generate(Written)
	if text := m.read(FileName); !strings.Contains(text, "\n\n//go:build !plan9\n\npackage main\n") {
		t.Errorf("the output starts\n%.200s", text)
	}
	m.wantError(Check(t.Context(), m.dir), "")
}
