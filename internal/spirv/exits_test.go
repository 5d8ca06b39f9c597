package spirv_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spirv/spirvtest"
)

// run interprets one workgroup on a buffer at binding 0, and returns what that then holds.
func run(t *testing.T, m *ir.Module, words ...uint32) []uint32 {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, words)
	if err != nil {
		t.Fatal(err)
	}
	program, err := interp.New(m, m.EntryPoints[0])
	if err == nil {
		err = program.Run(t.Context(), &launch.Dispatch{Groups: [3]uint32{1, 1, 1}, Buffers: []launch.Buffer{{Data: data}}, Threads: 1})
	}
	if err != nil {
		t.Fatal(err)
	}
	result := make([]uint32, len(words))
	for i := range result {
		result[i] = word(data, i)
	}
	return result
}

// exitPrologue begins the function of each case: %a, %b and %c are the low bits of %x.
const exitPrologue = `buffer @data: u32
entry @main [LocalSize 1 1 1]
func @main() {
top:
  %p = access @data, 0, 0
  %x = load %p
  %a1 = and %x, 1u
  %b1 = and %x, 2u
  %c1 = and %x, 4u
  %a = ine %a1, 0u
  %b = ine %b1, 0u
  %c = ine %c1, 0u
  jump start
`

var exitCases = []struct {
	name, body                 string
	switches, selections, phis int // in the output; a switch is a selection too
	results                    []uint32
}{
	{"an early return is an if and an else", `
start: selection merge done
  jump test
test: selection merge rest
  branch %a, early, rest
early:
  jump done
rest:
  jump done
done:
  %r = phi early: 10u, rest: 20u`, 0, 1, 1, []uint32{20, 10}},
	{"two early returns nest", `
start: selection merge done
  jump first
first: selection merge second
  branch %a, early, second
early:
  jump done
second: selection merge rest
  branch %b, later, rest
later:
  jump done
rest:
  jump done
done:
  %r = phi early: 10u, later: 20u, rest: 30u`, 0, 2, 2, []uint32{30, 10, 20, 10}},
	{"a merge that two edges reach is kept", `
start: selection merge done
  jump outer
outer: selection merge rest
  branch %a, inner, rest
inner:
  branch %b, done, rest
rest:
  jump done
done:
  %r = phi inner: 10u, rest: 20u`, 1, 2, 1, []uint32{20, 20, 20, 10}},
	{"a return from a loop needs a flag, and a pointer is made again", `
start: selection merge done
  jump head
head: loop merge rest continue next
  %i = phi start: 0u, next: %j
  branch %a, done, body
body:
  %zero = and %i, 0u
  %q = access @data, 0, %zero
  %j = iadd %i, 5u
  %over = ult %x, %j
  branch %over, rest, next
next:
  jump head
rest:
  %y = load %q
  %z = iadd %y, %j
  jump done
done:
  %r = phi head: 99u, rest: %z`, 0, 1, 5, []uint32{5, 99, 7, 99, 9, 99, 16}},
	{"the only way out of a loop needs no flag", `
start: loop merge done
  jump inner
inner: loop continue next
  %i = phi start: 0u, next: %j
  %over = ult %x, %i
  branch %over, done, next
next:
  %j = iadd %i, 2u
  jump inner
done:
  %r = copy %i`, 0, 0, 1, []uint32{2, 2, 4}},
	{"a merge is no continue block", `
start: loop merge done continue next
  %i = phi top: 0u, next: %j
  jump test
test: selection merge next
  branch %a, arm, next
arm:
  jump next
next:
  %step = phi test: 2u, arm: 3u
  %j = iadd %i, %step
  %more = ult %j, 7u
  branch %more, start, done
done:
  %r = copy %j`, 0, 1, 2, []uint32{8, 9}},
	{"a header is the continue block only of itself", `
start: loop merge done continue start
  %i = phi top: 0u, next: %j
  branch %a, done, next
next:
  %j = iadd %i, 2u
  %more = ult %j, 7u
  branch %more, start, done
done:
  %r = phi start: 1u, next: %j`, 0, 0, 2, []uint32{8, 1}},
	{"a continue construct that can return joins the body", `
start: loop merge done continue next
  %i = phi top: 0u, last: %j
  %more = ult %i, 3u
  branch %more, next, done
next: selection merge last
  branch %c, quit, last
quit:
  return
last:
  %j = iadd %i, 1u
  jump start
done:
  %r = iadd %i, %x`, 0, 1, 1, []uint32{3, 4, 5, 6, 4}},
}

