package mir

// A trace says where instructions came from and where they went. It is kept beside
// the function and only on request, so an ordinary compile pays a test for nil.

import "sort"

// Origin names an instruction of the function that was vectorized; 0 is none.
type Origin uint32

// Section is a kind of bytes in an encoded function.
type Section uint8

// The sections.
const (
	Prologue Section = iota
	Body
	OutOfLine // the rare part of an instruction
	Exits     // abandoning, pausing and resuming
	Data
)

// Mark says what the code is, from an offset up to the next mark.
type Mark struct {
	Offset  int
	Section Section
	Value   Value // in the body, and out of line
}

// Trace is the record of one function.
type Trace struct {
	Marks []Mark
	runs  []run
}

// run is values that were made one after another, for one origin.
type run struct {
	first  Value
	origin Origin
}

// OriginOf returns what v was made for. One that is shared has the origin of its first use.
func (t *Trace) OriginOf(v Value) Origin {
	if after := sort.Search(len(t.runs), func(i int) bool { return t.runs[i].first > v }); after > 0 {
		return t.runs[after-1].origin
	}
	return 0
}

// Attribute gives an origin to the values that are made from now on.
func (f *Func) Attribute(origin Origin) {
	if f.Trace != nil {
		f.Trace.runs = append(f.Trace.runs, run{Value(len(f.nodes)), origin})
	}
}

// AttributeLike gives the origin of v to the values that are made from now on.
func (f *Func) AttributeLike(v Value) {
	if f.Trace != nil {
		f.Attribute(f.Trace.OriginOf(v))
	}
}

// Mark notes what an encoder emits next. The prologue starts the marks afresh.
func (f *Func) Mark(offset int, section Section, v Value) {
	if t := f.Trace; t != nil {
		if section == Prologue {
			t.Marks = nil
		}
		t.Marks = append(t.Marks, Mark{offset, section, v})
	}
}

// Marked returns the value of the last mark.
func (f *Func) Marked() Value {
	if f.Trace == nil {
		return 0
	}
	return f.Trace.Marks[len(f.Trace.Marks)-1].Value
}
