package spirv

// Telling what a file is that was given in place of a module.

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/spv"
)

// FileKind is what a file seems to be, in words that can follow "it looks like".
type FileKind string

// The kinds that can be made into a module. There are others.
const (
	Binary      FileKind = "SPIR-V"
	Assembly    FileKind = "SPIR-V assembly, which spirv-as assembles"
	ComputeGLSL FileKind = "a compute shader in GLSL, which glslang compiles"
)

// Identify goes by a file's contents. It returns "" for one that it does not know.
func Identify(data []byte) FileKind {
	if len(data) >= 4 {
		if magic := binary.LittleEndian.Uint32(data); magic == spv.Magic || bits.ReverseBytes32(magic) == spv.Magic {
			return Binary
		}
	}
	starts := func(text string) bool { return bytes.HasPrefix(data, []byte(text)) }
	has := func(text string) bool { return bytes.Contains(data, []byte(text)) }
	switch {
	case starts("DXBC"):
		return "a compiled Direct3D shader: give dxc the flag -spirv"
	case starts("\x1f\x8b"), starts("PK\x03\x04"), starts("\x28\xb5\x2f\xfd"):
		return "a compressed file: unpack it first"
	case starts("\x89PNG"), starts("\x93NUMPY"):
		return "data for a buffer"
	case starts("\xff\xfe"), starts("\xfe\xff"):
		return "text in UTF-16, as PowerShell's > writes it: have the tool write the file itself"
	case has("\x00"), !utf8.Valid(data) && !has("#version"): // comments may be in any encoding
		return ""
	}
	return identifyText(string(data))
}

func identifyText(text string) FileKind {
	has := func(part string) bool { return strings.Contains(text, part) }
	switch {
	case strings.HasPrefix(text, "version https://git-lfs"):
		return "a Git LFS pointer: run git lfs pull"
	case has("#!amber"), has("[compute shader"):
		return "an Amber script, which weft test runs"
	case has("OpCapability") && !has("#version"), strings.HasPrefix(text, "; SPIR-V"):
		return Assembly
	case has("0x07230203"):
		return "a module that was written out as numbers for a C header"
	case has("package ") && has("func "):
		return "Go source, which is read only from a file whose name ends in .go"
	case has("@compute"):
		return "WGSL, which naga or tint compiles"
	case has("numthreads"):
		return "HLSL or Slang, which dxc -spirv or slangc compiles"
	case has("#version") && has("local_size"):
		return ComputeGLSL
	case has("#version"), has("void main"):
		return "GLSL or other shader source, which glslang compiles"
	}
	return ""
}
