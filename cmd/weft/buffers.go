package main

// Matching the buffers of a command line with a kernel's bindings.

import (
	"fmt"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bufferfile"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/shaderfile"
)

// boundBuffer is a buffer or an image.
type boundBuffer struct {
	*bufferfile.Buffer
	name     bufferName
	declared bufferfile.Declared
	image    *weft.Image // whose first level is the buffer; or nil
}

// resolve gives one spelling to all the names of a binding that the kernel uses.
func (n bufferName) resolve(entry weft.EntryPoint) bufferName {
	if b, found := entry.Binding(gokernel.ElementName(n.text, n.element)); found && entry.Params != nil {
		n.text, n.element = b.Name, 0 // each slice of a Go kernel's array is a binding
	}
	if b, found := entry.Binding(n.text); found && !n.numbered {
		n.numbered, n.set, n.binding = true, b.Set, b.Binding
	}
	if n.numbered || n.address != 0 {
		n.text = ""
	}
	return n
}

func (n bufferName) picks(b weft.Binding) bool {
	return n.numbered && b.Set == n.set && b.Binding == n.binding
}

// place makes an argument for the binding, from the forms of a Bind function for a number and for a name.
func place[T any](n bufferName, value T, byNumber func(int, T) weft.Arg, byName func(string, T) weft.Arg) weft.Arg {
	if n.numbered {
		return byNumber(n.binding, value).InSet(n.set).Element(n.element)
	}
	return byName(n.text, value).Element(n.element)
}

func loadBuffer(flag bufferFlag, entry weft.EntryPoint, mipmaps bool) (b boundBuffer, err error) {
	b.name = flag.resolve(entry)
	b.declared = declaredAt(b.name, entry)
	switch t := imageAt(b.name, entry); {
	case t != nil:
		if b.image, err = loadImage(flag, t); err == nil && mipmaps {
			b.image, err = b.image.Mipmapped()
		}
		if err == nil {
			b.Buffer = arrayOf(b.image, t)
		}
	case flag.zeros == nil:
		b.Buffer, err = bufferfile.Read(flag.source, b.declared)
	default:
		b.Buffer, err = flag.zeros.Buffer()
	}
	if err != nil && flag.zeros != nil {
		return b, fmt.Errorf("--buffer %s=%s: %w", flag.text, flag.source, err)
	}
	return b, shaderfile.Blame(flag.source, err)
}

func (b *boundBuffer) arg() weft.Arg {
	switch {
	case b.name.address != 0:
		return weft.BindAt(b.name.address, b.Data)
	case b.image != nil:
		return place(b.name, b.image, weft.BindImage, weft.BindImage)
	}
	return place(b.name, b.Data, weft.Bind, weft.Bind)
}

func (b *boundBuffer) encoder(path string) (func() ([]byte, error), error) {
	if b.image != nil && bufferfile.IsPicture(path) {
		return pictureEncoder(b.image)
	}
	return b.Encoder(path, b.declared)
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
		if !name.picks(b) || b.Type == nil {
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
