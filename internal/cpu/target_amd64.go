package cpu

import (
	"github.com/weft/weft/internal/cpu/amd64"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

var host native = avx2{}

type avx2 struct{ amd64.Target }

func (t avx2) Encode(f *mir.Func, places []regalloc.Place, frames frame.Frames) ([]byte, error) {
	return t.Target.Encode(f, places, frames), nil
}
