package explain

// The reports for a terminal.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

// What the summary shows at most, and the characters that are kept of a name and of a line.
const (
	maxSlow, maxLoops, maxListed = 8, 8, 12
	maxName, maxText, maxBeside  = 64, 200, 72
)

// clean keeps text from a file from breaking a line or steering the terminal, and cuts it short.
func clean(text string, most int) string {
	var out strings.Builder
	for _, c := range text {
		switch most--; {
		case most < 0:
			return out.String() + "..."
		case c == '\t':
			out.WriteString("    ")
		case unicode.IsGraphic(c):
			out.WriteRune(c)
		default:
			out.WriteRune(unicode.ReplacementChar)
		}
	}
	return out.String()
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// table aligns the columns of what fill writes.
func table(out *strings.Builder, fill func(w *tabwriter.Writer)) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	fill(w)
	_ = w.Flush() // a builder does not fail
	for row := range strings.Lines(aligned.String()) {
		out.WriteString(strings.TrimRight(row, " \n") + "\n")
	}
}

// Summary is the short report: what is slow, from the innermost loops out; the loops; the width; and the rest by line number.
func (r *Report) Summary() string {
	var out strings.Builder
	fmt.Fprintln(&out, r.title)
	for _, caveat := range r.caveats() {
		fmt.Fprintln(&out, caveat)
	}
	r.writeSlow(&out)
	r.writeLoops(&out)
	fmt.Fprintf(&out, "\nWidth: %s\n", r.width)
	for _, reason := range r.reasons {
		fmt.Fprintf(&out, "  %s\n", reason)
	}
	r.writeFast(&out)
	return out.String()
}

func (r *Report) caveats() (caveats []string) {
	if r.sources.byWord != nil {
		caveats = append(caveats, "The module has no line information, so the lines are those of weft explain --ir. Compile it with -g to see your own.")
	}
	if i := slices.IndexFunc(r.sources.files, func(f *file) bool { return len(f.lines) == 0 }); i >= 0 {
		caveats = append(caveats, fmt.Sprintf("The text of %s is neither in the module nor beside it.", r.sources.files[i].name))
	}
	if r.idle != "" {
		caveats = append(caveats, r.idle)
	}
	if len(r.kernel.Layout.Images) > 0 {
		caveats = append(caveats, "This is the code for the usual image formats and sampler modes. A run with others compiles a variant.")
	}
	return caveats
}

func (r *Report) slow() []finding {
	return slices.DeleteFunc(slices.Clone(r.findings), func(f finding) bool { return f.kind < firstSlow })
}

func (r *Report) writeSlow(out *strings.Builder) {
	slow := r.slow()
	if len(slow) == 0 {
		fmt.Fprintln(out, "\nNothing stands out: no gather, no access lane by lane, no divergence, and few spills or none.")
	}
	shown := slow[:min(len(slow), maxSlow)]
	for len(shown) > 0 { // by loop, and then by line, each where its worst finding is
		l := shown[0].loop
		fmt.Fprintf(out, "\nSlow %s:\n", r.whereabouts(l))
		for at := 0; at >= 0; at = slices.IndexFunc(shown, func(f finding) bool { return f.loop == l }) {
			line := shown[at].at
			fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("  %s  %s", line, line.text()), " "))
			shown = slices.DeleteFunc(shown, func(f finding) bool {
				here := f.loop == l && f.at == line
				if here {
					fmt.Fprintf(out, "      %s\n", f)
				}
				return here
			})
		}
	}
	if len(slow) > maxSlow {
		fmt.Fprintf(out, "  and %d more, which --lines shows\n", len(slow)-maxSlow)
	}
}

func (r *Report) whereabouts(l cfg.Loop) string {
	switch {
	case l == chunkLoop:
		return r.loopName(l)
	case r.loops[l].holdsLoops:
		return "in the " + r.loopName(l)
	}
	return "in the innermost " + r.loopName(l)
}

// deepestLoops lists the loops that have code, the deepest and then the largest first.
func (r *Report) deepestLoops() (order []cfg.Loop) {
	for l := range r.loops {
		if r.loops[l].instructions > 0 {
			order = append(order, cfg.Loop(l))
		}
	}
	slices.SortStableFunc(order, func(a, b cfg.Loop) int {
		if x, y := &r.loops[a], &r.loops[b]; x.depth != y.depth {
			return y.depth - x.depth
		}
		return r.loops[b].instructions - r.loops[a].instructions
	})
	return order
}

func (r *Report) writeLoops(out *strings.Builder) {
	order := r.deepestLoops()
	fmt.Fprintln(out)
	table(out, func(w *tabwriter.Writer) {
		fmt.Fprintln(w, "Code\tdepth\trounds\tinstructions\tspills\treloads\tmost from")
		for _, id := range order[:min(len(order), maxLoops)] {
			l, rounds, most := &r.loops[id], "uniform", ""
			if id == chunkLoop {
				rounds = ""
			} else if l.divergent {
				rounds = "divergent"
			}
			if at, n := l.code.heaviest(); n > 0 {
				most = fmt.Sprintf("%s (%d)", at, n)
			}
			fmt.Fprintf(w, "  %s\t%d\t%s\t%d\t%d\t%d\t%s\n", r.loopName(id), l.depth, rounds, l.instructions, l.spills, l.reloads, most)
		}
	})
	if len(order) > maxLoops {
		fmt.Fprintf(out, "  and %d more\n", len(order)-maxLoops)
	}
}

