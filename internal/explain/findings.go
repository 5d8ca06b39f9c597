package explain

// What there is to say about each line, and how much it matters.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/analysis/shape"
	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/cpu/frame"
	"github.com/weft/weft/internal/cpu/vectorize"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

// kind is a kind of finding. Those from firstSlow on cost time, and the later the more.
type kind uint8

const (
	uniformBranch kind = iota
	uniformAccess
	contiguous
	permuted
	transposed
	combined
	scalarDivision
	barrier
	divergentBranch
	division
	spills
	gathered
	divergentLoop
	laneByLane
	numKinds

	firstSlow = divergentBranch
)

var kindNames = [numKinds]string{
	"uniform branch", "scalar access", "contiguous", "table lookup", "transposed", "combined atomic", "scalar division", "barrier",
	"divergent branch", "division", "spills", "gathered", "divergent loop", "lane by lane",
}

type finding struct {
	remark
	copies int // unrolling, inlining and fields make several of one
}

type remark struct {
	at   place
	loop cfg.Loop
	kind kind
	text string
}

func (f finding) String() string {
	if f.copies > 1 {
		return fmt.Sprintf("%s (%d times)", f.text, f.copies)
	}
	return f.text
}

// line is what the main version has of a line of source.
type line struct {
	computes     bool
	shape        shape.Kind // the least regular of its values
	instructions int
	findings     []finding
}

var shapeNames = [...]string{shape.Uniform: "uniform", shape.Strided: "strided", shape.Varying: "varying"}

func (l *line) shapeName() string {
	if !l.computes {
		return ""
	}
	return shapeNames[l.shape]
}

func (r *Report) line(at place) *line {
	if r.lines[at] == nil {
		r.lines[at] = &line{}
	}
	return r.lines[at]
}

type finder struct {
	*Report
	f     *ir.Func
	index map[remark]int
}

func (r *Report) find() {
	r.lines = map[place]*line{}
	d := finder{r, r.kernel.Func, map[remark]int{}}
	for _, b := range r.kernel.Loops.Order() {
		if r.choices.Emitted[b] && r.kernel.Loops.Of(b) != 0 {
			for _, v := range d.f.Block(b).Insts {
				d.instruction(v)
			}
			d.branch(b)
		}
	}
	for _, in := range r.versions[0].instructions {
		if in.loop != 0 {
			r.line(in.at).instructions++
		}
		if in.barrier {
			d.add(in.origin, barrier, "the barrier passes control to the next chunk, so every live value goes to memory")
		}
	}
	d.spills()
	slices.SortStableFunc(r.findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(r.loops[b.loop].depth, r.loops[a.loop].depth), cmp.Compare(b.kind, a.kind), cmp.Compare(b.copies, a.copies))
	})
	for _, f := range r.findings {
		l := r.line(f.at)
		if i := slices.IndexFunc(l.findings, func(other finding) bool { return other.text == f.text }); i >= 0 {
			l.findings[i].copies += f.copies // a function is inlined into several loops
		} else {
			l.findings = append(l.findings, f)
		}
	}
}

func (d finder) add(v ir.Value, k kind, text string) {
	d.keep(remark{d.placeOf(v), d.kernel.Loops.Of(d.f.BlockOf(v)), k, text})
}

func (d finder) keep(r remark) {
	r.loop = cmp.Or(d.loops[r.loop].copyOf, r.loop)
	if _, found := d.index[r]; !found {
		d.index[r], d.findings = len(d.findings), append(d.findings, finding{remark: r})
	}
	d.findings[d.index[r]].copies++
}

func (d finder) instruction(v ir.Value) {
	shapes, l := d.choices.Shapes, d.line(d.placeOf(v))
	if d.f.Type(v) != ir.Void {
		l.computes, l.shape = true, max(l.shape, shapes.Of(v).Kind)
	}
	if shapes.Guessed[v] { // the result may be uniform, but an argument is not
		l.shape = max(l.shape, shape.Strided)
	}
	switch d.f.Op(v) {
	case ir.OpLoadAt, ir.OpStoreAt, ir.OpAtomicAt, ir.OpEmit:
		for _, a := range d.f.Args(v) {
			l.computes, l.shape = true, max(l.shape, shapes.At(a, d.f.BlockOf(v)).Kind)
		}
		if note := d.choices.Accesses[v]; note.Way != vectorize.NotEmitted {
			d.access(v, note)
		}
	case ir.OpUDiv, ir.OpSDiv, ir.OpURem, ir.OpSRem, ir.OpSMod:
		if d.f.ConstOf(d.f.Arg(v, 1)) == 0 {
			d.division(v)
		}
	}
}

