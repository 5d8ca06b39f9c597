package vectorize

import (
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/ir"
)

// numeric emits an OpNumeric. The two words of a float64 each ask for the whole
// computation, and the builder shares it.
func (v *vectorizer) numeric(x ir.Value) held {
	imm, s, h := v.f.Imm(x), v.shapes.Of(x), held{form: inVectors}
	for k := range v.count(s) {
		args := make([]mir.Value, 0, 6)
		for _, a := range v.f.Args(x) {
			args = append(args, v.vector(a, k))
		}
		h.vectors[k] = v.target.Numeric(v.Builder, mir.Numeric(imm/2), args)[imm%2]
	}
	return spread(h, s)
}
