// Package stored is the form in which a generated launcher carries its kernel.
// Users commit launchers, so every later release has to open what any release
// wrote: nothing here may depend on the IR's text or numbering, and a change of
// meaning needs a new version.
//
// # Version 1
//
// A stored kernel is text: standard base64, with line breaks anywhere. Its bytes are:
//
//	"weft"        the magic number
//	version       4 bytes, little-endian
//	checksum      4 bytes, little-endian: the IEEE CRC-32 of all that follows
//	description   see description.go
//	code          the words of a SPIR-V module, each as a number
//
// The first two stay as they are in every version. A number is an unsigned LEB128
// varint, and a string is its length in bytes, then UTF-8.
//
// The code is SPIR-V 1.4 with one entry point and the interface that package
// gokernel describes, less the variables that it does not use. It is inlined and
// promoted, in exact math, and has OpLine.
// It is not for Vulkan, and differs from the specification in these ways:
//
//   - What SPIR-V leaves undefined has the one answer that weft gives everywhere.
//   - Buffers have Go's layout, and no type, image, atomic, dot product or subgroup operation needs a capability.
//   - A branch may go to the merge or the continue block of any construct around
//     it, and an OpSelectionMerge may precede an OpBranch. So no flags are needed,
//     and the machine code is what the source would have given.
//   - It uses the extended instructions in extended.go and tables.go.
//   - Unless it has a barrier or a subgroup operation or uses shared memory, it runs exactly
//     the invocations of a launch, not whole workgroups.
package stored

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"strings"

	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/opt"
	"github.com/weft/weft/internal/spirv"
)

const (
	magic        = "weft"
	version      = 1
	headerBytes  = 12
	spirvVersion = 0x10400 // the first that can choose between two structs
	lineLength   = 100
)

// Encode returns the stored form of one kernel of a module, which it does not change.
func Encode(m *gokernel.Module, kernel int) (string, error) {
	code := m.Code.Clone()
	code.EntryPoints = code.EntryPoints[kernel : kernel+1]
	entry := code.EntryPoints[0]
	wholeGroups := code.RunsWholeGroups(entry)
	if err := opt.Run(code, opt.Legalize, opt.Options{Target: opt.TargetCPU}); err != nil {
		return "", err
	}
	if wholeGroups && !code.RunsWholeGroups(entry) { // what said so was dead code
		gokernel.Barrier(&ir.Builder{Func: code.Func(entry.Func), At: ir.Entry})
	}
	code.Version = spirvVersion
	splitTables(code.Func(entry.Func))
	toExtended(code)
	words, err := spirv.WriteLoose(code)
	if err != nil {
		return "", err
	}
	body := appendKernel(nil, m.Kernels[kernel])
	for ; len(words) > 0; words = words[4:] {
		body = binary.AppendUvarint(body, uint64(binary.LittleEndian.Uint32(words)))
	}
	return seal(version, body), nil
}

// seal puts the header before a body, and makes lines of text of both.
func seal(version uint32, body []byte) string {
	data := binary.LittleEndian.AppendUint32([]byte(magic), version)
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(body))
	var lines strings.Builder
	for text := base64.StdEncoding.EncodeToString(append(data, body...)); text != ""; {
		n := min(len(text), lineLength)
		lines.WriteString(text[:n] + "\n")
		text = text[n:]
	}
	return lines.String()
}

// Decode opens a stored kernel, as a verified module of one kernel.
func Decode(text string) (*gokernel.Module, error) {
	body, err := unseal(text)
	if err != nil {
		return nil, err
	}
	m, err := decodeBody(body)
	if err != nil {
		return nil, damaged(err)
	}
	return m, nil
}

func damaged(why error) error {
	return fmt.Errorf("the stored kernel is damaged, so run weft gen again: %w", why)
}

func unseal(text string) (body []byte, err error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, damaged(err)
	}
	if len(data) < headerBytes || string(data[:len(magic)]) != magic {
		return nil, damaged(errors.New("it lacks its header"))
	}
	switch found := binary.LittleEndian.Uint32(data[4:]); {
	case found > version:
		return nil, fmt.Errorf("the stored kernel has version %d, and this release of weft reads up to %d: "+
			"update the module's dependency on weft, or run this release's weft gen", found, version)
	case found == 0:
		return nil, damaged(errors.New("its version is 0"))
	case binary.LittleEndian.Uint32(data[8:]) != crc32.ChecksumIEEE(data[headerBytes:]):
		return nil, damaged(errors.New("its checksum is wrong"))
	}
	return data[headerBytes:], nil
}

func decodeBody(body []byte) (*gokernel.Module, error) {
	r := reader{rest: body}
	kernel := r.kernel()
	words := make([]byte, 0, 3*len(r.rest))
	for len(r.rest) > 0 {
		words = binary.LittleEndian.AppendUint32(words, uint32(r.number(math.MaxUint32)))
	}
	if r.err != nil {
		return nil, r.err
	}
	code, err := spirv.Read(words)
	if err != nil {
		return nil, err
	}
	if len(code.EntryPoints) != 1 {
		return nil, fmt.Errorf("it has %d entry points", len(code.EntryPoints))
	}
	if size, _ := code.LocalSize(code.EntryPoints[0]); size != kernel.Size {
		return nil, errors.New("it has two workgroup sizes")
	}
	code.EntryPoints[0].Exact = true
	if err := fromExtended(code); err != nil {
		return nil, err
	}
	return &gokernel.Module{Code: code, Kernels: []*gokernel.Kernel{kernel}}, ir.Verify(code)
}
