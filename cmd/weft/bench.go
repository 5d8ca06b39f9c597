package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
)

func benchCommand() *cobra.Command {
	var flags jobFlags
	repeat, asJSON := 10, false
	cmd := &cobra.Command{
		Use:   "bench KERNEL",
		Short: "Time a kernel",
		Long: "Time the compiling and the running of a compute shader. One run warms up, and the buffers\n" +
			"are restored before each run, outside the clock, so --save writes the result of one run.",
		Example: "  weft bench shade.spv --size 1920,1080 --buffer 0=zero:1920x1080:rgba8 --repeat 20 --json",
		RunE: work(func(cmd *cobra.Command, args []string) error {
			j, err := newJob(cmd.Context(), &flags, args[0], cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer j.kernel.Close()
			times, err := j.measure(cmd.Context(), repeat)
			if err != nil {
				return err
			}
			if err := j.save(cmd.Context()); err != nil {
				return err
			}
			return j.printTimes(cmd.OutOrStdout(), times, asJSON)
		}),
	}
	flags.register(cmd)
	cmd.Flags().Func("repeat", "time `N` runs (default 10)", countInto(&repeat, 1))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object, with compile_ms, min_ms and median_ms")
	return cmd
}

// measure returns the time of each run after the first.
func (j *job) measure(ctx context.Context, repeat int) (times []time.Duration, err error) {
	initial := make([][]byte, len(j.bound))
	for i, b := range j.bound {
		if initial[i], err = b.Snapshot(); err != nil {
			return nil, fmt.Errorf("keeping a copy of the buffers: %w", err)
		}
	}
	runtime.GC() // loading the buffers may have begun a cycle, which would run on into the clock
	for len(times) <= repeat {
		for i, b := range j.bound {
			restore(b.Data, initial[i])
		}
		took, err := j.run(ctx)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times[1:], nil
}

// restore copies in pieces, because Go sends a large copy past the cache. A run then
// finds its buffers as it would if the program had just filled them.
func restore(data, initial []byte) {
	for piece := range slices.Chunk(initial, 1<<18) {
		data = data[copy(data, piece):]
	}
}

func (j *job) printTimes(stdout io.Writer, times []time.Duration, asJSON bool) error {
	format := "compile %.3f ms, min %.3f ms, median %.3f ms, of %d runs on %s\n"
	if asJSON {
		format = `{"compile_ms": %.6f, "min_ms": %.6f, "median_ms": %.6f, "runs": %d, "device": %q}` + "\n"
	}
	_, err := fmt.Fprintf(stdout, format,
		milliseconds(j.compileTime), milliseconds(slices.Min(times)), milliseconds(median(times)), len(times), j.kernel.Device())
	return err
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
