package opt_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/opt"
)

const specializeSample = `
spec @n = 4 [SpecId 0]
spec @on = false [SpecId 1]
spec @width = 2u [SpecId 2]
const @twice: i32 = iadd @n, @n
const @picked: i32 = select @on, @twice, 1
global @shared: ptr<Workgroup, array<i32, @twice>>
workgroupsize vec3<u32>(@width, 1, 1)
entry @main
func @main() {
  %whole = load @shared
  %x = extract %whole, 5
  %y = iadd %x, @picked
  %p = access @shared, 0
  store %p, %y
  return
}`

func TestSpecializeFreezes(t *testing.T) {
	for _, c := range []struct {
		name       string
		values     map[uint32]uint64
		freezeRest bool
		want       []string
		specs      int
	}{
		{"defaults", nil, true, []string{"array<i32, i32(8)>", ", 1\n", "vec3<u32>(2"}, 0},
		{"all", map[uint32]uint64{0: 3, 1: 2, 2: 7, 9: 1}, false, []string{"array<i32, i32(6)>", ", 6\n", "vec3<u32>(7"}, 0},
		{"some", map[uint32]uint64{0: 5}, false, []string{"array<i32, i32(10)>", "select @on, 10, 1"}, 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := memoryModule(t, specializeSample)
			if err := opt.Specialize(m, c.values, c.freezeRest); err != nil {
				t.Fatal(err)
			}
			if err := ir.Verify(m); err != nil {
				t.Fatal(err)
			}
			text := irtext.Print(m)
			for _, want := range c.want {
				if !strings.Contains(text, want) {
					t.Errorf("no %q in\n%s", want, text)
				}
			}
			if got := strings.Count(text, "SpecId"); got != c.specs {
				t.Errorf("%d constants can still be set, want %d, in\n%s", got, c.specs, text)
			}
		})
	}
}

func TestSpecializeRefuses(t *testing.T) {
	const direct = "spec @n = 4 [SpecId 0]\nglobal @a: ptr<Private, array<i32, @n>>"
	for _, c := range []struct {
		source string
		id     uint32
		bits   uint64
		want   string
	}{
		{direct, 0, 0, "specialization constant 0 (n) makes the length of an array 0"},
		{direct, 0, 0xfffffffd, "the length of an array -3"},
		{"spec @n = u64(4) [SpecId 0]\nglobal @a: ptr<Private, array<i32, @n>>", 0, 1 << 40, "array 1099511627776; it must be from 1 to"},
		{specializeSample, 0, 2, "function main: index 5 is outside an array"},
		{specializeSample, 2, 0, "entry point main 0 by 1 by 1"},
	} {
		err := opt.Specialize(memoryModule(t, c.source), map[uint32]uint64{c.id: c.bits}, true)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestSetSpecDefaults(t *testing.T) {
	m := memoryModule(t, specializeSample)
	opt.SetSpecDefaults(m, map[uint32]uint64{0: 9, 1: 1})
	text := irtext.Print(m)
	for _, want := range []string{"spec @n = 9 ", "spec @on = true ", "spec @width = 2u ", "array<i32, @"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
}
