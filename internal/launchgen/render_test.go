package launchgen

import (
	"strings"
	"testing"
)

// Otherwise the Go function could reslice a parameter, and write past the end of what it was given.
func TestTheGoFunctionGetsNoSpareCapacity(t *testing.T) {
	m := module{t, t.TempDir()}
	m.write("kernel.go", "package p\nimport \""+lanePath+"\"\n//weft:kernel\nfunc k(_ lane.Thread, out []int32, slices [2][]int32) {}")
	m.generate(Written)
	for _, want := range []string{"out = slices.Clip(out)", "slices2[i] = slices.Clip(slices2[i])"} {
		if !strings.Contains(m.read(FileName), want) {
			t.Errorf("the launcher lacks %s", want)
		}
	}
}
