package main

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
)

func TestCommandsSayOnceThatTheyFallBack(t *testing.T) {
	if !testenv.WithoutExecutableMemory(t) {
		return
	}
	inScratch(t)
	write(t, "a.amber", []byte("#!amber\nSHADER compute s SPIRV-BIN FILE invert.spv\nBUFFER b DATA_TYPE uint32 DATA 0 END\n"+
		"PIPELINE compute p\nATTACH s\nBIND BUFFER b AS storage DESCRIPTOR_SET 0 BINDING 0\nEND\nRUN p 1 1 1\n"))
	for line, want := range map[string]int{
		"run" + saxpy: 1, "check saxpy.spv invert.spv": 1, "test a.amber a.amber": 1, "test --device interp a.amber": 0,
	} {
		var out, log strings.Builder
		status := execute(t.Context(), strings.Fields(line), &out, &log)
		if status != exitOK || strings.Count(log.String(), "using the interpreter") != want {
			t.Errorf("weft %s: status %d and %q", line, status, log.String())
		}
	}
	var list strings.Builder
	if err := printDevices(&list, nil); err != nil || !strings.HasPrefix(list.String(), "cpu     the interpreter, since ") {
		t.Errorf("the devices are %q (%v)", list.String(), err)
	}
}

func TestFxRenderSaysThatItFallsBack(t *testing.T) {
	if !testenv.WithoutExecutableMemory(t) {
		return
	}
	inEffectScratch(t)
	const render = "fx render dot.go --size 80x40"
	fail(t, render+" -o fastest.png", exitOK, "using the portable executor")
	succeed(t, render+" -o portable.png --executor portable")
	wantFile(t, "fastest.png", read(t, "portable.png"))
}
