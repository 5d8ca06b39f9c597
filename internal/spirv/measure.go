package spirv

// Looking at a module's words without reading it.

import (
	"bytes"

	"github.com/weft/weft/internal/spv"
)

// Version returns the version in a module's header, in the form 0x10300, or 0 if it has no header.
func Version(data []byte) uint32 {
	words, _, err := decodeWords(data[:min(len(data), 4*headerWords)], nil)
	if err != nil {
		return 0
	}
	return words[1]
}

// CountInstructions counts the instructions in function bodies, less labels, lines
// and debug information. It stops at the first that is malformed.
func CountInstructions(data []byte) (count int) {
	words, text, err := decodeWords(data, nil)
	if err != nil {
		return 0
	}
	inBody, debugSets := false, map[id]bool{}
	for at, length := headerWords, 0; at < len(words); at += length {
		if length = int(words[at] >> 16); length == 0 || at+length > len(words) {
			break
		}
		switch op := spv.Op(words[at]); {
		case op == spv.OpExtInstImport && length > 2:
			debugSets[words[at+1]] = bytes.Contains(text[4*(at+2):4*(at+length)], []byte("DebugInfo"))
		case op == spv.OpFunction, op == spv.OpFunctionEnd:
			inBody = op == spv.OpFunction
		case op == spv.OpLabel, op == spv.OpLine, op == spv.OpNoLine:
		case op == spv.OpExtInst && length > 3 && debugSets[words[at+3]]:
		case inBody:
			count++
		}
	}
	return count
}
