// Package fxfile makes and reads effect files: the programs of an effect and of its
// sub-emitters, with settings that agree with each other.
package fxfile

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/internal/vm/compile"
)

// Options say how to compile.
type Options = compile.Options

// Effect is one of those in a file.
type Effect struct {
	Program *vm.Program
	fxsettings.Settings
	Subs []Sub // parallel to OnDeath
}

// Sub is a sub-emitter, with its names looked up.
type Sub struct {
	Effect int // in the file, and after its parent
	Count  int
	// Inherited has, for each lane of vm.Inherited that the effect uses, the parent's column.
	Inherited []int
}

// Compile returns the file for sources, each of which comes after those that it is a sub-emitter of.
func Compile(sources []*vm.Source, options Options) ([]byte, error) {
	programs := make([]*vm.Program, len(sources))
	for i, source := range sources {
		var err error
		if programs[i], err = compile.Source(source, options); err != nil {
			return nil, err
		}
	}
	return Encode(programs)
}

// Optimize returns a file with the same meaning and no more instructions.
func Optimize(file []byte, options Options) ([]byte, error) {
	effects, err := Decode(file) // which marks what is inherited, so that it stays
	if err != nil {
		return nil, err
	}
	programs := make([]*vm.Program, len(effects))
	for i, e := range effects {
		if programs[i], err = compile.Optimize(e.Program, options); err != nil {
			return nil, err
		}
	}
	return Encode(programs)
}

// Encode is vm.Encode for programs whose settings are right.
func Encode(programs []*vm.Program) ([]byte, error) {
	if _, err := link(programs); err != nil {
		return nil, err
	}
	return vm.Encode(programs)
}

// Decode is vm.Decode, which also reads the settings.
func Decode(file []byte) ([]Effect, error) {
	programs, err := vm.Decode(file)
	if err != nil {
		return nil, err
	}
	return link(programs)
}

func link(programs []*vm.Program) ([]Effect, error) {
	effects := make([]Effect, len(programs))
	for i, p := range slices.Backward(programs) {
		effects[i].Program = p
		if err := linkFirst(effects[i:], i); err != nil {
			return nil, fmt.Errorf("effect %s: %w", p.Name, err)
		}
	}
	for i, p := range programs {
		starts := func(parent Effect) bool {
			return slices.ContainsFunc(parent.Subs, func(sub Sub) bool { return sub.Effect == i })
		}
		if i > 0 && !slices.ContainsFunc(effects, starts) {
			return nil, fmt.Errorf("effect %s would never run: it is not the first, and no on-death names it", p.Name)
		}
	}
	return effects, nil
}

// linkFirst completes the first of the effects, which has an index in its file. The others are complete.
func linkFirst(effects []Effect, index int) error {
	e := &effects[0]
	own := &e.Program.Declarations
	settings, err := fxsettings.Parse(own.Settings)
	if err != nil {
		return err
	}
	if e.Settings = *settings; len(e.Inherit) > 0 {
		if err := e.CheckInherit(own); err != nil {
			return err
		}
	}
	for _, named := range e.OnDeath {
		at := slices.IndexFunc(effects, func(other Effect) bool { return other.Program.Name == named.Effect })
		if at < 1 {
			return fmt.Errorf("its sub-emitter %.40q is not among the effects after it", named.Effect)
		}
		child, sub := &effects[at], Sub{Effect: index + at, Count: named.Count}
		if err := child.Bequeath(own, &child.Program.Declarations); err != nil {
			return err
		}
		for _, name := range child.Inherit {
			from := fxsettings.Find(own, name)
			for lane := range own.Attributes[from].Width {
				sub.Inherited = append(sub.Inherited, own.Column(from)+lane)
			}
		}
		e.Subs = append(e.Subs, sub)
	}
	return nil
}

// Measure is the instructions of all the programs of a file, and the slots of the function that needs most.
type Measure struct{ Instructions, Slots int }

// Size measures a file.
func Size(file []byte) (m Measure, err error) {
	programs, err := vm.Decode(file)
	for _, p := range programs {
		instructions, slots := p.Size()
		m = Measure{m.Instructions + instructions, max(m.Slots, slots)}
	}
	return m, err
}
