package launchgen

import (
	"runtime"
	"testing"
)

func TestAKernelUsesOnlyWhatAllItsBuildsHave(t *testing.T) {
	const arch, system = runtime.GOARCH, runtime.GOOS
	for _, c := range []struct{ kernelLine, file, line, want string }{
		{"", "gain.go", "", ""},
		{"", "gain_" + arch + ".go", "", "gain_" + arch + ".go:4:7: a kernel uses this, which is built only for " + arch + ","},
		{"", "gain.go", "//go:build !debug", "built only for !debug,"},
		{"", "gain.go", "//go:build go1.21", ""},
		{"", arch + "_gain.go", "", ""},
		{"//go:build !debug && " + arch, "gain_" + arch + ".go", "//go:build !debug", ""},
		{"//go:build " + arch, "gain_" + system + "_" + arch + ".go", "", "built only for " + system + " && " + arch},
	} {
		m := module{t, t.TempDir()}
		m.write("kernel.go", c.kernelLine+"\n\npackage p\nimport \""+lanePath+"\"\n//weft:kernel\nfunc k(_ lane.Thread, out []int32) { out[0] = gain }")
		m.write("unused_"+arch+".go", "package p\nconst unused = 1")
		m.write(c.file, c.line+"\n\npackage p\nconst gain = 2")
		_, err := Write(t.Context(), m.dir)
		m.wantError(err, c.want)
		m.wantError(Check(t.Context(), m.dir), c.want)
	}
}
