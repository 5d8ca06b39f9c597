package vm

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Validate reports the first thing that is wrong with the program.
func (p *Program) Validate() error {
	if err := p.Declarations.Validate(); err != nil {
		return err
	}
	if err := atMost(len(p.Constants), MaxConstants, "constants"); err != nil {
		return fmt.Errorf("effect %s: %w", p.Name, err)
	}
	for f, code := range p.Code {
		if err := atMost(len(code), MaxInstructions, "instructions"); err != nil {
			return fmt.Errorf("effect %s, %s: %w", p.Name, Function(f), err)
		}
		for i, in := range code {
			if err := p.checkInstruction(in); err != nil {
				return fmt.Errorf("effect %s, %s, instruction %d: %w", p.Name, Function(f), i, err)
			}
		}
	}
	return nil
}

// Validate reports the first thing that is wrong with the declarations.
func (d *Declarations) Validate() error {
	if err := checkName(d.Name); err != nil {
		return fmt.Errorf("an effect: %w", err)
	}
	faults := []error{
		atMost(len(d.Settings), MaxSettings, "settings"), atMost(len(d.Attributes), MaxAttributes, "attributes"),
		atMost(len(d.Parameters), MaxParameters, "parameters"), atMost(len(d.Curves), MaxCurves, "curves"),
	}
	for _, s := range d.Settings {
		faults = append(faults, checkSetting(s))
	}
	taken := map[[2]string]bool{}
	declare := func(kind, name string, width int, rest func() error) {
		err := checkName(name)
		switch {
		case err != nil:
		case taken[[2]string{kind, name}]:
			err = errors.New("it is declared twice")
		case width < 1 || width > MaxLanes:
			err = fmt.Errorf("it has %d lanes, and must have 1 to %d", width, MaxLanes)
		case rest != nil:
			err = rest()
		}
		if taken[[2]string{kind, name}] = true; err != nil {
			faults = append(faults, fmt.Errorf("%s %.40q: %w", kind, name, err))
		}
	}
	for _, a := range d.Attributes {
		declare("attribute", a.Name, a.Width, nil)
	}
	for _, p := range d.Parameters {
		declare("parameter", p.Name, p.Width, func() error { return checkUnused(p.Default, p.Width) })
	}
	for _, c := range d.Curves {
		declare("curve", c.Name, c.Width, c.check)
	}
	for _, err := range faults {
		if err != nil {
			return fmt.Errorf("effect %s: %w", d.Name, err)
		}
	}
	return nil
}

func atMost(count, limit int, what string) error {
	if count > limit {
		return fmt.Errorf("there are %d %s, and the most is %d", count, what, limit)
	}
	return nil
}

func checkName(name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.", r)
	}
	if name == "" || len(name) > MaxNameBytes || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("the name %.40q is not 1 to %d bytes of letters, digits, '_', '-' and '.'", name, MaxNameBytes)
	}
	return nil
}

func checkSetting(s string) error {
	if s == "" || len(s) > MaxSettingBytes || !utf8.ValidString(s) || strings.ContainsFunc(s, unicode.IsControl) || strings.TrimSpace(s) != s {
		return fmt.Errorf("the setting %.40q is not a line of 1 to %d bytes with no space at its ends", s, MaxSettingBytes)
	}
	return nil
}

func checkUnused(value [MaxLanes]float32, width int) error {
	for _, x := range value[width:] {
		if math.Float32bits(x) != 0 {
			return fmt.Errorf("a value has more than %d lanes", width)
		}
	}
	return nil
}

func (c *Curve) check() error {
	if len(c.Keys) < 1 || len(c.Keys) > MaxKeys {
		return fmt.Errorf("it has %d keys, and must have 1 to %d", len(c.Keys), MaxKeys)
	}
	finite := func(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }
	for i, key := range c.Keys {
		if !finite(key.Time - c.Keys[0].Time) {
			return fmt.Errorf("the time of key %d is not finite, or too far from the first", i)
		}
		if i > 0 && key.Time < c.Keys[i-1].Time {
			return fmt.Errorf("key %d is earlier than the one before it", i)
		}
		if err := checkUnused(key.Value, c.Width); err != nil {
			return err
		}
	}
	for i, key := range c.Keys {
		for lane := range c.Width {
			if !finite(key.Value[lane]) || !finite(c.Slope(i, lane)) {
				return fmt.Errorf("the value of key %d, or the slope after it, is not finite", i)
			}
		}
	}
	return nil
}

