package compile

// What the two functions share: the attributes and the constant pool.

import (
	"math"
	"slices"

	"github.com/weft/weft/internal/analysis"
	"github.com/weft/weft/internal/vm"
)

// laneSets has some lanes of each attribute.
type laneSets [vm.MaxAttributes]analysis.LaneSet

func (g *graph) isNeeded(effect nodeID, needed *laneSets) bool {
	n := &g.nodes[effect]
	return n.Op != vm.OpStore || needed[n.Index].Has(n.Lane)
}

// neededLanes finds the lanes on which an output or a kill depends, after any number of steps.
// A function that has no graph keeps its code in p.
func neededLanes(p *vm.Program, graphs [vm.NumFunctions]*graph) *laneSets {
	var needed laneSets
	for i, a := range p.Attributes {
		if a.Output {
			needed[i] = analysis.AllLanes(a.Width)
		}
	}
	for f, code := range p.Code {
		for _, in := range code {
			for lane := 0; graphs[f] == nil && in.Op == vm.OpLoad && lane < int(in.Width); lane++ {
				needed[in.Sources[0].Index] |= 1 << in.Sources[0].Swizzle.Lane(lane)
			}
		}
	}
	for again := true; again; {
		before := needed
		for _, g := range graphs {
			if g != nil {
				g.addLoads(&needed)
			}
		}
		again = needed != before
	}
	return &needed
}

func (g *graph) addLoads(needed *laneSets) {
	part := graph{nodes: g.nodes, effects: slices.DeleteFunc(slices.Clone(g.effects), func(n nodeID) bool { return !g.isNeeded(n, needed) })}
	for _, n := range part.live() {
		if load := &g.nodes[n]; load.Op == vm.OpLoad {
			needed[load.Index] |= 1 << load.Lane
		}
	}
}

// operandsIn returns the first sources of the instructions that have it in a space.
func operandsIn(p *vm.Program, space vm.Space) (operands []*vm.Operand) {
	for _, code := range p.Code {
		for i, in := range code {
			if sources := in.Op.Info().Sources; len(sources) > 0 && sources[0] == space {
				operands = append(operands, &code[i].Sources[0])
			}
		}
	}
	return operands
}

// dropAttributes removes those that are no outputs and that no instruction names.
func dropAttributes(p *vm.Program) {
	operands := operandsIn(p, vm.Attributes)
	var named [vm.MaxAttributes]bool
	for _, o := range operands {
		named[o.Index] = true
	}
	var renumbered [vm.MaxAttributes]uint16
	var kept []vm.Attribute
	for i, a := range p.Attributes {
		if a.Output || named[i] {
			renumbered[i], kept = uint16(len(kept)), append(kept, a)
		}
	}
	for _, o := range operands {
		o.Index = renumbered[o.Index]
	}
	p.Attributes = kept
}

// compactConstants makes the pool anew, of what the code reads, with runs that overlap where they can.
func compactConstants(p *vm.Program) {
	old := p.Constants
	p.Constants = nil
	for _, code := range p.Code {
		for i, in := range code {
			if in.Op != vm.OpConstant {
				continue
			}
			values := make([]float32, in.Width)
			for lane := range values {
				values[lane] = old[in.Sources[0].At(lane)]
			}
			code[i].Sources[0] = intern(p, values)
		}
	}
}

// intern returns an operand that reads values from the pool.
func intern(p *vm.Program, values []float32) vm.Operand {
	for start := 0; ; start++ {
		var room [2 * vm.MaxLanes]float32
		run := append(room[:0], p.Constants[start:min(start+vm.MaxLanes, len(p.Constants))]...)
		present, o := len(run), vm.Operand{Index: uint16(start)}
		for lane, x := range values {
			at := slices.IndexFunc(run, func(y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
			if at < 0 {
				at, run = len(run), append(run, x)
			}
			o.Swizzle |= vm.Swizzle(at) << (2 * lane)
		}
		if len(run) <= vm.MaxLanes {
			p.Constants = append(p.Constants, run[present:]...)
			return o
		}
	}
}
