package main

import (
	"strings"
	"testing"
)

const gainKernel = `package audio

import "github.com/weft/weft/lane"

//weft:kernel size=64
func Gain(t lane.Thread, gain float32, in, out []float32) {
	out[t.Global.X] = limit(in[t.Global.X] * gain)
}
`

func TestGoFileIsCompiledWithItsPackage(t *testing.T) {
	inScratch(t)
	write(t, "gain.go", []byte(gainKernel))
	write(t, "limit.go", []byte("package audio\n\nfunc limit(x float32) float32 { return min(x, 5) }\n"))
	write(t, "other.go", []byte("package other\n\nfunc limit() {}\n"))
	write(t, "in.bin", floats(1, 2, 3))
	const launch = "gain.go --set gain=2 --buffer in=in.bin --buffer out=zero:12 --size "
	succeed(t, "run "+launch+"3 --save out=out.bin")
	wantFile(t, "out.bin", floats(2, 4, 5))
	succeed(t, "bench "+launch+"3 --repeat 1")
	if got := succeed(t, "check gain.go"); got != "gain.go: Gain: ok\n" {
		t.Errorf("check printed %q", got)
	}
	fail(t, "run "+launch+"4", exitFailed, "gain.go:7: index 3 is out of range for length 3")
	fail(t, "check limit.go", exitFailed, "limit.go: no function is marked //weft:kernel")
	fail(t, "check absent.go", exitFailed, "weft: absent.go: ")
}

func TestEachErrorInGoSourceHasALine(t *testing.T) {
	inScratch(t)
	write(t, "gain.go", []byte(gainKernel))
	write(t, "limit.go", []byte("package audio\n\nfunc limit(x float32) float32 {\n\tdefer limit(x)\n\tgo limit(x)\n\treturn x\n}\n"))
	status, _, stderr := command(t.Context(), "check gain.go")
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	if status != exitFailed || len(lines) != 2 || !strings.HasPrefix(lines[0], "weft: limit.go:4:2: ") || !strings.HasPrefix(lines[1], "weft: limit.go:5:2: ") {
		t.Errorf("status %d, and\n%s", status, stderr)
	}
}
