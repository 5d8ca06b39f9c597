package spirv

// The first look at a module: its header, the bounds of its instructions, and
// where each id is defined. Later steps can then visit instructions in any order.

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/spv"
)

const (
	headerWords = 5
	version1_0  = 0x10000
	version1_4  = 0x10400
	version1_6  = 0x10600
)

// The limits of a module.
const (
	MaxBytes = 32 << 20
	// MaxBound is four times what the specification has every consumer take.
	MaxBound = 1 << 24
)

// ErrTooLarge refuses a file of more than [MaxBytes].
var ErrTooLarge = errors.New("the file is larger than 32 MiB, which is the most for a module")

// id is SPIR-V's name for a result.
type id = uint32

// role is what an id has turned out to name.
type role uint8

const (
	roleUnread role = iota // its definition has not been read yet
	roleType
	roleSignature // a function type, which the IR does not have
	roleConst
	roleGlobal
	roleFunc
	roleValue
	roleLabel
	roleSet // of extended instructions
	roleGroup
)

var roleNames = [...]string{"", "a type", "a function type", "a constant", "a variable", "a function",
	"a value", "a label", "an instruction set", "a decoration group"}

// definition is what is known of one id.
type definition struct {
	id     id
	at     uint32 // the offset of its instruction
	handle uint32 // in the IR, by its role
	links  uint32 // the first of its names and decorations, in reader.links
	role   role
	depth  uint8 // of a type: how deeply others nest in it
}

// decodeWords checks the magic number, and returns the words and their little-endian bytes.
// The words are in room if they fit.
func decodeWords(data []byte, room []uint32) ([]uint32, []byte, error) {
	if len(data) == 0 {
		return nil, nil, errors.New("not SPIR-V: the file is empty")
	}
	switch kind := Identify(data); {
	case kind == "":
		return nil, nil, errors.New("not SPIR-V: it does not begin with the magic number 0x07230203")
	case kind != Binary:
		return nil, nil, fmt.Errorf("not SPIR-V: it looks like %s", kind)
	case len(data) > MaxBytes:
		return nil, nil, ErrTooLarge
	case len(data)%4 != 0 || len(data) < 4*headerWords:
		return nil, nil, fmt.Errorf("word %d: the module is truncated after %d bytes", len(data)/4, len(data))
	case binary.LittleEndian.Uint32(data) != spv.Magic:
		data = slices.Clone(data)
		for word := range slices.Chunk(data, 4) {
			slices.Reverse(word)
		}
	}
	words := scratch.Zeroed(room, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words, data, nil
}

// scan checks that the instructions tile the module, and lists the definitions.
func (r *reader) scan() {
	if version := r.words[1]; version&0xff0000ff != 0 || version < version1_0 {
		failModule(1, "%#x is no version of SPIR-V", version)
	} else if version > version1_6 {
		panic(abort{&UnknownError{1, fmt.Sprintf("SPIR-V %d.%d", version>>16, version>>8&0xff)}})
	}
	if bound := r.words[3]; bound > MaxBound {
		failModule(3, "the bound of the module's ids is %d, and %d is the most: spirv-opt --compact-ids lowers it", bound, MaxBound)
	}
	var firstUnknown uint32
	r.defs = slices.Grow(r.defs, len(r.words)/4)
	for at := uint32(headerWords); int(at) < len(r.words); at = r.next() {
		r.at, r.op = at, spv.Op(r.words[at])
		if count := int(r.words[at] >> 16); count == 0 {
			r.fail("its word count is 0")
		} else if left := len(r.words) - int(at); count > left {
			r.fail("the module is truncated: the instruction has %d words, and %d are left", count, left)
		}
		if grammar := r.op.Grammar(); grammar == nil {
			firstUnknown = cmp.Or(firstUnknown, at)
		} else if grammar.HasResult() {
			r.seek(at)
			if grammar.HasType() {
				r.word()
			}
			r.defs = append(r.defs, definition{id: r.word(), at: at})
		}
	}
	if firstUnknown != 0 {
		r.seek(firstUnknown)
		r.unknown("%v", r.op)
	}
	r.index()
}

// index prepares for lookup. Ids that are far sparser than the module is long
// are sorted and searched, so that memory never follows the bound.
func (r *reader) index() {
	var highest id
	for i := range r.defs {
		d := &r.defs[i]
		if bound := r.words[3]; d.id == 0 || d.id >= bound {
			r.seek(d.at)
			r.fail("its result %%%d is not between 0 and the module's bound, %d", d.id, bound)
		}
		highest = max(highest, d.id)
	}
	if uint64(highest) > 4*uint64(len(r.words)) {
		slices.SortStableFunc(r.defs, func(a, b definition) int { return cmp.Compare(a.id, b.id) })
	} else {
		r.slots = scratch.Zeroed(r.slots, int(highest)+1)
		for i := range slices.Backward(r.defs) {
			r.slots[r.defs[i].id] = uint32(i + 1)
		}
	}
	for i := range r.defs {
		if d := &r.defs[i]; r.lookup(d.id) != d {
			r.seek(d.at)
			r.fail("%%%d is already defined at word %d", d.id, r.lookup(d.id).at)
		}
	}
}

// lookup returns the definition of an id, wherever it is in the module.
func (r *reader) lookup(x id) *definition {
	if len(r.slots) == 0 {
		if i, found := slices.BinarySearchFunc(r.defs, x, func(d definition, x id) int { return cmp.Compare(d.id, x) }); found {
			return &r.defs[i]
		}
	} else if uint64(x) < uint64(len(r.slots)) && r.slots[x] != 0 {
		return &r.defs[r.slots[x]-1]
	}
	r.fail("%%%d is not defined", x)
	return nil
}

// expect returns the definition of an id that must have been read, in the given role.
func (r *reader) expect(x id, want role) *definition {
	d := r.lookup(x)
	if d.role != want {
		r.misused(d, roleNames[want])
	}
	return d
}

func (r *reader) misused(d *definition, want string) {
	if d.role == roleUnread {
		r.fail("%%%d, the %v at word %d, is not %s that is defined before this use", d.id, r.opcodeOf(d), d.at, want)
	}
	r.fail("%%%d is %s, not %s", d.id, roleNames[d.role], want)
}

func (r *reader) opcodeOf(d *definition) spv.Op { return spv.Op(r.words[d.at]) }
