package main

// Matching the buffers of a command line with a kernel's bindings.

import (
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bufferfile"
	"github.com/weft/weft/internal/shaderfile"
)

type boundBuffer struct {
	*bufferfile.Buffer
	name     bufferName
	declared bufferfile.Declared
}

// resolve gives one spelling to all the names of a binding that the kernel uses.
func (n bufferName) resolve(entry weft.EntryPoint) bufferName {
	if n.numbered {
		return bufferName{numbered: true, set: n.set, binding: n.binding}
	}
	if b, found := entry.Binding(n.text); found {
		return bufferName{numbered: true, set: b.Set, binding: b.Binding}
	}
	return bufferName{text: n.text}
}

func loadBuffer(flag bufferFlag, entry weft.EntryPoint) (b boundBuffer, err error) {
	b.name = flag.resolve(entry)
	b.declared = declaredAt(b.name, entry)
	if flag.zeros == nil {
		b.Buffer, err = bufferfile.Read(flag.source, b.declared)
		return b, shaderfile.Blame(flag.source, err)
	}
	if b.Buffer, err = flag.zeros.Buffer(); err != nil {
		err = fmt.Errorf("--buffer %s=%s: %w", flag.text, flag.source, err)
	}
	return b, err
}

func (b *boundBuffer) arg() weft.Arg {
	if b.name.numbered {
		return weft.BindSet(b.name.set, b.name.binding, b.Data)
	}
	return weft.BindName(b.name.text, b.Data)
}

func findBuffer(buffers []boundBuffer, name bufferName) *boundBuffer {
	if i := slices.IndexFunc(buffers, func(b boundBuffer) bool { return b.name == name }); i >= 0 {
		return &buffers[i]
	}
	return nil
}

// declaredAt sums up every variable at a binding, and takes the stride from the first.
func declaredAt(name bufferName, entry weft.EntryPoint) (d bufferfile.Declared) {
	seen := map[*weft.Type]bool{}
	for _, b := range slices.Backward(entry.Bindings) {
		if !name.numbered || b.Set != name.set || b.Binding != name.binding || b.Type == nil {
			continue
		}
		d.Numbers, d.Stride = appendNumbers(d.Numbers, b.Type, seen), 0
		if fields := b.Type.Fields; len(fields) == 1 && fields[0].Offset == 0 && fields[0].Type.Kind == weft.KindArray {
			d.Stride = fields[0].Type.Stride
		}
	}
	return d
}

// appendNumbers adds the types of number in t that the list lacks.
func appendNumbers(list []bufferfile.Number, t *weft.Type, seen map[*weft.Type]bool) []bufferfile.Number {
	if t == nil || seen[t] {
		return list
	}
	seen[t] = true
	number := bufferfile.Number{Size: t.Size}
	switch t.Kind {
	case weft.KindInt:
		number.Class = bufferfile.Int
	case weft.KindUint:
		number.Class = bufferfile.Uint
	case weft.KindFloat:
		number.Class = bufferfile.Float
	}
	if number.Class != 0 && !slices.Contains(list, number) {
		list = append(list, number)
	}
	for _, f := range t.Fields {
		list = appendNumbers(list, f.Type, seen)
	}
	return appendNumbers(list, t.Elem, seen)
}
