package weft

// Filling push constants and uniform buffers one named field at a time.

import (
	"fmt"
	"strings"
)

// maxSettableBytes bounds the block that a run copies in order to set a field.
const maxSettableBytes = 1 << 20

// assignment is the bytes of a param that one Set gave, with the padding between them.
type assignment struct{ param, start, end int }

func (t *Type) settable() bool { return max(t.Size, t.scalars) <= maxSettableBytes }

func (c *call) takeUniform(arg *Arg) error {
	i, field, offset, err := c.findUniform(arg.name)
	if err != nil {
		return err
	}
	p, given, values := &c.params[i], &c.given[i], arg.many
	if values == nil {
		values = []number{arg.one}
	}
	switch {
	case !p.block.settable():
		return fmt.Errorf("cannot set %q: %s is too large to be given by name", arg.name, p.block)
	case given.resident != nil:
		return fmt.Errorf("cannot set %q: %s is given a buffer that lives on the device", arg.name, p.label())
	case given.whole && p.needed && len(given.data) < p.block.Size:
		return fmt.Errorf("cannot set %q: %s takes %d bytes, and only %d are given", arg.name, p.label(), p.block.Size, len(given.data))
	case len(values) != 1 && field.scalars == 1:
		return fmt.Errorf("cannot set %q: %s takes 1 number, not %d", arg.name, field, len(values))
	case len(values) != field.scalars:
		return fmt.Errorf("cannot set %q: %s takes %d numbers, not %d", arg.name, field, field.scalars, len(values))
	case c.isAssigned(i, offset, field.Size):
		return fmt.Errorf("%q is set twice", arg.name)
	}
	if !given.copied {
		given.copyToRoom(p.block.Size)
	}
	if _, err := store(given.data, offset, field, values); err != nil {
		return fmt.Errorf("cannot set %q: %w", arg.name, err)
	}
	given.scalars += field.scalars
	c.assigned = append(c.assigned, assignment{i, offset, offset + field.Size})
	return nil
}

// findUniform looks a name up in every block, and prefers those that the kernel uses.
func (s *signature) findUniform(name string) (index int, field *Type, offset int, err error) {
	for i := range s.params {
		p := &s.params[i]
		part, at := p.find(name)
		switch {
		case part == nil, field != nil && s.params[index].needed && !p.needed:
		case field == nil, p.needed && !s.params[index].needed:
			index, field, offset = i, part, at
		case p.needed:
			return 0, nil, 0, fmt.Errorf("%q is in both %s and %s: write it as %q",
				name, s.params[index].label(), p.label(), p.block.Name+"."+name)
		}
	}
	if field == nil && s.inGo != nil {
		err = fmt.Errorf("no uniform is named %q: the kernel has %s", name, s.inGo.paramList())
	} else if field == nil {
		err = fmt.Errorf("no push constant or uniform is named %q: the kernel has %s", name, s.uniformList())
	}
	return index, field, offset, err
}

func (p *param) find(name string) (field *Type, offset int) {
	if p.block == nil {
		return nil, 0
	}
	if field, offset = p.block.find(name); field != nil {
		return field, offset
	}
	for _, qualifier := range [...]string{p.block.Name, p.variable} {
		if rest, found := strings.CutPrefix(name, qualifier); found && qualifier != "" && strings.HasPrefix(rest, ".") {
			return p.block.find(rest[1:])
		}
	}
	return nil, 0
}

func (s *signature) uniformList() string {
	var names []string
	for _, p := range s.params {
		if p.block == nil || !p.needed {
			continue
		}
		for _, f := range p.block.Fields {
			if f.Name != "" {
				names = append(names, printable(f.Name))
			}
		}
	}
	return listOf(names)
}

// isAssigned reports whether an earlier Set gave any of these bytes.
func (c *call) isAssigned(param, start, size int) bool {
	for _, a := range c.assigned {
		if a.param == param && a.start < start+size && start < a.end {
			return true
		}
	}
	return false
}

// store writes a t from the first values, and returns the rest.
func store(data []byte, offset int, t *Type, values []number) (rest []number, err error) {
	if t.scalars == 0 {
		return values, nil
	}
	if t.isScalar() {
		bits, err := values[0].encode(t)
		for i := range t.Size {
			data[offset+i] = byte(bits >> (8 * i))
		}
		return values[1:], err
	}
	for i := 0; i < len(t.Fields) && err == nil; i++ {
		values, err = store(data, offset+t.Fields[i].Offset, t.Fields[i].Type, values)
	}
	for i := 0; i < t.Len && err == nil; i++ {
		values, err = store(data, offset+i*t.Stride, t.Elem, values)
	}
	return values, err
}

// firstUnset returns the name of the first part of t that no Set gave, or ""
// if there is none or it has no name.
func (c *call) firstUnset(param int, t *Type, offset int, path string) string {
	switch {
	case t.scalars == 0:
		return ""
	case path != "" && !c.isAssigned(param, offset, t.Size):
		return path
	}
	for _, f := range t.Fields {
		if f.Name == "" {
			continue
		}
		if name := c.firstUnset(param, f.Type, offset+f.Offset, strings.TrimPrefix(path+"."+printable(f.Name), ".")); name != "" {
			return name
		}
	}
	for i := 0; t.Kind == KindArray && i < t.Len; i++ {
		if name := c.firstUnset(param, t.Elem, offset+i*t.Stride, fmt.Sprintf("%s[%d]", path, i)); name != "" {
			return name
		}
	}
	return ""
}
