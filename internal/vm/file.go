package vm

// The effect file. Its header is the same in every version, so damage can be told
// from a version that is too new. docs/bytecode.md gives the layout.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
)

// Version is the newest format that this package reads, and the one that it writes.
const Version = 1

// The header. The magic number has a high bit and a line ending, which a transfer as text would change.
const (
	magic       = "\x89WEFTFX\n"
	checksumAt  = len(magic) // of all that follows it
	versionAt   = checksumAt + 4
	lengthAt    = versionAt + 4 // of the whole file
	headerBytes = lengthAt + 4
)

const outputFlag = 1

// The ways in which a file is refused.
var (
	ErrNotEffect = errors.New("not an effect file")
	ErrDamaged   = errors.New("the effect file is damaged")
	ErrNewer     = errors.New("the effect file needs a newer weft")
)

// IsFile reports whether data starts as an effect file does.
func IsFile(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Encode returns the file that holds the programs.
func Encode(programs []*Program) ([]byte, error) {
	if err := validateAll(programs); err != nil {
		return nil, err
	}
	w := append(fileWriter(magic), make([]byte, headerBytes-len(magic))...)
	w.count(len(programs))
	for _, p := range programs {
		w.program(p)
	}
	binary.LittleEndian.PutUint32(w[versionAt:], Version)
	binary.LittleEndian.PutUint32(w[lengthAt:], uint32(len(w)))
	binary.LittleEndian.PutUint32(w[checksumAt:], crc32.ChecksumIEEE(w[versionAt:]))
	return w, nil
}

type fileWriter []byte

func (w *fileWriter) word(x uint32) { *w = binary.LittleEndian.AppendUint32(*w, x) }
func (w *fileWriter) count(n int)   { w.word(uint32(n)) }

func (w *fileWriter) floats(xs ...float32) {
	for _, x := range xs {
		w.word(math.Float32bits(x))
	}
}

func (w *fileWriter) text(s string) {
	w.count(len(s))
	*w = append(append(*w, s...), make([]byte, -len(s)&3)...)
}

func (w *fileWriter) program(p *Program) {
	w.text(p.Name)
	w.count(len(p.Settings))
	for _, s := range p.Settings {
		w.text(s)
	}
	w.count(len(p.Attributes))
	for _, a := range p.Attributes {
		w.text(a.Name)
		if w.count(a.Width); a.Output {
			w.word(outputFlag)
		} else {
			w.word(0)
		}
	}
	w.count(len(p.Parameters))
	for _, parameter := range p.Parameters {
		w.text(parameter.Name)
		w.count(parameter.Width)
		w.floats(parameter.Default[:parameter.Width]...)
	}
	w.count(len(p.Curves))
	for _, c := range p.Curves {
		w.text(c.Name)
		w.count(c.Width)
		w.count(len(c.Keys))
		for _, key := range c.Keys {
			w.floats(key.Time)
			w.floats(key.Value[:c.Width]...)
		}
	}
	w.count(len(p.Constants))
	w.floats(p.Constants...)
	for _, code := range p.Code {
		w.count(len(code))
		for _, in := range code {
			for _, word := range in.Words() {
				w.word(word)
			}
		}
	}
}

// Decode reads and validates a file. Its error wraps [ErrNotEffect], [ErrDamaged] or [ErrNewer].
func Decode(data []byte) ([]*Program, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	r := &fileReader{data: data, at: headerBytes}
	programs := readList(r, MaxEffects, "effects", r.program)
	if r.at != len(data) {
		r.fail("%d bytes follow the last effect", len(data)-r.at)
	}
	if r.err == nil {
		r.err = validateAll(programs)
	}
	if r.err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, r.err)
	}
	return programs, nil
}

func checkHeader(data []byte) error {
	if !IsFile(data) {
		return ErrNotEffect
	}
	if len(data) < headerBytes {
		return fmt.Errorf("%w: it ends inside its header", ErrDamaged)
	}
	field := func(at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }
	switch {
	case uint64(field(lengthAt)) != uint64(len(data)):
		return fmt.Errorf("%w: it has %d bytes, and its header says %d", ErrDamaged, len(data), field(lengthAt))
	case field(checksumAt) != crc32.ChecksumIEEE(data[versionAt:]):
		return fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	case field(versionAt) > Version:
		return fmt.Errorf("%w: it has version %d, and this one reads up to %d", ErrNewer, field(versionAt), Version)
	case field(versionAt) == 0:
		return fmt.Errorf("%w: there is no version 0", ErrDamaged)
	}
	return nil
}

// fileReader gives zeros after its first error.
type fileReader struct {
	data []byte
	at   int
	err  error
}

func (r *fileReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("before byte %d: %s", r.at, fmt.Sprintf(format, args...))
	}
}

func (r *fileReader) take(n int) []byte {
	if len(r.data)-r.at < n {
		r.fail("it ends inside an effect")
	}
	if r.err != nil {
		return make([]byte, n)
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *fileReader) word() uint32   { return binary.LittleEndian.Uint32(r.take(4)) }
func (r *fileReader) float() float32 { return math.Float32frombits(r.word()) }

func (r *fileReader) count(limit int, what string) int {
	n := r.word()
	if n > uint32(limit) {
		r.fail("there are %d %s, and the most is %d", n, what, limit)
		return 0
	}
	return int(n)
}

func (r *fileReader) text() string {
	s := string(r.take(r.count(MaxSettingBytes, "bytes in a string")))
	if padding := r.take(-len(s) & 3); len(bytes.Trim(padding, "\x00")) > 0 {
		r.fail("a string is not padded with zeros")
	}
	return s
}

func (r *fileReader) value(width int) (value [MaxLanes]float32) {
	for i := range width {
		value[i] = r.float()
	}
	return value
}

func readList[T any](r *fileReader, limit int, what string, read func() T) (list []T) {
	for n := r.count(limit, what); len(list) < n && r.err == nil; {
		list = append(list, read())
	}
	return list
}

func (r *fileReader) program() *Program {
	p := &Program{Declarations: Declarations{Name: r.text()}}
	p.Settings = readList(r, MaxSettings, "settings", r.text)
	p.Attributes = readList(r, MaxAttributes, "attributes", func() Attribute {
		name, width, flags := r.text(), r.count(MaxLanes, "lanes"), r.word()
		if flags&^outputFlag != 0 {
			r.fail("an attribute has unknown flags")
		}
		return Attribute{name, width, flags == outputFlag}
	})
	p.Parameters = readList(r, MaxParameters, "parameters", func() Parameter {
		name, width := r.text(), r.count(MaxLanes, "lanes")
		return Parameter{name, width, r.value(width)}
	})
	p.Curves = readList(r, MaxCurves, "curves", func() Curve {
		name, width := r.text(), r.count(MaxLanes, "lanes")
		return Curve{name, width, readList(r, MaxKeys, "keys", func() Key { return Key{r.float(), r.value(width)} })}
	})
	p.Constants = readList(r, MaxConstants, "constants", r.float)
	for f := range p.Code {
		p.Code[f] = readList(r, MaxInstructions, "instructions", func() Instruction {
			in, err := instructionOf([4]uint32{r.word(), r.word(), r.word(), r.word()})
			if err != nil {
				r.fail("in an instruction, %v", err)
			}
			return in
		})
	}
	return p
}
