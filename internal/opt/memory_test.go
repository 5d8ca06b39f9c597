package opt_test

// The passes on calls and variables, on inputs too large for a file.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/opt"
)

const memoryHead = "buffer @data: u32\nentry @main [LocalSize 1 1 1]\n"

func memoryModule(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := irtext.Parse(text)
	if err == nil {
		err = ir.Verify(m)
	}
	if err != nil {
		t.Fatalf("%v in\n%.4000s", err, text)
	}
	return m
}

func memorySteps(passes ...*opt.Pass) (steps []opt.Step) {
	for _, p := range passes {
		steps = append(steps, opt.Step{Pass: p})
	}
	return steps
}

func memoryCount(m *ir.Module, op ir.Op) (n int) {
	for f := range m.Funcs() {
		for _, info := range f.Blocks() {
			for v := range info.All() {
				if f.Op(v) == op {
					n++
				}
			}
		}
	}
	return n
}

// memoryRepeat formats each number below n, as the first argument, with its successor as the second.
func memoryRepeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

// memoryCallTree has depth functions, each of which calls the next one width times.
func memoryCallTree(depth, width int) string {
	return memoryHead + "func @main() {\ncall @f0()\nreturn\n}\n" +
		memoryRepeat(depth, "func @f%[1]d() {\n"+strings.Repeat("call @f%[2]d()\n", width)+"barrier 2u, 2u, 0u\nreturn\n}\n") +
		fmt.Sprintf("func @f%d() {\nreturn\n}\n", depth)
}

// memoryShapes are inputs on which a careless pass is quadratic, with what the passes leave of an op.
var memoryShapes = []struct {
	name  string
	text  func(n int) string
	op    ir.Op
	left  func(n int) int
	large int
}{
	{"call chain", func(n int) string { return memoryCallTree(n, 1) }, ir.OpBarrier, func(n int) int { return n }, 3000},
	{"calls in a block", func(n int) string {
		return memoryHead + "func @main() {\n" + strings.Repeat("call @f()\n", n) + `return
}
func @f() {
start: selection
  %p = access @data, 0, 0
  %x = load %p
  %c = ieq %x, 0u
  branch %c, early, late
early:
  return
late:
  barrier 2u, 2u, 0u
  return
}`
	}, ir.OpBarrier, func(n int) int { return n }, 3000},
	{"far use", func(n int) string {
		return memoryHead + "func @main() {\n%v: ptr<Function, u32> = local\nstore %v, 1u\nstore %v, 2u\njump b0\n" +
			memoryRepeat(n, "b%[1]d:\njump b%[2]d\n") + fmt.Sprintf("b%d:\n", n) + "%x = load %v\n%p = access @data, 0, 0\nstore %p, %x\nreturn\n}"
	}, ir.OpLoad, func(int) int { return 0 }, 100_000},
	{"unset locals", func(n int) string {
		return memoryHead + "func @main() {\n" + memoryRepeat(n, "%%v%[1]d: ptr<Function, u32> = local\n") +
			"%p = access @data, 0, 0\n%x = load %p\n%c = ieq %x, 0u\njump b0\n" + memoryRepeat(n, `b%[1]d: selection merge m%[1]d
branch %%c, s%[1]d, m%[1]d
s%[1]d:
store %%v%[1]d, %%x
jump m%[1]d
m%[1]d:
%%y%[1]d = load %%v%[1]d
store %%p, %%y%[1]d
jump b%[2]d
`) + fmt.Sprintf("b%d:\nreturn\n}", n)
	}, ir.OpPhi, func(n int) int { return n }, 3000},
}

var memoryPasses = memorySteps(opt.Shake, opt.Inline, opt.Localize, opt.Tables, opt.Split, opt.Promote,
	opt.Pointers, opt.Promote, opt.Tables, opt.Forward, opt.Shake)

func TestMemoryPassesOnLargeInputs(t *testing.T) {
	for _, shape := range memoryShapes {
		t.Run(shape.name, func(t *testing.T) {
			m := memoryModule(t, shape.text(shape.large))
			if err := opt.Run(m, memoryPasses, opt.Options{}); err != nil {
				t.Fatal(err)
			}
			if err := ir.Verify(m); err != nil {
				t.Fatal(err)
			}
			if got, want := memoryCount(m, shape.op), shape.left(shape.large); got != want || memoryCount(m, ir.OpCall) != 0 {
				t.Errorf("%d of %v are left, want %d, and %d calls", got, shape.op, want, memoryCount(m, ir.OpCall))
			}
		})
	}
}

func BenchmarkMemoryPasses(b *testing.B) {
	for _, shape := range memoryShapes {
		for _, n := range []int{shape.large / 10, shape.large} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				m := memoryModule(b, shape.text(n))
				for b.Loop() {
					if err := opt.Run(m.Clone(), memoryPasses, opt.Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestInlineLimitsGrowth(t *testing.T) {
	doubling := memoryCallTree(40, 2)
	err := opt.Run(memoryModule(t, doubling), memorySteps(opt.Inline), opt.Options{})
	if err == nil || !strings.Contains(err.Error(), "inlining its calls would add more than") {
		t.Errorf("for a CPU: %v, want a refusal", err)
	}
	m := memoryModule(t, doubling)
	if err = opt.Run(m, memorySteps(opt.Inline), opt.Options{Target: opt.TargetSPIRV}); err == nil {
		err = ir.Verify(m)
	}
	if calls := memoryCount(m, ir.OpCall); err != nil || calls == 0 {
		t.Errorf("for SPIR-V: %v and %d calls, want some to stay", err, calls)
	}
}
