// Package disasm prints arm64 machine code, for tests and debugging.
//
// It builds on arm64asm, which knows Armv8.0, and adds the later instructions that
// the back end uses: atomics and dot products.
package disasm

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// Disassemble returns a line for each instruction in code: its offset, then its
// text in GNU's syntax. The target of a branch is given as an offset. A word
// that is no instruction is printed as data.
func Disassemble(code []byte) string {
	var out strings.Builder
	offset := 0
	for ; offset+4 <= len(code); offset += 4 {
		fmt.Fprintf(&out, "%04x  %s\n", offset, decode(code[offset:], offset))
	}
	for ; offset < len(code); offset++ {
		fmt.Fprintf(&out, "%04x  .byte 0x%02x\n", offset, code[offset])
	}
	return out.String()
}

func decode(code []byte, offset int) string {
	word := binary.LittleEndian.Uint32(code)
	if text := decodeLater(word); text != "" {
		return text
	}
	inst, err := arm64asm.Decode(code)
	if err != nil {
		return fmt.Sprintf(".word 0x%08x", word)
	}
	text := strings.TrimSpace(arm64asm.GNUSyntax(inst))
	for _, arg := range inst.Args {
		if distance, relative := arg.(arm64asm.PCRel); relative {
			return fmt.Sprintf("%s %#x", text[:strings.LastIndexByte(text, ' ')], offset+int(distance))
		}
	}
	return text
}

var atomics = [...]string{"ldadd", "ldclr", "ldeor", "ldset", "ldsmax", "ldsmin", "ldumax", "ldumin", "swp"}

func decodeLater(word uint32) string {
	d, n, m := word&31, word>>5&31, word>>16&31
	atomic := func(name string) string {
		suffix, kind := [...]string{"b", "h", "", ""}[word>>30], "wwwx"[word>>30]
		return fmt.Sprintf("%sal%s %c%d, %c%d, [x%d]", name, suffix, kind, m, kind, d, n)
	}
	switch which := int(word >> 12 & 15); {
	case word&0xdfe0fc00 == 0x4e809400:
		return fmt.Sprintf("%cdot v%d.4s, v%d.16b, v%d.16b", "su"[word>>29&1], d, n, m)
	case word&0x3fe0fc00 == 0x08e0fc00:
		return atomic("cas")
	case word&0x3fe00c00 == 0x38e00000 && which < len(atomics):
		return atomic(atomics[which])
	}
	return ""
}
