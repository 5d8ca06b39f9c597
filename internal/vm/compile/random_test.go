package compile_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
	"github.com/weft/weft/internal/vm/lift"
	"github.com/weft/weft/internal/vm/portable"
	"github.com/weft/weft/internal/vm/vmtest"
)

var seeds = flag.Uint64("seeds", 40, "how many random programs of each kind to try")

func must[T any](result T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func listing(p *vm.Program) []byte { return vm.Disassemble([]*vm.Program{p}) }

// agree runs spawn and two updates of each program, and holds them to a source on the interpreter.
// The later steps show whether an attribute that was dropped mattered.
func agree(t *testing.T, g *vmtest.Generator, src *vm.Source, everyExecutor bool, programs map[string]*vm.Program) {
	t.Helper()
	reference := must(vmtest.Interpreter(src))(t)
	steps := func(e vm.Executor, d *vm.Declarations, start vmtest.Result) (all [4]vmtest.Result) {
		all[0], all[1] = vmtest.Run(e, d, vm.Spawn, start), vmtest.Run(e, d, vm.Update, start)
		all[2], all[3] = vmtest.Run(e, d, vm.Update, all[0]), vmtest.Run(e, d, vm.Update, all[1])
		return all
	}
	start := vmtest.Result{Declarations: &src.Declarations, Job: g.Job(&src.Declarations, 37, g.IntN(2) == 0)}
	want := steps(reference, &src.Declarations, start)
	for mode, p := range programs {
		executors := map[string]vm.Executor{"portable": must(portable.New(p))(t)}
		if everyExecutor {
			executors = vmtest.Executors(t, p)
		}
		for name, e := range executors {
			for step, got := range steps(e, &p.Declarations, start) {
				if err := vmtest.Differ(want[step], got, vmtest.Same); err != nil {
					t.Fatalf("%s, %s, run %d: %v\n%s", mode, name, step, err, listing(p))
				}
			}
		}
	}
}

func TestRandomSources(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := vmtest.New(seed)
			src := g.Source(4 + g.IntN(14))
			if err := ir.Verify(src.Module); err != nil {
				t.Fatal(err)
			}
			direct := must(compile.Source(src, compile.Options{Direct: true}))(t)
			agree(t, g, src, seed%8 == 0, map[string]*vm.Program{
				"direct":          direct,
				"optimized":       must(compile.Source(src, compile.Options{}))(t),
				"optimized later": must(compile.Optimize(direct, compile.Options{}))(t),
			})
			must(compile.Source(src, compile.Options{FastMath: true}))(t)
		})
	}
}

func TestAwkwardCopies(t *testing.T) {
	for name, text := range map[string]string{
		"a bundle has a wanted literal already": `attribute a 4 output | attribute b 2 output | attribute c 4 output | parameter p 2 3
			curve rise 1 | key 0 -3 | key 1 5 | constants 2 3 1 -2 | spawn:
			parameter.2 r7, p.xx | sum r0, r8 | constant.4 r1, c0 | store.2 b.yx, r0 | load.2 r1, b | store.4 a.yzxw, r0.yzzy
			curve.4 r4, rise.xxxx, r3 | step.3 r7, r4.yyy, -2 | ne.3 r2, r3, r2.yzz | store.3 c.yxz, r7.xyy
			lt.4 r6, r2, -0.8 | load.2 r7, b | store b.y, r5 | store.3 c.zwy, r6 | update:`,
		"one move copies a source and a result": `attribute a 4 output | attribute b 4 output
			curve rise 1 | key 0 -3 | key 1 5 | constants 1.8 2.8 | spawn: | update:
			load.4 r0, b.wxzy | constant.2 r1, c0 | floor.3 r3, r0 | store.3 a.wxy, r0.xxx | load.4 r5, a | add r6, r4.y, r5
			store.2 a.xw, r6.xx | curve.4 r0, rise.xxxx, r0.z | scale.4 r2, r2.zwyz, r2 | sub.4 r3, r5.xxxx, r5.xwxw
			store.3 b.yxz, r8.xzy | store.3 b.zxw, r4 | store a.z, r6 | store a.x, r0`,
	} {
		t.Run(name, func(t *testing.T) {
			p := vmtest.Assemble(t, "effect test\n"+strings.ReplaceAll(text, "|", "\n"))
			agree(t, vmtest.New(0), lift.Source(p), true, map[string]*vm.Program{"optimized": must(compile.Optimize(p, compile.Options{}))(t)})
		})
	}
}

func TestRandomBytecode(t *testing.T) {
	var before, after int
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := vmtest.New(seed)
			if seed%2 == 1 { // few ops make many lanes alike, and so many ways to pack them
				g.Ops = []vm.Op{vm.OpMove, vm.OpAdd, vm.OpSub, vm.OpNoise + vm.Op(g.IntN(int(vm.NumOps-vm.OpNoise)))}
			}
			p := vmtest.Assemble(t, string(listing(g.Program(8+g.IntN(50)))))
			once := must(compile.Optimize(p, compile.Options{}))(t)
			twice := must(compile.Optimize(once, compile.Options{}))(t)
			for f := range vm.NumFunctions {
				if len(once.Code[f]) > len(p.Code[f]) || len(twice.Code[f]) > len(once.Code[f]) {
					t.Errorf("%s has %d instructions, then %d, then %d", f, len(p.Code[f]), len(once.Code[f]), len(twice.Code[f]))
				}
				before, after = before+len(p.Code[f].Running()), after+len(once.Code[f])
			}
			agree(t, g, lift.Source(p), seed%4 == 0, map[string]*vm.Program{"assembled": p, "optimized": once, "optimized twice": twice})
		})
	}
	if after*4 > before*3 {
		t.Errorf("optimizing left %d of %d instructions, most of which are dead", after, before)
	}
}
