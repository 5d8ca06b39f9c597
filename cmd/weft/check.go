package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/shaderfile"
)

func checkCommand() *cobra.Command {
	var c checker
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Compile every compute entry point, and run nothing",
		Long: "Compile every compute entry point of each file, and print a line for each. A bad file does not\n" +
			"stop the rest. The exit status is 1 if anything could not be compiled.",
		Example: "  weft check shaders/*.spv\n  weft check matmul.spv --spec TILE=16",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name at least one .go, .spv or .comp file")
			}
			return nil
		},
		RunE: work(func(cmd *cobra.Command, paths []string) error {
			c.stdout, c.stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
			return c.files(cmd.Context(), paths)
		}),
	}
	c.register(cmd)
	c.registerSpec(cmd)
	return cmd
}

type checker struct {
	compileFlags
	fallbackNotice
	stdout io.Writer
	failed bool
}

func (c *checker) files(ctx context.Context, paths []string) error {
	if err := c.openDevice(); err != nil {
		return err
	}
	for _, path := range paths {
		err := guard(func() error { return c.file(ctx, path) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		c.note(path, err)
	}
	if c.failed {
		return errReported
	}
	return nil
}

func (c *checker) note(path string, err error) {
	if err != nil {
		c.failed = true
		report(c.stderr, shaderfile.Blame(path, err))
	}
}

func (c *checker) file(ctx context.Context, path string) error {
	in, err := readInput(ctx, path)
	if err != nil {
		return err
	}
	module, err := in.load()
	if err != nil {
		return err
	}
	entries := module.EntryPoints()
	if !slices.ContainsFunc(entries, func(e weft.EntryPoint) bool { return e.Stage == weft.Compute }) {
		_, err := module.Compile(c.Options) // it says what the module has instead
		return err
	}
	for _, e := range entries {
		if ctx.Err() == nil {
			c.note(path, c.entryPoint(path, module, e))
		}
	}
	return nil
}

func (c *checker) entryPoint(path string, module *weft.Module, e weft.EntryPoint) error {
	verdict := "ok"
	if e.Stage != weft.Compute {
		verdict = fmt.Sprintf("skipped, a %s shader", e.Stage)
	} else if err := c.compile(module, e.Name); err != nil {
		return fmt.Errorf("%s: %w", e.Name, err)
	}
	_, err := fmt.Fprintln(c.stdout, oneLine(path+": "+e.Name+": "+verdict))
	return err
}

func (c *checker) compile(module *weft.Module, entry string) error {
	options := c.Options
	options.Entry = entry
	kernel, err := module.Compile(options)
	if err != nil {
		return err
	}
	defer kernel.Close()
	c.warnOnce(kernel)
	return nil
}