// division reports on one by a variable.
func (d finder) division(v ir.Value) {
	switch shapes := d.choices.Shapes; {
	case shapes.Guessed[v]:
		d.add(v, scalarDivision, "neighbours are taken to have one quotient, and a chunk that crosses a multiple of the divisor goes to the edge version")
	case shapes.Of(v).Kind != shape.Varying:
		d.add(v, scalarDivision, "the division is one scalar instruction for many lanes")
	case shapes.At(d.f.Arg(v, 1), d.f.BlockOf(v)).Kind == shape.Uniform:
		d.add(v, division, "integer division by a uniform value is a multiplication and shifts, with a factor that takes a scalar division to find")
	default:
		d.add(v, division, "integer division by a varying value has no vector instruction, and takes many")
	}
}

func (d finder) branch(b ir.Block) {
	info, loops := d.f.Block(b), d.kernel.Loops
	if d.f.Op(info.Term) != ir.OpBranch || b == loops.Header(chunkLoop) || d.f.Op(d.f.Arg(info.Term, 0)) == ir.OpChunk {
		return // the last two are the back end's own
	}
	switch parts := d.choices.Shapes.Parts(b); {
	case parts && d.leaves(b, loops.Of(b)):
		d.add(info.Term, divergentLoop, "lanes leave the loop in different rounds, and all wait for the last")
	case parts:
		d.add(info.Term, divergentBranch, "the branch diverges: where lanes disagree, both sides run under masks")
	case d.choices.Shapes.Guessed[d.f.Arg(info.Term, 0)]:
		d.add(info.Term, uniformBranch, "the branch is taken to be uniform, and a chunk whose lanes disagree goes to the edge version")
	default:
		d.add(info.Term, uniformBranch, "the branch is uniform")
	}
}

// spills reports a loop in which at least a fifth of the instructions touch a spill slot.
// Those outside all loops count only in a kernel that has none.
func (d finder) spills() {
	reported := map[cfg.Loop]bool{}
	for i, l := range d.loops {
		first := cmp.Or(l.copyOf, cfg.Loop(i))
		if traffic := l.spills + l.reloads; traffic > 0 && 5*traffic >= l.instructions && (l.depth > 0 || !l.holdsLoops) && !reported[first] {
			reported[first] = true
			cause := "more values are live than there are registers"
			if l.barriers > 0 {
				cause = "no register survives a barrier"
			}
			at, here := l.traffic.heaviest()
			text := fmt.Sprintf("%d of %d instructions spill or reload, %d on this line: %s", traffic, l.instructions, here, cause)
			d.keep(remark{at, first, spills, text})
		}
	}
}

func (d finder) access(v ir.Value, note vectorize.Access) {
	at := d.f.Address(v)
	if at.Space == ir.SpaceConstant && note.Way == vectorize.Single {
		return // a parameter or a length
	}
	subject := map[ir.Op]string{ir.OpLoadAt: "the load from ", ir.OpStoreAt: "the store to ", ir.OpAtomicAt: "the atomic on "}[d.f.Op(v)]
	k, how := wayOf(note.Way)
	text := subject + d.memoryName(at) + " " + how
	if k >= firstSlow || k == transposed {
		text += ": " + d.causeOf(v, note)
	}
	if note.Otherwise >= vectorize.Gathered {
		k, how = wayOf(note.Otherwise)
		text += "; while some lanes are off, it " + how
	}
	if note.Scattered {
		text += "; it is repeated for each buffer that the lanes choose"
	}
	d.add(v, k, text)
}

func wayOf(way vectorize.Way) (kind, string) {
	switch way {
	case vectorize.Single:
		return uniformAccess, "is one scalar access for many lanes"
	case vectorize.Contiguous:
		return contiguous, "is contiguous"
	case vectorize.Masked:
		return contiguous, "is contiguous, under a mask"
	case vectorize.Permuted:
		return permuted, "is a permutation of one register"
	case vectorize.Transposed:
		return transposed, "is transposed"
	case vectorize.Combined:
		return combined, "is combined into one for all lanes"
	case vectorize.NearlyAdjacent, vectorize.Gathered:
		return gathered, "is gathered"
	}
	return laneByLane, "goes lane by lane"
}

