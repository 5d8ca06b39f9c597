package vulkanize_test

// The front end's own kernels cover the language. Here each goes through the stored format, and then to SPIR-V.

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	language "github.com/weft/weft/internal/gofront/testdata/kernels"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/stored"
)

func fill(v reflect.Value, r *rand.Rand) {
	switch word := edges[r.IntN(len(edges))]; {
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, r)
		}
	case v.Kind() == reflect.Array, v.Kind() == reflect.Slice:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), 1024, 1024))
		}
		for i := range v.Len() {
			fill(v.Index(i), r)
		}
	case !v.CanSet():
	case v.Kind() == reflect.Bool:
		v.SetBool(word&1 == 0)
	case v.Kind() == reflect.Int:
		v.SetInt(r.Int64N(201) - 100)
	case v.Kind() == reflect.Uint:
		v.SetUint(r.Uint64N(101))
	case v.Kind() == reflect.Int64:
		v.SetInt(int64(edges[r.IntN(len(edges))])<<32 | int64(word))
	case v.Kind() == reflect.Uint64:
		v.SetUint(uint64(edges[r.IntN(len(edges))])<<32 | uint64(word))
	case v.CanInt():
		v.SetInt(int64(word))
	case v.CanUint():
		v.SetUint(uint64(word))
	default:
		v.SetFloat(float64(r.IntN(41)-20) / 4)
	}
}

// randomArguments returns the same ones each time. It ends at the first pointer, which is shared memory.
func randomArguments(kernel any) (args []any) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, t := range slices.Collect(reflect.TypeOf(kernel).Ins())[1:] {
		v := reflect.New(t).Elem()
		if t.Kind() == reflect.Pointer {
			break
		}
		fill(v, r)
		args = append(args, v.Interface())
	}
	return args
}

func throughStorage(t *testing.T, m *gokernel.Module, name string) *gokernel.Module {
	t.Helper()
	text, err := stored.Encode(m, slices.IndexFunc(m.Kernels, func(k *gokernel.Kernel) bool { return k.Name == name }))
	if err == nil {
		m, err = stored.Decode(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTheLanguage(t *testing.T) {
	for name, kernel := range map[string]any{
		"Wrapping": language.Wrapping, "Conversions": language.Conversions, "Floats": language.Floats, "Math": language.Math,
		"Bits": language.Bits, "Ordered": language.Ordered, "Lane": language.Lane, "LeavingLoops": language.LeavingLoops,
		"Ranges": language.Ranges, "Labels": language.Labels, "Switches": language.Switches, "Order": language.Order,
		"Records": language.Records, "Methods": language.Methods, "Pointers": language.Pointers, "Slices": language.Slices,
		"Tables": language.Tables, "Ids": language.Ids, "Barriers": language.Barriers, "Atomics": language.Atomics, "Generics": language.Generics,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, c := build(t, storedKernel(t, name), name, false), launchCase{name, kernel, [3]uint32{64, 1, 1}, func() []any { return randomArguments(kernel) }}
			if s.validate(t); s.Size[1] > 1 {
				c.size = [3]uint32{11, 5, 1}
			}
			args := c.args()
			s.mustRun(t, runStrictly, c.size, args)
			if diff := cmp.Diff(outcome(runGo(t, s, c)), outcome(args)); diff != "" {
				t.Errorf("-Go +SPIR-V:\n%.2000s", diff)
			}
		})
	}
}
