package weft_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/execmem"
)

func TestTheDefaultDeviceIsMachineCode(t *testing.T) {
	k, want := compile(t, fixture(t, "saxpy"), weft.Options{}), weft.CPU
	if cpu.Supported() != nil {
		want = weft.Interpreter
	}
	if k.Device() != want || (k.Fallback() == nil) != (want == weft.CPU) || k.SubgroupSize() != 8 {
		t.Errorf("it runs on %v with subgroups of %d, because of %v", k.Device(), k.SubgroupSize(), k.Fallback())
	}
}

func TestCodeIsFreed(t *testing.T) {
	if err := cpu.Supported(); err != nil {
		t.Skip(err)
	}
	m, before := fixture(t, "invert"), execmem.Live()
	used := func() *weft.Kernel {
		k, err := m.Compile(weft.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if run(t, k, size(1), weft.Bind(0, []uint32{0})); execmem.Live() <= before {
			t.Fatal("the kernel has no executable memory")
		}
		runtime.KeepAlive(k)
		return k
	}
	if used().Close(); execmem.Live() > before {
		t.Errorf("Close left %d bytes of code", execmem.Live()-before)
	}
	used()
	for cycles := 0; execmem.Live() > before; cycles++ {
		if cycles == 1000 {
			t.Fatalf("the collector left %d bytes of code", execmem.Live()-before)
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
}
