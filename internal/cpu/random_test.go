package cpu_test

import (
	"errors"
	"flag"
	"fmt"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/opt"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random kernel")
	numSeeds  = flag.Uint64("kernels", 100, "how many random kernels to try; more than 1000 makes other tests thorough too")
)

func thorough() bool { return *numSeeds > 1000 }

var errInvalid = errors.New("the random kernel is invalid")

// trial is one way to compile and run a random kernel.
type trial struct {
	options    cpu.Options
	dispatches []launch.Dispatch
}

func isFault(err error) bool {
	_, is := errors.AsType[*launch.Fault](err)
	return is
}

// compareAll returns the first trial that fails, with only the dispatch that does.
func compareAll(text string, trials ...trial) (trial, error) {
	m, err := read(text)
	if err != nil {
		return trial{}, fmt.Errorf("%w: %w", errInvalid, err)
	}
	for _, tr := range trials {
		kernel, err := compile(m, tr.options)
		if err != nil {
			return trial{options: tr.options}, err
		}
		defer kernel.Close()
		for i, d := range tr.dispatches {
			want, fault := interpret(m, d, tr.options)
			if fault != nil && !isFault(fault) {
				return trial{}, fmt.Errorf("%w: %w", errInvalid, fault)
			}
			for _, atEnd := range []bool{true, false} {
				got, err := runGuarded(kernel, d, atEnd)
				switch {
				case tr.options.FastMath && (err == nil || isFault(err)): // it may give other bits, but must stay in bounds
					err = nil
				case fmt.Sprint(err) != fmt.Sprint(fault):
					err = fmt.Errorf("the error is \"%v\", and the interpreter has \"%v\"", err, fault) //nolint:errorlint // either may be nil
				case fault == nil:
					err = firstDifference(got, want)
				default:
					err = nil
				}
				if err != nil {
					return trial{tr.options, tr.dispatches[i : i+1]}, err
				}
			}
		}
	}
	return trial{}, nil
}

// TestRandomKernels dies of a stray access. With -v, the last line before that has the seed.
func TestRandomKernels(t *testing.T) {
	needBackEnd(t)
	for seed := *firstSeed; seed < *firstSeed+*numSeeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { testRandomKernel(t, seed) })
	}
}

// TestFaultBesideLock has an invocation above the fault hold a lock that the lowest one waits for.
func TestFaultBesideLock(t *testing.T) {
	needBackEnd(t)
	testRandomKernel(t, 22915)
}

func testRandomKernel(t *testing.T, seed uint64) { testGenerator(t, newGenerator(seed), seed) }

func testGenerator(t *testing.T, g *generator, seed uint64) {
	second := variants[2*seed%8+1]
	second.FastMath = seed%5 == 0
	failed, err := compareAll(g.text(),
		trial{variants[2*seed%8], []launch.Dispatch{g.dispatch(false), g.dispatch(seed%3 == 0)}},
		trial{second, []launch.Dispatch{g.dispatch(false)}})
	if err == nil {
		return
	}
	if errors.Is(err, errInvalid) {
		t.Fatalf("%v\n%s", err, g.text())
	}
	fails := func() bool {
		_, again := compareAll(g.text(), failed)
		if again == nil || errors.Is(again, errInvalid) {
			return false
		}
		err = again
		return true
	}
	for g.body.shrink(fails) {
	}
	t.Errorf("with %s: %v", nameOf(failed.options), err)
	for _, d := range failed.dispatches {
		t.Logf("groups %v, size %v, %d threads, push %x", d.Groups, d.Size, d.Threads, d.Push)
		for i, b := range d.Buffers {
			t.Logf("buffer %d has %d bytes: %.32x", i, len(b.Data), b.Data)
		}
	}
	m := parse(t, g.text())
	if err := opt.Run(m, []opt.Step{{Pass: opt.Promote}, {Pass: opt.DeadCode}, {Pass: opt.Shake}}, opt.Options{Target: opt.TargetCPU}); err != nil {
		t.Fatal(err)
	}
	t.Logf("cut down, and without its unused parts:\n%s", irtext.Print(m))
}
