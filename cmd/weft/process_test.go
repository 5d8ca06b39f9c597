//go:build unix

package main

// Tests of what takes a process of its own: signals and the standard streams.

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) {
	if os.Getenv("WEFT_TEST_AS_COMMAND") != "" {
		main()
	}
	os.Exit(m.Run())
}

func process(t *testing.T, line string) (cmd *exec.Cmd, stderr *strings.Builder) {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd, stderr = exec.CommandContext(t.Context(), self, strings.Fields(line)...), new(strings.Builder)
	cmd.Env, cmd.Stderr = []string{"WEFT_TEST_AS_COMMAND=1"}, stderr
	return cmd, stderr
}

func TestInterrupt(t *testing.T) {
	inScratch(t)
	for _, endless := range []string{"reading", "running"} {
		if err := unix.Mkfifo(endless, 0o600); err != nil {
			t.Fatal(err)
		}
		cmd, stderr := process(t, "run spin.spv --size 1 --save 0=out.bin --buffer 0="+endless)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		pipe, err := os.OpenFile(endless, os.O_WRONLY, 0) // this waits until the command has its handler
		if err != nil {
			t.Fatal(err)
		}
		if endless == "running" {
			_, err = pipe.Write(floats(1, 0))
			err = errors.Join(err, pipe.Close())
		}
		if err := errors.Join(err, cmd.Process.Signal(os.Interrupt)); err != nil {
			t.Fatal(err)
		}
		_, _ = cmd.Wait(), pipe.Close()
		_, err = os.Stat("out.bin")
		if status := cmd.ProcessState.ExitCode(); status != exitFailed || !strings.HasSuffix(stderr.String(), "weft: interrupted\n") || err == nil {
			t.Errorf("while %s: got status %d and %q, and for the output %v", endless, status, stderr, err)
		}
	}
}

func TestStandardStreams(t *testing.T) {
	inScratch(t)
	log, err := os.Create("log")
	if err != nil {
		t.Fatal(err)
	}
	input := bytes.Repeat([]byte("abcd"), 5000)
	cmd, stderr := process(t, "bench invert.spv --size 1 --buffer 0=/dev/stdin --save 0=/dev/stdout")
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), log
	if err := errors.Join(cmd.Run(), log.Close()); err != nil {
		t.Fatal(err, stderr)
	}
	if got := string(read(t, "log")); !strings.HasPrefix(got, "\x9e\x9d\x9cd"+string(input[4:])+"compile ") {
		t.Errorf("got %d bytes that start with %.20q", len(got), got)
	}
}

func TestSaysOnceThatItFellBack(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only on x86-64 can the test switch off the vector unit")
	}
	inScratch(t)
	for _, line := range []string{"run" + saxpy + " --save 1=out.bin", "check saxpy.spv move.spv"} {
		cmd, stderr := process(t, line)
		cmd.Env = append(cmd.Env, "GODEBUG=cpu.avx2=off")
		if err := cmd.Run(); err != nil || strings.Count(stderr.String(), "weft: using the interpreter") != 1 || !strings.Contains(stderr.String(), "AVX2") {
			t.Errorf("weft %s: got %v and %q", line, err, stderr)
		}
	}
	wantFile(t, "out.bin", floats(12, 24, 36))
}
