// Package fxsettings is what an effect says besides its code: how it is emitted, and how it is
// drawn. An effect file carries that as lines of text, such as "emission.rate 500".
package fxsettings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/lane"
	"github.com/weft/weft/particle/fx"
)

// The bounds on a pool, and on what a hint may ask of a viewer.
const (
	DefaultCapacity = 10000
	MaxCapacity     = 1 << 24
	MaxPrewarm      = 600 // seconds
)

// Settings are those of one effect. All that a file leaves out is zero.
type Settings struct {
	Capacity int32
	Emission fx.Emission
	Look     fx.Look
	View     fx.View
	OnDeath  []SubEmitter
	Inherit  []string // attributes, whose lanes follow each other in vm.Inherited
}

// SubEmitter names an effect that comes later in the file.
type SubEmitter struct {
	Effect string
	Count  int
}

// The words for the values of a choice. They are stored in files, as are all the names here.
var (
	shapes = []string{fx.Point: "point", fx.Sphere: "sphere", fx.Hemisphere: "hemisphere", fx.Cone: "cone", fx.Disc: "disc", fx.Box: "box"}
	blends = []string{fx.Additive: "additive", fx.Alpha: "alpha"}
)

// field is a setting that has one line at most. It is either some floats or an integer.
type field struct {
	name      string
	floats    []*float32
	integer   *int32
	words     []string // for the integer, if it is a choice
	low, high float64
}

const huge = math.MaxFloat32

func number(name string, x *float32, low, high float64) field {
	return field{name: name, floats: []*float32{x}, low: low, high: high}
}

func vector(name string, v *lane.Vec3, low float64) field {
	return field{name: name, floats: []*float32{&v.X, &v.Y, &v.Z}, low: low, high: huge}
}

func choice(name string, n *int32, words []string) field {
	return field{name: name, integer: n, words: words, high: float64(len(words) - 1)}
}

func (s *Settings) fields() []field {
	e, v := &s.Emission, &s.View
	return []field{
		{name: "capacity", integer: &s.Capacity, high: MaxCapacity},
		number("emission.rate", &e.Rate, 0, huge),
		{name: "emission.burst", integer: &e.Burst, high: math.MaxInt32},
		number("emission.interval", &e.Interval, 0, huge), number("emission.duration", &e.Duration, 0, huge),
		choice("emission.shape", (*int32)(&e.Shape), shapes),
		number("emission.radius", &e.Radius, 0, huge), number("emission.hollow", &e.Hollow, 0, 1),
		number("emission.angle", &e.Angle, 0, float64(float32(math.Pi))), vector("emission.size", &e.Size, 0),
		number("emission.speed", &e.Speed, -huge, huge), number("emission.jitter", &e.Jitter, 0, 1),
		number("emission.inherit", &e.Inherit, -huge, huge),
		choice("look.blend", (*int32)(&s.Look.Blend), blends),
		number("look.streak", &s.Look.Streak, 0, huge), number("look.hardness", &s.Look.Hardness, 0, 1),
		vector("view.eye", &v.Eye, -huge), vector("view.target", &v.Target, -huge),
		vector("view.zenith", &v.Zenith, 0), vector("view.horizon", &v.Horizon, 0),
		number("view.glow", &v.Glow, 0, 1), number("view.prewarm", &v.Prewarm, 0, MaxPrewarm),
	}
}

func (f field) check() error {
	if f.integer != nil {
		return within(f.name, float64(*f.integer), f.low, f.high)
	}
	for _, x := range f.floats {
		if err := within(f.name, float64(*x), f.low, f.high); err != nil {
			return err
		}
	}
	return nil
}

func within(name string, x, low, high float64) error {
	switch {
	case x >= low && x <= high:
		return nil
	case math.IsNaN(x) || math.IsInf(x, 0):
		return fmt.Errorf("%s is %v, and must be finite", name, x)
	case x < low:
		return fmt.Errorf("%s is %v, and must be at least %v", name, float32(x), low)
	}
	return fmt.Errorf("%s is %v, and must be at most %.8g", name, float32(x), high)
}