func TestExitsTakeTheCheapestForm(t *testing.T) {
	for _, c := range exitCases {
		t.Run(c.name, func(t *testing.T) {
			m := parse(t, exitPrologue+c.body+"\n  store %p, %r\n  return\n}")
			module := write(t, m)
			spirvtest.Validate(t, module)
			text := spirvtest.Disassemble(t, module)
			count := func(op string) int { return strings.Count(text, op) }
			if got, want := [...]int{count("OpSwitch"), count("OpSelectionMerge"), count("OpPhi")}, [...]int{c.switches, c.selections, c.phis}; got != want {
				t.Errorf("switches, selections and phis: got %v, want %v:\n%s", got, want, text)
			}
			for x, want := range c.results {
				if got := run(t, read(t, module), uint32(x))[0]; got != want {
					t.Errorf("for %d: got %d, want %d", x, got, want)
				}
			}
		})
	}
}

func TestRandomExits(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			checkRandomExits(t, seed, 60)
		})
	}
}

// checkRandomExits compares random functions before and after writing. With
// subgroup operations among them, that also shows where invocations meet again.
func checkRandomExits(t *testing.T, seed uint64, funcs int) {
	m := randomModule(t, seed, funcs)
	if err := ir.Verify(m); err != nil {
		t.Fatalf("%v\n%s", err, irtext.Print(m))
	}
	input := make([]uint32, launch.SubgroupSize)
	for i := range input {
		input[i] = uint32(i+1) * 2654435761
	}
	want := run(t, m, input...)
	module := write(t, m)
	if err := ir.Verify(m); err != nil {
		t.Fatal(err)
	}
	if err := spirvtest.Check(t, module); err != nil {
		t.Fatal(err)
	}
	if got := run(t, read(t, module), input...); !slices.Equal(got, want) || slices.Equal(got, input) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// manyExits is a region with a chain of loops, of which the one that %x names leaves it.
func manyExits(t testing.TB, loops int) *ir.Module {
	var text, phi strings.Builder
	text.WriteString(exitPrologue + "start: selection merge done\njump m0\n")
	for i := range loops {
		fmt.Fprintf(&text, `m%[1]d:
  %%mine%[1]d = ieq %%x, %[1]du
  jump h%[1]d
h%[1]d: loop merge m%[2]d continue c%[1]d
  branch %%mine%[1]d, done, c%[1]d
c%[1]d:
  branch %%mine%[1]d, h%[1]d, m%[2]d
`, i, i+1)
		fmt.Fprintf(&phi, ", h%d: %du", i, 3*i)
	}
	fmt.Fprintf(&text, "m%d:\njump done\ndone:\n%%r = phi m%[1]d: 1u%s\nstore %%p, %%r\nreturn\n}", loops, &phi)
	return parse(t, text.String())
}

func TestManyExitsToOneMerge(t *testing.T) {
	module := write(t, manyExits(t, 50))
	spirvtest.Validate(t, module)
	m := read(t, module)
	for x := range uint32(50) {
		if got := run(t, m, x)[0]; got != 3*x {
			t.Errorf("for %d: got %d", x, got)
		}
	}
}

func BenchmarkWriteManyExits(b *testing.B) {
	for _, loops := range []int{3_000, 30_000} {
		m := manyExits(b, loops)
		b.Run(fmt.Sprint(loops), func(b *testing.B) {
			for b.Loop() {
				write(b, m.Clone())
			}
		})
	}
}
