package mir

import (
	"fmt"
	"strings"
)

// String lists the function, for tests and for debugging.
func (f *Func) String() string {
	var w strings.Builder
	for _, b := range f.Order {
		info := f.blocks[b]
		fmt.Fprintf(&w, "b%d: from %v", b, info.Preds)
		if info.Cold {
			w.WriteString(" cold")
		}
		for _, list := range [...][]Value{info.Phis, info.Insts, {info.Term}} {
			for _, v := range list {
				w.WriteString("\n\t" + f.Describe(v))
			}
		}
		fmt.Fprintf(&w, " to %v\n", info.Succs)
	}
	return w.String()
}

// Describe gives one instruction as text.
func (f *Func) Describe(v Value) string {
	in, text := f.Inst(v), f.Info(v).Name
	if in.Class != NoResult {
		text = f.name(v) + " = " + text
	}
	if in.Op == Test || in.Op == Choose || in.Op == Guard || in.Op == Pause || in.Op == Branch {
		text += "." + in.Cond.String()
	}
	for _, a := range f.Args(v) {
		text += " " + f.name(f.Resolve(a))
	}
	if in.Imm != 0 || in.Aux != 0 {
		text += fmt.Sprintf(" [%d %d]", in.Imm, in.Aux)
	}
	return text
}

func (f *Func) name(v Value) string {
	switch in := f.Inst(v); {
	case in.Op == Const:
		return fmt.Sprint(in.Imm)
	case in.Op == VConst:
		return fmt.Sprintf("%x", f.Vectors[in.Imm])
	case in.Op.IsPinned():
		return f.Info(v).Name
	case in.Op.IsFloating():
		return fmt.Sprintf("context[%d]", in.Imm)
	case in.Class == Scalar:
		return fmt.Sprintf("s%d", v)
	case in.Class == Mask:
		return fmt.Sprintf("m%d", v)
	}
	return fmt.Sprintf("v%d", v)
}