func (p *Program) checkInstruction(in Instruction) error {
	if in.Op >= NumOps {
		return fmt.Errorf("there is no %s", in.Op)
	}
	if in.Width < 1 || int(in.Width) > in.Op.MaxWidth() {
		return fmt.Errorf("%s has %d lanes, and may have 1 to %d", in.Op, in.Width, in.Op.MaxWidth())
	}
	if in.Results() == 0 && in.Dest != 0 {
		return fmt.Errorf("%s takes no destination", in.Op)
	}
	if end := int(in.Dest) + in.Results(); end > MaxSlots {
		return fmt.Errorf("%s writes slot %d, and the last is %d", in.Op, end-1, MaxSlots-1)
	}
	spaces := in.Op.Info().Sources
	for i, source := range in.Sources {
		if i >= len(spaces) && source != (Operand{}) {
			return fmt.Errorf("%s takes %d sources", in.Op, len(spaces))
		}
		if i < len(spaces) {
			if err := p.checkOperand(source, spaces[i], in.SourceWidth(i)); err != nil {
				return fmt.Errorf("source %d of %s: %w", i+1, in.Op, err)
			}
		}
	}
	if in.Op == OpStore {
		var written [MaxLanes]bool
		for i := range int(in.Width) {
			lane := in.Sources[0].Swizzle.Lane(i)
			if written[lane] {
				return errors.New("store writes one lane twice")
			}
			written[lane] = true
		}
	}
	return nil
}

var spaceNouns = [...]string{
	Slots: "slot", Constants: "constant", Draws: "draw",
	BuiltIns: "built-in", Parameters: "parameter", Attributes: "attribute", Curves: "curve",
}

func (p *Program) checkOperand(o Operand, space Space, width int) error {
	switch {
	case o.Literal && space != Slots:
		return fmt.Errorf("a literal cannot stand for the %s", spaceNouns[space])
	case o.Literal && (o.Index != 0 || o.Swizzle != 0), !o.Literal && (o.Bits != 0 || int(o.Swizzle)>>(2*width) != 0):
		return errors.New("unused bits are set")
	case o.Literal:
		return nil
	}
	for lane := range width {
		if space.isNamed() {
			if err := p.CheckLane(space, int(o.Index), o.Swizzle.Lane(lane)); err != nil {
				return err
			}
		} else if count := [...]int{Slots: MaxSlots, Constants: len(p.Constants), Draws: MaxDraws}[space]; o.At(lane) >= count {
			return fmt.Errorf("there is no %s %d: there are %d", spaceNouns[space], o.At(lane), count)
		}
	}
	return nil
}

// isNamed reports whether the space holds things with names and widths, and not a run of words.
func (s Space) isNamed() bool { return s >= BuiltIns }

// CheckLane reports an error unless a built-in, a parameter, an attribute or a curve exists and has the lane.
func (d *Declarations) CheckLane(space Space, index, lane int) error {
	name, width := d.item(space, index)
	if width == 0 {
		return fmt.Errorf("there is no %s %d", spaceNouns[space], index)
	}
	if lane < 0 || lane >= width {
		return fmt.Errorf("the %s %s has only %d lanes", spaceNouns[space], name, width)
	}
	return nil
}

// item describes something in a named space. Its width is 0 if it does not exist.
func (d *Declarations) item(space Space, index int) (name string, width int) {
	switch {
	case index < 0:
	case space == BuiltIns && index < int(NumBuiltIns):
		return builtInTable[index].Name, builtInTable[index].Width
	case space == Parameters && index < len(d.Parameters):
		return d.Parameters[index].Name, d.Parameters[index].Width
	case space == Attributes && index < len(d.Attributes):
		return d.Attributes[index].Name, d.Attributes[index].Width
	case space == Curves && index < len(d.Curves):
		return d.Curves[index].Name, d.Curves[index].Width
	}
	return "", 0
}

// validateAll checks the effects of one file.
func validateAll(programs []*Program) error {
	if len(programs) < 1 || len(programs) > MaxEffects {
		return fmt.Errorf("there are %d effects, and a file holds 1 to %d", len(programs), MaxEffects)
	}
	taken := map[string]bool{}
	for _, p := range programs {
		if err := p.Validate(); err != nil {
			return err
		}
		if taken[p.Name] {
			return fmt.Errorf("two effects are named %s", p.Name)
		}
		taken[p.Name] = true
	}
	return nil
}
