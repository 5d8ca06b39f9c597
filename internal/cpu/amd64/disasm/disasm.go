// Package disasm prints x86-64 machine code, for tests and debugging.
//
// It builds on x86asm and fills two gaps there: the length of vzeroupper, and
// RIP-relative addresses after a VEX prefix.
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
	if bytes.HasPrefix(code, []byte{0xc5, 0xf8, 0x77}) {
		return "vzeroupper", 3
	}
	// x86asm accepts some instructions that are cut short. With padding, their
	// length gives them away.
	var window [maxLength]byte
	copy(window[:], code)
	inst, err := x86asm.Decode(window[:], 64)
	if err != nil || inst.Op == 0 || inst.Len > len(code) {
		return fmt.Sprintf(".byte 0x%02x", code[0]), 1
	}
	return format(inst, offset), inst.Len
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
