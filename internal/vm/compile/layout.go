package compile

// An operand reads within four neighbouring slots, in any order. So the results that
// it reads are put into one bundle: up to four slots, which several instructions fill.
// That computes them straight into place. Only what no longer fits is copied.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/vm"
)

// recent is how far back a search for a copy or a literal goes.
const recent = 64

// cell is one slot's worth of a result. The first are those of the nodes, by their numbers; copies follow.
type cell int32

// cells are the lanes of a result or an operand. Those past the width are 0.
type cells [vm.MaxLanes]cell

func (c *cells) list() []cell {
	if n := slices.Index(c[:], 0); n >= 0 {
		return c[:n]
	}
	return c[:]
}

// inst is an instruction whose slots are yet to be chosen.
type inst struct {
	vm.Instruction
	results   cells
	reads     [3]cells
	constants []float32 // of an OpConstant
	position  nodeID    // the last node that it computes, or 0 for a copy or a literal
}

// bundle is cells that lie side by side.
type bundle struct {
	cells cells
	size  int
}

type layout struct {
	*packing
	insts    []inst
	bundles  []bundle
	bundleOf []int32  // by cell
	holds    []nodeID // by cell
	costly   []bool   // by the first node of a pack: an operand needed instructions of its own

	literalLoads []int             // the instructions that load only literals, for operands that have nothing else
	swizzles     map[swizzle]cells // those that a direct lowering has made

	mayBorrow, borrowed bool // a copy that was made for another operand
	firstOwn            cell // of the copies for the operand in hand
}

// layOut lets operands share copies, unless an instruction would then wait for itself:
// one move can copy both what that instruction needs and what comes of it.
func (p *packing) layOut() *layout {
	if l := p.layOutWith(true); !l.borrowed || !l.hasCycle() {
		return l
	}
	return p.layOutWith(false)
}

func (p *packing) layOutWith(mayBorrow bool) *layout {
	room := len(p.nodes) + len(p.live)
	l := &layout{
		packing: p, insts: make([]inst, 0, len(p.live)), bundles: make([]bundle, 1, len(p.live)+1),
		bundleOf: make([]int32, len(p.nodes), room), holds: make([]nodeID, len(p.nodes), room),
		costly: make([]bool, len(p.nodes)), mayBorrow: mayBorrow,
	}
	if p.Direct {
		l.swizzles = map[swizzle]cells{}
	}
	var packs [][]nodeID
	for _, n := range p.live {
		if l.holds[n] = n; p.packs[n][0] == n {
			packs = append(packs, p.packs[n])
			l.add(l.instOf(p.packs[n]))
		}
	}
	for width := uint8(vm.MaxLanes); width > 0; width-- { // wide operands have the most to lose
		for i, pack := range packs {
			if l.insts[i].Width == width {
				before := len(l.insts)
				l.connect(i, pack)
				l.costly[pack[0]] = len(l.insts) > before
			}
		}
	}
	return l
}

// instOf returns the instruction of a pack, without its sources in slots.
func (l *layout) instOf(pack []nodeID) inst {
	first := &l.nodes[pack[0]]
	info := first.Op.Info()
	in := inst{Instruction: vm.Instruction{Op: first.Op, Width: uint8(len(pack))}, position: slices.Max(pack)}
	if info.Form == vm.Reduction {
		in.Width = uint8(len(first.args) / len(info.Sources))
	}
	low, _ := l.drawRange(pack)
	for lane, n := range pack {
		if info.Form != vm.Effect {
			in.results[lane] = cell(n)
		}
		if info.Sources[0] != vm.Slots {
			in.Sources[0].Index = uint16(low)
			in.Sources[0].Swizzle |= vm.Swizzle(l.nodes[n].Index-low+l.nodes[n].Lane) << (2 * lane)
		}
	}
	return in
}

// add appends an instruction, whose results are a new bundle.
func (l *layout) add(in inst) {
	l.insts = append(l.insts, in)
	l.bundles = append(l.bundles, bundle{in.results, len(in.results.list())})
	for _, c := range in.results.list() {
		l.bundleOf[c] = int32(len(l.bundles) - 1)
	}
}

// join appends one bundle to another, which keeps each result in one piece.
func (l *layout) join(into, from int32) int32 {
	if into == 0 {
		return from
	}
	b := &l.bundles[into]
	for _, c := range l.bundles[from].cells.list() {
		b.cells[b.size], l.bundleOf[c] = c, into
		b.size++
	}
	l.bundles[from] = bundle{}
	return into
}

