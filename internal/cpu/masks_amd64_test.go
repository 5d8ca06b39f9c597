package cpu_test

// No target has registers for masks yet. This one pretends to, so that everything
// that targets share is known to work with that class, on real kernels.

import (
	"slices"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
)

// withMasks is AVX2 with five of its registers set aside for masks.
type withMasks struct{ amd64.Target }

func init() { variants[5].Target = withMasks{} }

var maskArgs = map[mir.Op]int{mir.VBlend: 0, mir.MaskBits: 0, mir.VLoadMasked: 1, mir.VStoreMasked: 1, mir.Gather: 1, mir.EachLane: 1}

func (t withMasks) Prepare(f *mir.Func) regalloc.File {
	classifyMasks(f)
	const vectors = 10
	file := t.Target.Prepare(f)
	file[mir.Mask] = file[mir.Vector]
	file[mir.Vector].Free, file[mir.Mask].Free = file[mir.Vector].Free[:vectors], file[mir.Vector].Free[vectors:]
	return file
}

// classifyMasks takes what is used as a mask, and all that it meets in a phi.
func classifyMasks(f *mir.Func) {
	var work, phis []mir.Value
	meets := map[mir.Value][]mir.Value{}
	for _, b := range f.Order {
		for _, v := range f.Block(b).Insts {
			if i, found := maskArgs[f.Op(v)]; found {
				work = append(work, f.Args(v)[i])
			}
		}
		for _, phi := range f.Block(b).Phis {
			phis, meets[phi] = append(phis, phi), append(meets[phi], f.Args(phi)...)
			for _, arg := range f.Args(phi) {
				meets[arg] = append(meets[arg], phi)
			}
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if in := f.Inst(work[0]); in.Class == mir.Vector && in.Op != mir.VConst {
			in.Class = mir.Mask
			f.SetInst(work[0], in)
			work = append(work, meets[work[0]]...)
		}
	}
	for _, phi := range phis { // a constant may serve both classes
		for i, arg := range slices.Clone(f.Args(phi)) {
			if in := f.Inst(arg); in.Class != f.Class(phi) {
				in.Class = mir.Mask
				constant := f.New(0, in)
				f.Args(phi)[i] = constant
			}
		}
	}
}

// The loops pause with masks in their registers, and the barrier sends those to slots.
func TestMasksInTheirOwnRegisters(t *testing.T) {
	needBackEnd(t)
	m := wordShader(t, "shared uint s[128];", `
		uint x = b[i], k = gl_LocalInvocationID.x;
		bool odd = x % 2 == 1;
		for (uint n = x % 700; n > 0; n--) {
			for (uint j = x % 3; j > 0; j--) x = x * 5 + j;
			x = odd ? x >> 1 : x + n;
		}
		s[k] = x;
		barrier();
		if (odd) a[i] = s[127 - k];`)
	copies := 0
	options := cpu.Options{Check: true, Target: withMasks{}, Observe: func(_ frame.Geometry, f *mir.Func, _ []byte) {
		for v := range mir.Value(f.NumValues()) {
			if f.Op(v) == mir.Move && f.Class(v) == mir.Mask {
				copies++
			}
		}
	}}
	if _, err := compareShader(t, m, dispatchOf(2, make([]byte, 4*256), noiseBytes(256)), options); err != nil {
		t.Error(err)
	}
	if copies == 0 {
		t.Error("no mask was spilled or copied")
	}
}