// CheckEmission reports the first field that is out of its range. It allocates only for an error.
func CheckEmission(e fx.Emission) error {
	finite := !lane.IsNaN(0*e.Rate + 0*e.Interval + 0*e.Duration + 0*e.Radius + 0*e.Speed + 0*e.Inherit + e.Size.Dot(lane.Vec3{}))
	least := min(e.Rate, float32(e.Burst), e.Interval, e.Duration, e.Radius, e.Hollow, e.Angle, e.Size.X, e.Size.Y, e.Size.Z, e.Jitter)
	if finite && least >= 0 && max(e.Hollow, e.Jitter) <= 1 && e.Angle <= math.Pi && e.Shape >= 0 && int(e.Shape) < len(shapes) {
		return nil
	}
	return (&Settings{Emission: e}).Check()
}

// Check reports the first setting that is out of its range.
func (s *Settings) Check() error {
	for _, f := range s.fields() {
		if err := f.check(); err != nil {
			return err
		}
	}
	for _, sub := range s.OnDeath {
		if err := within("the count of sub-emitter "+sub.Effect, float64(sub.Count), 1, MaxCapacity); err != nil {
			return err
		}
	}
	return nil
}

// Lines returns settings that passed [Settings.Check] as text.
func (s *Settings) Lines() (lines []string) {
	for _, f := range s.fields() {
		switch {
		case f.integer != nil && *f.integer == 0:
		case f.words != nil:
			lines = append(lines, f.name+" "+f.words[*f.integer])
		case f.integer != nil:
			lines = append(lines, fmt.Sprint(f.name, " ", *f.integer))
		case slices.ContainsFunc(f.floats, func(x *float32) bool { return *x != 0 }):
			line := f.name
			for _, x := range f.floats {
				line += fmt.Sprint(" ", *x)
			}
			lines = append(lines, line)
		}
	}
	for _, sub := range s.OnDeath {
		lines = append(lines, fmt.Sprint("on-death ", sub.Effect, " ", sub.Count))
	}
	for _, name := range s.Inherit {
		lines = append(lines, "inherit "+name)
	}
	return lines
}

// Parse reads what [Settings.Lines] wrote, and checks it.
func Parse(lines []string) (*Settings, error) {
	s, given := new(Settings), map[string]bool{}
	for _, line := range lines {
		name, rest, _ := strings.Cut(line, " ")
		if given[name] {
			return nil, fmt.Errorf("setting %s is given twice", name)
		}
		given[name] = name != "on-death" && name != "inherit"
		if err := s.parse(name, strings.Fields(rest)); err != nil {
			return nil, fmt.Errorf("setting %.60q: %w", line, err)
		}
	}
	return s, s.Check()
}

func (s *Settings) parse(name string, values []string) error {
	switch name {
	case "on-death":
		if len(values) == 2 {
			if count, err := strconv.Atoi(values[1]); err == nil {
				s.OnDeath = append(s.OnDeath, SubEmitter{values[0], count})
				return nil
			}
		}
		return errors.New("it takes the name of an effect and a count")
	case "inherit":
		if len(values) != 1 {
			return errors.New("it takes the name of one attribute")
		}
		s.Inherit = append(s.Inherit, values[0])
		return nil
	}
	for _, f := range s.fields() {
		if f.name == name {
			return f.parse(values)
		}
	}
	return errors.New("this release of weft does not know it")
}

func (f field) parse(values []string) error {
	if want := max(len(f.floats), 1); len(values) != want {
		return fmt.Errorf("it has %d values, and takes %d", len(values), want)
	}
	if f.words != nil {
		if *f.integer = int32(slices.Index(f.words, values[0])); *f.integer < 0 {
			return fmt.Errorf("it takes one of %s", strings.Join(f.words, ", "))
		}
	} else if f.integer != nil {
		n, err := strconv.ParseInt(values[0], 10, 32)
		if *f.integer = int32(n); err != nil {
			return errors.New("it takes a whole number of 32 bits")
		}
	}
	for i, into := range f.floats {
		x, err := strconv.ParseFloat(values[i], 32)
		if *into = float32(x); err != nil {
			return fmt.Errorf("%.20q is no float32", values[i])
		}
	}
	return nil
}
