package program

// A program as a test file.

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

// File returns the program in the form of package irtest, after a description.
func (p *Program) File(description string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nexpect: unchanged\n-- input --\n%s-- run --\n", description, irtext.Print(p.Module))
	key, grid := "groups", p.Dispatch.Groups
	if p.Dialect == Go {
		key, grid = "size", p.Dispatch.Size
	}
	fmt.Fprintf(&text, "%s: %d %d %d\n", key, grid[0], grid[1], grid[2])
	if push := p.Dispatch.Push; len(push) > 0 {
		fmt.Fprintf(&text, "push:%s\n", (&Buffer{Data: push, stride: 4, fields: []Field{{0, ir.U32}}}).numbers())
	}
	for i, b := range p.Buffers {
		switch {
		case b.SameAs != i:
			fmt.Fprintf(&text, "alias %d: %d\n", i, b.SameAs)
		case len(b.Data) > 0:
			fmt.Fprintf(&text, "buffer %d:%s\n", i, b.numbers())
		}
		if b.Appended > 0 {
			fmt.Fprintf(&text, "holds %d: %d\n", i, b.Appended)
		}
	}
	return text.String()
}

// numbers lists the data with its types, so that a test knows where NaNs may differ.
func (b *Buffer) numbers() string {
	var text strings.Builder
	last, end := ir.Void, 0
	add := func(t ir.Type) {
		if t != last {
			fmt.Fprintf(&text, " %s", (&ir.Module{}).TypeName(t))
		}
		fmt.Fprintf(&text, " %s", irtext.FormatScalar(t, read(b.Data[end:], t)))
		last, end = t, end+int(t.Bits()/8)
	}
	b.eachField(len(b.Data), func(at int, t ir.Type) {
		for end < at {
			add(ir.U8)
		}
		add(t)
	})
	for end < len(b.Data) {
		add(ir.U8)
	}
	return text.String()
}
