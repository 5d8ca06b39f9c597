package build

// Particle effects: what they declare, and compiling them.

import (
	"errors"
	"fmt"
	"go/token"
	"math"
	"slices"

	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/fxsettings"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/vm"
	"github.com/weft/weft/particle"
	"github.com/weft/weft/particle/fx"
)

// Effect describes a particle effect. Its fields mean what those of [fx.Effect] do.
type Effect struct {
	Name       string
	Attributes []Attribute
	Params     []Param
	// Spawn and Update add the operations of those functions. Compile calls each once. Either may be nil.
	Spawn, Update func(*Particle)

	Emission fx.Emission
	Capacity int
	OnDeath  []SubEmitter
	Inherit  []string
	Look     fx.Look
	View     fx.View
}

// Attribute is something that each particle has. The host can read it if its name starts with a capital.
type Attribute struct {
	Name string
	Type Type // Float32 or a vector
}

// Param is something that each emitter has.
type Param struct {
	Name    string
	Default []float32 // one number for a Float32, and more for a vector
}

// SubEmitter is like [fx.SubEmitter].
type SubEmitter struct {
	Effect *Effect
	Count  int
}

// Compile returns the effect with exact math, or the first mistake.
func (e *Effect) Compile() (*particle.Effect, error) {
	family, err := e.appendFamily(nil, nil)
	if err != nil {
		return nil, err
	}
	slices.Reverse(family)
	sources, settings := make([]*vm.Source, len(family)), make([]fxsettings.Settings, len(family))
	for i, member := range slices.Backward(family) {
		sources[i] = new(vm.Source)
		err := member.declare(&sources[i].Declarations, &settings[i])
		for _, sub := range member.OnDeath {
			if child := slices.Index(family, sub.Effect); err == nil {
				err = settings[child].Bequeath(&sources[i].Declarations, &sources[child].Declarations)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("effect %s: %w", member.Name, err)
		}
		if err := member.assemble(sources[i], &settings[i]); err != nil {
			return nil, err
		}
	}
	file, err := fxfile.Compile(sources, fxfile.Options{})
	if err != nil {
		return nil, err
	}
	return particle.Load(file)
}

// appendFamily appends the effects that e needs, and then e.
func (e *Effect) appendFamily(family, ancestors []*Effect) (_ []*Effect, err error) {
	switch {
	case e == nil:
		return nil, errors.New("an effect is nil")
	case slices.Contains(ancestors, e):
		return nil, fmt.Errorf("effect %s is among its own sub-emitters", e.Name)
	case slices.Contains(family, e):
		return family, nil
	case len(family)+len(ancestors) >= vm.MaxEffects:
		return nil, fmt.Errorf("there are more than %d effects with those of the sub-emitters", vm.MaxEffects)
	case slices.ContainsFunc(slices.Concat(family, ancestors), func(other *Effect) bool { return other.Name == e.Name }):
		return nil, fmt.Errorf("two effects are named %q", e.Name)
	}
	for _, sub := range slices.Backward(e.OnDeath) {
		if family, err = sub.Effect.appendFamily(family, append(ancestors, e)); err != nil {
			return nil, err
		}
	}
	return append(family, e), nil
}

func (e *Effect) declare(d *vm.Declarations, s *fxsettings.Settings) error {
	d.Name = e.Name
	for _, a := range e.Attributes {
		if !a.Type.is(floats | vectors) {
			return fmt.Errorf("attribute %s has type %v: use Float32 or a vector", a.Name, a.Type)
		}
		d.Attributes = append(d.Attributes, vm.Attribute{Name: a.Name, Width: a.Type.width(), Output: token.IsExported(a.Name)})
	}
	for _, p := range e.Params {
		parameter := vm.Parameter{Name: p.Name, Width: len(p.Default)}
		copy(parameter.Default[:], p.Default)
		d.Parameters = append(d.Parameters, parameter)
	}
	*s = fxsettings.Settings{
		Capacity: int32(min(max(e.Capacity, math.MinInt32), math.MaxInt32)), Emission: e.Emission, Look: e.Look, View: e.View, Inherit: e.Inherit,
	}
	for _, sub := range e.OnDeath {
		s.OnDeath = append(s.OnDeath, fxsettings.SubEmitter{Effect: sub.Effect.Name, Count: sub.Count})
	}
	if err := s.Check(); err != nil {
		return err
	}
	d.Settings = s.Lines()
	return s.CheckInherit(d)
}

func (e *Effect) assemble(source *vm.Source, settings *fxsettings.Settings) error {
	if err := source.Validate(); err != nil {
		return err
	}
	module := gokernel.NewBuilder()
	source.Module = module.Code
	for f, body := range [...]func(*Particle){vm.Spawn: e.Spawn, vm.Update: e.Update} {
		p := &Particle{Builder: newBuilder(module), effect: &source.Declarations}
		if err := p.assemble(vm.Function(f), settings, body); err != nil {
			return err
		}
		source.Funcs[f] = p.code.ID
	}
	return nil
}
