package irtext

import (
	"strings"

	"github.com/weft/weft/internal/ir"
)

// Line is a line of a module's text, and what it stands for.
type Line struct {
	Text  string
	Func  *ir.Func // nil outside functions
	Block ir.Block // of a label or an instruction
	Value ir.Value // of an instruction
}

// Print returns the text of a module, without what the options leave out.
func (o Options) Print(m *ir.Module) string {
	var text strings.Builder
	for _, line := range o.Lines(m) {
		text.WriteString(line.Text)
		text.WriteByte('\n')
	}
	return text.String()
}
