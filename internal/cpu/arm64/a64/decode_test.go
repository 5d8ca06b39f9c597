package a64

// The encoder against two disassemblers that share nothing with it.

import (
	"bytes"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/cpu/arm64/disasm"
	"github.com/weft/weft/internal/testenv"
)

var number = regexp.MustCompile(`#0x[0-9a-f]+|#0\.0$`)

// plain evens out the spelling of spaces and numbers.
func plain(text string) string {
	text, _, _ = strings.Cut(text, "//")
	text = strings.ReplaceAll(strings.Join(strings.Fields(text), " "), ", ", ",")
	return number.ReplaceAllStringFunc(text, func(s string) string {
		n, _ := strconv.ParseUint(s[1:], 0, 64)
		return fmt.Sprint("#", n)
	})
}

func finish(t *testing.T, a *Assembler) []byte {
	t.Helper()
	code, inReach := a.Finish()
	if !inReach {
		t.Fatal("a label is out of reach")
	}
	return code
}

func byArm64asm(_ *testing.T, code []byte) (lines []string) {
	for line := range strings.Lines(disasm.Disassemble(code)) {
		_, text, _ := strings.Cut(line, "  ")
		lines = append(lines, plain(text))
	}
	return lines
}

func byObjdump(t *testing.T, code []byte) (lines []string) {
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, code, 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(testenv.Tool(t, "aarch64-linux-gnu-objdump"), "-D", "-z", "-b", "binary", "-m", "aarch64", path).Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
			lines = append(lines, plain(fields[2]))
		}
	}
	return lines
}

// eachDecoder hands the lines of each disassembler to check.
func eachDecoder(t *testing.T, code []byte, check func(t *testing.T, lines []string)) {
	t.Run("arm64asm", func(t *testing.T) { check(t, byArm64asm(t, code)) })
	t.Run("objdump", func(t *testing.T) { check(t, byObjdump(t, code)) })
}

func expect(t *testing.T, a *Assembler, want ...string) {
	t.Helper()
	eachDecoder(t, finish(t, a), func(t *testing.T, lines []string) {
		if len(lines) != len(want) {
			t.Fatalf("there are %d instructions, not %d", len(lines), len(want))
		}
		for i, line := range lines {
			if line != plain(want[i]) {
				t.Errorf("%#08x is %q, not %q", a.words[i], line, plain(want[i]))
			}
		}
	})
}

func TestForms(t *testing.T) {
	var a Assembler
	var want []string
	forms := slices.Concat(vectorForms(), laneForms(), scalarForms(), memoryForms())
	for _, r := range []registers{{21, 10, 27}, {10, 21, 4}} { // each bit of each field is seen set and clear
		name := func(n uint8) string { return fmt.Sprint(n) }
		names := strings.NewReplacer("D", name(r.d), "E", name(r.d+1), "F", name(r.d+2), "G", name(r.d+3), "N", name(r.n), "M", name(r.m))
		for _, f := range forms {
			a.Bind(a.NewLabel())
			f.emit(&a, r)
			want = append(want, names.Replace(f.text))
		}
	}
	expect(t, &a, want...)
}

// patterns returns every word that repeats a rotated run of ones.
func patterns() map[uint32]bool {
	all := map[uint32]bool{}
	for period := 2; period <= 32; period *= 2 {
		for ones := 1; ones < period; ones++ {
			var x uint32
			for at := 0; at < 32; at += period {
				x |= (1<<ones - 1) << at
			}
			for turn := range period {
				all[bits.RotateLeft32(x, turn)] = true
			}
		}
	}
	return all
}

func TestLogicalImmediates(t *testing.T) {
	var a, other Assembler
	var want []string
	all := patterns()
	for x := range all {
		a.OpImm(Eor, W, 1, 2, int32(x))
		want = append(want, fmt.Sprintf("eor w1, w2, #%d", x))
		for bit := range 32 {
			if near := x ^ 1<<bit; other.OpImm(Eor, W, 1, 2, int32(near)) != all[near] {
				t.Fatalf("%#x is wrongly taken or refused", near)
			}
		}
	}
	expect(t, &a, want...)
}

// immediates reads the numbers in an instruction's text, as 32 bits.
func immediates(line string) (numbers []uint32) {
	for _, text := range strings.Split(line, "#")[1:] {
		text, _, _ = strings.Cut(text, ",")
		if f, _ := strconv.ParseFloat(text, 32); strings.HasPrefix(line, "fmov") {
			numbers = append(numbers, math.Float32bits(float32(f)))
		} else {
			n, _ := strconv.ParseUint(text, 0, 64)
			numbers = append(numbers, uint32(n))
		}
	}
	return append(numbers, 0)
}

func sampleWords() (words []uint32) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		x, b := random.Uint32(), random.Uint32N(256)
		words = append(words, x, x>>16, x<<16, x>>8, x>>20, b, b<<8, b<<16, b<<24, b<<8|0xff, b<<16|0xffff, b*0x01010101, x<<19, 0x3e000000+b<<19)
	}
	for _, x := range append(words, 0, 1<<31, 0x0f0f0f0f) {
		words = append(words, x, ^x)
	}
	return words
}

