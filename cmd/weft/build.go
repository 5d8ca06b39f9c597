package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/shaderfile"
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
			case !strings.EqualFold(filepath.Ext(args[0]), ".go"):
				return errors.New("the kernel has to be a .go file: for SPIR-V, use weft opt")
			case b.output == "" && !b.layout:
				return errors.New("name the output with -o, or ask only for --layout")
			case strings.EqualFold(filepath.Ext(b.output), ".go"):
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
	flags.Func("math", "use `exact|fast` floating-point math (default exact)", b.setMath)
	flags.BoolVar(&b.layout, "layout", false, "print the bindings and offsets as JSON")
	return cmd
}

type shaderBuilder struct {
	compileFlags
	output string
	layout bool
}

func (b *shaderBuilder) build(ctx context.Context, path string, stdout io.Writer) error {
	in, err := readInput(ctx, path)
	if err != nil {
		return err
	}
	var shader *weft.Shader
	if err := await(ctx, func() error {
		module, err := in.load()
		if err == nil {
			shader, err = module.SPIRV(weft.ShaderOptions{Entry: b.Entry, Math: b.Math})
		}
		return err
	}); err != nil {
		return shaderfile.Blame(path, err)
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
