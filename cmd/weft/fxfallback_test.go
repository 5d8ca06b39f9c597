package main

import (
	"testing"

	"github.com/weft/weft/internal/testenv"
)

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
