// The encoder against two disassemblers that share nothing with it.

package x86

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"

	"github.com/weft/weft/internal/testenv"
)

func newListing() *listing {
	l := &listing{}
	l.behind, l.far = l.NewLabel(), l.NewLabel()
	l.Bind(l.behind)
	return l
}

func (l *listing) check(t *testing.T) {
	end := l.Len()
	l.Data(make([]byte, farOffset-end))
	l.Bind(l.far)
	code := l.Finish()[:end]
	t.Run("x86asm", func(t *testing.T) {
		l.compare(t, code, func(i int) string {
			s := l.samples[i]
			return decodeWithX86asm(code[s.start:s.end], s)
		})
	})
	t.Run("objdump", func(t *testing.T) {
		lines := decodeWithObjdump(t, code)
		l.compare(t, code, func(i int) string { return objdumpText(lines[l.samples[i].start], l.samples[i]) })
		if len(lines) != len(l.samples) {
			t.Errorf("%d instructions were decoded, want %d", len(lines), len(l.samples))
		}
	})
}

// compare reports the first mismatch for each op.
func (l *listing) compare(t *testing.T, code []byte, decode func(sample int) string) {
	var reported [numOps]bool
	for i, s := range l.samples {
		if got := decode(i); got != s.want && !reported[s.op] {
			t.Errorf("% x is %q, want %q", code[s.start:s.end], got, s.want)
			reported[s.op] = true
		}
	}
}

func TestEveryOp(t *testing.T) {
	l := newListing()
	l.registerInOpcode()
	for op := Op(1); op < numOps; op++ {
		l.everyForm(op)
		if !slices.ContainsFunc(l.samples, func(s sample) bool { return s.op == op }) {
			t.Errorf("op %d, %v, is not tested", op, op)
		}
	}
	l.check(t)
}

func TestAllAddresses(t *testing.T) {
	l := newListing()
	regs := []Reg{NoReg}
	for r := RAX; r <= R15; r++ {
		regs = append(regs, r)
	}
	for _, base := range regs {
		for _, index := range regs {
			for i, disp := range displacements {
				if index == RSP || base == NoReg && index == NoReg {
					continue
				}
				rm := M(Mem{Base: base, Index: index, Scale: scales[i%5], Disp: disp})
				l.twoOperandForms(Mov, S32, operands{reg: RCX, second: RCX, rm: rm})
				l.vectorForms(Vaddps, S256, operands{reg: Y1, second: Y2, rm: rm})
			}
		}
	}
	l.check(t)
}

func TestAllRegisters(t *testing.T) {
	l := newListing()
	for i := range 16 * 16 * 16 {
		a, b, c := Reg(i&15), Reg(i>>4&15), Reg(i>>8)
		l.vectorForms(Vaddps, S256, operands{reg: Y0 + a, second: Y0 + c, rm: R(Y0 + b)})
		if c == 0 {
			l.vectorForms(Vmovaps, S256, operands{reg: Y0 + a, second: Y0, rm: R(Y0 + b)})
			l.twoOperandForms(Movzx8, S32, operands{reg: RAX + a, second: RAX, rm: R(RAX + b)})
		}
	}
	l.check(t)
}

func TestJumps(t *testing.T) {
	l := newListing()
	for _, target := range []Label{l.behind, l.far, l.behind} { // near, forward, and far behind
		where := "0x0"
		if target == l.far {
			where = fmt.Sprintf("%#x", farOffset)
		}
		for c := Overflow; c <= Greater; c++ {
			l.Jcc(c, target)
			l.expect(jmp, "j"+conditionNames[c], where)
		}
		l.Jmp(target)
		l.expect(jmp, "jmp", where)
	}
	l.JmpIndirect(R(R11))
	l.expect(jmp, "jmp", "r11")
	l.Ret()
	l.expect(jmp, "ret")
	l.check(t)
}

