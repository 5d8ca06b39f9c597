package main

import "github.com/spf13/cobra"

func runCommand() *cobra.Command {
	var flags jobFlags
	cmd := &cobra.Command{
		Use:   "run KERNEL",
		Short: "Run a kernel once",
		Long: "Run a compute shader once. KERNEL is a Go file, SPIR-V, or GLSL (.comp) if glslang is on PATH.\n" +
			"No output file is touched unless everything succeeds.",
		Example: "  weft run saxpy.spv --size 1000 --set n=1000 --set a=1.5 --buffer x=x.npy --buffer y=y.npy --save y=out.npy\n" +
			"  weft run shade.comp --size 640,480 --buffer 0=zero:640x480:rgba8 --save 0=out.png",
		RunE: work(func(cmd *cobra.Command, args []string) error {
			j, err := newJob(cmd.Context(), &flags, args[0], cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			defer j.kernel.Close()
			if _, err := j.run(cmd.Context()); err != nil {
				return err
			}
			if err := j.save(cmd.Context()); err != nil {
				return err
			}
			return j.printGathered(cmd.OutOrStdout())
		}),
	}
	flags.register(cmd)
	return cmd
}
