package vm

import "slices"

// The limits of the format.
const (
	MaxLanes        = 4
	MaxSlots        = 256  // of a function
	MaxInstructions = 4096 // of a function
	MaxDraws        = 1 << 16
	MaxConstants    = 1 << 14
	MaxAttributes   = 64
	MaxParameters   = 64
	MaxCurves       = 64
	MaxKeys         = 32 // of a curve
	MaxSettings     = 256
	MaxNameBytes    = 128
	MaxSettingBytes = 1024
	MaxEffects      = 64 // in a file
)

// Function names one of an effect's two functions.
type Function uint8

// The functions.
const (
	Spawn Function = iota
	Update
	NumFunctions
)

func (f Function) String() string { return [...]string{"spawn", "update"}[f] }

// Attribute is something that each particle has.
type Attribute struct {
	Name  string
	Width int
	// Output marks one that the host reads. Of any other, optimizing keeps only the
	// lanes that an output or a kill depends on, and drops it if there are none.
	Output bool
}

// Parameter is something that each emitter has.
type Parameter struct {
	Name    string
	Width   int
	Default [MaxLanes]float32 // zero past the width
}

// Curve is a function of time, linear between its keys and constant outside them.
// A colour gradient is one with three or four lanes.
type Curve struct {
	Name  string
	Width int
	Keys  []Key // at least one, in order of time; two at one time make a jump
}

// Key is a point on a curve.
type Key struct {
	Time  float32
	Value [MaxLanes]float32 // zero past the width
}

// Slope returns how fast a lane changes from a key on.
func (c *Curve) Slope(key, lane int) float32 {
	if key+1 == len(c.Keys) || c.Keys[key].Time == c.Keys[key+1].Time {
		return 0
	}
	from, to := &c.Keys[key], &c.Keys[key+1]
	return (to.Value[lane] - from.Value[lane]) / (to.Time - from.Time)
}

// At defines the value of a lane at a time. A NaN counts as the time of the first key.
func (c *Curve) At(time float32, lane int) float32 {
	if first := c.Keys[0].Time; !(first < time) {
		time = first
	}
	if last := c.Keys[len(c.Keys)-1].Time; last < time {
		time = last
	}
	key := 0
	for key+1 < len(c.Keys) && c.Keys[key+1].Time <= time {
		key++
	}
	return c.Keys[key].Value[lane] + float32((time-c.Keys[key].Time)*c.Slope(key, lane))
}

// Declarations are all of an effect but its code.
type Declarations struct {
	Name string
	// Settings are lines of text for the host, which this package only carries. None
	// is empty, has a control character, or starts or ends with a space.
	Settings   []string
	Attributes []Attribute
	Parameters []Parameter
	Curves     []Curve
}

// Clone returns a copy that shares nothing.
func (d *Declarations) Clone() Declarations {
	c := Declarations{d.Name, slices.Clone(d.Settings), slices.Clone(d.Attributes), slices.Clone(d.Parameters), slices.Clone(d.Curves)}
	for i := range c.Curves {
		c.Curves[i].Keys = slices.Clone(c.Curves[i].Keys)
	}
	return c
}

// Column returns the first column of an attribute in [Job.Columns].
func (d *Declarations) Column(attribute int) (column int) {
	for _, a := range d.Attributes[:attribute] {
		column += a.Width
	}
	return column
}

// NumColumns counts the words of a particle's record.
func (d *Declarations) NumColumns() int { return d.Column(len(d.Attributes)) }

// RowWord returns where a parameter starts in an emitter's row.
func (d *Declarations) RowWord(parameter int) int {
	word := RowBuiltInWords
	for _, p := range d.Parameters[:parameter] {
		word += p.Width
	}
	return word
}

// RowWordOf returns the word of an emitter's row that an intrinsic reads, if it reads one.
func (d *Declarations) RowWordOf(in Intrinsic) (word int, found bool) {
	switch {
	case in.Op == OpParameter:
		return d.RowWord(in.Index) + in.Lane, true
	case in.Op == OpBuiltIn && BuiltIn(in.Index).InRow():
		return BuiltIn(in.Index).Info().Word + in.Lane, true
	}
	return 0, false
}

// RowWords is the length of an emitter's row: its built-ins, and then its parameters.
func (d *Declarations) RowWords() int { return d.RowWord(len(d.Parameters)) }

// Program is a compiled effect.
type Program struct {
	Declarations
	Constants []float32 // shared by both functions
	Code      [NumFunctions]Code
}

// Code is the instructions of a function. It ends at its first halt, or after its last instruction.
type Code []Instruction

// Running returns the instructions before the first halt.
func (c Code) Running() Code {
	if at := slices.IndexFunc(c, func(in Instruction) bool { return in.Op == OpHalt }); at >= 0 {
		return c[:at]
	}
	return c
}

// Slots returns how many slots the code needs: one more than the highest that it names.
func (c Code) Slots() (slots int) {
	for _, in := range c {
		slots = max(slots, int(in.Dest)+in.Results())
		for i, space := range in.Op.Info().Sources {
			for lane := range in.SourceWidth(i) {
				if space == Slots && !in.Sources[i].Literal {
					slots = max(slots, in.Sources[i].At(lane)+1)
				}
			}
		}
	}
	return slots
}

// Size returns the instructions of both functions together, and the slots of the one that needs more.
func (p *Program) Size() (instructions, slots int) {
	return len(p.Code[Spawn]) + len(p.Code[Update]), max(p.Code[Spawn].Slots(), p.Code[Update].Slots())
}