func TestPredicates(t *testing.T) {
	for predicate, name := range map[uint8]string{
		CmpEqual: "eq", CmpLess: "lt_oq", CmpLessEqual: "le_oq", CmpGreater: "gt_oq", CmpGreaterEqual: "ge_oq",
		CmpNotEqual: "neq", CmpNotLess: "nlt_uq", CmpNotLessEqual: "nle_uq", CmpNotGreater: "ngt_uq", CmpNotGreaterEqual: "nge_uq",
		CmpOrdered: "ord", CmpUnordered: "unord", CmpEqualUnordered: "eq_uq", CmpLessOrGreater: "neq_oq",
	} {
		var a Assembler
		a.VecImm(Vcmpps, S256, Y0, Y1, R(Y2), predicate)
		if got, want := decodeWithObjdump(t, a.Finish())[0], "vcmp"+name+"ps ymm0,ymm1,ymm2"; got != want {
			t.Errorf("predicate %#x is %q, want %q", predicate, got, want)
		}
	}
}

func isVector(op Op) bool { return rows[op].sizes&vectorSizes != 0 }

func decodeWithX86asm(code []byte, s sample) string {
	inst, err := x86asm.Decode(code, 64)
	if err != nil || inst.Len != len(code) {
		return fmt.Sprintf("%d bytes long, error %v", inst.Len, err)
	}
	var args []string
	for _, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			args = append(args, x86asmRegister(arg))
		case x86asm.Imm:
			args = append(args, immediateText(int64(arg), max(inst.DataSize, 8)))
		case x86asm.Rel:
			args = append(args, fmt.Sprintf("%#x", s.end+int(arg)))
		case x86asm.Mem:
			text := addressText(x86asmRegister(arg.Base), x86asmRegister(arg.Index), arg.Scale, int32(arg.Disp))
			// After a VEX prefix x86asm shows RIP only by the lack of a SIB byte.
			if arg.Base == x86asm.RIP || arg.Base == 0 && arg.Scale == 0 {
				text = fmt.Sprintf("[@%#x]", s.end+int(int32(arg.Disp)))
			}
			if !isVector(s.op) {
				text = widthNames[8*inst.MemBytes] + text
			}
			args = append(args, text)
		}
	}
	name := strings.ToLower(inst.Op.String())
	if inst.Prefix[0]&0xff == x86asm.PrefixLOCK {
		name = "lock " + name
	}
	return strings.TrimSpace(name + " " + strings.Join(args, ","))
}

func x86asmRegister(r x86asm.Reg) string {
	name := strings.ToLower(r.String())
	switch {
	case r == 0:
		return ""
	case x86asm.SPB <= r && r <= x86asm.DIB:
		return name[:2] + "l"
	case x86asm.R8L <= r && r <= x86asm.R15L:
		return strings.TrimSuffix(name, "l") + "d"
	case name[0] == 'x', name[0] == 'y':
		return name[:1] + "mm" + name[1:]
	}
	return name
}

// decodeWithObjdump returns the text of the instruction at each offset.
func decodeWithObjdump(t *testing.T, code []byte) map[int]string {
	objdump := testenv.Tool(t, "objdump")
	if help, err := exec.Command(objdump, "--help").Output(); err != nil || !strings.Contains(string(help), "i386:x86-64") {
		testenv.Missing(t, objdump+" is not a GNU objdump that knows x86-64: install GNU binutils for that target")
	}
	file := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(objdump, "-D", "-z", "-b", "binary", "-m", "i386:x86-64", "-M", "intel", "--no-show-raw-insn", file).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := map[int]string{}
	for line := range strings.Lines(string(out)) {
		var offset int
		if head, text, ok := strings.Cut(line, ":\t"); ok {
			if _, err := fmt.Sscanf(head, "%x", &offset); err != nil {
				t.Fatalf("%q: %v", line, err)
			}
			lines[offset] = strings.Join(strings.Fields(text), " ")
		}
	}
	return lines
}

var (
	objdumpSpelling = strings.NewReplacer("+0x0]", "]", "movabs", "mov", "ds:0x1234", "[0x1234]")
	ripAddress      = regexp.MustCompile(`\[rip.*\](.*) # (.*)`)
	memoryWidth     = regexp.MustCompile(`[A-Z]+ PTR `)
)

func objdumpText(text string, s sample) string {
	text = objdumpSpelling.Replace(text)
	if strings.Contains(text, "rip") {
		text = ripAddress.ReplaceAllString(text, "[@$2]$1")
	}
	if isVector(s.op) || s.op == Prefetcht0 {
		text = memoryWidth.ReplaceAllString(text, "")
	}
	return text
}
