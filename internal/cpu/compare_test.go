package cpu_test

// Comparing a kernel with the interpreter on several dispatches.

import (
	"errors"
	"flag"
	"fmt"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/launch"
)

var beThorough = flag.Bool("thorough", false, "try every op in every form, and what takes long")

func thorough() bool { return *beThorough }

var errInvalid = errors.New("the kernel is invalid")

// trial is one way to compile and run a kernel.
type trial struct {
	options    cpu.Options
	dispatches []launch.Dispatch
}

func isFault(err error) bool {
	_, is := errors.AsType[*launch.Fault](err)
	return is
}

// compareAll returns the first difference.
func compareAll(text string, trials ...trial) error {
	m, err := read(text)
	if err != nil {
		return fmt.Errorf("%w: %w", errInvalid, err)
	}
	for _, tr := range trials {
		kernel, err := compile(m, tr.options)
		if err != nil {
			return err
		}
		defer kernel.Close()
		for _, d := range tr.dispatches {
			want, fault := interpret(m, d, tr.options)
			if fault != nil && !isFault(fault) {
				return fmt.Errorf("%w: %w", errInvalid, fault)
			}
			for _, atEnd := range []bool{true, false} {
				got, err := runGuarded(kernel, d, atEnd)
				switch {
				case tr.options.FastMath && (err == nil || isFault(err)): // it may give other bits, but must stay in bounds
					err = nil
				case fmt.Sprint(err) != fmt.Sprint(fault):
					err = fmt.Errorf("the error is \"%v\", and the interpreter has \"%v\"", err, fault) //nolint:errorlint // either may be nil
				case fault == nil:
					err = firstDifference(got, want)
				default:
					err = nil
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}
