package weft

// Matching the arguments of a run with what its kernel takes. A run that
// succeeds allocates nothing here.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/byteview"
	"github.com/weft/weft/internal/device"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/shaderfile"
)

// signature is what a kernel takes.
type signature struct {
	params       []param   // the used slots in order, the unused ones, and last the push constants
	used, unused []Binding // each in order of slot
	usedSlots    int
	inGo         *goSignature // nil for SPIR-V
	backend      device.Backend
}

// param is one slot, or the push constants.
type param struct {
	views    []Binding // the variables at the slot; none for the push constants
	block    *Type     // whose fields Set can give, or nil
	variable string    // the name of that block's variable
	needed   bool
	classes  class // that it takes
	// How many elements it takes. The two differ for an array whose length the host chooses.
	least, most int
	inGo        *goParam // of a Go kernel's binding
}

func newSignature(used, unused resources) signature {
	s := signature{used: used.bindings, unused: unused.bindings}
	s.addSlots(s.used, true)
	s.usedSlots = len(s.params)
	s.addSlots(s.unused, false)
	if used.push != nil {
		s.params = append(s.params, param{block: used.push, variable: used.pushVariable, needed: true})
	} else {
		s.params = append(s.params, param{block: unused.push, variable: unused.pushVariable})
	}
	return s
}

func (s *signature) addSlots(bindings []Binding, needed bool) {
	for len(bindings) > 0 {
		first, n := &bindings[0], 1
		for n < len(bindings) && compareSlots(*first, bindings[n]) == 0 {
			n++
		}
		p := param{views: bindings[:n], variable: first.Name, needed: needed}
		for _, view := range p.views {
			p.classes |= view.Kind.classes()
			p.least, p.most = max(p.least, view.Count, 1), max(p.most, cmp.Or(view.Count, math.MaxInt32))
		}
		if first.Kind == UniformBuffer && p.isPlain() {
			p.block = first.Type
		}
		if _, isUsed := slices.BinarySearchFunc(s.used, *first, compareSlots); needed || !isUsed {
			s.params = append(s.params, p)
		}
		bindings = bindings[n:]
	}
}

func (s *signature) push() int { return len(s.params) - 1 }

// slotIndex returns the index of the param at a slot, or -1.
func (s *signature) slotIndex(set, binding int) int {
	for i := range s.params[:s.push()] {
		if b := &s.params[i].views[0]; b.Set == set && b.Binding == binding {
			return i
		}
	}
	return -1
}

// find returns the index of the param that a buffer is for.
func (s *signature) find(arg *Arg) (int, error) {
	if arg.role == roleSlot {
		if i := s.slotIndex(arg.set, arg.binding); i >= 0 {
			return i, nil
		}
		return 0, fmt.Errorf("there is no binding %s: the kernel uses %s", slotText(arg.set, arg.binding), s.bindingList())
	}
	match, rival := findBinding(s.used, arg.name)
	if match == nil {
		match, rival = findBinding(s.unused, arg.name)
	}
	switch {
	case match == nil:
		return 0, fmt.Errorf("no binding is named %q: the kernel uses %s", arg.name, s.bindingList())
	case rival != nil:
		return 0, fmt.Errorf("the name %q fits both binding %s and binding %s: give the number", arg.name, match.label(), rival.label())
	}
	return s.slotIndex(match.Set, match.Binding), nil
}

func (s *signature) bindingList() string {
	labels := make([]string, s.usedSlots)
	for i := range labels {
		labels[i] = s.params[i].views[0].label()
	}
	return listOf(labels)
}

func (p *param) slot() launch.Slot {
	return launch.Slot{Set: uint32(p.views[0].Set), Binding: uint32(p.views[0].Binding)}
}

func (p *param) label() string {
	if p.views == nil {
		return "the push constants"
	}
	if p.inGo != nil {
		return "parameter " + p.inGo.declaration()
	}
	return "binding " + p.views[0].label()
}

// call is the state of one run.
type call struct {
	*signature
	kernel      *Kernel
	dispatch    launch.Dispatch
	descriptors []descriptor // for the params that are not plain
	given       []argument   // for each param
	assigned    []assignment
	numbers     []number // scratch
}

// argument is what a run has for a param so far.
type argument struct {
	data     []byte
	resident launch.Resident // in place of data
	whole    bool            // Bind or Push gave it
	copied   bool            // data lies in room
	scalars  int             // how many Set gave
	needed   *uint64         // the count of an append buffer
	room     []uint64        // kept from run to run
}

