package weft

// The arguments of a Go kernel, which are held to its parameters' own types.

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/gokernel"
)

// takeInOrder takes the values of [Args].
func (c *call) takeInOrder(values []any) error {
	g := c.inGo
	if g != nil && g.hasArrays {
		var err error
		if values, err = g.spread(values); err != nil {
			return err
		}
	}
	switch {
	case g == nil:
		return errors.New("a SPIR-V kernel has no order of parameters: use Bind, Push or Set, not Args")
	case len(values) != len(g.passed):
		return fmt.Errorf("%s takes %d arguments, not %d: they are %s", printable(g.name), len(g.passed), len(values), g.paramList())
	}
	for i, value := range values {
		if err := c.takeValue(&g.passed[i], value); err != nil {
			return err
		}
	}
	return nil
}

// takeByName takes a pointer that [Set] was given.
func (c *call) takeByName(name string, value any) error {
	if c.inGo == nil {
		return fmt.Errorf("cannot set %q: %T is a pointer, and a SPIR-V kernel takes none", name, value)
	}
	for i := range c.inGo.passed {
		if p := &c.inGo.passed[i]; p.Name == name {
			return c.takeValue(p, value)
		}
	}
	return fmt.Errorf("no parameter is named %q: the kernel has %s", name, c.inGo.paramList())
}

func (g *goSignature) paramList() string {
	names := make([]string, len(g.passed))
	for i := range g.passed {
		names[i] = g.passed[i].declaration()
	}
	return listOf(names)
}

func (p *goParam) declaration() string { return printable(p.Name + " " + p.String()) }

func (p *goParam) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("parameter %s: %w", p.declaration(), err)
}

func (c *call) takeValue(p *goParam, value any) error {
	opened, isOpen := value.(*gokernel.Argument)
	switch {
	case p.Role.IsImage():
		return p.blame(c.takeImage(p, value))
	case isOpen && p.Role == gokernel.Uniform:
		return p.blame(c.copyUniform(p, opened))
	case isOpen:
		return p.blame(c.takeMemory(p, opened))
	case p.Role == gokernel.Uniform:
		return p.blame(c.convertUniform(p, reflect.ValueOf(value)))
	}
	arg, found := gokernel.OpenState(value)
	if v := reflect.ValueOf(value); v.Kind() == reflect.Slice {
		data := unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
		arg, found = gokernel.Argument{Role: gokernel.Slice, Elem: v.Type().Elem(), Data: data}, true
	}
	if h := device.HandleOf(value); h != nil && h.Elem != nil {
		if h.Owner != c.backend {
			return p.blame(errOtherDevice)
		}
		arg, found = gokernel.Argument{Role: gokernel.Slice, Elem: h.Elem, Resident: h.Resident}, true
	}
	if !found {
		return p.blame(fmt.Errorf("cannot use %T", value))
	}
	return p.blame(c.takeMemory(p, &arg))
}

var (
	errGivenTwice = errors.New("it is given twice")
	errLayout     = errors.New("does not have the layout that kernels use, which is that of 64-bit little-endian Go")
)

// takeMemory takes a slice, an append buffer or a reduction.
func (c *call) takeMemory(p *goParam, arg *gokernel.Argument) error {
	given := &c.given[p.index]
	switch {
	case given.whole:
		return errGivenTwice
	case arg.Role != p.Role:
		return fmt.Errorf("cannot use %s", arg.Role.Noun())
	case p.Role == gokernel.Append && arg.Needed == nil, p.Role.IsReduction() && arg.Data == nil:
		return errors.New("the pointer is nil")
	case p.Role != gokernel.Slice && c.isTaken(arg):
		return errors.New("another parameter is given the same one")
	}
	if err := p.checkType(arg.Elem); err != nil {
		return err
	}
	if err := p.checkExtent(arg); err != nil {
		return err
	}
	given.data, given.resident, given.needed, given.whole = arg.Data, arg.Resident, arg.Needed, true
	return nil
}

// isTaken reports whether an append buffer or a reduction is already an argument.
func (c *call) isTaken(arg *gokernel.Argument) bool {
	for i := range c.given {
		if given := &c.given[i]; arg.Needed != nil && given.needed == arg.Needed ||
			arg.Needed == nil && unsafe.SliceData(given.data) == unsafe.SliceData(arg.Data) {
			return true
		}
	}
	return false
}

