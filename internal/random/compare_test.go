package random_test

// Running a program on each path, between guard pages, and comparing what it leaves.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/weft/weft/internal/guard"
	"github.com/weft/weft/internal/ir"
	"github.com/weft/weft/internal/launch"
	"github.com/weft/weft/internal/random/program"
)

const (
	// timeLimit is only there so that an endless loop fails with a name.
	timeLimit = 30 * time.Second
	// impatience takes its place while such a failure is shrunk.
	impatience = 300 * time.Millisecond
)

// arenas hold one buffer each, at their start or at their end. They last as long as the process.
var arenas [][]byte

func guarded(binding int, b *program.Buffer, atEnd bool) ([]byte, error) {
	for len(arenas) <= binding {
		arena, _, err := guard.Alloc(8<<20, 8, false)
		if err != nil {
			return nil, err
		}
		arenas = append(arenas, arena)
	}
	arena := arenas[binding]
	if atEnd {
		arena = arena[(len(arena)-len(b.Data))&-b.Align:]
	}
	return arena[:copy(arena, b.Data):len(b.Data)], nil
}

// outcome is how a run ended: with a fault, or with these buffers.
type outcome struct {
	fault   *launch.Fault
	buffers []launch.Buffer
}

func (s *suite) run(p *program.Program, r runner, atEnd bool) (out outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	d := p.Dispatch
	for i, b := range p.Buffers {
		d.Buffers = append(d.Buffers, launch.Buffer{Slot: launch.Slot{Binding: uint32(i)}, Appended: b.Appended})
		if b.SameAs != i {
			d.Buffers[i].Data = d.Buffers[b.SameAs].Data
		} else if d.Buffers[i].Data, err = guarded(i, b, atEnd); err != nil {
			return out, err
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), s.limit)
	defer cancel()
	err = r(ctx, &d)
	if fault, is := errors.AsType[*launch.Fault](err); is {
		return outcome{fault: fault}, nil
	}
	for i := range d.Buffers {
		d.Buffers[i].Data = slices.Clone(d.Buffers[i].Data)
	}
	return outcome{buffers: d.Buffers}, err
}

func (got outcome) differsFrom(want outcome, p *program.Program) error {
	if got.fault != nil || want.fault != nil {
		if got.fault == nil || want.fault == nil || got.fault.Error() != want.fault.Error() {
			return fmt.Errorf("the fault is %q, and the interpreter has %q", fmt.Sprint(got.fault), fmt.Sprint(want.fault))
		}
		return nil
	}
	for i, b := range p.Buffers {
		if got, want := got.buffers[i].Appended, want.buffers[i].Appended; got != want {
			return fmt.Errorf("buffer %d has %d records, and the interpreter has %d", i, got, want)
		}
		got, want := got.buffers[i].Data, want.buffers[i].Data
		if bytes.Equal(got, want) {
			continue
		}
		b.SettleNaNs(got)
		b.SettleNaNs(want)
		for at := range want {
			if word := at &^ 3; got[at] != want[at] {
				end := min(word+4, len(want))
				return fmt.Errorf("at byte %d, buffer %d has % x, and the interpreter has % x", word, i, got[word:end], want[word:end])
			}
		}
	}
	return nil
}

// failure is a difference, or an error, on one path.
type failure struct {
	path string
	err  error
}

const referencePath = "the reference"

// compare returns the first failure, or nil. It takes only the path of one name, unless that is empty.
func (s *suite) compare(p *program.Program, only string) *failure {
	if err := ir.Verify(p.Module); err != nil {
		return &failure{"the generator", err}
	}
	plan := planOf(p)
	if sampled(p, 32, 128) || *validateAll {
		plan.validate = s.validate
	}
	reference, paths := plan.paths(p.Module)
	if s.suitsDriver(p) {
		paths = append(paths, s.driverPaths(p)...)
	}
	want, err := s.run(p, reference.interpreted(false), false)
	if err != nil {
		return &failure{referencePath, err}
	}
	for i, path := range paths {
		if only != "" && path.name != only {
			continue
		}
		want := want
		if path.checkBounds {
			if want, err = s.run(p, reference.interpreted(true), false); err != nil {
				return &failure{referencePath, err}
			}
		}
		s.taken[path.name]++
		got, err := s.run(p, path.run, (uint64(i)+p.Way>>7)%2 == 0)
		if err == nil && !path.inexact {
			err = got.differsFrom(want, p)
		}
		if err != nil && !errors.Is(err, errSame) {
			return &failure{path.name, err}
		}
	}
	return nil
}
