package gpu

import (
	"bytes"
	"flag"
	"os"
	"testing"
	"unsafe"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/gpu/kernel"
	"github.com/weft/weft/internal/vulkanize"
)

var (
	update  = flag.Bool("update", false, "compile the kernels, and write their SPIR-V")
	checked = flag.Bool("checked", false, "with -update: keep Go's checks, so that a step reports a kernel's fault with its line")
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// The kernels are compiled anew, so this sees a change to anything that they are made of: their
// source, package lane, or the compiler, whose mended faults would otherwise live on in the copies.
func TestShadersAreFresh(t *testing.T) {
	for s, code := range generate(t) {
		path := shader(s).path()
		if *update {
			check(t, os.WriteFile(path, code, 0o666))
		} else if !bytes.Equal(code, must(shaders.ReadFile(path))) {
			t.Errorf("%s is not what its source compiles to: run go generate ./internal/vm/gpu", path)
		}
	}
}

func generate(t *testing.T) (all [numShaders][]byte) {
	t.Helper()
	module := must(gofront.Compile(must(gofront.FromFS(os.DirFS("../../.."), "internal/vm/gpu/kernel")))).Module
	if !*checked {
		dropChecks(module.Code)
	}
	index := map[string]int{}
	for i, k := range module.Kernels {
		index[k.Name] = i
	}
	for s := range numShaders {
		i := index[shaderNames[s]]
		code, layout, err := vulkanize.Kernel(module, i, vulkanize.Options{Check: *update})
		check(t, err)
		slices := len(signatures[s])
		if module.Kernels[i].Size != [3]uint32{kernel.GroupSize, 1, 1} || layout.StatusBinding != slices || layout.StatusBytes != int(unsafe.Sizeof(status{})) ||
			layout.ArgumentBytes != int(unsafe.Offsetof(arguments{}.lengths))+wordBytes*slices {
			t.Fatalf("%s is not laid out as the host expects: %+v", shaderNames[s], layout)
		}
		all[s] = code
	}
	return all
}

// dropChecks removes what only a bug of ours could fail. Without its check an access is still kept inside its
// buffer or array. With the code that reports faults, lavapipe takes several times as long to compile the kernels.
func dropChecks(m *ir.Module) {
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if f.Op(v) == ir.OpCheck {
				f.Remove(v)
			}
		}
		f.Sweep()
	}
}

func TestShadersAreValid(t *testing.T) {
	for s := range numShaders {
		spirvtest.Validate(t, must(shaders.ReadFile(s.path())))
	}
}

func TestKernelsHaveTheWordsOfTheTable(t *testing.T) {
	for builtIn, word := range map[vm.BuiltIn]int{
		vm.ShapePoint: kernel.ShapePointWord, vm.ShapeDirection: kernel.ShapeDirectionWord, vm.Inherited: kernel.InheritedWord,
		vm.EmitterPosition: kernel.EmitterPositionWord, vm.EmitterOrientation: kernel.EmitterOrientationWord,
	} {
		if info := builtIn.Info(); info.Word != word {
			t.Errorf("%s is at word %d, and the kernels have %d", info.Name, info.Word, word)
		}
	}
}
