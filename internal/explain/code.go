package explain

// The machine code, with the origin of each instruction, and what each loop has of it.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/mir"
	"github.com/weft/weft/internal/cpu/regalloc"
	"github.com/weft/weft/internal/ir"
)

// chunkLoop is the loop that the back end puts around a kernel.
const chunkLoop cfg.Loop = 1

type version struct {
	title        string
	instructions []instruction
	spillBytes   int32
}

// traffic is what an instruction does with a spill slot.
type traffic string

const (
	spill  traffic = "spill"
	reload traffic = "reload" // also as a memory operand
)

type instruction struct {
	offset  int
	text    string
	heading string // of the stretch of code that it is in
	origin  ir.Value
	at      place
	loop    cfg.Loop // of the kernel; 0 unless the instruction runs in the usual course of one
	traffic traffic
	barrier bool // it starts one
}

// loop is a loop of the kernel, without those inside it.
type loop struct {
	at                    place
	depth                 int      // 0 for the chunk loop
	copyOf                cfg.Loop // the first one of its line and depth, if inlining or unrolling has made several
	divergent, holdsLoops bool
	instructions          int
	spills, reloads       int
	barriers              int
	code, traffic         tally
}

func (r *Report) readVersion(l cpu.Listing, number int, disassemble func([]byte) string) (version, error) {
	f, marks := l.Func, l.Func.Trace.Marks
	loopOf, err := r.kernelLoops(f)
	if err != nil {
		return version{}, err
	}
	v := version{title: fmt.Sprintf("main version, %d lanes", l.Lanes()), spillBytes: l.SlotBytes}
	if number > 0 {
		v.title = fmt.Sprintf("edge version, %d lanes", l.Lanes())
	}
	origins, at, described := originsOf(f), 0, -1
	var like instruction
	for text := range strings.Lines(disassemble(l.Code[:marks[len(marks)-1].Offset])) { // the last mark is that of the data
		address, text, _ := strings.Cut(strings.TrimSpace(text), "  ")
		offset, err := strconv.ParseInt(address, 16, 0)
		if err != nil {
			return version{}, fmt.Errorf("reading the disassembly: %w", err)
		}
		for marks[at+1].Offset <= int(offset) {
			at++
		}
		if like.traffic, like.barrier = "", false; described != at {
			like, described = r.describeMark(l, marks[at], origins[marks[at].Value], loopOf), at
		}
		in := like
		if in.offset, in.text = int(offset), text; strings.HasPrefix(strings.TrimPrefix(text, "data16 "), "nop") {
			in = instruction{offset: in.offset, text: text, heading: in.heading, at: in.at} // it aligns a loop
		}
		v.instructions = append(v.instructions, in)
	}
	return v, nil
}

func (r *Report) describeMark(l cpu.Listing, mark mir.Mark, origin ir.Value, loopOf []cfg.Loop) instruction {
	f := l.Func
	in := instruction{origin: origin, at: r.placeOf(origin)}
	switch block := f.BlockOf(mark.Value); {
	case mark.Section == mir.Prologue:
		in.heading = "entry"
	case mark.Section == mir.Exits:
		in.heading = "abandoning, pausing and resuming"
	case mark.Section == mir.OutOfLine || f.Block(block).Cold:
		in.heading = "rare paths"
	default:
		in.loop, in.traffic, in.barrier = loopOf[block], trafficOf(l, mark.Value), f.Op(mark.Value) == mir.Barrier
		in.heading = r.loopName(in.loop)
	}
	return in
}

func trafficOf(l cpu.Listing, v mir.Value) traffic {
	inSlot := func(v mir.Value) bool { return l.Places[v].Where == regalloc.InSlot }
	switch {
	case inSlot(v):
		return spill
	case slices.ContainsFunc(l.Func.Args(v), inSlot):
		return reload
	}
	return ""
}

// originsOf lends each of the allocator's moves the origin of the instruction that follows it.
func originsOf(f *mir.Func) []ir.Value {
	origins := make([]ir.Value, f.NumValues())
	for _, b := range f.Order {
		info := f.Block(b)
		next := ir.Value(f.Trace.OriginOf(info.Term))
		origins[info.Term] = next
		for _, v := range slices.Backward(info.Insts) {
			next = cmp.Or(ir.Value(f.Trace.OriginOf(v)), next)
			origins[v] = next
		}
	}
	return origins
}