func (c *call) checkApart() error {
	passed := c.inGo.passed
	for i := range passed {
		p := &passed[i]
		for j := 0; j < len(passed) && p.NeedsApart(); j++ {
			if q := &passed[j]; j != i && q.Role.IsBinding() {
				if err := gokernel.CheckApart(&p.Param, &q.Param, c.given[p.index].data, c.given[q.index].data); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p *goParam) checkType(elem reflect.Type) error {
	if elem == nil || p.matched.Load() == any(elem) {
		return nil
	}
	if err := p.Type.Match(elem); err != nil {
		return err
	}
	if !p.Type.SharesLayout(elem) {
		return fmt.Errorf("on this machine %s %w", elem, errLayout)
	}
	p.matched.Store(elem)
	return nil
}

func (p *goParam) checkExtent(arg *gokernel.Argument) error {
	const wordBytes = 4 // no device asks for more
	bytes, align := len(arg.Data), uintptr(min(p.Type.Align, wordBytes))
	switch {
	case arg.Elem == nil && bytes%p.Type.Size != 0:
		return fmt.Errorf("%d bytes are no whole number of elements, which have %d", bytes, p.Type.Size)
	case uint64(bytes) > math.MaxInt32*uint64(p.Type.Size):
		return fmt.Errorf("the length is %d, which does not fit in 32 bits", bytes/p.Type.Size)
	case bytes > 0 && uintptr(unsafe.Pointer(&arg.Data[0]))&(align-1) != 0:
		return fmt.Errorf("the slice does not start at a multiple of %d bytes", align)
	}
	return checkLength(arg.Data)
}

// copyUniform takes a uniform as its bytes.
func (c *call) copyUniform(p *goParam, arg *gokernel.Argument) error {
	if arg.Role != gokernel.Uniform || arg.Elem == nil && len(arg.Data) != p.Type.Size {
		return fmt.Errorf("cannot use %s", arg.Role.Noun())
	}
	if err := p.checkType(arg.Elem); errors.Is(err, errLayout) {
		return c.convertUniform(p, reflect.NewAt(arg.Elem, unsafe.Pointer(unsafe.SliceData(arg.Data))).Elem())
	} else if err != nil {
		return err
	}
	room, err := c.uniformRoom(p)
	copy(room, arg.Data)
	return err
}

// convertUniform takes a uniform a number at a time, so the host's layout does not matter.
func (c *call) convertUniform(p *goParam, v reflect.Value) error {
	if !v.IsValid() {
		return errors.New("cannot use nil")
	}
	// A lone number converts, since a constant such as 2 has become an int on its way here.
	if n := numberOf(v); !p.layout.isScalar() || n.kind == KindOpaque || (n.kind == KindBool) != (p.layout.Kind == KindBool) {
		if err := p.Type.Match(v.Type()); err != nil {
			return err
		}
	}
	room, err := c.uniformRoom(p)
	if err == nil {
		c.numbers = appendNumbers(c.numbers[:0], v, 0)
		if len(c.numbers) != p.layout.scalars {
			return fmt.Errorf("the blank fields of %s are not the kernel's", v.Type())
		}
		_, err = store(room, 0, p.layout, c.numbers)
	}
	return err
}

// uniformRoom returns the bytes of a uniform, and counts it as given.
func (c *call) uniformRoom(p *goParam) ([]byte, error) {
	given := &c.given[p.index]
	if c.isAssigned(p.index, p.offset, p.Type.Size) {
		return nil, errGivenTwice
	}
	if !given.copied {
		given.copyToRoom(c.inGo.uniforms.Type.Size)
	}
	if p.Name != "_" {
		given.scalars += p.layout.scalars
	}
	c.assigned = append(c.assigned, assignment{p.index, p.offset, p.offset + p.Type.Size})
	return given.data[p.offset:][:p.Type.Size], nil
}

func (g *goSignature) checkInts(push []byte) error {
	if path, value := g.uniforms.Type.Overflow(push); value != "" {
		return fmt.Errorf("%s is %s, and a kernel's int or uint has to fit in 32 bits", printable(path[1:]), value)
	}
	return nil
}

// countRecords hands the counts of a finished run back to its append buffers.
func (c *call) countRecords() (err error) {
	if c.inGo == nil {
		return nil
	}
	for _, b := range c.dispatch.Buffers {
		needed := c.given[b.Binding].needed
		if needed == nil {
			continue
		}
		*needed = b.Appended
		p := c.params[b.Binding].inGo
		if room := len(b.Data) / p.Type.Size; *needed > uint64(room) && err == nil {
			err = &FullError{Param: p.Name, Needed: int64(*needed), Room: int64(room)}
		}
	}
	return err
}
