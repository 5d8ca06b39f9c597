package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/amber"
	"github.com/weft/weft/internal/shaderfile"
)

func testCommand() *cobra.Command {
	t := tester{timeout: time.Minute}
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Run Amber scripts",
		Long: "Run the compute subset of Amber scripts, in AmberScript or VkScript. Each file gets a line that starts\n" +
			"with PASS, FAIL or SKIP, and only a FAIL makes the exit status 1. Shaders in GLSL need glslang on\n" +
			"PATH, and those in SPIR-V assembly need spirv-as.",
		Example: "  weft test tests/*.amber\n  weft test --device vulkan blur.vkscript",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name at least one Amber script")
			}
			return nil
		},
		RunE: work(func(cmd *cobra.Command, paths []string) error {
			t.stderr = cmd.ErrOrStderr()
			return t.files(cmd.Context(), cmd.OutOrStdout(), paths)
		}),
	}
	t.register(cmd)
	cmd.Flags().Func("timeout", "fail a script that takes longer than `D`, or never for 0 (default 1m)", durationInto(&t.timeout))
	return cmd
}

type tester struct {
	compileFlags
	fallbackNotice
	timeout time.Duration
}

func (t *tester) files(ctx context.Context, stdout io.Writer, paths []string) (failed error) {
	if err := t.openDevice(); err != nil {
		return err
	}
	for _, path := range paths {
		err := guard(func() error { return t.file(ctx, path) })
		if ctx.Err() != nil {
			return ctx.Err()
		}
		verdict, text := amber.Judge(err), path
		if err != nil {
			text = shaderfile.Blame(path, err).Error()
		}
		if verdict == amber.Fail {
			failed = errReported
		}
		if _, err := fmt.Fprintln(stdout, verdict, oneLine(text)); err != nil {
			return err
		}
	}
	return failed
}

func (t *tester) file(ctx context.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	script, err := amber.Parse(string(text), func(name string) ([]byte, error) {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(path), name))
		if failed, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("%s: %w", name, failed.Err)
		}
		return data, err
	})
	if err != nil {
		return err
	}
	script.OnKernel = t.warnOnce
	if t.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, t.timeout)
		defer cancel()
	}
	if err = script.Run(ctx, t.Options); errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("timed out: it was stopped after the --timeout of %v", t.timeout)
	}
	return err
}
