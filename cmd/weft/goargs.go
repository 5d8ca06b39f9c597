package main

// The slices, append buffers and reductions of a Go kernel. The command has no Go
// types for them, so it passes their bytes.

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/bufferfile"
	"github.com/weft/weft/internal/gokernel"
)

var roles = map[weft.BindingKind]gokernel.Role{
	weft.StorageBuffer: gokernel.Slice, "append buffer": gokernel.Append, "sum": gokernel.Sum, "min": gokernel.Min, "max": gokernel.Max,
}

// gathered is an append buffer or a reduction.
type gathered struct {
	gokernel.Argument
	weft.Binding
	records uint64
}

func (t *gathered) held() *weft.Type { return t.Type.Fields[0].Type }

func (j *job) argFor(b boundBuffer, entry weft.EntryPoint) weft.Arg {
	if entry.Params == nil || b.image != nil || b.name.element != 0 || !b.name.numbered || b.name.set != 0 || b.name.binding < 0 || b.name.binding >= len(entry.Bindings) {
		return b.arg()
	}
	binding := entry.Bindings[b.name.binding]
	if roles[binding.Kind] != gokernel.Append {
		return weft.Set(binding.Name, &gokernel.Argument{Role: gokernel.Slice, Data: b.Data})
	}
	t := &gathered{Binding: binding}
	t.Argument, j.gathered = gokernel.Argument{Role: gokernel.Append, Data: b.Data, Needed: &t.records}, append(j.gathered, t)
	return weft.Set(binding.Name, &t.Argument)
}

func (j *job) addReductions(entry weft.EntryPoint) {
	for _, binding := range entry.Bindings {
		if role := roles[binding.Kind]; role.IsReduction() {
			t := &gathered{Argument: gokernel.Argument{Role: role, Data: make([]byte, binding.Type.Size)}, Binding: binding}
			j.gathered, j.args = append(j.gathered, t), append(j.args, weft.Set(binding.Name, &t.Argument))
		}
	}
	slices.SortFunc(j.gathered, func(a, b *gathered) int { return a.Binding.Binding - b.Binding.Binding })
}

func (t *gathered) reset() {
	if t.records = 0; t.Role.IsReduction() {
		kind := map[weft.Kind]gokernel.Kind{weft.KindInt: gokernel.Int32, weft.KindUint: gokernel.Uint32, weft.KindFloat: gokernel.Float32}[t.held().Kind]
		binary.LittleEndian.PutUint32(t.Data, gokernel.Param{Role: t.Role, Type: gokernel.Scalar(kind)}.Reduction().Identity())
	}
}

func (t *gathered) result() string {
	switch {
	case t.Role == gokernel.Append && t.records == 1:
		return "1 record"
	case t.Role == gokernel.Append:
		return fmt.Sprint(t.records, " records")
	case t.held().Kind == weft.KindFloat:
		return fmt.Sprint(math.Float32frombits(binary.LittleEndian.Uint32(t.Data)))
	case t.held().Kind == weft.KindInt:
		return fmt.Sprint(int32(binary.LittleEndian.Uint32(t.Data)))
	}
	return fmt.Sprint(binary.LittleEndian.Uint32(t.Data))
}

func (j *job) printGathered(stdout io.Writer) error {
	for _, t := range j.gathered {
		if _, err := fmt.Fprintf(stdout, "%s: %s\n", t.Name, t.result()); err != nil {
			return err
		}
	}
	return nil
}

// encoderFor is like [bufferfile.Buffer.Encoder], but leaves out the unused room of an append buffer.
func (j *job) encoderFor(b *boundBuffer, path string) (func() ([]byte, error), error) {
	i := slices.IndexFunc(j.gathered, func(t *gathered) bool { return t.Binding.Binding == b.name.binding })
	if i < 0 {
		return b.encoder(path)
	}
	t := j.gathered[i]
	encoder := func() (func() ([]byte, error), error) {
		records := bufferfile.Buffer{Data: b.Data[:t.records*uint64(t.held().Stride)]}
		return records.Encoder(path, b.declared)
	}
	_, err := encoder()
	return func() ([]byte, error) {
		encode, err := encoder()
		if err != nil {
			return nil, err
		}
		return encode()
	}, err
}

// withSize adds the flag that would make room for all the records.
func (j *job) withSize(full *weft.FullError) error {
	t := j.gathered[slices.IndexFunc(j.gathered, func(t *gathered) bool { return t.Name == full.Param })]
	return fmt.Errorf("%w; use --buffer %s=zero:%d", full, t.Name, full.Needed*int64(t.held().Stride))
}
