// Package opt is the optimizer: one file for each pass, and the lists that order them.
//
// Every pass takes a module that verifies and leaves one that verifies and means
// the same to the reference interpreter, to the bit, unless the options allow
// fast math. It hands on each instruction's source position and flags, and takes
// near linear time.
package opt

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/cfg"
	"github.com/weft/weft/internal/ir"
)

// Target is what the optimized module is for.
type Target uint8

// The targets.
const (
	// TargetCPU keeps every answer that the op table gives where SPIR-V has none:
	// an undefined value is zero, and so is a load outside an array.
	TargetCPU Target = iota
	// TargetSPIRV may give an undefined value whatever suits it. It makes nothing
	// that SPIR-V cannot say with the module's version and capabilities, and never
	// runs an access where the source did not, since that may be out of bounds.
	TargetSPIRV
)

// Options steer the passes.
type Options struct {
	Target   Target
	FastMath bool // allow what Vulkan allows, except on instructions marked NoContraction
	Fuse     bool // form multiply-adds where that is allowed
	Size     bool // never trade size for speed

	PreserveBindings, PreserveInterface, PreserveSpecConstants bool

	// AfterPass, if set, sees the module after each pass that changed it. Tests verify there.
	AfterPass func(pass string, m *ir.Module) error
}

// change is how much a pass altered.
type change uint8

const (
	unchanged change = iota
	changedValues
	changedFlow // blocks or edges too
)

// Pass is one transformation, of a whole module or of each function.
type Pass struct {
	Name     string
	module   func(*Options, *ir.Module) (change, error)
	function func(*unit) change
}

// unit is a function being optimized, with the analyses that outlive a pass.
type unit struct {
	*ir.Func
	*Options
	dom   *cfg.DomTree
	loops *cfg.Loops
	idle  []*Pass // those that found nothing to do, since the last change

	workspace *workspace
}

// Dominators returns the dominator tree as of the last call of flowChanged.
func (u *unit) Dominators() *cfg.DomTree {
	if u.dom == nil {
		u.dom = u.work().spareTree()
		u.dom.Compute(u.Func)
	}
	return u.dom
}

// Loops returns the natural loops as of the last call of flowChanged.
func (u *unit) Loops() *cfg.Loops {
	if u.loops == nil {
		var err error
		if u.loops, err = cfg.FindLoops(u.Func, u.Dominators()); err != nil {
			panic(err) // the verifier admits only reducible graphs
		}
	}
	return u.loops
}

// flowChanged drops the analyses. Returning changedFlow from a pass does so too.
func (u *unit) flowChanged() {
	u.work().retire(u.dom)
	u.dom, u.loops = nil, nil
}

// Step is one entry of a pass list.
type Step struct {
	Pass *Pass
	// Then runs only if the pass changed something: it cleans up after it.
	Then []Step
	// Rounds, if above 1, repeats the step up to that often while the pass changes something.
	Rounds int
}

// Run applies a pass list to a module.
func Run(m *ir.Module, list []Step, options Options) error {
	options.FastMath = options.FastMath && !HasInvariant(m)
	r := runner{module: m, options: options, units: map[ir.FuncID]*unit{}, workspace: workspaces.Get()}
	defer workspaces.Put(r.workspace)
	defer r.dropUnits()
	return r.steps(list)
}

func (r *runner) dropUnits() {
	for _, u := range r.units {
		u.flowChanged()
	}
	clear(r.units)
}

type runner struct {
	module    *ir.Module
	options   Options
	units     map[ir.FuncID]*unit
	workspace *workspace
}

func (r *runner) steps(list []Step) error {
	for _, step := range list {
		for range max(step.Rounds, 1) {
			changed, err := r.pass(step.Pass)
			if err != nil {
				return err
			}
			if changed == unchanged {
				break
			}
			if err := r.steps(step.Then); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *runner) pass(p *Pass) (changed change, err error) {
	if p.module != nil {
		if changed, err = p.module(&r.options, r.module); err != nil {
			return changed, err
		}
		switch changed {
		case changedFlow:
			r.dropUnits()
		case changedValues:
			for _, u := range r.units {
				u.idle = u.idle[:0]
			}
		}
	} else {
		for f := range r.module.Funcs() {
			changed = max(changed, r.function(p, f))
		}
	}
	if changed != unchanged && r.options.AfterPass != nil {
		if err := r.options.AfterPass(p.Name, r.module); err != nil {
			return changed, fmt.Errorf("after %s: %w", p.Name, err)
		}
	}
	return changed, nil
}

func (r *runner) function(p *Pass, f *ir.Func) change {
	u := r.units[f.ID]
	if u == nil {
		u = &unit{Func: f, Options: &r.options, workspace: r.workspace}
		r.units[f.ID] = u
	}
	if slices.Contains(u.idle, p) {
		return unchanged
	}
	r.workspace.reset()
	changed := p.function(u)
	if changed == unchanged {
		u.idle = append(u.idle, p)
		return unchanged
	}
	if u.idle = u.idle[:0]; changed == changedFlow {
		u.flowChanged()
	}
	return changed
}
