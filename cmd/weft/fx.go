package main

// weft fx: making, listing and optimizing effect files.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/fxfile"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/outfile"
	"github.com/weft/weft/internal/shaderfile"
	"github.com/weft/weft/internal/vm"
)

func fxCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fx",
		Short: "Compile, inspect and draw particle effects",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("name one of build, dis, asm, opt and render") },
	}
	cmd.AddCommand(fxBuildCommand(), fxDisCommand(), fxAsmCommand(), fxOptCommand(), fxRenderCommand())
	return cmd
}

// effectJob is a command that makes one output of one input.
type effectJob struct {
	compileFlags
	direct bool
	output string
	// toStdout lets the output be left unnamed.
	toStdout bool
}

// bind gives a command the flag -o, and a body that writes what convert returns.
func (j *effectJob) bind(cmd *cobra.Command, convert func(ctx context.Context, path string) ([]byte, error)) *cobra.Command {
	cmd.Flags().StringVarP(&j.output, "output", "o", "", "write to `FILE`")
	cmd.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) != 1:
			return errors.New("name one input file")
		case j.output == "" && !j.toStdout:
			return errors.New("name the output with -o")
		case isGoFile(j.output):
			return errors.New("the output cannot be a .go file")
		}
		return nil
	}
	cmd.RunE = work(func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		var files *outfile.Set
		if j.output != "" {
			if files, err = outfile.Plan(j.output); err != nil {
				return err
			}
		}
		var result []byte
		if err := await(ctx, func() (err error) {
			result, err = convert(ctx, args[0])
			return err
		}); err != nil {
			return shaderfile.Blame(args[0], err)
		}
		if files != nil {
			return files.Write(ctx, result)
		}
		_, err = cmd.OutOrStdout().Write(result)
		return err
	})
	return cmd
}

func isGoFile(path string) bool { return strings.EqualFold(filepath.Ext(path), ".go") }

func (j *effectJob) addMathFlag(cmd *cobra.Command) {
	cmd.Flags().Func("math", "use `exact|fast` floating-point math (default exact)", j.setMath)
}

func (j *effectJob) addSourceFlags(cmd *cobra.Command) {
	j.addMathFlag(cmd)
	cmd.Flags().StringVar(&j.Entry, "entry", "", "the effect's `NAME`, if the source has several")
	cmd.Flags().BoolVar(&j.direct, "direct", false, "do not optimize: one instruction for each operation of the source")
}

func (j *effectJob) options() fxfile.Options {
	return fxfile.Options{Direct: j.direct, FastMath: j.Math == weft.Fast}
}

// read returns an effect file, which it compiles if the path is that of Go source.
func (j *effectJob) read(ctx context.Context, path string) ([]byte, error) {
	if isGoFile(path) {
		return j.compileSource(ctx, path)
	}
	if j.Entry != "" || j.options() != (fxfile.Options{}) {
		return nil, errors.New("--entry, --math and --direct are for Go source, and this is no .go file")
	}
	return os.ReadFile(path)
}

func (j *effectJob) compileSource(ctx context.Context, path string) ([]byte, error) {
	if !isGoFile(path) {
		return nil, errors.New("the effect has to be a .go file: for a listing use weft fx asm, and for an effect file weft fx opt")
	}
	source, err := gofront.FromFile(ctx, path)
	if err != nil {
		return nil, err
	}
	effects, err := gofront.CompileEffect(source, j.Entry)
	if err != nil {
		return nil, err
	}
	return fxfile.Compile(effects, j.options())
}

func fxBuildCommand() *cobra.Command {
	var j effectJob
	cmd := &cobra.Command{
		Use:     "build EFFECT.go -o OUT.wfx",
		Short:   "Compile an effect, with its sub-emitters, to an effect file",
		Example: "  weft fx build examples/effects/fire.go -o fire.wfx",
	}
	j.addSourceFlags(cmd)
	return j.bind(cmd, j.compileSource)
}

func fxDisCommand() *cobra.Command {
	j := effectJob{toStdout: true}
	cmd := &cobra.Command{
		Use:     "dis EFFECT [-o LISTING]",
		Short:   "List the bytecode of an effect file or a source, with its instruction count and peak slots",
		Example: "  weft fx dis fire.wfx\n  weft fx dis examples/effects/fire.go --direct",
	}
	j.addSourceFlags(cmd)
	return j.bind(cmd, func(ctx context.Context, path string) ([]byte, error) {
		file, err := j.read(ctx, path)
		if err != nil {
			return nil, err
		}
		programs, err := vm.Decode(file)
		if err != nil {
			return nil, err
		}
		return vm.Disassemble(programs), nil
	})
}

func fxAsmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "asm LISTING -o OUT.wfx",
		Short:   "Make an effect file of a listing such as dis prints",
		Example: "  weft fx asm fire.txt -o fire.wfx",
	}
	return new(effectJob).bind(cmd, func(_ context.Context, path string) ([]byte, error) {
		listing, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if vm.IsFile(listing) {
			return nil, errors.New("it is an effect file already: weft fx dis makes a listing of it")
		}
		programs, err := vm.Assemble(path, listing)
		if err != nil {
			return nil, err
		}
		return fxfile.Encode(programs)
	})
}

func fxOptCommand() *cobra.Command {
	var j effectJob
	cmd := &cobra.Command{
		Use:     "opt IN.wfx -o OUT.wfx",
		Short:   "Optimize the programs of an effect file",
		Example: "  weft fx opt fire.wfx --math fast -o faster.wfx",
	}
	j.addMathFlag(cmd)
	return j.bind(cmd, func(_ context.Context, path string) ([]byte, error) {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		optimized, err := fxfile.Optimize(file, j.options())
		if err != nil {
			return nil, err
		}
		before, err := fxfile.Size(file)
		if err != nil {
			return nil, err
		}
		after, err := fxfile.Size(optimized)
		if err == nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "%d instructions and %d slots, from %d and %d\n", after.Instructions, after.Slots, before.Instructions, before.Slots)
		}
		return optimized, err
	})
}
