package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/internal/shaderfile"
	"github.com/weft/weft/internal/spirv"
)

func optCommand() *cobra.Command {
	var o optimizer
	cmd := &cobra.Command{
		Use:   "opt [-O | -Os] FILE... (-o OUT | --out-dir DIR)",
		Short: "Optimize SPIR-V of any stage, in place of spirv-opt",
		Long: "Optimize SPIR-V modules of any stage. The command line is spirv-opt's: -O optimizes for speed, -Os for\n" +
			"size, -Oconfig=FILE reads flags from a file, and with none of them no pass runs. A flag that names one of\n" +
			"spirv-opt's passes runs weft's counterpart, or is refused. With no FILE, or -, the input is standard input.",
		Example: "  weft opt -O blur.spv -o blur.opt.spv\n  weft opt -Os --verify --out-dir small shaders/*.spv",

		DisableFlagParsing: true,
		Args:               o.parse,
		RunE: work(func(cmd *cobra.Command, _ []string) error {
			o.stdin, o.stdout, o.stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			if o.version {
				return printVersion(o.stdout)
			}
			if o.outDir != "" {
				var err error
				if o.dir, err = outfile.MakeDir(o.outDir); err != nil {
					return err
				}
			}
			return o.files(cmd.Context())
		}),
	}
	o.register(cmd.Flags())
	return cmd
}

func printVersion(w io.Writer) error {
	version := "(unknown)"
	if info, found := debug.ReadBuildInfo(); found {
		version = info.Main.Version
	}
	_, err := fmt.Fprintln(w, "weft", version)
	return err
}

type optimizer struct {
	optFlags
	dir            outfile.Dir // of --out-dir
	stdin          io.Reader
	stdout, stderr io.Writer
}

// moduleSize is what --stats reports.
type moduleSize struct{ instructions, bytes int }

func sizeOf(binary []byte) moduleSize {
	return moduleSize{spirv.CountInstructions(binary), len(binary)}
}

// outcome is what became of one file.
type outcome struct {
	err, skipped, unverified error
	before, after            moduleSize
}

// file optimizes one input and writes its output.
func (o *optimizer) file(ctx context.Context, input string) (out outcome) {
	out.err = guard(func() error {
		write, err := o.plan(o.outputOf(input))
		if err != nil {
			return err
		}
		buffer := inputBuffers.Get()
		defer inputBuffers.Put(buffer)
		binary, err := o.read(ctx, input, buffer)
		if err != nil {
			return shaderfile.Blame(inputLabel(input), err)
		}
		result, err := weft.Optimize(binary, o.OptimizeOptions)
		if err != nil {
			return shaderfile.Blame(inputLabel(input), err)
		}
		if out.skipped, out.unverified = result.Skipped, result.Unverified; o.stats {
			out.before, out.after = sizeOf(binary), sizeOf(result.Binary)
		}
		return write(ctx, result.Binary)
	})
	return out
}

func inputLabel(input string) string {
	if input == standardStream {
		return "standard input"
	}
	return input
}

var inputBuffers scratch.Pool[bytes.Buffer]

// read returns an input's SPIR-V, which may lie in buffer.
func (o *optimizer) read(ctx context.Context, input string, buffer *bytes.Buffer) (binary []byte, err error) {
	if input == standardStream {
		binary, err = shaderfile.ReadFrom(ctx, "", o.stdin, buffer)
	} else {
		binary, err = shaderfile.ReadInto(ctx, input, buffer)
	}
	if err != nil || o.env.name == "" {
		return binary, err
	}
	if version := spirv.Version(binary); version > o.env.version {
		return nil, fmt.Errorf("the module is SPIR-V %s, and --target-env %s takes at most %s", versionText(version), o.env.name, versionText(o.env.version))
	}
	return binary, nil
}

func versionText(version uint32) string { return fmt.Sprintf("%d.%d", version>>16, version>>8&0xff) }

// plan returns the function that writes an output, or why that is bound to fail.
func (o *optimizer) plan(output string) (func(context.Context, ...[]byte) error, error) {
	if output == standardStream {
		return func(_ context.Context, contents ...[]byte) error {
			_, err := o.stdout.Write(contents[0])
			return shaderfile.Blame("standard output", err)
		}, nil
	}
	files, err := o.dir.Plan(output)
	if err != nil {
		return nil, err
	}
	return files.Write, nil
}
