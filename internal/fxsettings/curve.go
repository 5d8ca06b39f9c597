package fxsettings

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/vm"
)

// AddCurve returns the index of a curve, which it declares unless one has the same keys. It makes the name unique.
func AddCurve(d *vm.Declarations, curve vm.Curve) (int, error) {
	if i := slices.IndexFunc(d.Curves, func(c vm.Curve) bool { return c.Width == curve.Width && slices.Equal(c.Keys, curve.Keys) }); i >= 0 {
		return i, nil
	}
	curve.Name = cmp.Or(curve.Name, "curve")
	if slices.ContainsFunc(d.Curves, func(c vm.Curve) bool { return c.Name == curve.Name }) {
		curve.Name = fmt.Sprint(curve.Name, "-", len(d.Curves))
	}
	grown := vm.Declarations{Name: d.Name, Curves: append(slices.Clip(d.Curves), curve)}
	if err := grown.Validate(); err != nil {
		return 0, err
	}
	d.Curves = grown.Curves
	return len(d.Curves) - 1, nil
}