func (r *Report) places() []place {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(r.lines), byPlace), func(p place) bool { return p.file == nil })
}

// writeFast lists the lines of each kind that is not slow.
func (r *Report) writeFast(out *strings.Builder) {
	places := r.places()
	fmt.Fprintln(out)
	table(out, func(w *tabwriter.Writer) {
		list := func(name string, has func(*line) bool) {
			if chosen := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return !has(r.lines[p]) }); len(chosen) > 0 {
				fmt.Fprintf(w, "  %s\t%s\n", name, listOf(chosen))
			}
		}
		fmt.Fprintln(w, "By line, and in full with --lines:")
		list("all uniform", func(l *line) bool { return l.computes && l.shape == shape.Uniform })
		for k := range firstSlow {
			list(kindNames[k], func(l *line) bool {
				return slices.ContainsFunc(l.findings, func(f finding) bool { return f.kind == k })
			})
		}
	})
}

func listOf(places []place) string {
	var names []string
	for i, p := range places[:min(len(places), maxListed)] {
		if i > 0 && p.file == places[i-1].file {
			names = append(names, fmt.Sprint(p.line))
		} else {
			names = append(names, p.String())
		}
	}
	if len(places) > maxListed {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(places)-maxListed)
	}
	return strings.Join(names, ", ")
}

// Lines is the long report: each line that has code, how its values vary, its instructions, and all findings.
func (r *Report) Lines() string {
	var out strings.Builder
	fmt.Fprintln(&out, r.title)
	places, width := r.places(), 0
	if l := r.lines[place{}]; l != nil && len(l.findings) > 0 {
		places = append(places, place{})
	}
	for _, at := range places {
		width = max(width, len(at.String()))
	}
	fmt.Fprintf(&out, "\n%-*s  values   code\n", width, "line")
	for _, at := range places {
		l := r.lines[at]
		fmt.Fprintln(&out, strings.TrimRight(fmt.Sprintf("%-*s  %-7s  %4d  %s", width, at, l.shapeName(), l.instructions, at.text()), " "))
		for _, f := range l.findings {
			mark := '-'
			if f.kind >= firstSlow {
				mark = '!'
			}
			fmt.Fprintf(&out, "%*c %s\n", width+20, mark, f)
		}
	}
	return out.String()
}

// Assembly is the machine code of each version, with the source beside the first instruction of each stretch.
func (r *Report) Assembly() string {
	var out strings.Builder
	fmt.Fprintln(&out, r.title)
	for _, v := range r.versions {
		fmt.Fprintf(&out, "\n%s, %d bytes of spill slots\n", v.title, v.spillBytes)
		var last instruction
		for _, in := range v.instructions {
			if in.heading != last.heading {
				fmt.Fprintf(&out, "; %s\n", in.heading)
				last.at = place{}
			}
			row := fmt.Sprintf("  %04x  %-56s %-6s", in.offset, in.text, in.traffic)
			if in.at != last.at {
				row += fmt.Sprintf("  %s  %s", in.at, clean(in.at.text(), maxBeside))
			}
			fmt.Fprintln(&out, strings.TrimRight(row, " "))
			last = in
		}
	}
	return out.String()
}

// OptimizedIR is the module just before lowering, if the options asked to keep it.
func (r *Report) OptimizedIR() string { return r.optimized }

// LoweredIR is what the vectorizer was given. Comments say how each value varies in the main version, and its line.
func (r *Report) LoweredIR() string {
	var out strings.Builder
	for _, l := range (irtext.Options{OmitOffsets: true, OmitPlaces: true, Handles: true}).Lines(r.kernel.Func.Module) {
		comment := r.comment(l.Value)
		if at := r.placeOf(l.Value); at.file != nil {
			comment = strings.TrimSpace(comment + "  " + at.String())
		}
		if comment == "" {
			fmt.Fprintln(&out, l.Text)
		} else {
			fmt.Fprintf(&out, "%-64s ; %s\n", l.Text, comment)
		}
	}
	return out.String()
}

// comment says what the vectorizer knew of an instruction of the lowered kernel, and what it did with it.
func (r *Report) comment(v ir.Value) string {
	f, shapes := r.kernel.Func, r.choices.Shapes
	var words []string
	switch s := shapes.Of(v); {
	case f.Type(v) == ir.Void:
	case s.Kind != shape.Strided:
		words = append(words, shapeNames[s.Kind])
	case s.Stride == 0:
		words = append(words, "uniform in each vector")
	default:
		words = append(words, fmt.Sprintf("stride %d", s.Stride))
	}
	if shapes.Guessed[v] {
		words = append(words, "guarded")
	}
	if way := r.choices.Accesses[v].Way; way != 0 {
		k, _ := wayOf(way)
		words = append(words, kindNames[k])
	}
	if f.Op(v) == ir.OpBranch && shapes.Parts(f.BlockOf(v)) {
		words = append(words, "divergent")
	}
	return strings.Join(words, ", ")
}
