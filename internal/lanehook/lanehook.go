// Package lanehook shows the rest of weft what package lane does not export.
// Package lane sets the variables when it is initialized. In a program without
// lane, no value is an append buffer, a reduction or an image.
package lanehook

import (
	"io/fs"
	"reflect"

	"github.com/weft/weft/internal/collect"
)

// Append is the inside of a *lane.Append.
type Append struct {
	Elem   reflect.Type
	Data   []byte  // the whole destination
	Needed *uint64 // the records appended so far, also those that did not fit
}

// Reduction is the inside of a *lane.Sum, *lane.Min or *lane.Max.
type Reduction struct {
	Kind collect.Reduction
	Elem reflect.Type
	Bits *uint32 // the value so far, or the identity; a run reads and updates it in place
}

var (
	// AppendOf opens a *lane.Append without allocating. A nil pointer gives only Elem.
	AppendOf = func(any) (Append, bool) { return Append{}, false }

	// ReductionOf opens a reduction without allocating. A nil pointer gives no Bits.
	ReductionOf = func(any) (Reduction, bool) { return Reduction{}, false }

	// Source holds the files of package lane that declare what kernels use.
	// lane/source.go says which of them are compiled and which only give signatures.
	Source fs.FS

	// EffectSource is likewise the files of package fx, which sets it.
	EffectSource fs.FS
)
