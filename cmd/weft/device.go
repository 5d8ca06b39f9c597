package main

// Choosing a device, listing them, and timing a run on one.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/cpu/execmem"
	"github.com/weft/weft/vulkan"
)

func (f *compileFlags) setDevice(text string) error {
	f.vulkan = nil
	switch name, selector, _ := strings.Cut(text, ":"); {
	case text == "cpu":
		f.Device = weft.CPU
	case text == "interp":
		f.Device = weft.Interpreter
	case name == "vulkan":
		f.vulkan = &vulkan.Options{Select: selector}
	default:
		return errors.New("it has to be cpu, interp or vulkan")
	}
	return nil
}

// openDevice opens the GPU that the flag names, if any, for as long as the process lasts.
func (f *compileFlags) openDevice() error {
	if f.vulkan == nil {
		return nil
	}
	d, err := vulkan.Open(*f.vulkan)
	if err == nil {
		f.Device, f.vulkan = d, nil
	}
	return err
}

// timedRun runs the kernel. A GPU times it by its own clock, which
// starts once the buffers are in its memory, and stops before they are copied back.
func (j *job) timedRun(ctx context.Context) (time.Duration, error) {
	watch := startStopwatch()
	if _, onGPU := j.kernel.Device().(*vulkan.Device); !onGPU {
		err := j.kernel.Run(ctx, j.launch, j.args...)
		return watch.elapsed(), err
	}
	var batch vulkan.Batch
	err := batch.Add(j.kernel, j.launch, j.args...)
	if err == nil {
		err = batch.Run(ctx)
	}
	if times := batch.Times(); len(times) > 0 {
		return times[0], err
	}
	return watch.elapsed(), err
}

func devicesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "devices",
		Short:   "List what --device can name",
		Long:    "List the devices of this machine. If it has no Vulkan device, a line on standard error says why.",
		Example: "  weft devices",
		Args:    cobra.NoArgs,
		RunE: work(func(cmd *cobra.Command, _ []string) error {
			gpus, unavailable := vulkan.Devices()
			if err := printDevices(cmd.OutOrStdout(), gpus); err != nil {
				return err
			}
			if unavailable != nil {
				report(cmd.ErrOrStderr(), unavailable)
			}
			return nil
		}),
	}
}

// describeCPU says what --device cpu comes to here.
func describeCPU() string {
	if why := cpu.Supported(); why != nil {
		return "the interpreter, since " + why.Error()
	}
	region, err := execmem.Map([]byte{0})
	if err != nil {
		return fmt.Sprintf("the interpreter, since %v: %v", cpu.ErrNoExecutableMemory, err)
	}
	region.Free()
	return "machine code"
}

func printDevices(stdout io.Writer, gpus []vulkan.Info) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "cpu\t%s\ninterp\tthe reference interpreter\n", describeCPU())
	for _, gpu := range gpus {
		fmt.Fprintf(table, "vulkan:%d\t%s: %s, Vulkan %s, %d MiB, subgroups of %d; %s\n",
			gpu.Index, oneLine(gpu.Name), gpu.Kind, gpu.Version, gpu.MemoryBytes>>20, gpu.SubgroupSize, oneLine(gpu.Driver))
	}
	return table.Flush()
}
