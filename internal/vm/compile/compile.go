// Package compile makes bytecode of an effect.
//
//  1. The shared passes inline calls and promote variables.
//  2. flatten.go unrolls loops, turns branches into selects, splits vectors into
//     lanes and numbers the draws. integers.go leaves only floats and booleans.
//  3. The shared passes optimize those lanes, each on its own.
//  4. graph.go gives each lane an op of the bytecode, attributes.go drops what
//     nothing reads, and idioms.go finds the ops that stand for several.
//  5. pack.go groups lanes into instructions, and layout.go puts the lanes of each
//     operand side by side.
//  6. schedule.go orders the instructions, and allocate.go gives them slots.
//
// A direct lowering shares the first two steps, so it has the same draw numbers
// and refuses the same effects.
package compile

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/lift"
)

// Options steer the compiler.
type Options struct {
	// Direct does not optimize. Each operation on a vector or a scalar, each literal and
	// each swizzle is one instruction, in the order of the source.
	Direct bool
	// FastMath fuses every multiply-add, and allows the optimizer's inexact rules.
	FastMath bool
}

var (
	prepare  = []opt.Step{{Pass: opt.Shake}, {Pass: opt.Inline}, {Pass: opt.Localize}, {Pass: opt.Split}, {Pass: opt.Promote}}
	tidy     = []opt.Step{{Pass: opt.Simplify}, {Pass: opt.Number, Rounds: 4, Then: []opt.Step{{Pass: opt.Simplify}}}, {Pass: opt.DeadCode}}
	optimize = append(slices.Clip(tidy), opt.Step{Pass: opt.Ranges, Then: tidy})
)

// Source compiles an effect, which it leaves as it is.
func Source(src *vm.Source, options Options) (*vm.Program, error) {
	graphs, err := graphsOf(src, options)
	if err != nil {
		return nil, err
	}
	p := &vm.Program{Declarations: src.Clone()}
	needed := neededLanes(p, graphs)
	for f, g := range graphs {
		if p.Code[f], err = g.generate(p, needed); err != nil {
			return nil, fmt.Errorf("effect %s, %s: %w", p.Name, vm.Function(f), err)
		}
	}
	if !options.Direct {
		dropAttributes(p)
	}
	compactConstants(p)
	return p, p.Validate()
}

// Optimize returns a program with the same outputs and kills, in which neither function is longer.
func Optimize(stored *vm.Program, options Options) (*vm.Program, error) {
	if err := stored.Validate(); err != nil {
		return nil, err
	}
	options.Direct = false
	graphs, err := graphsOf(lift.Source(stored), options)
	if err != nil {
		return nil, err
	}
	p := &vm.Program{Declarations: stored.Clone(), Constants: slices.Clone(stored.Constants)}
	for again := true; again; {
		// A function that stays as it was may read more, which the other must then store.
		needed := neededLanes(p, graphs)
		again, p.Constants = false, p.Constants[:len(stored.Constants)]
		for f, g := range graphs {
			if g == nil {
				continue
			}
			old := stored.Code[f].Running()
			code, err := g.generate(p, needed)
			if p.Code[f] = code; err != nil || len(code) > len(old) || len(code) == len(old) && code.Slots() > old.Slots() {
				p.Code[f], graphs[f], again = slices.Clone(old), nil, true
			}
		}
	}
	dropAttributes(p)
	if compactConstants(p); len(p.Constants) > vm.MaxConstants {
		return stored, nil
	}
	return p, p.Validate()
}

func graphsOf(src *vm.Source, options Options) (graphs [vm.NumFunctions]*graph, err error) {
	if err := src.Validate(); err != nil {
		return graphs, err
	}
	options.FastMath = options.FastMath && !options.Direct
	m := src.Module.Clone()
	m.EntryPoints = nil
	for f, id := range src.Funcs {
		m.EntryPoints = append(m.EntryPoints, &ir.EntryPoint{Name: vm.Function(f).String(), Func: id})
	}
	if err := opt.Run(m, prepare, opt.Options{}); err != nil {
		return graphs, err
	}
	for f, id := range src.Funcs {
		flat, err := flatten(&src.Declarations, vm.Function(f), m.Func(id))
		if err != nil {
			return graphs, err
		}
		if flat, err = removeIntegers(flat); err != nil {
			return graphs, err
		}
		if !options.Direct {
			if err := opt.Run(flat.Module, optimize, opt.Options{FastMath: options.FastMath}); err != nil {
				return graphs, err
			}
		}
		if graphs[f], err = graphOf(flat, vm.Function(f), options); err != nil {
			return graphs, err
		}
	}
	return graphs, nil
}

// generate makes the code of a function, and adds its constants to p.
func (g *graph) generate(p *vm.Program, needed *laneSets) (vm.Code, error) {
	g = g.clone()
	if !g.Direct {
		g.effects = slices.DeleteFunc(g.effects, func(n nodeID) bool { return !g.isNeeded(n, needed) })
	}
	g.matchIdioms()
	if lanes := len(g.live()); lanes > 2*vm.MaxLanes*vm.MaxInstructions {
		return nil, fmt.Errorf("it has %d operations, and the most is %d instructions", lanes, vm.MaxInstructions)
	}
	g.chooseReductions()
	g.fuse()
	l := g.pack().improve()
	if len(l.insts) > vm.MaxInstructions {
		return nil, fmt.Errorf("it needs %d instructions, and the most is %d", len(l.insts), vm.MaxInstructions)
	}
	best := l.bestAllocation()
	if best.size > vm.MaxSlots {
		return nil, fmt.Errorf("it needs %d slots, and the most is %d", best.size, vm.MaxSlots)
	}
	return l.encode(best, p), nil
}
