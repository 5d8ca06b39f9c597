// Package equiv tests whether two modules mean the same, by interpreting both on
// the same made-up inputs. It can find a difference, but not prove that there is none.
//
// A trial runs a few invocations of an entry point, as one subgroup. The first
// module's run is recorded: each invocation's effects in order, and the memory
// that each effect, and the end, can see. The second module's run is held against
// that record. Inputs are functions of the seed and of what optimizing keeps:
// bindings, locations, built-ins and offsets.
//
// What SPIR-V leaves undefined in the first module matches anything, and so does
// one NaN another. Once the first module has branched on an undefined value, the
// trial may still agree, but a difference proves nothing.
package equiv

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
)

// Verdict is the outcome of a comparison.
type Verdict uint8

// The verdicts.
const (
	Unjudged  Verdict = iota // no difference was found, but some entry point had no conclusive trial
	Same                     // every entry point agreed in every conclusive trial
	Different                // some input tells the modules apart
)

func (v Verdict) String() string { return [...]string{"unjudged", "same", "different"}[v] }

// Result is a verdict with its grounds.
type Result struct {
	Verdict Verdict
	Entry   string // the entry point that differs, or that could not be judged
	Reason  string // the first output or effect that differs, or why there is no judgment
}

func (r Result) String() string {
	if r.Verdict == Same {
		return r.Verdict.String()
	}
	return fmt.Sprintf("%v: entry point %s: %s", r.Verdict, r.Entry, r.Reason)
}

// Options loosen a comparison.
type Options struct {
	// Tolerance, if above 0, allows for fast math. Floats may then differ by that
	// share of the larger, or of 1 if that is more. Inputs are all ordinary numbers,
	// an infinity or a NaN matches anything, and since rounding can tip a branch, a
	// difference has to show in a quarter of the trials.
	Tolerance float64
}

// FastMathTolerance suits the optimizer's fast math.
const FastMathTolerance = 1e-3

// Compare compares two verified modules bit for bit, and changes neither. If
// specialization constants were given values on the way, before must have them too.
func Compare(before, after *ir.Module, seed uint64) Result {
	return Options{}.Compare(before, after, seed)
}

// Compare is the function of that name, with options.
func (o Options) Compare(before, after *ir.Module, seed uint64) Result {
	for _, e := range after.EntryPoints {
		if namesake(before, e) == nil {
			return Result{Different, e.Name, "only the second module has it"}
		}
	}
	result := Result{Verdict: Same}
	variants := specializations(before, after, seed)
	for _, e := range before.EntryPoints {
		if namesake(after, e) == nil {
			return Result{Different, e.Name, "only the first module has it"}
		}
		switch verdict, reason := o.compareEntry(variants, e, seed); {
		case verdict == Different:
			return Result{verdict, e.Name, reason}
		case verdict == Unjudged && result.Verdict == Same:
			result = Result{verdict, e.Name, reason}
		}
	}
	return result
}

func namesake(m *ir.Module, of *ir.EntryPoint) *ir.EntryPoint {
	at := slices.IndexFunc(m.EntryPoints, func(e *ir.EntryPoint) bool { return e.Name == of.Name && e.Model == of.Model })
	if at < 0 {
		return nil
	}
	return m.EntryPoints[at]
}

// How hard an entry point is tried. Work is counted in steps of the first module.
const (
	maxTrials  = 66
	minTrials  = len(spreads)
	entrySteps = 400_000 // after which no trial beyond the least starts
	trialSteps = 40_000
	// longSteps is for a shader that ended no trial: one invocation gets this many, with each of smallSpreads in turn.
	longSteps = 4_000_000
)

// tally counts the outcomes of an entry point's trials.
type tally struct {
	agreed, differed         int
	doubtAgreed, doubtFailed int // trials that depended on something undefined
	steps                    int
	difference, obstacle     string // one of each
}

func (t *tally) ended() int { return t.agreed + t.differed + t.doubtAgreed + t.doubtFailed }

func (o Options) compareEntry(variants []variant, e *ir.EntryPoint, seed uint64) (Verdict, string) {
	var pairs []*pair
	var t tally
	for _, v := range variants {
		p, err := newPair(v, e)
		switch {
		case err != nil: // it may be only these values that do not suit the shader
			t.obstacle = cmp.Or(t.obstacle, err.Error())
		case p.before.size != p.after.size:
			return Different, fmt.Sprintf("the workgroup size was %v, and is %v%s", p.before.size, p.after.size, v.label)
		default:
			pairs = append(pairs, p)
		}
	}
	if len(pairs) == 0 {
		return Unjudged, t.obstacle
	}
	t.obstacle = ""
	borrowed := constantsOf(pairs[0].before.module)
	for i := 0; i < maxTrials && (i < minTrials || t.steps < entrySteps) && (t.differed == 0 || o.Tolerance > 0); i++ {
		in := inputs{mix(seed, uint64(i)), spreads[i%len(spreads)], o.Tolerance, borrowed}
		t.try(pairs[i%len(pairs)], in, maxInvocations, trialSteps)
	}
	for i := 0; i < len(smallSpreads) && t.ended() == 0; i++ {
		t.try(pairs[0], inputs{mix(seed, maxTrials+uint64(i)), smallSpreads[i], o.Tolerance, borrowed}, 1, longSteps)
	}
	switch {
	case t.differed > 0 && (o.Tolerance == 0 || 3*t.differed >= t.agreed):
		return Different, t.difference
	case t.agreed > 0, t.doubtAgreed > 0 && t.doubtFailed == 0:
		return Same, ""
	}
	return Unjudged, t.obstacle
}

// try runs one trial.
func (t *tally) try(p *pair, in inputs, invocations, budget int) {
	invocations = min(invocations, p.before.invocations)
	first := newWorld(p.before, in, invocations, nil)
	steps, err := first.run(budget)
	if t.steps += steps; err != nil {
		t.obstacle = cmp.Or(t.obstacle, err.Error())
		return
	}
	second := newWorld(p.after, in, invocations, first)
	// No optimization makes a shader this much longer.
	if _, err = second.run(16*steps + trialSteps); errors.Is(err, interp.ErrBudget) {
		second.differ("the first module ends, and the second runs on")
	} else if err != nil {
		t.obstacle = err.Error()
		return
	}
	switch agree := second.difference == ""; {
	case agree && first.doubt == nil:
		t.agreed++
	case agree:
		t.doubtAgreed++
	case first.doubt != nil:
		t.doubtFailed++
		t.obstacle = first.doubt.Error()
	default:
		if t.differed++; t.difference == "" {
			t.difference = second.difference + p.label
		}
	}
}
