//go:build amd64

package cpu_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64/disasm"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// TestShapesOfSubgroupCode counts instructions in the code for one subgroup.
func TestShapesOfSubgroupCode(t *testing.T) {
	for body, counts := range map[string]map[string]int{
		"result(0) = subgroupAdd(words[lane]);":                           {"vpshufd": 2, "vpermq": 1, "vpermd": 0, "vblendv": 0},
		"result(0) = words[subgroupBroadcastFirst(words[lane])];":         {"vpermd": 1, "vpinsrd|gather": 0},
		"uint k = 0; while (subgroupAny(words[lane] > k)) k++; o[0] = k;": {"vblendv": 0, "vmaskmov": 0},
		// The edge that draws the break block into the loop must not make the counter vary.
		"for (uint k = 0; ; k += 3) if (words[k] == lane) { result(0) = here(); break; }": {"vpinsrd|gather": 0},
	} {
		var lines []string
		kernel, err := compile(readShader(t, spirvtest.GLSL(t, subgroupShader(8, 1, "void main() {"+body+"}"))), cpu.Options{
			Observe: func(_ frame.Geometry, _ *mir.Func, code []byte) {
				hot, _, _ := strings.Cut(disasm.Disassemble(code), "vzeroupper")
				lines = strings.Split(hot, "\n")
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		kernel.Close()
		for pattern, want := range counts {
			if got := countLines(lines, pattern); got != want {
				t.Errorf("%s\nhas %d of %s, not %d:\n%s", body, got, pattern, want, strings.Join(lines, "\n"))
			}
		}
	}
}
