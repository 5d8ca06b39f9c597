package compile_test

import (
	"flag"
	"fmt"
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

func TestRandomBytecode(t *testing.T) {
	var before, after int
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			g := vmtest.New(seed)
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
