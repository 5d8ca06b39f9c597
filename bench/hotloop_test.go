package bench

// What each target makes of each kernel's hottest loop. Code for either is compiled
// on any machine, and only counted, so this stands in for timing where none can be had.

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/amd64"
	x86 "github.com/weft/weft/internal/cpu/amd64/disasm"
	"github.com/weft/weft/internal/cpu/arm64"
	a64 "github.com/weft/weft/internal/cpu/arm64/disasm"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
)

var (
	showLoops   = flag.Bool("loops", false, "print the hottest loops themselves")
	loopVectors = flag.Int("vectors", 0, "the vectors in a chunk of those, if not as planned")
)

// dialect is how to read a target's listing.
type dialect struct {
	target      cpu.Target
	disassemble func(code []byte) string
	// These match a branch and its target, the charge at the head of each loop, and accesses to spill slots and to constants.
	branch, poll, spill, constant string
}

var (
	avx2 = dialect{amd64.Target{}, x86.Disassemble, `  j\w+ 0x(\w+)$`, `sub r13d`, `(ptr|,) \[r14\+`, `\[rip`}
	neon = dialect{arm64.Target{}, a64.Disassemble, `  (?:b|b\.\w+|cbn?z \w+,) 0x(\w+)$`, `subs w24`, `\[x22`, `\[x23`}
)

type hotLoop struct {
	lines []string
	lanes int
}

func (l hotLoop) count(pattern string) (n int) {
	matcher := regexp.MustCompile(pattern)
	for _, line := range l.lines {
		if matcher.MatchString(line) {
			n++
		}
	}
	return n
}

// perVector counts for each 8 invocations.
func (l hotLoop) perVector(pattern string) float64 {
	return float64(l.count(pattern)*mir.Lanes) / float64(l.lanes)
}

// hottestLoop is the most deeply nested loop of a kernel's main version, and of several the longest.
func (d dialect) hottestLoop(t *testing.T, name string) (hottest hotLoop) {
	t.Helper()
	m, err := spirv.Read(binaryOf(t, name))
	if err == nil {
		err = opt.Specialize(m, nil, true)
	}
	if err != nil {
		t.Fatal(err)
	}
	versions, err := cpu.Inspect(m, m.EntryPoints[0], cpu.Options{Target: d.target, FastMath: true, Vectors: *loopVectors})
	if err != nil {
		t.Fatal(err)
	}
	usual, _, _ := strings.Cut(d.disassemble(versions[0].Code), "  ret\n") // what seldom runs follows the exit
	lines := strings.Split(usual, "\n")
	ends, deepest := d.loopEnds(lines), 0
	for start, end := range ends {
		depth := 0
		for _, outerEnd := range ends[:start+1] {
			if end != 0 && outerEnd >= end {
				depth++
			}
		}
		if depth > deepest || depth > 0 && depth == deepest && end-start > len(hottest.lines) {
			hottest, deepest = hotLoop{lines[start:end], versions[0].Lanes()}, depth
		}
	}
	if deepest == 0 {
		t.Fatalf("%s has no loop on %s", name, d.target)
	}
	if *showLoops {
		t.Logf("%s on %s:\n%s", name, d.target, strings.Join(hottest.lines, "\n"))
	}
	return hottest
}

// loopEnds gives for each line that starts a loop the line after its last backward branch, and 0 for the others.
func (d dialect) loopEnds(lines []string) []int {
	ends, branch := make([]int, len(lines)), regexp.MustCompile(d.branch)
	for i, line := range lines {
		match := branch.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		start := slices.IndexFunc(lines[:i], func(l string) bool { return strings.HasPrefix(strings.TrimLeft(l, "0"), match[1]+" ") })
		if start >= 0 && (hotLoop{lines: lines[start:i]}).count(d.poll) > 0 {
			ends[start] = i + 1
		}
	}
	return ends
}

// TestHottestLoops prints, with -v, the table in docs/performance.md.
func TestHottestLoops(t *testing.T) {
	var table strings.Builder
	for _, j := range smallJobs() {
		x, a := avx2.hottestLoop(t, j.name), neon.hottestLoop(t, j.name)
		fmt.Fprintf(&table, "\n| %s | %d | %d |", j.name, x.lanes, a.lanes)
		for _, patterns := range [][2]string{{".", "."}, {avx2.spill, neon.spill}, {avx2.constant, neon.constant}} {
			fmt.Fprintf(&table, " %.1f | %.1f |", x.perVector(patterns[0]), a.perVector(patterns[1]))
		}
		ratio := a.perVector(".") / x.perVector(".")
		if fmt.Fprintf(&table, " %.2f |", ratio); ratio > 3 {
			t.Errorf("%s takes %.1f times the instructions on NEON, whose registers are half as wide", j.name, ratio)
		}
	}
	t.Log("lanes, and for each 8 of them instructions, spills and constant loads, on AVX2 and on NEON:", table.String())
}
