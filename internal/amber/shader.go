package amber

// A script's shaders, made into SPIR-V.

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/glslang"
	"github.com/weft/weft/internal/spirvas"
)

// language is in the order of AmberScript's keywords.
type language uint8

const (
	glsl language = iota
	hlsl
	assembly
	hexadecimal
	binary
	openCL
)

type shader struct {
	name     string
	language language
	target   string // such as spv1.3 or vulkan1.1; or ""
	source   string
}

func (s *shader) load(r *runner, entry string) (*weft.Module, error) {
	code, err := s.spirv(r, entry)
	if err != nil {
		return nil, err
	}
	return weft.Load(code)
}

func (s *shader) spirv(r *runner, entry string) ([]byte, error) {
	target := s.target
	if target == "" && r.script.spirv14 {
		target = "spv1.4"
	}
	switch s.language {
	case glsl:
		return glslang.CompileWith(r.ctx, "shader.comp", s.source, glslangTarget(target)...)
	case hlsl:
		return glslang.CompileWith(r.ctx, "shader.comp", s.source, append(glslangTarget(target), "-D", "-e", entry)...)
	case assembly:
		return spirvas.Assemble(r.ctx, s.source, cmp.Or(target, spirvas.VersionIn(s.source), "spv1.3"))
	case hexadecimal:
		return decodeHex(s.source)
	default:
		return []byte(s.source), nil
	}
}

func glslangTarget(target string) []string {
	if version, isSPIRV := strings.CutPrefix(target, "spv"); isSPIRV {
		vulkan := map[string]string{"1.0": "1.0", "1.5": "1.2", "1.6": "1.3"}[version]
		return []string{"--target-env", "vulkan" + cmp.Or(vulkan, "1.1"), "--target-env", "spirv" + version}
	}
	if vulkan, spirv, both := strings.Cut(target, "spv"); both {
		return []string{"--target-env", vulkan, "--target-env", "spirv" + spirv}
	}
	return []string{"--target-env", cmp.Or(target, "vulkan1.1")}
}

// decodeHex reads a byte from each word.
func decodeHex(text string) (code []byte, err error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		b, err := strconv.ParseUint(strings.TrimPrefix(word, "0x"), 16, 8)
		if err != nil {
			return nil, fmt.Errorf("%q is not a byte in hexadecimal", word)
		}
		code = append(code, byte(b))
	}
	return code, nil
}
