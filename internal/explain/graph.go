package explain

// A layered drawing of the lowered kernel's control flow, after Sugiyama. A block's layer
// is below those of its predecessors, and of the loops that they are in. An edge takes
// a narrow slot in each layer that it crosses, so it never runs through a block.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

const maxBlocks = 250

// Sizes, in pixels.
const (
	boxWidth, boxHeight = 150, 34
	layerHeight         = 58
	slotGap, margin     = 16, 16
	portStep            = 24
)

type graph struct {
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Boxes  []box   `json:"boxes"`
	Arrows []arrow `json:"arrows"`
	Cut    int     `json:"cut"` // blocks that are left out
}

type box struct {
	Block     ir.Block `json:"block"`
	X         int      `json:"x"`
	Y         int      `json:"y"`
	Width     int      `json:"width"`
	Height    int      `json:"height"`
	Title     string   `json:"title"`
	Detail    string   `json:"detail"`
	Depth     int      `json:"depth"`
	Divergent bool     `json:"divergent"`
	Places    []int64  `json:"places"`
}

type arrow struct {
	Path      string `json:"path"` // from the top down, so a back edge has its head at the start
	Back      bool   `json:"back"`
	Divergent bool   `json:"divergent"`
}

// slot is a block, or the place where an edge crosses a layer.
type slot struct {
	layer, width, x int // x is its middle
	above           []link
}

// link pulls a slot to some distance from one in the layer above.
type link struct {
	from   *slot
	offset int
}

// route is an edge as the slots that it passes, from the top down.
type route struct {
	arrow
	slots       []*slot
	start, stop int // the distances of its ends from the middles of their blocks
}

type drawing struct {
	*Report
	slots  map[ir.Block]*slot
	layers [][]*slot
}

// drawGraph draws a graph that is too large from its deepest loop on.
func (r *Report) drawGraph() graph {
	loops := r.kernel.Loops
	blocks := loops.Order()
	if deepest := r.deepestLoops(); len(blocks) > maxBlocks && len(deepest) > 0 {
		blocks = blocks[min(loops.Index(loops.Header(deepest[0])), len(blocks)-maxBlocks):]
	}
	blocks = blocks[:min(len(blocks), maxBlocks)]
	d := &drawing{Report: r, slots: map[ir.Block]*slot{}}
	d.assignLayers(blocks)
	routes := d.routeEdges(blocks)
	g := graph{Width: d.spread(), Height: (len(d.layers)-1)*layerHeight + boxHeight + 2*margin, Cut: len(loops.Order()) - len(blocks)}
	for _, b := range blocks {
		g.Boxes = append(g.Boxes, d.boxOf(b))
	}
	for _, e := range routes {
		e.Path = e.path()
		g.Arrows = append(g.Arrows, e.arrow)
	}
	return g
}

func (d *drawing) newSlot(layer, width int) *slot {
	for len(d.layers) <= layer {
		d.layers = append(d.layers, nil)
	}
	s := &slot{layer: layer, width: width}
	d.layers[layer] = append(d.layers[layer], s)
	return s
}

func (d *drawing) assignLayers(blocks []ir.Block) {
	loops := d.kernel.Loops
	bottoms := map[cfg.Loop]int{}
	for _, b := range blocks {
		layer := 0
		for _, p := range d.kernel.Func.Preds(b) {
			if d.slots[p] == nil {
				continue
			}
			layer = max(layer, d.slots[p].layer+1)
			for l := loops.Of(p); !loops.Contains(l, b); l = loops.Parent(l) {
				layer = max(layer, bottoms[l]+1)
			}
		}
		d.slots[b] = d.newSlot(layer, boxWidth)
		for l := loops.Of(b); l != 0; l = loops.Parent(l) {
			bottoms[l] = max(bottoms[l], layer)
		}
	}
}

