package fmath

import (
	"flag"
	"math"
	"testing"
)

var plainStride = flag.Uint64("plainstride", 16411, "compare the plain functions with their definitions at every so many floats")

var plainFunctions = map[string]struct {
	plain   func(float32) float32
	defined func(Machine, Word) Word
}{"Exp": {Exp32, Exp}, "Exp2": {Exp2Of32, Exp2}, "Log": {Log32, Log}, "Log2": {Log2Of32, Log2}}

func TestPlainFunctionsAreTheDefinitions(t *testing.T) {
	for name, f := range plainFunctions {
		check := func(x Word) {
			got, want := f.plain(x.float()), f.defined(Direct{}, x).float()
			if fromFloat(got) != fromFloat(want) && !(math.IsNaN(float64(got)) && math.IsNaN(float64(want))) {
				t.Fatalf("%s(%v) is %v, not %v", name, x.float(), got, want)
			}
		}
		for bits := uint64(0); bits <= math.MaxUint32; bits += *plainStride {
			check(Word(bits))
		}
		for signAndExponent := range uint32(512) {
			check(Word(signAndExponent << fractionWidth))
			check(Word(signAndExponent<<fractionWidth - 1))
		}
	}
	if got := fused(4097, 4097, 0x1p-60); got != 16785410 {
		t.Errorf("a false tie gives %v", got)
	}
}

func BenchmarkPlainFunctions(b *testing.B) {
	for name, f := range plainFunctions {
		b.Run(name+"/plain", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.plain(float32(i&1023)/64 + 0.01)
			}
		})
		b.Run(name+"/defined", func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				f.defined(Direct{}, fromFloat(float32(i&1023)/64+0.01))
			}
		})
	}
}
