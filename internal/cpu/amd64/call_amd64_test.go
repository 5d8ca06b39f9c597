package amd64

import (
	"testing"

	"golang.org/x/sys/cpu"
)

func TestSupportedNamesWhatIsMissing(t *testing.T) {
	x, actual := &cpu.X86, cpu.X86
	defer func() { *x = actual }()
	features := map[string]*bool{
		"AVX2": &x.HasAVX2, "FMA": &x.HasFMA, "F16C": &x.HasF16C, "BMI1": &x.HasBMI1,
		"BMI2": &x.HasBMI2, "LZCNT": &x.HasLZCNT, "POPCNT": &x.HasPOPCNT,
	}
	for _, present := range features {
		*present = true
	}
	if err := (Target{}).Supported(); err != nil {
		t.Errorf("with every feature: %v", err)
	}
	for name, present := range features {
		*present = false
		if err := (Target{}).Supported(); err == nil || err.Error() != "this CPU lacks "+name {
			t.Errorf("without %s: got %v", name, err)
		}
		*present = true
	}
}
