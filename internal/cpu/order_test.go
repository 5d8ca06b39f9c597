package cpu_test

import (
	"math"
	"slices"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir"
)

// surelyWrites reports whether a lowered kernel has an atomic that writes whatever the memory holds.
func surelyWrites(f *ir.Func) bool {
	var followsAtomic func(v ir.Value, depth int) bool
	followsAtomic = func(v ir.Value, depth int) bool {
		return f.Op(v) == ir.OpAtomicAt || depth > 0 && slices.ContainsFunc(f.Args(v), func(a ir.Value) bool { return followsAtomic(a, depth-1) })
	}
	for _, b := range f.Blocks() {
		for _, v := range b.Insts {
			if f.Op(v) != ir.OpAtomicAt {
				continue
			}
			if op := f.Address(v).Atomic; (op == ir.OpAtomicOr || op == ir.OpAtomicCompareExchange) && !followsAtomic(f.Arg(v, 1), 8) {
				return true
			}
		}
	}
	return false
}

// If such an atomic only loaded, a workgroup whose atomic came after it could miss the writes that it released.
func TestExtremumThatReleasesWrites(t *testing.T) {
	const (
		views = `#extension GL_EXT_shader_atomic_float2 : require
			#extension GL_EXT_shader_atomic_int64 : require
			#extension GL_ARB_gpu_shader_int64 : require
			layout(binding = 1) buffer F { float f[]; }; layout(binding = 1) buffer W { uint64_t w[]; };`
		releasing = ", gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease"
	)
	for body, want := range map[string]bool{
		"a[i] = atomicMax(b[i], 1u << 31" + releasing + ");":                                       true,
		"a[i] = floatBitsToUint(atomicMin(f[i], 0.5" + releasing + "));":                           true,
		"a[i] = 1; memoryBarrierBuffer(); atomicMin(w[i / 2], 1ul << 63);":                         true,
		"a[i] = atomicMax(b[i], 1u << 31); barrier(); atomicMin(f[i], 0.5);":                       false,
		"atomicMin(f[i], 0.5, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsRelease);": false,
	} {
		var got bool
		options := cpu.Options{AfterPass: func(pass string, m *ir.Module) {
			for f := range m.Funcs() {
				got = pass == cpu.Finishing && surelyWrites(f)
			}
		}}
		words := make([]uint32, 100) // the last invocations are out of bounds
		for i := range words {
			words[i] = math.Float32bits(float32(i%5) - 2)
		}
		if _, err := compareShader(t, wordShader(t, "\n"+views, body), dispatchOf(1, make([]byte, 4*128), bytesOf(words...)), options); err != nil {
			t.Errorf("%s: %v", body, err)
		}
		if got != want {
			t.Errorf("%s: surely writes: got %t, want %t", body, got, want)
		}
	}
}