// stridesByVariable reports whether a varying index would be strided, but for a factor that is no constant.
func (d finder) stridesByVariable(index ir.Value, from ir.Block, depth int) bool {
	op := d.f.Op(index)
	if depth == 0 || op != ir.OpIAdd && op != ir.OpIMul {
		return false
	}
	shapes, x, y := d.choices.Shapes, d.f.Arg(index, 0), d.f.Arg(index, 1)
	if shapes.At(x, from).IsScalar() {
		x, y = y, x
	}
	if !shapes.At(y, from).IsScalar() {
		return false
	}
	return op == ir.OpIMul && d.f.ConstOf(y) == 0 && shapes.At(x, from).Kind == shape.Strided || d.stridesByVariable(x, from, depth-1)
}

func (d finder) causeOf(v ir.Value, note vectorize.Access) string {
	op, at := d.f.Op(v), d.f.Address(v)
	switch {
	case note.Way == vectorize.NearlyAdjacent:
		return "its index counts up by one, but is clamped or wraps"
	case d.stridesByVariable(d.f.Arg(v, 0), d.f.BlockOf(v), 8):
		return "lanes are apart by a distance that is known only at run time"
	case note.Index.Kind == shape.Varying || at.Space == ir.SpacePrivate && !note.Index.IsScalar():
		return "its address varies freely"
	case note.Index.IsScalar():
		return "neighbouring lanes have the same address"
	case op == ir.OpAtomicAt:
		return "each lane has an address of its own"
	case note.ByteStride < 0:
		return fmt.Sprintf("lanes go backwards, %d bytes apart", -note.ByteStride)
	}
	return fmt.Sprintf("lanes are %d bytes apart", note.ByteStride)
}

func (d finder) memoryName(at ir.Address) string {
	switch {
	case at.Space == ir.SpaceShared:
		return "shared memory"
	case at.Space == ir.SpacePrivate:
		return "a local array"
	case at.Space == ir.SpaceConstant && at.Buffer == frame.PushPart:
		return "a uniform"
	case at.Space == ir.SpaceConstant && at.Buffer == frame.DirectoryPart:
		return "the table of descriptors and addresses"
	case at.Space == ir.SpaceConstant:
		return "a constant table"
	case at.Chosen:
		return "memory chosen at run time"
	}
	slot := d.kernel.Layout.Buffers[at.Buffer].Slot
	slot.Element = 0
	if name := d.buffers[slot]; name != "" {
		return name
	} else if slot.Set != 0 {
		return fmt.Sprintf("binding %d.%d", slot.Set, slot.Binding)
	}
	return fmt.Sprintf("binding %d", slot.Binding)
}

// bufferNames gives each binding the name that the source reaches it by. Where several variables share one, it has none.
func bufferNames(m *ir.Module, entry *ir.EntryPoint) map[launch.Slot]string {
	names := map[launch.Slot]string{}
	for _, g := range usedGlobals(m, entry) {
		info := m.Global(g)
		binding, bound := info.Word(spv.DecorationBinding)
		if !bound {
			continue
		}
		set, _ := info.Word(spv.DecorationDescriptorSet)
		slot, name, block := launch.Slot{Set: set, Binding: binding}, info.Name, m.Type(m.Elem(info.Type))
		if len(block.Members) == 1 {
			name = cmp.Or(name, block.Members[0].Name)
		}
		if _, shared := names[slot]; shared {
			names[slot] = ""
		} else {
			names[slot] = clean(cmp.Or(name, block.Name), maxName)
		}
	}
	return names
}

// usedGlobals lists the variables of an entry point whose calls have been inlined.
func usedGlobals(m *ir.Module, entry *ir.EntryPoint) (globals []ir.Global) {
	f := m.Func(entry.Func)
	for _, info := range f.Blocks() {
		for v := range info.All() {
			for _, a := range f.Args(v) {
				if g := f.GlobalOf(a); g != 0 {
					globals = append(globals, g)
				}
			}
		}
	}
	slices.Sort(globals)
	return slices.Compact(globals)
}
