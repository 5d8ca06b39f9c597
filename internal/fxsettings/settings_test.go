package fxsettings

import (
	"math"
	"reflect"
	"testing"

	"github.com/weft/weft/particle/fx"
)

// eachNumber visits the numbers in a struct, so that a new field cannot be forgotten.
func eachNumber(v reflect.Value, visit func(reflect.Value)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			eachNumber(v.Field(i), visit)
		}
	case reflect.Float32, reflect.Int32:
		visit(v)
	}
}

func TestEverySettingSurvivesAFile(t *testing.T) {
	want, next := &Settings{OnDeath: []SubEmitter{{"a", 3}, {"b", 1}}, Inherit: []string{"Color", "x"}}, 0.0
	eachNumber(reflect.ValueOf(want).Elem(), func(v reflect.Value) {
		if next += 1.0 / 97; v.CanFloat() {
			v.SetFloat(next)
		} else {
			v.SetInt(1)
		}
	})
	if got, err := Parse(want.Lines()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v from %q", got, err, want.Lines())
	}
}

func TestQuickCheckOfEmissionAgreesWithTheTable(t *testing.T) {
	var e fx.Emission
	eachNumber(reflect.ValueOf(&e).Elem(), func(v reflect.Value) {
		for _, x := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1, 1, 2, math.Pi, 5, 6, 0} {
			if v.CanFloat() {
				v.SetFloat(x)
			} else if math.Abs(x) < 10 {
				v.SetInt(int64(x))
			}
			if quick, full := CheckEmission(e), (&Settings{Emission: e}).Check(); (quick == nil) != (full == nil) {
				t.Errorf("%+v: %v, but %v", e, quick, full)
			}
		}
	})
}