func TestScalarConstants(t *testing.T) {
	var a Assembler
	words := sampleWords()
	for _, x := range words {
		a.MoveImm(3, int32(x))
		a.AddImm(X, 1, 2, int32(x), 3)
		a.Return()
	}
	eachDecoder(t, finish(t, &a), func(t *testing.T, lines []string) {
		const pointer = 1 << 40
		sum, moved, left := int64(pointer), uint32(0), words
		for _, line := range lines {
			switch imm := immediates(line); {
			case line == "ret":
				if moved != left[0] || sum != pointer+int64(int32(left[0])) {
					t.Errorf("%#x is moved as %#x, and added as %#x", left[0], moved, sum-pointer)
				}
				sum, left = pointer, left[1:]
			case line == "add x1,x2,w3,sxtw":
				sum += int64(int32(moved))
			case strings.HasPrefix(line, "add x1,"):
				sum += int64(imm[0]) << imm[1]
			case strings.HasPrefix(line, "sub x1,"):
				sum -= int64(imm[0]) << imm[1]
			case strings.HasPrefix(line, "mov w3,"), strings.HasPrefix(line, "orr w3,wzr,"):
				moved = imm[0]
			case strings.HasPrefix(line, "movk w3,"):
				moved = moved&^(0xffff<<imm[1]) | imm[0]<<imm[1]
			default:
				t.Fatalf("%q is unexpected", line)
			}
		}
	})
}

func TestVectorConstants(t *testing.T) {
	var a Assembler
	taken := slices.DeleteFunc(sampleWords(), func(x uint32) bool { return !a.Splat(5, int32(x)) })
	for _, f := range []float32{0, 1, -1, 0.5, 2, 3, 31, -0.125} {
		if taken = append(taken, math.Float32bits(f)); !a.Splat(5, int32(math.Float32bits(f))) {
			t.Fatalf("%g is refused", f)
		}
	}
	eachDecoder(t, finish(t, &a), func(t *testing.T, lines []string) {
		for i, line := range lines {
			imm := immediates(line)
			x := imm[0] << imm[1]
			if strings.Contains(line, "msl") {
				x |= 1<<imm[1] - 1
			} else if strings.Contains(line, ".16b") {
				x *= 0x01010101
			}
			if strings.HasPrefix(line, "mvni") {
				x = ^x
			}
			if x != taken[i] || !strings.Contains(line, " v5.") {
				t.Errorf("%#x became %q", taken[i], line)
			}
		}
	})
}

func TestPairsOnlyWhatIsSafe(t *testing.T) {
	var a Assembler
	a.Access(LoadQ, 1, 2, 16)
	a.Bind(a.NewLabel())
	a.Access(LoadQ, 3, 2, 32) // after a label
	a.Access(LoadQ, 3, 2, 48) // into the same register
	a.Access(StoreQ, 4, 2, 64)
	a.Access(StoreQ, 5, 3, 80)
	a.Access(StoreQ, 4, 3, 1024)
	a.Access(StoreQ, 5, 3, 1040)
	a.Access(LoadQ, 4, 3, 4)
	a.Access(LoadQ, 5, 3, 20)
	if len(a.words) != 9 {
		t.Errorf("some were paired:\n%s", disasm.Disassemble(finish(t, &a)))
	}
}

func TestBranches(t *testing.T) {
	var a Assembler
	back, ahead := a.NewLabel(), a.NewLabel()
	a.Return()
	a.Bind(back)
	a.Branch(back)
	a.BranchIf(If(Less), ahead)
	a.BranchIf(IfZero(X, 3), back)
	a.SkipIf(IfZero(W, 3).Not(), ahead)
	a.SkipIf(IfSet(4, 7), back)
	a.Address(17, ahead)
	a.FarAddress(23, 17, ahead)
	a.Far = true
	a.BranchIf(If(Higher), back)
	a.BranchIf(IfSet(4, 7), back)
	a.Align(32)
	a.Bind(ahead)
	expect(t, &a, "ret", "b 0x4", "b.lt 0x40", "cbz x3, 0x4", "cbnz w3, 0x40", "tbnz w4, #7, 0x4", "adr x17, 0x40",
		"adr x23, 0x1c", "mov w17, #0x24", "movk w17, #0, lsl #16", "add x23, x23, x17",
		"b.ls 0x34", "b 0x4", "tbz w4, #7, 0x3c", "b 0x4", "nop")
}

func TestReach(t *testing.T) {
	for _, c := range []struct {
		test  Test
		limit int
	}{{If(Equal), 1 << 20}, {IfZero(W, 1), 1 << 20}, {IfSet(1, 2), 1 << 15}} {
		for _, distance := range []int{c.limit - 4, c.limit} {
			for _, far := range []bool{false, true} {
				a := Assembler{Far: far}
				ahead := a.NewLabel()
				a.BranchIf(c.test, ahead)
				a.Data(make([]uint32, distance/4-len(a.words))...)
				a.Bind(ahead)
				code, inReach := a.Finish()
				if inReach != (far || distance < c.limit) || inReach && !bytes.Contains([]byte(disasm.Disassemble(code[:8])), fmt.Appendf(nil, " %#x\n", distance)) {
					t.Errorf("over %#x bytes, far %t: in reach is %t, for\n%s", distance, far, inReach, disasm.Disassemble(code[:8]))
				}
			}
		}
	}
}