// routeEdges leads back edges up the right side, and long edges down the left.
func (d *drawing) routeEdges(blocks []ir.Block) (routes []route) {
	for _, b := range blocks {
		succs := d.kernel.Func.Succs(b)
		for i, s := range succs {
			top, bottom := d.slots[b], d.slots[s]
			if bottom == nil {
				continue
			}
			e, pull := route{arrow: arrow{Back: bottom.layer <= top.layer, Divergent: d.choices.Shapes.Parts(b)}}, 0
			switch {
			case e.Back:
				top, bottom, e.start, e.stop, pull = bottom, top, 2*portStep, 2*portStep, boxWidth/2+slotGap
			case bottom.layer > top.layer+1:
				e.start, e.stop, pull = -portStep, -portStep, -boxWidth/2-slotGap
			case len(succs) > 1 && d.slots[succs[1-i]] != nil && d.slots[succs[1-i]].layer == bottom.layer:
				e.start, pull = (2*i-1)*portStep, (2*i-1)*boxWidth/2
			}
			e.slots = []*slot{top}
			for layer := top.layer + 1; layer < bottom.layer; layer++ {
				next := d.newSlot(layer, 0)
				next.above, pull = []link{{e.slots[len(e.slots)-1], pull}}, 0
				e.slots = append(e.slots, next)
			}
			if !e.Back && len(e.slots) == 1 {
				bottom.above = append(bottom.above, link{top, pull})
			} else if !e.Back && len(d.kernel.Func.Preds(s)) == 1 { // a loop's exit goes below the loop
				bottom.above = append(bottom.above, link{top, 0})
			}
			e.slots = append(e.slots, bottom)
			routes = append(routes, e)
		}
	}
	return routes
}

// spread puts each slot near those that pull it, and returns the width of the drawing.
func (d *drawing) spread() int {
	left, right := 0, 0
	for _, layer := range d.layers {
		for _, s := range layer {
			for _, l := range s.above {
				s.x += l.from.x + l.offset
			}
			s.x /= max(len(s.above), 1)
		}
		slices.SortStableFunc(layer, func(a, b *slot) int { return cmp.Compare(a.x, b.x) })
		// The first block stays, and pushes the rest outwards.
		anchor := max(slices.IndexFunc(layer, func(s *slot) bool { return s.width > 0 }), 0)
		for i := anchor + 1; i < len(layer); i++ {
			layer[i].x = max(layer[i].x, layer[i-1].x+(layer[i-1].width+layer[i].width)/2+slotGap)
		}
		for i := anchor - 1; i >= 0; i-- {
			layer[i].x = min(layer[i].x, layer[i+1].x-(layer[i+1].width+layer[i].width)/2-slotGap)
		}
		for _, s := range layer {
			left, right = min(left, s.x-s.width/2), max(right, s.x+s.width/2)
		}
	}
	for _, layer := range d.layers {
		for _, s := range layer {
			s.x += margin - left
		}
	}
	return right - left + 2*margin
}

func (s *slot) top() int { return margin + s.layer*layerHeight }

// path returns the data of an SVG path.
func (e *route) path() string {
	const gap = layerHeight - boxHeight
	first := e.slots[0]
	if first == e.slots[1] {
		return fmt.Sprintf("M%d %dc%d 0 %[3]d %d 0 %[4]d", first.x+boxWidth/2, first.top()+boxHeight/4, margin, boxHeight/2)
	}
	var path strings.Builder
	x := first.x + e.start
	fmt.Fprintf(&path, "M%d %d", x, first.top()+boxHeight)
	for i, s := range e.slots[1:] {
		next, last := s.x, i == len(e.slots)-2
		if last {
			next += e.stop
		}
		if next != x || last {
			fmt.Fprintf(&path, "V%dC%d %d %d %[3]d %[4]d %d", s.top()-gap, x, s.top()-gap/2, next, s.top())
		}
		x = next
	}
	return path.String()
}

func (d *drawing) boxOf(b ir.Block) box {
	s, loops := d.slots[b], d.kernel.Loops
	var places []place
	for v := range d.kernel.Func.Block(b).All() {
		if at := d.placeOf(v); at.file != nil && d.kernel.Func.Op(v) != ir.OpPhi {
			places = append(places, at)
		}
	}
	slices.SortFunc(places, byPlace)
	places = slices.Compact(places)
	result := box{
		Block: b, X: s.x - boxWidth/2, Y: s.top(), Width: boxWidth, Height: boxHeight, Title: fmt.Sprint("b", b),
		Depth: max(loops.Depth(loops.Of(b))-1, 0), Divergent: d.choices.Shapes.Parts(b), Places: []int64{},
	}
	switch {
	case b == loops.Header(chunkLoop):
		result.Title += " each chunk"
	case loops.IsHeader(b):
		result.Title += " loop"
	}
	for _, at := range places {
		result.Places = append(result.Places, at.id())
	}
	if n := len(places); n == 1 {
		result.Detail = fmt.Sprint("line ", places[0].line)
	} else if n > 1 && places[0].file == places[n-1].file {
		result.Detail = fmt.Sprintf("%d lines in %d to %d", n, places[0].line, places[n-1].line)
	} else if n > 1 {
		result.Detail = count(n, "line")
	}
	return result
}
