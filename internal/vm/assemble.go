package vm

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Assemble reads a listing, and validates its programs. Errors start with the name and the line.
func Assemble(name string, listing []byte) ([]*Program, error) {
	var a assembler
	number := 0
	for line := range strings.Lines(string(listing)) {
		number++
		if err := a.line(strings.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if err := validateAll(a.programs); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a.programs, nil
}

type assembler struct {
	programs []*Program
	*Program       // the last of them
	code     *Code // the function that is being read, or nil among the declarations
	seen     [NumFunctions]bool
}

func (a *assembler) line(line string) error {
	text, _, _ := strings.Cut(line, ";")
	words := strings.Fields(text)
	if len(words) == 0 {
		return nil
	}
	first, rest := words[0], words[1:]
	switch {
	case first == "effect" && len(rest) == 1:
		p := &Program{Declarations: Declarations{Name: rest[0]}}
		*a = assembler{programs: append(a.programs, p), Program: p}
		return checkName(p.Name)
	case a.Program == nil || first == "effect":
		return errors.New("an effect starts with the line 'effect NAME'")
	case first == "spawn:" && len(rest) == 0:
		return a.start(Spawn)
	case first == "update:" && len(rest) == 0:
		return a.start(Update)
	case a.code != nil:
		return a.instruction(first, strings.Join(rest, " "))
	case first == "setting": // it runs to the end of the line, and so may hold a semicolon
		a.Settings = append(a.Settings, strings.TrimSpace(line[len(first):]))
		return checkSetting(a.Settings[len(a.Settings)-1])
	}
	return a.declaration(first, rest)
}

func (a *assembler) start(f Function) error {
	if a.seen[f] {
		return fmt.Errorf("the effect already has the function %s", f)
	}
	a.code, a.seen[f] = &a.Code[f], true
	return a.Declarations.Validate()
}

func (a *assembler) declaration(kind string, words []string) error {
	switch kind {
	case "attribute":
		if len(words) != 2 && (len(words) != 3 || words[2] != "output") {
			return errors.New("expected 'attribute NAME LANES' or 'attribute NAME LANES output'")
		}
		width, err := parseWidth(words[1])
		a.Attributes = append(a.Attributes, Attribute{words[0], width, len(words) == 3})
		return err
	case "parameter":
		if len(words) < 2 || len(words) > 1+MaxLanes {
			return errors.New("expected 'parameter NAME' and 1 to 4 numbers")
		}
		p := Parameter{Name: words[0], Width: len(words) - 1}
		err := parseFloats(p.Default[:], words[1:])
		a.Parameters = append(a.Parameters, p)
		return err
	case "curve":
		if len(words) != 2 {
			return errors.New("expected 'curve NAME LANES'")
		}
		width, err := parseWidth(words[1])
		a.Curves = append(a.Curves, Curve{Name: words[0], Width: width})
		return err
	case "key":
		return a.key(words)
	case "constants":
		a.Constants = append(a.Constants, make([]float32, len(words))...)
		return parseFloats(a.Constants[len(a.Constants)-len(words):], words)
	}
	return fmt.Errorf("%.40q is no declaration; instructions follow 'spawn:' or 'update:'", kind)
}

func (a *assembler) key(words []string) error {
	if len(a.Curves) == 0 {
		return errors.New("a key must follow a curve")
	}
	c := &a.Curves[len(a.Curves)-1]
	if len(words) != 1+c.Width {
		return fmt.Errorf("a key of %s is a time and %d numbers", c.Name, c.Width)
	}
	var numbers [1 + MaxLanes]float32
	err := parseFloats(numbers[:], words)
	c.Keys = append(c.Keys, Key{numbers[0], [MaxLanes]float32(numbers[1:])})
	return err
}

func (a *assembler) instruction(mnemonic, rest string) error {
	name, lanes, hasWidth := strings.Cut(mnemonic, ".")
	op := slices.IndexFunc(opTable[:], func(info OpInfo) bool { return info.Name == name })
	if op < 0 {
		return fmt.Errorf("there is no instruction %.40q", name)
	}
	in := Instruction{Op: Op(op), Width: 1}
	if hasWidth {
		width, err := parseWidth(lanes)
		if err != nil {
			return err
		}
		in.Width = uint8(width)
	}
	var operands []string
	if rest != "" {
		operands = strings.Split(rest, ",")
	}
	if err := a.operands(&in, operands); err != nil {
		return err
	}
	*a.code = append(*a.code, in)
	if err := atMost(len(*a.code), MaxInstructions, "instructions"); err != nil {
		return err
	}
	return a.checkInstruction(in)
}

func (a *assembler) operands(in *Instruction, operands []string) (err error) {
	spaces := in.Op.Info().Sources
	if want := len(spaces) + min(in.Results(), 1); len(operands) != want {
		return fmt.Errorf("%s takes %d operands, not %d", in.Op, want, len(operands))
	}
	if in.Results() > 0 {
		if in.Dest, err = parseRun(strings.TrimSpace(operands[0]), Slots); err != nil {
			return err
		}
		operands = operands[1:]
	}
	for i, space := range spaces {
		if in.Sources[i], err = a.operand(strings.TrimSpace(operands[i]), space, in.SourceWidth(i)); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) operand(text string, space Space, width int) (o Operand, err error) {
	if space == Slots && !strings.HasPrefix(text, runPrefixes[Slots]) {
		bits, err := parseFloat(text)
		return Operand{Literal: true, Bits: bits}, err
	}
	name, swizzle := text, laneLetters[:width]
	if dot := strings.LastIndexByte(text, '.'); dot >= 0 {
		name, swizzle = text[:dot], text[dot+1:]
	}
	if len(swizzle) != width || strings.Trim(swizzle, laneLetters) != "" {
		return o, fmt.Errorf("the swizzle of %.40q must be %d of the letters x, y, z and w", text, width)
	}
	for i, letter := range swizzle {
		o.Swizzle |= Swizzle(strings.IndexRune(laneLetters, letter)) << (2 * i)
	}
	if !space.isNamed() {
		o.Index, err = parseRun(name, space)
		return o, err
	}
	for ; ; o.Index++ {
		switch candidate, lanes := a.item(space, int(o.Index)); {
		case lanes == 0:
			return o, fmt.Errorf("there is no %s named %.40q", spaceNouns[space], name)
		case candidate == name:
			return o, nil
		}
	}
}

func parseRun(text string, space Space) (uint16, error) {
	digits, found := strings.CutPrefix(text, runPrefixes[space])
	index, err := strconv.ParseUint(digits, 10, 16)
	if !found || err != nil {
		return 0, fmt.Errorf("expected a %s such as %s0, not %.40q", spaceNouns[space], runPrefixes[space], text)
	}
	return uint16(index), nil
}

func parseWidth(text string) (int, error) {
	width, err := strconv.Atoi(text)
	if err != nil || width < 1 || width > MaxLanes {
		return 0, fmt.Errorf("expected 1 to %d lanes, not %.40q", MaxLanes, text)
	}
	return width, nil
}

func parseFloats(into []float32, words []string) error {
	for i, word := range words {
		bits, err := parseFloat(word)
		if err != nil {
			return err
		}
		into[i] = math.Float32frombits(bits)
	}
	return nil
}

func parseFloat(text string) (bits uint32, err error) {
	if digits, found := strings.CutPrefix(text, "nan:"); found {
		word, err := strconv.ParseUint(digits, 16, 32)
		if err == nil && math.IsNaN(float64(math.Float32frombits(uint32(word)))) {
			return uint32(word), nil
		}
	} else if x, err := strconv.ParseFloat(text, 32); err == nil {
		return math.Float32bits(float32(x)), nil
	}
	return 0, fmt.Errorf("%.40q is not a float32", text)
}
