package weft

// Specialization constants.

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/spv"
)

// SpecConstant describes a scalar whose value can be chosen when a kernel is compiled.
type SpecConstant struct {
	ID      int
	Name    string // empty if the module gives none
	Type    *Type
	Default any // a bool, an int64, a uint64 or a float64, by the Kind of Type
}

// SpecConstants describes the module's specialization constants, in order of ID.
func (m *Module) SpecConstants() []SpecConstant {
	var constants []SpecConstant
	for c := range ir.Const(m.code.NumConsts()) {
		info := m.code.Const(c)
		if info.Kind != ir.ConstSpec {
			continue
		}
		note := m.code.Note(info.Note)
		if id, found := note.Word(spv.DecorationSpecId); found {
			constants = append(constants, SpecConstant{clamped(id), note.Name, scalarType(info.Type), decode(info.Type, info.Bits).value()})
		}
	}
	slices.SortStableFunc(constants, func(a, b SpecConstant) int { return cmp.Compare(a.ID, b.ID) })
	return constants
}

// SpecValue gives a specialization constant its value. [Spec] makes one.
type SpecValue struct {
	id     int
	name   string
	byName bool
	value  number
}

// Scalar is any Go boolean, integer or float.
type Scalar interface {
	~bool | ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Spec sets the constant with that ID or that name. The value is converted as [Set] does it.
func Spec[T Scalar, K Key](key K, value T) SpecValue {
	n := numberOf(reflect.ValueOf(value))
	if name, isName := any(key).(string); isName {
		return SpecValue{name: name, byName: true, value: n}
	}
	return SpecValue{id: any(key).(int), value: n}
}

// specBits checks values against the module's constants, and returns their bits by ID.
func (m *Module) specBits(values []SpecValue) (map[uint32]uint64, error) {
	if len(values) == 0 {
		return nil, nil
	}
	constants, byID := m.SpecConstants(), map[uint32]uint64{}
	for _, v := range values {
		c, err := v.find(constants)
		if err != nil {
			return nil, err
		}
		if _, given := byID[uint32(c.ID)]; given {
			return nil, fmt.Errorf("specialization constant %s is given twice", c.label())
		}
		if byID[uint32(c.ID)], err = v.value.encode(c.Type); err != nil {
			return nil, fmt.Errorf("specialization constant %s: %w", c.label(), err)
		}
	}
	return byID, nil
}

func (v SpecValue) find(constants []SpecConstant) (found *SpecConstant, err error) {
	if v.value.kind == KindOpaque {
		return nil, errors.New("a SpecValue is empty: make it with Spec")
	}
	for i := range constants {
		switch c := &constants[i]; {
		case v.byName && (c.Name != v.name || c.Name == ""), !v.byName && c.ID != v.id:
		case found == nil:
			found = c
		case found.ID != c.ID:
			return nil, fmt.Errorf("specialization constants %d and %d are both named %q: give the ID", found.ID, c.ID, v.name)
		}
	}
	if found != nil {
		return found, nil
	}
	labels := make([]string, len(constants))
	for i := range constants {
		labels[i] = constants[i].label()
	}
	if v.byName {
		return nil, fmt.Errorf("no specialization constant is named %q: the module has %s", v.name, listOf(labels))
	}
	return nil, fmt.Errorf("no specialization constant has the ID %d: the module has %s", v.id, listOf(labels))
}

func (c *SpecConstant) label() string {
	if c.Name == "" {
		return fmt.Sprint(c.ID)
	}
	return fmt.Sprintf("%d (%s)", c.ID, printable(c.Name))
}
