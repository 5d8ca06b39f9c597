package lane

// The compiler reads this package's own source, so each function has one definition.
//
// Compiled like a user's helpers: scalar.go, vec2.go, vec3.go, vec4.go, matrix.go,
// noise.go, random.go, float16.go, pack.go, mask.go and shuffle.go. They keep to the
// kernel subset and import at most math/bits. Every product is written float32(x*y), which stops Go's compiler from
// fusing it with a sum.
//
// Known to the compiler by name: the exported declarations of thread.go, math.go,
// atomic.go, append.go, reduce.go, subgroup.go, dot.go and image.go. It ignores their bodies, imports and
// unexported fields.
//
// The other files run kernels uncompiled, and the compiler never sees them.

import (
	"embed"

	"github.com/weft/weft/internal/lanehook"
)

//go:embed scalar.go vec2.go vec3.go vec4.go matrix.go noise.go random.go
//go:embed thread.go math.go atomic.go append.go reduce.go
//go:embed float16.go pack.go mask.go shuffle.go subgroup.go dot.go image.go
var source embed.FS

func init() {
	lanehook.Source = source
	lanehook.AppendOf = func(v any) (lanehook.Append, bool) {
		if a, ok := v.(interface{ openAppend() lanehook.Append }); ok {
			return a.openAppend(), true
		}
		return lanehook.Append{}, false
	}
	lanehook.ReductionOf = func(v any) (lanehook.Reduction, bool) {
		if r, ok := v.(interface{ openReduction() lanehook.Reduction }); ok {
			return r.openReduction(), true
		}
		return lanehook.Reduction{}, false
	}
}
