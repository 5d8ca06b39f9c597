package explain

// The width of a chunk, and the plan's reasons for it in words.

import (
	"fmt"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/vectorize"
)

func (r *Report) explainWidth(listings []cpu.Listing) {
	main := listings[0]
	r.width = fmt.Sprintf("%d invocations at a time, as %s of %d", main.Lanes(), count(main.Vectors, "vector"), mir.Lanes)
	if main.Stacked {
		r.width += fmt.Sprintf(", in a tile of %d by %d so that they diverge less", main.Width(), main.Height())
	}
	if layout := r.kernel.Layout; layout.Cooperates {
		if used, lanes := layout.Invocations(), layout.Chunks(main.Geometry)*main.Lanes(); 4*used <= 3*lanes {
			r.idle = fmt.Sprintf("A workgroup has %s and takes %d lanes, so %d are always idle.", count(used, "invocation"), lanes, lanes-used)
		}
	}
	for _, step := range r.kernel.Notes.Steps {
		r.reasons = append(r.reasons, fmt.Sprintf("%d %s", step.Vectors*mir.Lanes, reasonFor(step)))
	}
	if len(listings) > 1 {
		r.reasons = append(r.reasons, fmt.Sprintf("%d in a second version, for chunks at an edge and those that fail a guard", listings[1].Lanes()))
	}
}

func reasonFor(step vectorize.Step) string {
	switch step.Rule {
	case vectorize.Independent:
		return "to begin with, since more vectors hide each other's latency"
	case vectorize.Cooperating:
		return "because invocations cooperate and no loop diverges"
	case vectorize.Branchy:
		return "because a divergent loop holds large branches or loops, which fewer lanes skip more often"
	case vectorize.ManyCarried:
		return fmt.Sprintf("because a loop carries %d varying values, which fill the registers", step.Measure)
	case vectorize.LongLoop:
		return fmt.Sprintf("because the hottest code is long, about %d instructions a vector", step.Measure)
	case vectorize.SplitVectors:
		return fmt.Sprintf("because each vector takes %d registers", step.Measure)
	case vectorize.OutgrowsCore:
		return fmt.Sprintf("because at about %d instructions a vector, more would outgrow the processor's cache of decoded code", step.Measure)
	case vectorize.LargeKernel:
		return fmt.Sprintf("because the kernel is large, about %d instructions a vector", step.Measure)
	case vectorize.SubgroupsWait:
		return "because a subgroup may spin on an atomic, waiting for another"
	case vectorize.SmallWorkgroup:
		return "because a workgroup has only " + count(step.Measure, "invocation")
	}
	return "on request"
}
