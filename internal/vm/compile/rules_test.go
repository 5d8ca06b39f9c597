package compile_test

// What the optimizer must do to stored bytecode, and what it must not.

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/lift"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
)

const declarations = `effect test
attribute a 4 output
attribute b 4 output
attribute own 2
constants 1 2 3 4 4096 4097
update:
`

// mnemonics lists the ops of some code with their widths.
func mnemonics(code vm.Code) string {
	var words []string
	for _, in := range code {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s.%d", in.Op, in.Width), ".1"))
	}
	return strings.Join(words, " ")
}

// update makes a program of instructions that are separated by bars.
func update(t *testing.T, code string) *vm.Program {
	t.Helper()
	return vmtest.Assemble(t, declarations+strings.ReplaceAll(code, "|", "\n"))
}

func TestRules(t *testing.T) {
	const (
		both  = "load.4 r0, a | load.4 r4, b | "
		whole = both + "lt r8, r0, r1 | lt r9, r2, r3 | " // two numbers that are 0 or 1
	)
	for name, test := range map[string]struct{ code, want string }{
		"only lane 3 is read":      {both + "sin.4 r0, r0 | add.4 r0, r0, r4 | store a.x, r3", "load sin load add store"},
		"a swizzle of itself":      {"load.2 r0, a | move.2 r0, r0.yx | store.2 a, r0", "load.2 store.2"},
		"a source overlaps":        {"load.4 r0, a | neg.3 r1, r0 | store.3 b, r1", "load.3 neg.3 store.3"},
		"operands fold":            {"load.3 r0, a | move.3 r4, 2 | move.3 r8, r0.zzz | mul.3 r0, r0, r4 | div.3 r0, r0, r8 | store.3 a, r0", "load.3 mul.3 div.3 store.3"},
		"lanes are shared":         {"load.2 r0, a | sin.2 r2, r0 | sin r4, r1 | move r5, r2 | store.2 a, r2 | store.2 b, r4", "load.2 sin.2 store.2 store.2"},
		"straight into place":      {"load r0, a | sin r1, r0 | cos r2, r0 | move r4, r2 | move r5, r1 | store.2 b, r4", "load sin cos store.2"},
		"scalars become a vector":  {"load.2 r0, a | add r0, r0, 5 | add r1, r1, 5 | store a.x, r0 | store a.y, r1", "load.2 add.2 store.2"},
		"a dot product":            {"load.3 r0, a | load.3 r4, b | mul.3 r0, r0, r4 | sum.3 r0, r0 | store a, r0", "load.3 load.3 dot.3 store"},
		"constants fold":           {"constant.4 r0, c0 | exp.4 r0, r0 | add.4 r0, r0, r9.xxxx | store.4 a, r0", "constant.4 store.4"},
		"x+0 and x*0 stay":         {"load r0, a | move r1, 0 | add r0, r0, r1 | mul r0, r0, r1 | store a, r0", "load add mul store"},
		"a store, then its load":   {"random r0, d0 | store own, r0 | load r1, own | store a, r1", "random store"},
		"two draws":                {"random r0, d0 | random r1, d1 | sub r0, r0, r1 | store a, r0", "random.2 sub store"},
		"nothing after halt":       {"store a, 1 | halt | store a, 2 | kill 1", "store"},
		"effects keep their order": {"store b, 1 | random r0, d0 | kill r0 | store a, 2 | kill 0", "store random kill store"},
		"an unread attribute":      {"load.2 r0, own | add.2 r0, r0, 1 | store.2 own, r0", ""},
		"one lane of it is read":   {"load.2 r0, own | store a, r1 | add.2 r0, r0, 1 | store.2 own, r0", "load store add store"},
		"a select in a select":     {both + "select r8, r0, r1, r2 | select r8, r0, r8, r3 | store a, r8", "load.3 select store"},
		"a select below a sine":    {both + "select r8, r0, r1, r2 | sin r8, r8 | select r8, r0, r8, r3 | store a, r8", "load.3 sin select store"},
		"a sign times a whole":     {whole + "mul r8, r8, 2 | sub r8, r8, 1 | mul r9, r9, 9 | mul r8, r8, r9 | add r8, r8, r4 | store a, r8", "1 fma"},
		"4096 squared is exact":    {whole + "mul.2 r8, r8, 4096 | mul r8, r8, r9 | add r8, r8, r4 | store a, r8", "1 fma"},
		"4097 squared is not":      {whole + "mul.2 r8, r8, 4097 | mul r8, r8, r9 | add r8, r8, r4 | store a, r8", "0 fma"},
		"any product is not":       {both + "mul r0, r0, r1 | add r0, r0, r4 | store a, r0", "0 fma"},
		"doubling may overflow":    {both + "mul r0, r0, 2 | add r0, r0, r4 | store a, r0", "0 fma"},
		"a floor of a clamp":       {both + "clamp r0, r0, 0, 3 | floor r0, r0 | mul r0, r0, 7 | add r0, r0, r4 | store a, r0", "1 fma"},
	} {
		t.Run(name, func(t *testing.T) {
			p := update(t, test.code)
			optimized := must(compile.Optimize(p, compile.Options{}))(t)
			got := mnemonics(optimized.Code[vm.Update])
			if strings.HasSuffix(test.want, " fma") {
				got = fmt.Sprint(strings.Count(got, "fma"), " fma")
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if kept := len(optimized.Attributes) == 3; kept != (name == "one lane of it is read") {
				t.Errorf("the attributes are %v", optimized.Attributes)
			}
			agree(t, vmtest.New(0), lift.Source(p), true, map[string]*vm.Program{"optimized": optimized})
		})
	}
}

func TestFastMathFusesEverywhere(t *testing.T) {
	p := update(t, "load.3 r0, a | load.3 r4, b | mul.3 r8, r0, r4 | add.3 r0, r8, r4.yzx | store.3 a, r0")
	if got := mnemonics(must(compile.Optimize(p, compile.Options{FastMath: true}))(t).Code[vm.Update]); got != "load.3 load.3 fma.3 store.3" {
		t.Errorf("got %s", got)
	}
}

func TestSchedulingSavesSlots(t *testing.T) {
	var first, then string
	for i := range 60 {
		first += fmt.Sprintf("random.4 r%d, d%[1]d |", 4*i)
		then += fmt.Sprintf("div.4 r0, r%d, r0 |", 4*i)
	}
	p := update(t, first+then+"store.4 a, r0")
	if before, after := p.Code[vm.Update].Slots(), must(compile.Optimize(p, compile.Options{}))(t).Code[vm.Update].Slots(); before != 240 || after != 8 {
		t.Errorf("%d slots become %d, want 8", before, after)
	}
}

func TestLongestProgram(t *testing.T) {
	g := vmtest.New(0)
	g.Tame = true
	p := update(t, "load.4 r0, a | load.4 r4, b")
	for len(p.Code[vm.Update]) < vm.MaxInstructions-1 {
		in := g.Instruction(p, []vm.Op{vm.OpAdd, vm.OpSin, vm.OpFract, vm.OpRandom}[g.IntN(4)])
		sum := vm.Instruction{Op: vm.OpSub, Width: 4, Dest: 20, Sources: [3]vm.Operand{{Index: in.Dest, Swizzle: 0xe4}, {Index: 20, Swizzle: 0xe4}}}
		p.Code[vm.Update] = append(p.Code[vm.Update], in, sum)
	}
	p.Code[vm.Update][vm.MaxInstructions-1] = update(t, "store.4 a, r20").Code[vm.Update][0]
	optimized := must(compile.Optimize(p, compile.Options{}))(t)
	start := vmtest.Result{Declarations: &p.Declarations, Job: g.Job(&p.Declarations, 20, false)}
	run := func(p *vm.Program) vmtest.Result {
		return vmtest.Run(must(portable.New(p))(t), &p.Declarations, vm.Update, start)
	}
	if err := vmtest.Differ(run(p), run(optimized), func(a, b float32) bool { return a == b }); err != nil {
		t.Error(err)
	}
}
