package cpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64"
	"github.com/weft/weft/internal/cpu/arm64"
	"github.com/weft/weft/internal/ir"
)

// x86 forgives a misaligned atomic, so only arm64 would show one, by killing the process.
func TestWideAtomicsAtOddWordsAreRefused(t *testing.T) {
	kernel := typedKernel(ir.U64, "", "%r = atomicadd %a, 1u, 0u, u64(1)\nreturn")
	for _, layout := range []struct {
		text    string
		refused bool
	}{
		{"array<u64, stride 16> [offset 8]", false},
		{"array<u64, stride 8> [offset 4]", true},
		{"array<u64, stride 12> [offset 0]", true},
		{"array<u64, 9, stride 12> [offset 0]", true},
	} {
		text := strings.Replace(kernel, "buffer @a: u64", "type A = struct {"+layout.text+"} [Block]\nglobal @a: ptr<StorageBuffer, A> [DescriptorSet 0, Binding 7]", 1)
		for _, target := range []cpu.Target{amd64.Target{}, arm64.Target{}} {
			m := parse(t, text)
			_, err := cpu.Inspect(m, m.EntryPoints[0], cpu.Options{Target: target})
			if layout.refused != (err != nil) || layout.refused != strings.Contains(fmt.Sprint(err), "not at a multiple of 8 bytes") {
				t.Errorf("%s for %s: the error is %v", layout.text, target, err)
			}
		}
	}
}
