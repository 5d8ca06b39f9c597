package explain

// The text that positions refer to. It comes from the module, or else from the files
// that the module names. A module without lines has its own IR for a source.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
	"github.com/weft/weft/internal/spv"
)

const maxSourceBytes = 4 << 20

type file struct {
	number int // from 1
	name   string
	lines  []string // none, if the text cannot be had
}

// place is a line of a file. Its zero value is none.
type place struct {
	file *file
	line uint32
}

func (p place) String() string {
	if p.file == nil {
		return "(no line)"
	}
	return fmt.Sprintf("%s:%d", p.file.name, p.line)
}

// id orders places, and names one in a page.
func (p place) id() int64 {
	if p.file == nil {
		return 0
	}
	return int64(p.file.number)<<32 | int64(p.line)
}

func byPlace(a, b place) int { return cmp.Compare(a.id(), b.id()) }

// text returns the line without its indentation, if it is known.
func (p place) text() string {
	if p.file == nil || int64(p.line) > int64(len(p.file.lines)) {
		return ""
	}
	return clean(strings.TrimSpace(p.file.lines[p.line-1]), maxText)
}

type sources struct {
	files    []*file
	dir      string
	byPath   map[string]*file
	names    map[string]bool
	embedded map[string]string
	byWord   map[uint32]place // only if the module has no lines
}

func newSources(in Input) *sources {
	s := &sources{dir: filepath.Dir(in.Path), byPath: map[string]*file{}, names: map[string]bool{}, embedded: embeddedTexts(in.Code)}
	if hasLines(in.Code) {
		return s
	}
	listing := &file{number: 1, name: "ir"}
	s.files, s.byWord = []*file{listing}, map[uint32]place{}
	for i, l := range (irtext.Options{OmitOffsets: true}).Lines(in.Code) {
		if listing.lines = append(listing.lines, l.Text); l.Value != 0 {
			s.byWord[l.Func.Inst(l.Value).Offset] = place{listing, uint32(i + 1)}
		}
	}
	delete(s.byWord, 0)
	return s
}

func hasLines(m *ir.Module) bool {
	for f := range m.Funcs() {
		for v := range ir.Value(f.NumValues()) {
			if f.BlockOf(v) != 0 && m.Position(f.Inst(v).Pos).Line != 0 {
				return true
			}
		}
	}
	return false
}

// placeOf returns where an instruction came from.
func (s *sources) placeOf(f *ir.Func, v ir.Value) place {
	source := f.Inst(v).Source
	at := f.Module.Position(source.Pos)
	if s.byWord != nil || at.Line == 0 {
		return s.byWord[source.Offset]
	}
	if s.byPath[at.File] == nil {
		s.open(at.File)
	}
	return place{s.byPath[at.File], at.Line}
}

func (s *sources) open(path string) {
	f := &file{number: len(s.files) + 1, name: clean(cmp.Or(path[strings.LastIndexAny(path, `/\`)+1:], "source"), maxName)}
	if s.names[f.name] {
		f.name = clean(path, maxText)
	}
	text := s.embedded[path]
	if text == "" {
		text = s.read(path)
	}
	for line := range strings.Lines(text) {
		f.lines = append(f.lines, strings.TrimRight(line, "\r\n"))
	}
	s.files, s.byPath[path], s.names[f.name] = append(s.files, f), f, true
}

// read takes only what looks like a kernel's source: a module may name any file, and a page gets passed on.
func (s *sources) read(path string) string {
	const extensions = ".go .comp .glsl .glslh .h .hlsl .hlsli .inc .rs .slang .wgsl"
	if !slices.Contains(strings.Fields(extensions), strings.ToLower(filepath.Ext(path))) {
		return ""
	}
	for _, candidate := range []string{path, filepath.Join(s.dir, path), filepath.Join(s.dir, filepath.Base(path))} {
		if info, err := os.Stat(candidate); err == nil && info.Mode().IsRegular() && info.Size() <= maxSourceBytes {
			if text, err := os.ReadFile(candidate); err == nil {
				return string(text)
			}
		}
	}
	return ""
}

// embeddedTexts returns the text of each OpSource and DebugSource, by file name.
func embeddedTexts(m *ir.Module) map[string]string {
	pieces, name := map[string][]string{}, ""
	stringAt := func(operands []ir.Operand, i int) string {
		if i >= len(operands) || operands[i].Kind != ir.OperandConst {
			return ""
		}
		return m.Const(ir.Const(operands[i].Word)).Text
	}
	start := func(file, text string) {
		if name = file; text != "" {
			pieces[name] = []string{text}
		}
	}
	for _, in := range m.Preamble {
		if in.Opcode == spv.OpSource && len(in.Operands) > 3 {
			start(stringAt(in.Operands, 2), unpack(in.Operands[3:]))
		} else if in.Opcode == spv.OpSourceContinued {
			pieces[name] = append(pieces[name], unpack(in.Operands))
		}
	}
	for _, c := range m.DebugInfo {
		if m.Const(c).Kind != ir.ConstForeign {
			continue
		}
		switch in := m.Foreign(m.Const(c).Imm); {
		case in.Set != spv.DebugSet:
		case spv.Debug(in.Number) == spv.DebugSource:
			start(stringAt(in.Operands, 0), stringAt(in.Operands, 1))
		case spv.Debug(in.Number) == spv.DebugSourceContinued:
			pieces[name] = append(pieces[name], stringAt(in.Operands, 0))
		}
	}
	texts := map[string]string{}
	for name, parts := range pieces {
		text := strings.Join(parts, "")
		if _, rest, found := strings.Cut(text, "\n#line 1\n"); found && strings.HasPrefix(text, "// OpModuleProcessed") {
			text = rest // glslang's record of its flags, for SPIR-V 1.0
		}
		texts[name] = text
	}
	return texts
}

// unpack returns the string that some literals hold.
func unpack(words []ir.Operand) string {
	var bytes []byte
	for _, w := range words {
		bytes = binary.LittleEndian.AppendUint32(bytes, w.Word)
	}
	text, _, _ := strings.Cut(string(bytes), "\x00")
	return text
}