// connect gives an instruction its sources in slots.
func (l *layout) connect(at int, pack []nodeID) {
	operands := l.operands(pack)
	same := func(lanes []nodeID) bool {
		return !slices.ContainsFunc(lanes, func(n nodeID) bool { return !l.same(n, lanes[0]) })
	}
	if l.insts[at].Op == vm.OpMul && len(pack) > 1 && l.Direct && (same(operands[0]) || same(operands[1])) {
		if !same(operands[1]) {
			slices.Reverse(operands)
		}
		l.insts[at].Op, operands[1] = vm.OpScale, operands[1][:1]
	}
	first := len(l.insts[at].Op.Info().Sources) - len(operands)
	for i, lanes := range operands {
		var reads cells
		switch {
		case l.Direct:
			reads = l.gatherPlainly(lanes, l.nodes[pack[0]].line, l.insts[at].Op == vm.OpSelect && i == 0)
		case l.isLiteral(lanes[0]) && same(lanes):
			l.insts[at].Sources[first+i] = vm.LiteralOf(l.value(lanes[0]))
		default:
			reads = l.gather(lanes)
		}
		l.insts[at].reads[first+i] = reads
	}
}

func (g *graph) same(a, b nodeID) bool {
	return a == b || g.isLiteral(a) && g.isLiteral(b) && g.nodes[a].bits == g.nodes[b].bits
}

// gather returns cells in one bundle that hold the nodes.
func (l *layout) gather(lanes []nodeID) (reads cells) {
	if len(lanes) == 1 && !l.isLiteral(lanes[0]) {
		return cells{cell(lanes[0])}
	}
	l.firstOwn = cell(len(l.holds))
	home := l.bundleFor(lanes)
	for i, n := range lanes {
		reads[i] = l.find(home, n)
		l.borrowed = l.borrowed || l.isOthers(reads[i])
	}
	return reads
}

// isOthers reports whether a cell is the copy of a result that was made for an earlier operand.
func (l *layout) isOthers(c cell) bool {
	return int(c) >= len(l.nodes) && c < l.firstOwn && !l.isLiteral(l.holds[c])
}

// find returns the cell of a bundle that holds a node, or 0.
func (l *layout) find(b int32, n nodeID) cell {
	for _, c := range l.bundles[b].cells.list() {
		if l.same(l.holds[c], n) && (l.mayBorrow || !l.isOthers(c)) {
			return c
		}
	}
	return 0
}

// piece is the lanes of an operand that come from one bundle, or that are literals if that is 0.
type piece struct {
	bundle int32
	nodes  []nodeID
}

func (l *layout) piecesOf(lanes []nodeID) (pieces []piece, distinct int) {
	for i, n := range lanes {
		if slices.ContainsFunc(lanes[:i], func(earlier nodeID) bool { return l.same(earlier, n) }) {
			continue
		}
		at := slices.IndexFunc(pieces, func(p piece) bool { return p.bundle == l.bundleOf[n] })
		if at < 0 {
			at, pieces = len(pieces), append(pieces, piece{bundle: l.bundleOf[n]})
		}
		pieces[at].nodes, distinct = append(pieces[at].nodes, n), distinct+1
	}
	return pieces, distinct
}

// bundleFor finds or makes a bundle that holds all the nodes.
func (l *layout) bundleFor(lanes []nodeID) (home int32) {
	holdsAll := func(b int32) bool {
		return b != 0 && !slices.ContainsFunc(lanes, func(n nodeID) bool { return l.find(b, n) == 0 })
	}
	for _, n := range lanes {
		if holdsAll(l.bundleOf[n]) {
			return l.bundleOf[n]
		}
	}
	for c := len(l.holds) - 1; c >= max(len(l.nodes), len(l.holds)-recent) && !l.Direct; c-- {
		if l.same(l.holds[c], lanes[0]) && holdsAll(l.bundleOf[c]) {
			return l.bundleOf[c]
		}
	}
	pieces, distinct := l.piecesOf(lanes)
	if len(pieces) == 1 && !l.Direct { // only literals
		return l.literalsFor(pieces[0].nodes)
	}
	return l.joinPieces(pieces, vm.MaxLanes-distinct)
}

