package amber

// Comparing what a buffer holds with what the script expects.

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/weft/weft/internal/ir"
)

// relation is in the order in which both languages' keywords are listed.
type relation uint8

const (
	equal relation = iota
	notEqual
	less
	lessOrEqual
	greater
	greaterOrEqual
	near
)

var relationSigns = []string{"==", "!=", "<", "<=", ">", ">=", "~="}

type tolerance struct {
	amount  float64
	percent bool
}

// slight is what Amber allows even between floats that are to be equal.
var slight = tolerance{1e-6, true}

func (t tolerance) allows(got, want float64) bool {
	if t.percent {
		t.amount *= math.Abs(want) / 100
	}
	if math.IsNaN(got) || math.IsNaN(want) || math.IsInf(want, 0) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	return math.Abs(got-want) <= t.amount
}

func (s *scanner) tolerances() (list []tolerance) {
	for s.atNumber() {
		number, percent := strings.CutSuffix(s.word(""), "%")
		amount, err := parseFloat(number)
		s.check(err)
		list = append(list, tolerance{amount, percent || s.accept("%")})
	}
	if len(list) == 0 || len(list) > 4 {
		s.fail("there have to be one to four tolerances")
	}
	return list
}

// probe compares the numbers from an offset on with a list.
type probe struct {
	*buffer
	as         layout
	start      int
	relation   relation
	tolerances []tolerance // for each component, or one for all
	want       []string
}

func (p *parser) addProbe(c probe) {
	if len(c.want) == 0 {
		p.fail("the expected values are missing")
	}
	if p.err == nil {
		_, err := c.as.encode(c.want)
		p.check(err)
	}
	p.add(c.run)
}

func (c probe) run(*runner) error {
	if end := int64(c.start) + int64(c.as.offset(len(c.want)-1)+c.as.scalarBytes()); end > int64(len(c.data)) {
		return fmt.Errorf("%s has %d bytes, and the expected values reach to %d", c.name, len(c.data), end)
	}
	for i, want := range c.want {
		if got := c.as.load(c.data[c.start:], i); !c.holds(i, got, want) {
			return fmt.Errorf("%s at byte %d is %s, expected %s %s",
				c.name, c.start+c.as.offset(i), numberText(c.as.scalar, got), relationSigns[c.relation], want)
		}
	}
	return nil
}

func (c probe) holds(i int, got uint64, word string) bool {
	t := c.as.scalar
	if t == ir.F16 { // it is compared with the number as written, not as a float16 would hold it
		t, got = ir.F32, ir.F32.FloatBits(t.Float(got))
	}
	want, _ := parseNumber(t, word)
	x, y := valueOf(t, got), valueOf(t, want)
	same, below, above := slight.allows(x, y), x < y, x > y
	if t.IsInt() {
		order := compareIntegers(t, got, want)
		same, below, above = order == 0, order < 0, order > 0
	}
	exactly := x == y && same
	return [...]bool{same, !same, below, below || exactly, above, above || exactly, c.toleranceOf(i).allows(x, y)}[c.relation]
}

func (c probe) toleranceOf(i int) tolerance {
	switch component := i % c.as.rows; {
	case len(c.tolerances) == 1:
		return c.tolerances[0]
	case component < len(c.tolerances):
		return c.tolerances[component]
	}
	return slight
}

func sameShape(a, b *buffer) error {
	switch {
	case a.scalar != b.scalar || a.numbers() != b.numbers() || a.bytes() != b.bytes():
		return fmt.Errorf("%s and %s have different types", a.name, b.name)
	case len(a.data) != len(b.data):
		return fmt.Errorf("%s has %d bytes, and %s has %d", a.name, len(a.data), b.name, len(b.data))
	}
	return nil
}

func (b *buffer) count() int { return len(b.data) / b.bytes() * b.numbers() }

func expectEqual(got, want *buffer) error {
	if err := sameShape(got, want); err != nil || bytes.Equal(got.data, want.data) {
		return err
	}
	for i := range got.count() {
		if x, y := got.load(got.data, i), want.load(want.data, i); x != y {
			return fmt.Errorf("%s at byte %d is %s, and %s has %s",
				got.name, got.offset(i), numberText(got.scalar, x), want.name, numberText(got.scalar, y))
		}
	}
	return fmt.Errorf("%s and %s differ in the padding between their numbers", got.name, want.name)
}

// distance measures how far apart two comparable buffers are.
type distance struct {
	name    string
	measure func(a, b *buffer) (float64, error)
}

func (d distance) expect(got, want *buffer, most float64) error {
	if err := sameShape(got, want); err != nil {
		return err
	}
	far, err := d.measure(got, want)
	if err == nil && (far > most || math.IsNaN(far)) {
		err = fmt.Errorf("the %s of %s and %s is %g, expected at most %g", d.name, got.name, want.name, far, most)
	}
	return err
}

func rootMeanSquare(a, b *buffer) (float64, error) {
	var sum float64
	for i := range a.count() {
		d := valueOf(a.scalar, a.load(a.data, i)) - valueOf(b.scalar, b.load(b.data, i))
		sum += d * d
	}
	return math.Sqrt(sum / float64(max(a.count(), 1))), nil
}

// earthMovers gives the distance between the histograms of the channel that differs most.
func earthMovers(a, b *buffer) (most float64, err error) {
	if a.scalar != ir.U8 || a.numbers() != 4 {
		return 0, errors.New("histograms need four unsigned channels of 8 bits")
	}
	var surplus [4][256]int
	for i := range a.count() {
		surplus[i%4][a.data[i]]++
		surplus[i%4][b.data[i]]--
	}
	for _, bins := range surplus {
		var carried, moved float64
		for _, n := range bins {
			carried += float64(n)
			moved += math.Abs(carried)
		}
		most = max(most, moved/256/float64(max(a.count()/4, 1)))
	}
	return most, nil
}
