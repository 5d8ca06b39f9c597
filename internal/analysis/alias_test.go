package analysis_test

import (
	"fmt"
	"testing"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

const aliasSample = `
type Words = struct {array<u32, 8, stride 4> [offset 0], u32 [offset 32]} [Block]
type Old = struct {u32 [offset 0]} [BufferBlock]
global @a: ptr<StorageBuffer, Words>
global @b: ptr<StorageBuffer, Words> [NonWritable]
global @own: ptr<StorageBuffer, Words> [Restrict]
global @fixed: ptr<StorageBuffer, Words> [Restrict, NonWritable]
global @many: ptr<StorageBuffer, array<Words, 2>>
global @uniform: ptr<Uniform, Words>
global @old: ptr<Uniform, Old>
global @helper: ptr<Input, bool> [BuiltIn HelperInvocation]
global @input: ptr<Input, u32>
global @grid: ptr<Workgroup, array<array<u32, 8>, 8>>
global @row: ptr<Workgroup, array<u32, 8>>
global @laid: ptr<Workgroup, Words>
func @f(%%i: u32, %%j: u32, %%any: ptr<StorageBuffer, u32>) {
  %%twice = shl %%i, 1u
  %%odd = iadd 1u, %%twice
  %%even = imul %%i, 2u
  %%next = iadd %%i, 1u
  %%back = isub %%next, 1u
  %%p = access %s
  %%q = access %s
  return
}`

func aliasPointers(t *testing.T, first, second string) (f *ir.Func, p, q ir.Value) {
	t.Helper()
	m, err := irtext.Parse(fmt.Sprintf(aliasSample, first, second))
	if err != nil {
		t.Fatal(err)
	}
	f = m.Func(1)
	insts := f.Block(ir.Entry).Insts
	return f, insts[len(insts)-2], insts[len(insts)-1]
}

func TestMayAlias(t *testing.T) {
	for _, c := range []struct{ p, q, want string }{
		{"@a, 0, %i", "@a, 0, %back", "same"},
		{"@a, 0, %twice", "@a, 0, %even", "same"},
		{"@a, 0, %i", "@a, 0, %next", "apart"},
		{"@a, 0, %even", "@a, 0, %odd", "apart"},
		{"@a, 0, %i", "@a, 0, %odd", "maybe"},
		{"@a, 0, %i", "@a, 0, %j", "maybe"},
		{"@a, 0, %i", "@a, 1", "apart"},
		{"@a, 0, %i", "@a, 0", "maybe"},
		{"@a, 0, 0", "@b, 1", "maybe"},
		{"@a, 1", "@old, 0", "maybe"},
		{"@a, 1", "@own, 1", "apart"},
		{"%any", "@own, 1", "maybe"},
		{"@many, 0, 1", "@many, 1, 0, 0", "maybe"},
		{"@many, 1, 1", "@many, 1, 0, 0", "apart"},
		{"@grid, %i, 0", "@grid, %j, 1", "apart"},
		{"@grid, 0, 0", "@row, 0", "apart"},
		{"@laid, 1", "@row, 0", "maybe"},
		{"@a, 1", "@row, 0", "apart"},
	} {
		f, first, second := aliasPointers(t, c.p, c.q)
		var memory analysis.Memory
		memory.Reset(f)
		p, q := memory.Pointee(first), memory.Pointee(second)
		got := "apart"
		if p == q {
			got = "same"
		} else if memory.MayAlias(p, q) {
			got = "maybe"
		}
		if got != c.want || memory.MayAlias(p, q) != memory.MayAlias(q, p) {
			t.Errorf("%s and %s: %s, want %s both ways", c.p, c.q, got, c.want)
		}
	}
}

func TestIsReadOnly(t *testing.T) {
	for pointer, want := range map[string]bool{
		"@uniform, 1": true, "@input": true, "@fixed, 0, %i": true,
		"@b, 1": false, "@own, 1": false, "@old, 0": false, "@helper": false, "%any": false, "@row, 0": false,
	} {
		if f, p, _ := aliasPointers(t, pointer, pointer); analysis.IsReadOnly(f, p) != want {
			t.Errorf("%s: want %t", pointer, want)
		}
	}
}
