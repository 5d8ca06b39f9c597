package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

const explainedGo = `package k

import "github.com/weft/weft/lane"

//weft:kernel
func Pick(t lane.Thread, from []int32, in, out []float32) {
	out[t.Global.X] = in[from[t.Global.X]]
}

//weft:kernel
func Double(t lane.Thread, data []float32) { data[t.Global.X] *= 2 }

//weft:kernel
func Power(t lane.Thread, n int, data []float32) {
	x := data[t.Global.X]
	for range n {
		x *= x
	}
	data[t.Global.X] = x
}
`

func TestExplain(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "k.go", []byte(explainedGo))
	write(t, "step.spv", spirvtest.GLSL(t, `#version 450
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint STEP = 1;
layout(binding = 0) buffer A { float a[]; };
void main() { a[gl_GlobalInvocationID.x * STEP] = 1.0; }`))
	write(t, "shade.spv", spirvtest.Stage(t, "frag", "#version 450\nlayout(location = 0) out vec4 c;\nvoid main() { c = vec4(1); }"))
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"k.go --entry Pick", exitOK, "k.go:7  out[t.Global.X] = in[from[t.Global.X]]\n      the load from in is gathered"},
		{"k.go --entry Double --math fast", exitOK, "with fast math\n\nNothing stands out"},
		{"k.go --entry Double --asm --arch arm64", exitOK, ".4s"},
		{"k.go --entry Double --asm --arch amd64", exitOK, "ymm"},
		{"k.go --entry Power --ir=lowered", exitOK, "; uniform  k.go:16\n  jump"},
		{"k.go --ir", exitOK, "func @Double"},
		{"k.go --entry Pick --ir=lowered", exitOK, "varying, gathered  k.go:7"},
		{"step.spv --lines", exitOK, "the store to a is contiguous"},
		{"step.spv --lines --spec STEP=3", exitOK, "the store to a is transposed: lanes are 12 bytes apart"},
		{"step.spv --ir=optimized --spec STEP=3", exitOK, ", 3u"},
		{"shade.spv --ir", exitOK, "entry Fragment"},
		{"shade.spv", exitFailed, "--ir prints the IR of any module"},
		{"k.go", exitFailed, "name the entry point"},
		{"step.spv --spec NONE=1", exitFailed, "NONE"},
		{"missing.spv --html page.html", exitFailed, "missing.spv"},
		{"step.spv --html ./step.spv", exitFailed, "would overwrite the kernel"},
		{"step.spv --html no/page.html", exitFailed, "no/page.html"},
		{"", exitUsage, "name one kernel"},
		{"step.spv --ir lowered", exitUsage, "--ir=lowered"},
		{"step.spv --ir --asm", exitUsage, "only one"},
		{"step.spv --arch mips", exitUsage, "amd64 or arm64"},
	} {
		var out bytes.Buffer
		if status := execute(t.Context(), strings.Fields("explain "+c.args), &out, &out); status != c.status || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: the status is %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, &out)
		}
	}
	if _, err := os.Stat("page.html"); err == nil {
		t.Error("a failure left a page")
	}
	var out bytes.Buffer
	if execute(t.Context(), strings.Fields("explain step.spv --ir --html page.html"), &out, &out) != exitOK {
		t.Fatal(&out)
	}
	if _, err := irtext.Parse(out.String()); err != nil {
		t.Errorf("the IR does not read back: %v", err)
	}
	if page := read(t, "page.html"); !bytes.HasPrefix(page, []byte("<!DOCTYPE html>")) || !bytes.Contains(page, []byte("main in step.spv")) {
		t.Errorf("the page is %.200s", page)
	}
}
