package vm

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const laneLetters = "xyzw"

// runPrefixes start the operands that name a run of words.
var runPrefixes = [...]string{Slots: "r", Constants: "c", Draws: "d"}

// Disassemble lists valid programs. [Assemble] makes the same ones of the listing, to the bit.
func Disassemble(programs []*Program) []byte {
	var out bytes.Buffer
	for i, p := range programs {
		if i > 0 {
			out.WriteByte('\n')
		}
		instructions, slots := p.Size()
		fmt.Fprintf(&out, "effect %s ; %d instructions, %d slots\n", p.Name, instructions, slots)
		p.listDeclarations(&out)
		for f, code := range p.Code {
			fmt.Fprintf(&out, "\n%s: ; %d instructions, %d slots\n", Function(f), len(code), code.Slots())
			for _, in := range code {
				fmt.Fprintf(&out, "\t%s\n", p.format(in))
			}
		}
	}
	return out.Bytes()
}

func (p *Program) listDeclarations(out *bytes.Buffer) {
	for _, s := range p.Settings {
		fmt.Fprintf(out, "setting %s\n", s)
	}
	for _, a := range p.Attributes {
		if fmt.Fprintf(out, "attribute %s %d", a.Name, a.Width); a.Output {
			out.WriteString(" output")
		}
		out.WriteByte('\n')
	}
	for _, parameter := range p.Parameters {
		fmt.Fprintf(out, "parameter %s %s\n", parameter.Name, formatFloats(parameter.Default[:parameter.Width]))
	}
	for _, c := range p.Curves {
		fmt.Fprintf(out, "curve %s %d\n", c.Name, c.Width)
		for _, key := range c.Keys {
			fmt.Fprintf(out, "\tkey %s %s\n", formatFloat(math.Float32bits(key.Time)), formatFloats(key.Value[:c.Width]))
		}
	}
	for at := 0; at < len(p.Constants); at += MaxLanes {
		fmt.Fprintf(out, "constants %s ; c%d\n", formatFloats(p.Constants[at:min(at+MaxLanes, len(p.Constants))]), at)
	}
}

func (p *Program) format(in Instruction) string {
	name, operands := in.Op.String(), []string{}
	if in.Width > 1 {
		name += "." + strconv.Itoa(int(in.Width))
	}
	if in.Results() > 0 {
		operands = append(operands, runPrefixes[Slots]+strconv.Itoa(int(in.Dest)))
	}
	for i, space := range in.Op.Info().Sources {
		operands = append(operands, p.formatOperand(in.Sources[i], space, in.SourceWidth(i)))
	}
	return strings.TrimSpace(fmt.Sprintf("%-11s %s", name, strings.Join(operands, ", ")))
}

func (p *Program) formatOperand(o Operand, space Space, width int) string {
	if o.Literal {
		return formatFloat(o.Bits)
	}
	name, lanes := p.item(space, int(o.Index))
	if !space.isNamed() {
		name, lanes = runPrefixes[space]+strconv.Itoa(int(o.Index)), width
	}
	swizzle := ""
	for i := range width {
		swizzle += string(laneLetters[o.Swizzle.Lane(i)])
	}
	if swizzle == laneLetters[:lanes] && !strings.Contains(name, ".") {
		return name
	}
	return name + "." + swizzle
}

func formatFloats(xs []float32) string {
	words := make([]string, len(xs))
	for i, x := range xs {
		words[i] = formatFloat(math.Float32bits(x))
	}
	return strings.Join(words, " ")
}

func formatFloat(bits uint32) string {
	x := float64(math.Float32frombits(bits))
	if math.IsNaN(x) {
		return fmt.Sprintf("nan:%08x", bits)
	}
	return strings.ToLower(strconv.FormatFloat(x, 'g', -1, 32))
}
