package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/outfile"
)

func buildCommand() *cobra.Command {
	var b shaderBuilder
	cmd := &cobra.Command{
		Use:   "build KERNEL.go -o OUT.spv",
		Short: "Compile a Go kernel to SPIR-V for Vulkan",
		Long: "Compile a Go kernel to SPIR-V for Vulkan 1.1, with an entry point named main. Slices are the\n" +
			"bindings of set 0 in parameter order; uniforms, the size of the launch and lengths are push\n" +
			"constants; the last binding receives faults and the counts of appends. --layout prints the details.",
		Example: "  weft build amplify.go -o amplify.spv\n  weft build kernels.go --entry Blur --math fast -o blur.spv --layout",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) != 1:
				return errors.New("name one .go file")
			case b.output == "" && !b.layout:
				return errors.New("name the output with -o, or ask only for --layout")
			case filepath.Ext(b.output) == ".go":
				return errors.New("the output is SPIR-V, so it cannot be a .go file")
			}
			return nil
		},
		RunE: work(func(cmd *cobra.Command, args []string) error {
			return b.build(cmd.Context(), args[0], cmd.OutOrStdout())
		}),
	}
	flags := cmd.Flags()
	flags.StringVarP(&b.output, "output", "o", "", "write the SPIR-V to `FILE`")
	flags.StringVar(&b.Entry, "entry", "", "the kernel's `NAME`, if there are several")
	flags.Func("math", "the `MODE` of floating-point math: exact (the default) or fast", b.setMath)
	flags.BoolVar(&b.layout, "layout", false, "print the bindings and offsets as JSON")
	return cmd
}

type shaderBuilder struct {
	compileFlags
	output string
	layout bool
}

func (b *shaderBuilder) build(ctx context.Context, path string, stdout io.Writer) error {
	if filepath.Ext(path) != ".go" {
		return errors.New(path + ": build takes Go source; for SPIR-V, use weft opt")
	}
	var shader *weft.Shader
	err := await(ctx, func() error {
		source, err := gofront.FromFile(ctx, path)
		if err != nil {
			return err
		}
		program, err := gofront.Compile(source)
		if err == nil {
			shader, err = gokernel.Wrap(program.Module).(*weft.Module).SPIRV(weft.ShaderOptions{Entry: b.Entry, Math: b.Math})
		}
		return err
	})
	if err != nil {
		return err
	}
	if b.output != "" {
		files, err := outfile.Plan(b.output)
		if err != nil {
			return err
		}
		if err := files.Write(ctx, shader.Binary); err != nil {
			return err
		}
	}
	if !b.layout {
		return nil
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(shader)
}