var calls = sync.Pool{New: func() any { return new(call) }}

func newCall(k *Kernel) *call {
	c, s := calls.Get().(*call), &k.signature
	c.kernel, c.signature, c.given = k, s, slices.Grow(c.given, len(s.params))[:len(s.params)]
	return c
}

// Release lets go of the caller's memory, which the pool would keep alive.
func (c *call) Release() {
	for i := range c.given {
		c.given[i] = argument{room: c.given[i].room}
	}
	d := &c.dispatch
	d.Buffers, d.Images, d.Regions, d.Samplers, d.Push = emptied(d.Buffers), emptied(d.Images), emptied(d.Regions), d.Samplers[:0], nil
	c.kernel, c.signature, c.given, c.assigned, c.descriptors = nil, nil, c.given[:0], c.assigned[:0], emptied(c.descriptors)
	calls.Put(c)
}

func emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}

// take checks the arguments, and sets the buffers and the push constants of the dispatch.
func (c *call) take(args []Arg) error {
	for i := range args {
		var err error
		switch arg := &args[i]; arg.role {
		case roleSlot, roleName:
			err = c.takeBinding(arg)
		case roleAddress:
			err = c.takeRegion(arg)
		case rolePush:
			err = c.takePush(arg)
		case roleUniform, rolePointer, roleInOrder: // below, so that they override the others in any order
		default:
			err = fmt.Errorf("args[%d] is empty: make it with Bind, Push, Set or the like", i)
		}
		if arg := &args[i]; arg.set != 0 && arg.role != roleSlot || arg.element != 0 && arg.class == 0 {
			err = fmt.Errorf("args[%d]: InSet is for a binding that is given by number, and Element for any binding", i)
		}
		if err != nil {
			return err
		}
	}
	for i := range args {
		var err error
		switch arg := &args[i]; arg.role {
		case roleUniform:
			err = c.takeUniform(arg)
		case rolePointer:
			err = c.takeByName(arg.name, arg.values[0])
		case roleInOrder:
			err = c.takeInOrder(arg.values)
		}
		if err != nil {
			return err
		}
	}
	return c.finish()
}

// takeBuffer takes the buffer for plain param i.
func (c *call) takeBuffer(i int, arg *Arg) error {
	p := &c.params[i]
	var resident launch.Resident
	if arg.handle != nil {
		resident = arg.handle.Resident
	}
	if p.inGo != nil {
		return p.inGo.blame(c.takeMemory(p.inGo, &gokernel.Argument{Role: gokernel.Slice, Elem: arg.elem, Data: arg.data, Resident: resident}))
	}
	if c.given[i].whole {
		return fmt.Errorf("%s is given twice", p.label())
	}
	if err := p.checkBuffer(arg); err != nil {
		return fmt.Errorf("%s: %w", p.label(), err)
	}
	c.given[i].data, c.given[i].resident, c.given[i].whole = arg.data, resident, true
	return nil
}

func checkLength(data []byte) error {
	if uint64(len(data)) > launch.MaxBufferBytes {
		return fmt.Errorf("the buffer has %d bytes, and %d is the most", len(data), uint64(launch.MaxBufferBytes))
	}
	return nil
}

func checkAligned(data []byte) error {
	if len(data) > 0 && uintptr(unsafe.Pointer(&data[0]))%4 != 0 {
		return errors.New("the slice does not start at a multiple of 4 bytes")
	}
	return nil
}

func (p *param) checkBuffer(arg *Arg) (err error) {
	if err := cmp.Or(checkLength(arg.data), checkAligned(arg.data)); err != nil {
		return err
	}
	// It is enough that one view agrees with the elements.
	for i := range slices.Backward(p.views) {
		if err = checkElements(arg.elem, &p.views[i]); err == nil {
			break
		}
	}
	return err
}

