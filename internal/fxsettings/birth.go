package fxsettings

// The attributes that a particle is born with.

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/vm"
)

// The attributes that mean something to a pool, if they have three lanes.
const (
	Position = "Position"
	Velocity = "Velocity"
)

// Find returns the index of an attribute, or -1.
func Find(d *vm.Declarations, name string) int {
	return slices.IndexFunc(d.Attributes, func(a vm.Attribute) bool { return a.Name == name })
}

// CheckInherit reports what is wrong with the attributes that an effect inherits. It marks
// them as outputs, since the pool needs their widths even if nothing reads them.
func (s *Settings) CheckInherit(d *vm.Declarations) error {
	lanes := 0
	for n, name := range s.Inherit {
		if slices.Contains(s.Inherit[:n], name) {
			return fmt.Errorf("it inherits %q twice", name)
		}
		i := Find(d, name)
		if i < 0 {
			return fmt.Errorf("it inherits %q, and has no such attribute", name)
		}
		lanes, d.Attributes[i].Output = lanes+d.Attributes[i].Width, true
	}
	if most := vm.Inherited.Info().Width; lanes > most {
		return fmt.Errorf("it inherits %d numbers, and the most is %d", lanes, most)
	}
	return nil
}

// Bequeath marks as outputs the attributes of a parent that the effect inherits, whose
// declarations are d, and have passed [Settings.CheckInherit].
func (s *Settings) Bequeath(parent, d *vm.Declarations) error {
	for _, name := range s.Inherit {
		from, to := Find(parent, name), Find(d, name)
		if from < 0 || parent.Attributes[from].Width != d.Attributes[to].Width {
			return fmt.Errorf("its sub-emitter %s inherits %s, and it has no attribute of that name and type", d.Name, name)
		}
		parent.Attributes[from].Output = true
	}
	return nil
}

// Initial appends what gives a lane of an attribute its value at the start of a function.
func (s *Settings) Initial(b *ir.Builder, d *vm.Declarations, f vm.Function, attribute, lane int) ir.Value {
	if f == vm.Update {
		return vm.Load(b, attribute, lane)
	}
	a, word := d.Attributes[attribute], 0
	for _, name := range s.Inherit {
		if name == a.Name {
			return vm.LoadBuiltIn(b, vm.Inherited, word+lane)
		}
		word += d.Attributes[Find(d, name)].Width
	}
	switch {
	case a.Width == 3 && a.Name == Position:
		return vm.LoadBuiltIn(b, vm.ShapePoint, lane)
	case a.Width == 3 && a.Name == Velocity:
		return vm.LoadBuiltIn(b, vm.ShapeDirection, lane)
	}
	return vm.Load(b, attribute, lane)
}
