package irtest

// Run cases: the same dispatch, before and after the transformation.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/interp"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/spv"
)

const (
	seeds     = 8                // how often a case with random numbers runs
	timeLimit = 30 * time.Second // only so that an endless loop fails with a name
)

// Executor is a way to run a kernel. It may change the module, which is a specialized copy.
type Executor struct {
	Name string
	Run  func(ctx context.Context, m *ir.Module, e *ir.EntryPoint, d *launch.Dispatch) error
}

var interpreter = Executor{"interpreter", func(ctx context.Context, m *ir.Module, e *ir.EntryPoint, d *launch.Dispatch) error {
	program, err := interp.New(m, e)
	if err != nil {
		return err
	}
	return program.Run(ctx, d)
}}

type runCase struct {
	name      string
	grid      [3]uint32
	sized     bool // the grid counts invocations, not workgroups
	fault     string
	specs     map[uint32]uint64
	push      numbers
	buffers   []*buffer
	tolerance float64
}

type buffer struct {
	name       string
	fill, want numbers
	alias      *buffer // whose memory it is, or nil
	holds      uint64
	appended   *uint64
}

func parseRun(name, text string) (*runCase, error) {
	r := &runCase{name: name, grid: [3]uint32{1, 1, 1}, specs: map[uint32]uint64{}}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, ";")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		head, value, _ := strings.Cut(line, ":")
		key, subject, _ := strings.Cut(head, " ")
		if err := r.set(key, strings.TrimPrefix(subject, "@"), strings.TrimSpace(value)); err != nil {
			return nil, fmt.Errorf("%s: %w", head, err)
		}
	}
	return r, nil
}

func (r *runCase) set(key, subject, value string) (err error) {
	switch key {
	case "tolerance":
		r.tolerance, err = strconv.ParseFloat(value, 64)
		return err
	case "fault":
		if r.fault = value; value == "" {
			return errors.New("it must give some of the message")
		}
		return nil
	case "alias":
		at := slices.IndexFunc(r.buffers, func(b *buffer) bool { return b.name == strings.TrimPrefix(value, "@") })
		if at < 0 {
			return fmt.Errorf("no line above fills buffer %s", value)
		}
		r.buffers = append(r.buffers, &buffer{name: subject, fill: r.buffers[at].fill, alias: r.buffers[at]})
		return nil
	case "groups", "size":
		value = "u32 " + value
	case "holds", "appended":
		value = "u64 " + value
	}
	list, err := parseNumbers(value)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(r.buffers, func(b *buffer) bool { return b.name == subject })
	switch {
	case (key == "groups" || key == "size") && len(list) <= len(r.grid):
		r.sized = key == "size"
		for i, n := range list {
			r.grid[i] = uint32(n.bits)
		}
	case key == "holds" && at >= 0 && len(list) == 1:
		r.buffers[at].holds = list[0].bits
	case key == "appended" && at >= 0 && len(list) == 1:
		r.buffers[at].appended = &list[0].bits
	case key == "spec" && len(list) == 1 && !list.isRandom():
		var id uint64
		id, err = strconv.ParseUint(subject, 10, 32)
		r.specs[uint32(id)] = list[0].bits
	case key == "push":
		r.push = append(r.push, list...)
	case key == "buffer" && at < 0:
		r.buffers = append(r.buffers, &buffer{name: subject, fill: list})
	case key == "buffer":
		r.buffers[at].fill = append(r.buffers[at].fill, list...)
	case key == "want" && at >= 0 && !list.isRandom():
		r.buffers[at].want = append(r.buffers[at].want, list...)
	default:
		return errors.New("the line is unknown or malformed, or wants a buffer that no line above fills")
	}
	return err
}

func slotNamed(m *ir.Module, name string) (launch.Slot, error) {
	for _, info := range m.Globals() {
		if binding, isBound := info.Word(spv.DecorationBinding); isBound && info.Name == name {
			set, _ := info.Word(spv.DecorationDescriptorSet)
			return launch.Slot{Set: set, Binding: binding}, nil
		}
	}
	setText, bindingText, hasSet := strings.Cut(name, ".")
	if !hasSet {
		setText, bindingText = "0", name
	}
	set, badSet := strconv.ParseUint(setText, 10, 32)
	binding, badBinding := strconv.ParseUint(bindingText, 10, 32)
	if badSet != nil || badBinding != nil {
		return launch.Slot{}, fmt.Errorf("there is no buffer %q", name)
	}
	return launch.Slot{Set: uint32(set), Binding: uint32(binding)}, nil
}

// dispatch gives equal but separate memory for equal seeds.
func (r *runCase) dispatch(m *ir.Module, seed uint64) (*launch.Dispatch, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	d := &launch.Dispatch{Groups: r.grid, Push: r.push.bytes(random), Threads: 1}
	for _, b := range r.buffers {
		slot, err := slotNamed(m, b.name)
		if err != nil {
			return nil, err
		}
		data := b.fill.bytes(random)
		if b.alias != nil {
			data = d.Buffers[slices.Index(r.buffers, b.alias)].Data
		}
		d.Buffers = append(d.Buffers, launch.Buffer{Slot: slot, Data: data, Appended: b.holds})
	}
	return d, nil
}

