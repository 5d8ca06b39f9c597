package irtest

// Lists of typed numbers, which fill buffers and say what they should hold.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/ir/irtext"
)

type numberKind uint8

const (
	given numberKind = iota
	anything
	randomBits
	randomInRange
)

type number struct {
	kind       numberKind
	typ        ir.Type
	bits, high uint64 // of a range, bits is the low end
}

func (n number) size() int { return int(n.typ.Bits()+7) / 8 }

type numbers []number

func parseNumbers(text string) (list numbers, err error) {
	var t ir.Type
	for words := strings.Fields(text); len(words) > 0; {
		if named, isType := irtext.ScalarNamed(words[0]); isType {
			t, words = named, words[1:]
			continue
		}
		if t == ir.Void {
			return nil, errors.New("a type must come first")
		}
		var n number
		var count string
		if words[0] == "random" {
			n, count, words, err = parseRandom(t, words[1:])
		} else {
			n, count, err = parseRepeated(t, words[0])
			words = words[1:]
		}
		if err != nil {
			return nil, err
		}
		times, err := strconv.ParseUint(count, 10, 24)
		if err != nil {
			return nil, fmt.Errorf("%q is no count", count)
		}
		list = append(list, slices.Repeat(numbers{n}, int(times))...)
	}
	return list, nil
}

func parseRepeated(t ir.Type, word string) (n number, count string, err error) {
	text, count, repeated := strings.Cut(word, "*")
	if !repeated {
		count = "1"
	}
	if text == "_" {
		return number{kind: anything, typ: t}, count, nil
	}
	bits, err := irtext.ParseScalar(t, text)
	return number{typ: t, bits: bits}, count, err
}

func parseRandom(t ir.Type, words []string) (n number, count string, rest []string, err error) {
	if len(words) == 0 {
		return n, "", nil, errors.New("a count must follow random")
	}
	if len(words) < 4 || words[1] != "in" {
		return number{kind: randomBits, typ: t}, words[0], words[1:], nil
	}
	low, badLow := irtext.ParseScalar(t, words[2])
	high, badHigh := irtext.ParseScalar(t, words[3])
	return number{randomInRange, t, low, high}, words[0], words[4:], errors.Join(badLow, badHigh)
}

func (list numbers) isRandom() bool {
	return slices.ContainsFunc(list, func(n number) bool { return n.kind >= randomBits })
}

func (list numbers) bytes(random *rand.Rand) []byte {
	data := make([]byte, 0, 8*len(list)+8) // of a size that is allocated on a word
	for _, n := range list {
		data = binary.LittleEndian.AppendUint64(data, n.draw(random))[:len(data)+n.size()]
	}
	return slices.Clip(data)
}

func (n number) draw(random *rand.Rand) uint64 {
	t := n.typ
	switch span := (n.high-n.bits)&t.Mask() + 1; {
	case n.kind == randomBits:
		return RandomBits(random, t)
	case n.kind != randomInRange:
		return n.bits
	case t.IsFloat():
		return t.FloatBits(t.Float(n.bits) + float64(random.Float64()*(t.Float(n.high)-t.Float(n.bits))))
	case span == 0:
		return random.Uint64()
	default:
		return n.bits + random.Uint64N(span)
	}
}

// RandomBits returns a value of a scalar type: in equal shares an edge case, a small number or any bits.
func RandomBits(random *rand.Rand, t ir.Type) uint64 {
	sign := t.SignBit()
	edges := []uint64{0, 1, 2, sign - 1, sign, sign + 1, t.Mask(), uint64(t.Bits()), uint64(t.Bits() - 1)}
	small := uint64(random.IntN(41) - 20)
	if t.IsFloat() {
		infinity := t.FloatBits(math.Inf(1))
		edges = []uint64{0, sign, 1, t.FloatBits(1), t.FloatBits(-1), infinity - 1, infinity, infinity | sign, t.FloatBits(math.NaN())}
		small = t.FloatBits(float64(random.IntN(161)-80) / 8)
	}
	return [...]uint64{edges[random.IntN(len(edges))], small, random.Uint64()}[random.IntN(3)] & t.Mask()
}

// readFrom returns the list with the numbers that data holds in its place.
func (list numbers) readFrom(data []byte) (read numbers, rest []byte) {
	for _, n := range list {
		if len(data) < n.size() {
			break
		}
		var word [8]byte
		data = data[copy(word[:n.size()], data):]
		read = append(read, number{typ: n.typ, bits: binary.LittleEndian.Uint64(word[:])})
	}
	return read, data
}

// compare reports the first number of the list with which data does not begin.
func (list numbers) compare(data []byte, tolerance float64) error {
	got, _ := list.readFrom(data)
	if len(got) < len(list) {
		return fmt.Errorf("it holds %d numbers, want %d", len(got), len(list))
	}
	for i, want := range list {
		if t := want.typ; want.kind != anything && !agree(t, got[i].bits, want.bits, tolerance) {
			return fmt.Errorf("number %d is %s, want %s", i, irtext.FormatScalar(t, got[i].bits), irtext.FormatScalar(t, want.bits))
		}
	}
	return nil
}

func agree(t ir.Type, got, want uint64, tolerance float64) bool {
	if got == want || !t.IsFloat() {
		return got == want
	}
	x, y := t.Float(got), t.Float(want)
	return math.IsNaN(x) && math.IsNaN(y) || tolerance > 0 && !math.IsInf(y, 0) && math.Abs(x-y) <= tolerance*max(math.Abs(y), 1)
}