// joinPieces keeps whole bundles as long as there is room to spare for their other cells, and copies the rest.
func (l *layout) joinPieces(pieces []piece, spare int) (home int32) {
	for i, p := range pieces {
		if others := l.bundles[p.bundle].size - len(p.nodes); others <= spare && p.bundle != 0 {
			spare -= others
		} else {
			pieces[i].bundle = 0
		}
	}
	// Those other cells may be the very copies that are wanted, and a second one would never be read.
	isHeld := func(n nodeID) bool {
		return slices.ContainsFunc(pieces, func(p piece) bool { return l.find(p.bundle, n) != 0 })
	}
	for i, p := range pieces {
		if p.bundle == 0 {
			pieces[i].nodes = slices.DeleteFunc(p.nodes, isHeld)
		}
	}
	for _, p := range pieces {
		if p.bundle != 0 {
			home = l.join(home, p.bundle)
		} else if len(p.nodes) > 0 {
			home = l.join(home, l.copyOf(p.nodes, nil))
		}
	}
	return home
}

// literalsFor returns a bundle with some literals. Several operands share a load from the pool, if it has room.
func (l *layout) literalsFor(nodes []nodeID) int32 {
	for _, at := range slices.Backward(l.literalLoads[max(len(l.literalLoads)-recent, 0):]) {
		in := &l.insts[at]
		home := l.bundleOf[in.results[0]]
		missing := slices.DeleteFunc(slices.Clone(nodes), func(n nodeID) bool { return l.find(home, n) != 0 })
		if int(in.Width)+len(missing) > vm.MaxLanes {
			continue
		}
		for _, n := range missing {
			in.results[in.Width], in.constants = l.newCell(n, home), append(in.constants, l.value(n))
			in.Width++
		}
		l.bundles[home] = bundle{in.results, int(in.Width)}
		return home
	}
	l.literalLoads = append(l.literalLoads, len(l.insts))
	return l.copyOf(nodes, nil)
}

func (l *layout) newCell(holds nodeID, home int32) cell {
	l.holds, l.bundleOf = append(l.holds, holds), append(l.bundleOf, home)
	return cell(len(l.holds) - 1)
}

// copyOf adds the instruction that puts literals, or nodes of one bundle, into a new bundle.
// It reads the nodes' own cells unless from is given.
func (l *layout) copyOf(nodes []nodeID, from []cell) int32 {
	in := inst{Instruction: vm.Instruction{Op: vm.OpMove, Width: uint8(len(nodes))}}
	for i, n := range nodes {
		in.results[i] = l.newCell(n, 0)
		switch {
		case from != nil:
			in.reads[0][i] = from[i]
		case l.isLiteral(n):
			in.constants = append(in.constants, l.value(n))
		default:
			in.reads[0][i] = cell(n)
		}
	}
	if slices.ContainsFunc(in.constants, func(x float32) bool { return math.Float32bits(x) != math.Float32bits(in.constants[0]) }) {
		in.Op = vm.OpConstant
	} else if in.constants != nil {
		in.Sources[0] = vm.LiteralOf(in.constants[0])
	}
	l.add(in)
	return int32(len(l.bundles) - 1)
}

// gatherPlainly is for a direct lowering, in which an operand is neither a literal nor a swizzle.
// A line that names one lane of a vector several times pays for it once, and the source has no
// swizzle at all where a branch's one condition serves several lanes.
func (l *layout) gatherPlainly(lanes []nodeID, line int32, isCondition bool) cells {
	if !slices.ContainsFunc(lanes, func(n nodeID) bool { return !l.isLiteral(n) }) {
		return l.bundles[l.copyOf(lanes, nil)].cells
	}
	reads, pack := l.gather(lanes), l.packs[lanes[0]]
	inOnePack := !slices.ContainsFunc(lanes, func(n nodeID) bool { return !slices.Contains(pack, n) })
	if !inOnePack || isCondition || slices.Equal(pack, lanes) {
		return reads
	}
	key := swizzle{reads, line}
	if _, found := l.swizzles[key]; !found {
		l.swizzles[key] = l.bundles[l.copyOf(lanes, reads.list())].cells
	}
	return l.swizzles[key]
}

type swizzle struct {
	of   cells
	line int32
}

// readNeighbours reports whether two nodes of one op could share each source without a move. Unless
// they may be strangers, one source must be shared already.
func (l *layout) readNeighbours(a, b nodeID, strangers bool) bool {
	related := false
	for i, x := range l.nodes[a].args {
		switch p, q := l.bundleOf[x], l.bundleOf[l.arg(b, i)]; {
		case p == q:
			related = related || p != 0
		case l.bundles[p].size+l.bundles[q].size > vm.MaxLanes, !strangers && (p == 0 || q == 0):
			return false
		}
	}
	return related || strangers || l.op(a) == vm.OpRandom
}