func (c *call) takePush(arg *Arg) error {
	p, given := &c.params[c.push()], &c.given[c.push()]
	switch {
	case given.whole:
		return errors.New("the push constants are given twice")
	case p.block == nil && len(arg.data) > 0:
		return errors.New("push constants are given, but the module has none")
	}
	if err := c.checkPush(arg.elem, p.block); err != nil {
		return fmt.Errorf("the push constants: %w", err)
	}
	if p.needed && len(arg.data) < p.block.Size {
		return fmt.Errorf("the push constants take %d bytes, and only %d are given: they are %s", p.block.Size, len(arg.data), fieldList(p.block))
	}
	given.data, given.whole = arg.data, true
	if p.needed {
		// The copy is aligned, and stays the same even if it lies in a buffer that the kernel writes.
		given.data = arg.data[:p.block.Size]
		given.copyToRoom(p.block.Size)
	}
	return nil
}

func (s *signature) checkPush(elem reflect.Type, block *Type) error {
	switch {
	case s.inGo == nil:
		return checkGoType(elem, block)
	case elem.Kind() == reflect.Uint8:
		return nil
	}
	return s.inGo.uniforms.checkType(elem)
}

// copyToRoom makes data a private copy of at least size bytes.
func (a *argument) copyToRoom(size int) {
	size = max(size, len(a.data))
	words := (size + 7) / 8
	a.room = slices.Grow(a.room[:0], words)[:words]
	clear(a.room)
	own := byteview.Of(a.room)[:size]
	copy(own, a.data)
	a.data, a.copied = own, true
}

func (c *call) finish() error {
	if c.inGo != nil {
		if err := c.settleImages(); err != nil {
			return err
		}
		if err := c.checkApart(); err != nil {
			return err
		}
	}
	if err := sortRegions(c.dispatch.Regions); err != nil {
		return err
	}
	slices.SortFunc(c.descriptors, compareDescriptors)
	descriptors := c.descriptors
	for i := range c.params {
		p, given := &c.params[i], &c.given[i]
		switch {
		case !p.needed:
		case !p.isPlain():
			var err error
			if descriptors, err = c.addDescriptors(i, descriptors); err != nil {
				return err
			}
		case !given.whole && (p.block == nil || given.scalars < p.block.scalars):
			return c.missing(i)
		case i == c.push() && c.inGo != nil:
			if !given.copied {
				given.copyToRoom(p.block.Size)
			}
			c.dispatch.Push = given.data
			return c.inGo.checkInts(c.dispatch.Push)
		case i == c.push():
			c.dispatch.Push = given.data
		case given.needed != nil:
			c.dispatch.Buffers = append(c.dispatch.Buffers, launch.Buffer{Slot: p.slot(), Data: given.data, Appended: *given.needed})
		default:
			c.dispatch.Buffers = append(c.dispatch.Buffers, launch.Buffer{Slot: p.slot(), Data: given.data, Resident: given.resident})
		}
	}
	return nil
}

func (c *call) missing(i int) error {
	p, err := &c.params[i], &device.MissingError{}
	if p.views != nil {
		err.Slot = new(p.slot())
	}
	if p.block != nil && p.block.settable() {
		err.Field = c.firstUnset(i, p.block, 0, "")
	}
	switch {
	case c.inGo != nil && p.views != nil:
		err.Message = p.label() + " is not given"
	case c.inGo != nil && err.Field != "":
		err.Message = fmt.Sprintf("parameter %s is given no value", err.Field)
	case c.given[i].scalars > 0 && err.Field != "":
		err.Message = fmt.Sprintf("%s, of %s, is given no value", err.Field, p.label())
	case p.views == nil:
		err.Message = "the push constants are not given: they are " + fieldList(p.block)
	default:
		err.Message = p.label() + " is given no buffer"
	}
	return err
}

func fieldList(block *Type) string {
	fields := make([]string, len(block.Fields))
	for i, f := range block.Fields {
		fields[i] = fmt.Sprintf("%s at offset %d", f.Type, f.Offset)
		if f.Name != "" {
			fields[i] = printable(f.Name) + " " + fields[i]
		}
	}
	return listOf(fields)
}

// Program returns the kernel's code.
func (c *call) Program() device.Program { return c.kernel.program }

// Dispatch returns what the device is to run.
func (c *call) Dispatch() *launch.Dispatch { return &c.dispatch }

// Conclude is conclude for a device that runs a batch.
func (c *call) Conclude(err error) error { return shaderfile.Blame(c.kernel.path, c.conclude(err)) }

// conclude turns the device's result into the run's.
func (c *call) conclude(err error) error {
	if err == nil {
		return c.countRecords()
	}
	if fault, found := errors.AsType[*launch.Fault](err); found {
		return newFaultError(fault, err)
	}
	return err
}
