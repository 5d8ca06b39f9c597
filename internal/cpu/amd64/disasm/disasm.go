// Package disasm prints x86-64 machine code, for tests and debugging.
//
// It builds on x86asm and fills three gaps there: the BMI instructions, the
// length of vzeroupper, and RIP-relative addresses after a VEX prefix.
package disasm

import (
	"bytes"
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// maxLength is the length of the longest possible instruction.
const maxLength = 15

// Disassemble returns a line for each instruction in code: its offset, then
// its text in Intel's syntax. The target of a jump or of a RIP-relative address
// is given as an offset. A byte that starts no instruction is printed as data.
func Disassemble(code []byte) string {
	var out strings.Builder
	for offset := 0; offset < len(code); {
		text, length := decode(code[offset:], offset)
		fmt.Fprintf(&out, "%04x  %s\n", offset, text)
		offset += length
	}
	return out.String()
}

func decode(code []byte, offset int) (text string, length int) {
	// x86asm can read past the end of a truncated instruction.
	var window [2 * maxLength]byte
	copy(window[:], code)
	if bytes.HasPrefix(code, []byte{0xc5, 0xf8, 0x77}) {
		return "vzeroupper", 3
	}
	text, length = decodeBMI(window[:], offset)
	if length == 0 {
		if inst, err := x86asm.Decode(window[:], 64); err == nil && inst.Op != 0 {
			text, length = format(inst, offset), inst.Len
		}
	}
	if length == 0 || length > len(code) {
		return fmt.Sprintf(".byte 0x%02x", code[0]), 1
	}
	return text, length
}

func format(inst x86asm.Inst, offset int) string {
	end := offset + inst.Len
	var comment string
	for i, arg := range inst.Args {
		switch arg := arg.(type) {
		case x86asm.Rel:
			return fmt.Sprintf("%s %#x", strings.ToLower(inst.Op.String()), end+int(arg))
		case x86asm.Mem:
			// Any other address without a base has a SIB byte, and so a scale.
			if arg.Base == x86asm.RIP || inst.Prefix[0].IsVEX() && arg.Base == 0 && arg.Scale == 0 {
				arg.Base, arg.Disp = x86asm.RIP, int64(int32(arg.Disp))
				comment = fmt.Sprintf("  ; %#x", end+int(arg.Disp))
				inst.Args[i] = arg
			}
		}
	}
	return x86asm.IntelSyntax(inst, 0, nil) + comment
}

// decodeBMI decodes andn, blsr and the shifts, or returns a length of 0. It has
// x86asm decode a move with the same ModRM operands.
func decodeBMI(code []byte, offset int) (text string, length int) {
	const headLength = 4 // the VEX prefix and the opcode
	const vex3, map0F38, vexL = 0xc4, 2, 0x04
	if code[0] != vex3 || code[1]&0x1f != map0F38 || code[2]&vexL != 0 {
		return "", 0
	}
	wide, prefix, opcode := code[2]>>7, code[2]&3, code[3]
	rex := 0x40 | wide<<3 | ^code[1]>>5
	move, err := x86asm.Decode(append([]byte{rex, 0x8b}, code[headLength:]...), 64)
	if err != nil {
		return "", 0
	}
	move.Len += headLength - 2
	operands, comment, _ := strings.Cut(strings.TrimPrefix(format(move, offset), "mov "), "  ")
	reg, rm, _ := strings.Cut(operands, ", ")
	third := generalRegister(^code[2]>>3&15, wide != 0)
	switch {
	case opcode == 0xf2 && prefix == 0:
		text = fmt.Sprintf("andn %s, %s, %s", reg, third, rm)
	case opcode == 0xf3 && prefix == 0 && code[headLength]>>3&7 == 1:
		text = fmt.Sprintf("blsr %s, %s", third, rm)
	case opcode == 0xf7 && prefix != 0:
		text = fmt.Sprintf("%s %s, %s, %s", [...]string{1: "shlx", 2: "sarx", 3: "shrx"}[prefix], reg, rm, third)
	default:
		return "", 0
	}
	return strings.TrimSpace(text + "  " + comment), move.Len
}

func generalRegister(number byte, wide bool) string {
	switch {
	case wide:
		return strings.ToLower((x86asm.RAX + x86asm.Reg(number)).String())
	case number >= 8:
		return fmt.Sprintf("r%dd", number)
	}
	return strings.ToLower((x86asm.EAX + x86asm.Reg(number)).String())
}