// kernelLoops gives for each machine block the loop of the kernel that it runs in.
// That is not always the loop of its origins, since invariant code moves out.
func (r *Report) kernelLoops(f *mir.Func) ([]cfg.Loop, error) {
	loops, err := cfg.FindLoops(f, cfg.Dominators(f))
	if err != nil {
		return nil, err
	}
	byLoop, byBlock := make([]cfg.Loop, loops.Len()), make([]cfg.Loop, f.NumBlocks())
	for _, b := range loops.Order() {
		l := loops.Of(b)
		if loops.IsHeader(b) {
			byLoop[l] = byLoop[loops.Parent(l)] // unless it polls, it is part of one access
			insts := f.Block(b).Insts
			if poll := slices.IndexFunc(insts, func(v mir.Value) bool { return f.Op(v) == mir.Poll }); poll >= 0 {
				byLoop[l] = r.kernel.Loops.Of(r.kernel.Func.BlockOf(ir.Value(f.Trace.OriginOf(insts[poll]))))
			}
		}
		byBlock[b] = byLoop[l]
	}
	return byBlock, nil
}

// placeOf returns the line of an instruction of the lowered kernel. A branch that has
// none takes that of its condition, or else that of a branch shortly before it.
func (r *Report) placeOf(v ir.Value) place {
	const reach = 4
	f := r.kernel.Func
	at := r.sources.placeOf(f, v)
	if at.file != nil || f.Op(v) != ir.OpBranch {
		return at
	}
	at = r.sources.placeOf(f, f.Arg(v, 0))
	for b, n := f.BlockOf(v), 0; at.file == nil && b != ir.Entry && n < reach; n++ {
		b = r.kernel.Dom.Idom(b)
		at = r.sources.placeOf(f, f.Block(b).Term)
	}
	return at
}

// loopPlace returns the line of a loop's first way out, or that of its jump back if that is earlier.
func (r *Report) loopPlace(l cfg.Loop) place {
	f, loops := r.kernel.Func, r.kernel.Loops
	back := r.placeOf(f.Block(r.choices.Shapes.Latch(l)).Term)
	for _, b := range loops.Blocks(l) {
		if out := r.placeOf(f.Block(b).Term); out.file != nil && r.leaves(b, l) {
			if back.file == out.file && back.line < out.line {
				break
			}
			return out
		}
	}
	return back
}

func (r *Report) leaves(b ir.Block, l cfg.Loop) bool {
	return slices.ContainsFunc(r.kernel.Func.Succs(b), func(s ir.Block) bool { return !r.kernel.Loops.Contains(l, s) })
}

func (r *Report) loopName(l cfg.Loop) string {
	switch l {
	case 0:
		return "once for each call"
	case chunkLoop:
		return "outside all loops"
	}
	return "loop at " + r.loops[l].at.String()
}

// findLoops comes before the code is read, and measureLoops after.
func (r *Report) findLoops() {
	loops := r.kernel.Loops
	r.loops = make([]loop, max(loops.Len(), int(chunkLoop)+1))
	type site struct {
		at    place
		depth int
	}
	firsts := map[site]cfg.Loop{}
	for l := chunkLoop + 1; int(l) < loops.Len(); l++ {
		r.loops[l] = loop{at: r.loopPlace(l), depth: loops.Depth(l) - 1, divergent: r.choices.Shapes.Divergent[l]}
		r.loops[loops.Parent(l)].holdsLoops = true
		if s := (site{r.loops[l].at, r.loops[l].depth}); firsts[s] == 0 {
			firsts[s] = l
		} else {
			r.loops[l].copyOf = firsts[s]
		}
	}
}

func (r *Report) measureLoops() {
	for _, in := range r.versions[0].instructions {
		if in.loop == 0 {
			continue
		}
		l := &r.loops[in.loop]
		if l.code == nil {
			l.code, l.traffic = tally{}, tally{}
		}
		l.instructions++
		if l.code[in.at]++; in.traffic != "" {
			l.traffic[in.at]++
		}
		switch {
		case in.barrier:
			l.barriers++
		case in.traffic == spill:
			l.spills++
		case in.traffic == reload:
			l.reloads++
		}
	}
}

// tally counts instructions by their line.
type tally map[place]int

// heaviest returns the line that has the most, and their number.
func (t tally) heaviest() (at place, most int) {
	for p, n := range t {
		if p.file != nil && (n > most || n == most && byPlace(p, at) < 0) {
			at, most = p, n
		}
	}
	return at, most
}
