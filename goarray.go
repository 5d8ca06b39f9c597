package weft

// Arrays of slices, or of images, as arguments of a Go kernel.

import (
	"fmt"
	"reflect"

	"github.com/weft/weft/internal/gokernel"
)

// spread puts the elements of each array of slices in its place. A launcher has done that already.
func (g *goSignature) spread(values []any) ([]any, error) {
	var flat []any
	for i, value := range values {
		at := len(flat)
		if _, isOpen := value.(*gokernel.Argument); isOpen && i == 0 && len(values) == len(g.passed) {
			return values, nil
		} else if isOpen || at >= len(g.passed) || !g.passed[at].IsElement() {
			flat = append(flat, value)
			continue
		}
		count := 1
		for at+count < len(g.passed) && g.passed[at+count].IsLaterElement() {
			count++
		}
		v := reflect.ValueOf(value)
		if v.Kind() != reflect.Array && v.Kind() != reflect.Slice || v.Len() != count {
			return nil, g.passed[at].blame(fmt.Errorf("cannot use this %T for an array of %d slices or images", value, count))
		}
		for j := range count {
			flat = append(flat, v.Index(j).Interface())
		}
	}
	return flat, nil
}