func (c *Config) run(r *runCase, before, after *ir.Module) error {
	rounds := uint64(1)
	if r.push.isRandom() || slices.ContainsFunc(r.buffers, func(b *buffer) bool { return b.fill.isRandom() }) {
		rounds = seeds
	}
	shows := r.fault != "" || slices.ContainsFunc(r.buffers, func(b *buffer) bool { return len(b.want) > 0 || b.appended != nil })
	for seed := range rounds {
		changed, err := c.round(r, before, after, seed)
		if err != nil {
			return fmt.Errorf("%s, seed %d: %w", r.name, seed, err)
		}
		shows = shows || changed
	}
	if !shows {
		return fmt.Errorf("%s: it changes no buffer and wants nothing", r.name)
	}
	return nil
}

// round holds every executor, on both modules, to what the interpreter makes of the input.
func (c *Config) round(r *runCase, before, after *ir.Module, seed uint64) (changed bool, err error) {
	start, err := r.dispatch(before, seed)
	if err != nil {
		return false, err
	}
	var (
		reference *launch.Dispatch
		fault     *launch.Fault
	)
	for _, executor := range append([]Executor{interpreter}, c.Executors...) {
		for i, m := range []*ir.Module{before, after} {
			d, _ := r.dispatch(before, seed)
			reference = cmp.Or(reference, d)
			if err = c.execute(executor, m.Clone(), r, d); r.fault != "" {
				fault, err = r.compareFault(err, fault)
			} else if err == nil {
				err = r.compare(d, reference)
			}
			if err != nil {
				return false, fmt.Errorf("%s on the %s: %w", executor.Name, [...]string{"input", "output"}[i], err)
			}
		}
	}
	return !slices.EqualFunc(start.Buffers, reference.Buffers, func(a, b launch.Buffer) bool { return bytes.Equal(a.Data, b.Data) }), nil
}

func (c *Config) execute(executor Executor, m *ir.Module, r *runCase, d *launch.Dispatch) error {
	switch {
	case len(m.EntryPoints) == 0:
		return errors.New("the module has no entry point")
	case c.Specialize != nil:
		if err := c.Specialize(m, r.specs); err != nil {
			return err
		}
	case len(r.specs) > 0:
		return errors.New("these tests cannot specialize")
	}
	workgroup, _ := m.LocalSize(m.EntryPoints[0])
	for axis, n := range r.grid {
		if each := max(workgroup[axis], 1); r.sized {
			d.Groups[axis], d.Size[axis] = (n+each-1)/each, n
		}
		if !r.sized || m.RunsWholeGroups(m.EntryPoints[0]) {
			d.Size[axis] = d.Groups[axis] * workgroup[axis]
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	return executor.Run(ctx, m, m.EntryPoints[0], d)
}

// compareFault holds the error of a run to the wanted message, and to the first fault if there was one before.
func (r *runCase) compareFault(err error, first *launch.Fault) (*launch.Fault, error) {
	switch got, isFault := errors.AsType[*launch.Fault](err); {
	case !isFault || !strings.Contains(got.Error(), r.fault):
		return nil, errors.Join(fmt.Errorf("want a fault with %q", r.fault), err)
	case first != nil && *got != *first:
		return nil, fmt.Errorf("the fault is %+v, and on the interpreter %+v for the input", *got, *first)
	default:
		return got, nil
	}
}

func (r *runCase) compare(got, reference *launch.Dispatch) error {
	for i, b := range r.buffers {
		if want := *cmp.Or(b.appended, &reference.Buffers[i].Appended); got.Buffers[i].Appended != want {
			return fmt.Errorf("buffer %s: %d records were appended, want %d", b.name, got.Buffers[i].Appended, want)
		}
		if err := b.want.compare(got.Buffers[i].Data, r.tolerance); err != nil {
			return fmt.Errorf("buffer %s: %w", b.name, err)
		}
		if err := b.read(reference.Buffers[i].Data).compare(got.Buffers[i].Data, r.tolerance); err != nil {
			return fmt.Errorf("buffer %s is not as the interpreter leaves it for the input: %w", b.name, err)
		}
	}
	return nil
}

// read splits all of data into numbers: of the wanted types, then of those that it was filled with.
func (b *buffer) read(data []byte) numbers {
	list, rest := b.want.readFrom(data)
	at, wanted := 0, len(data)-len(rest)
	for _, n := range b.fill {
		if at >= wanted {
			list = append(list, n)
		} else if straddles := at + n.size() - wanted; straddles > 0 {
			list = append(list, slices.Repeat(numbers{{typ: ir.U8}}, straddles)...)
		}
		at += n.size()
	}
	list, _ = list.readFrom(data)
	return list
}
