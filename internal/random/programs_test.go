package random_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/random/choice"
	"github.com/weft/weft/internal/random/program"
	"github.com/weft/weft/internal/spirv/spirvtest"
	"github.com/weft/weft/internal/vulkantest"
)

var (
	firstSeed   = flag.Uint64("seed", 0, "the seed of the first program or Go kernel")
	numPrograms = flag.Uint64("programs", 250, "how many programs to try")
	validateAll = flag.Bool("validate", false, "show every defined program to spirv-val, and not a sample")
	withDriver  = flag.Bool("lavapipe", false, "let TestPrograms and TestGoKernels run some of their kernels on lavapipe")
	apart       = flag.Bool("apart", false, "run each program in a process of its own, to shrink one that crashes")
)

// mostFailures ends a batch, since further ones are likely to be the same.
const mostFailures = 3

// suite has the outside judges of a batch, and counts what it did.
type suite struct {
	validate   func(binary []byte) error
	driver     weft.Device
	driverOnly bool // it takes every program that it can
	taken      map[string]int
	limit      time.Duration
}

// collectSeldom saves time, since the heap is so small that the collector would always be running.
func collectSeldom(t *testing.T) {
	old := debug.SetGCPercent(400)
	t.Cleanup(func() { debug.SetGCPercent(old) })
}

func newSuite(t *testing.T) *suite {
	collectSeldom(t)
	return &suite{taken: map[string]int{}, limit: timeLimit}
}

func (s *suite) useValidator(t *testing.T) {
	s.validate = func(binary []byte) error {
		s.taken["spirv-val"]++
		return spirvtest.Check(t, binary)
	}
}

// attempt is a program with the choices that made it.
type attempt struct {
	*program.Program
	record *choice.Tree
}

func generate(stream *choice.Stream) attempt {
	p := program.Generate(stream)
	return attempt{p, stream.Record()}
}

func (s *suite) try(a attempt, only string) *failure {
	if *apart {
		return tryApart(a)
	}
	return s.compare(a.Program, only)
}

// shrink cuts a program down for as long as it fails on the same path.
func (s *suite) shrink(a attempt, first *failure) (attempt, *failure) {
	last := first
	if errors.Is(first.err, context.DeadlineExceeded) {
		s.limit = impatience
		defer func() { s.limit = timeLimit }()
	}
	record := choice.Shrinker[attempt]{Generate: generate, FirstFailure: func(list []attempt) int {
		f := s.try(list[0], first.path)
		if f == nil || f.path != first.path {
			return -1
		}
		last = f
		return 0
	}}.Shrink(a.record)
	return generate(choice.Replay(record)), last
}

// check reports whether the program of a seed passes.
func (s *suite) check(t *testing.T, seed uint64, a attempt) bool {
	if testing.Verbose() {
		fmt.Println("seed", seed) // not t.Log, which a crash would lose
	}
	f := s.try(a, "")
	if f == nil {
		return true
	}
	t.Errorf("seed %d, of %d instructions, fails on %s: %v", seed, a.Instructions(), f.path, f.err)
	a, f = s.shrink(a, f)
	t.Logf("shrunk to %d, for testdata/%s:\n%s", a.Instructions(), a.Dialect, a.File(fmt.Sprintf("On %s: %v", f.path, f.err)))
	return false
}

func TestPrograms(t *testing.T) {
	s, failures, ran := newSuite(t), 0, 0
	if _, err := exec.LookPath("spirv-val"); err == nil { // TestValidForVulkan minds if there is none
		s.useValidator(t)
	}
	if *withDriver {
		s.driver = vulkantest.Open(t)
	}
	for seed := *firstSeed; seed < *firstSeed+*numPrograms && failures < mostFailures; seed++ {
		if ran++; !s.check(t, seed, generate(choice.New(seed))) {
			failures++
		}
	}
	t.Logf("ran %d programs, with %s", ran, counts(s.taken))
}

func counts(of map[string]int) string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(of)) {
		list = append(list, fmt.Sprintf("%s: %d", name, of[name]))
	}
	return strings.Join(list, "; ")
}

// checkSome checks the first programs that pass a test.
func (s *suite) checkSome(t *testing.T, count int, suits func(*program.Program) bool) {
	for seed := *firstSeed; count > 0 && !t.Failed(); seed++ {
		if a := generate(choice.New(seed)); suits(a.Program) {
			s.check(t, seed, a)
			count--
		}
	}
}

func TestOnLavapipe(t *testing.T) {
	s := newSuite(t)
	s.driver, s.driverOnly = vulkantest.Open(t), true
	s.checkSome(t, int(*numPrograms/30), s.suitsDriver)
}

func TestValidForVulkan(t *testing.T) {
	defer func(old bool) { *validateAll = old }(*validateAll)
	s := newSuite(t)
	*validateAll = true
	s.useValidator(t)
	s.checkSome(t, int(*numPrograms/30), func(p *program.Program) bool { return p.Dialect == program.Defined })
}

// recordVariable, in the environment, makes TestOneApart read a record of choices.
const recordVariable = "WEFT_RANDOM_RECORD"

func tryApart(a attempt) *failure {
	var record bytes.Buffer
	if err := gob.NewEncoder(&record).Encode(a.record); err != nil {
		panic(err) // a tree is plain data
	}
	child := exec.Command(os.Args[0], "-test.run=^TestOneApart$")
	child.Env, child.Stdin = append(os.Environ(), recordVariable+"=stdin"), &record
	if output, err := child.CombinedOutput(); err != nil {
		return &failure{"a process of its own", errors.Join(err, fmt.Errorf("%.400s", output))}
	}
	return nil
}

func TestOneApart(t *testing.T) {
	if os.Getenv(recordVariable) == "" {
		t.Skip("it is the child of a run with -apart")
	}
	var record choice.Tree
	if err := gob.NewDecoder(os.Stdin).Decode(&record); err != nil {
		t.Fatal(err)
	}
	if f := newSuite(t).compare(program.Generate(choice.Replay(&record)), ""); f != nil {
		t.Fatalf("%s: %v", f.path, f.err)
	}
}
