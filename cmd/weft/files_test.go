package main

// Kernels and buffers as they really come.

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
)

func TestKernelInAnotherForm(t *testing.T) {
	inScratch(t)
	swapped := read(t, "saxpy.spv")
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	listing, err := exec.CommandContext(t.Context(), testenv.Tool(t, "spirv-dis"), "saxpy.spv").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string][]byte{
		"big-endian.spv": swapped,
		"listing.spvasm": listing,
		"listing.spv":    []byte("\ufeff" + strings.ReplaceAll(string(listing), "\n", "\r\n")),
		"source.spv":     read(t, "saxpy.comp"),
		"source.glsl":    read(t, "saxpy.comp"),
		"binary.comp":    read(t, "saxpy.spv"),
	} {
		write(t, name, content)
		succeed(t, "run"+strings.Replace(saxpy, "saxpy.spv", name, 1)+" --save 1=out.bin")
		wantFile(t, "out.bin", floats(12, 24, 36))
		succeed(t, "opt -O "+name+" -o out.spv")
	}
}

func TestSaysWhatAFileIs(t *testing.T) {
	inScratch(t)
	for want, content := range map[string]string{
		"HLSL":           "[numthreads(8, 1, 1)] void main() {}",
		"WGSL":           "@compute @workgroup_size(1) fn main() {}",
		"GLSL":           "#version 450\nvoid main() { gl_Position = vec4(0); }",
		"Go source":      "package kernels\nfunc F() {}",
		"Amber script":   "#!amber\nSHADER compute s GLSL\n#version 450\nlayout(local_size_x = 1) in;",
		"C header":       "const uint32_t code[] = {0x07230203, 0x00010000};",
		"UTF-16":         "\xff\xfe\x03\x00\x02\x00",
		"Git LFS":        "version https://git-lfs.github.com/spec/v1\n",
		"Direct3D":       "DXBC\x00\x01",
		"compressed":     "\x1f\x8b\x08\x00",
		"magic number":   "\x01\x02\x03\x00",
		"file is empty":  "",
		"Invalid Opcode": "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpNothing",
	} {
		write(t, "kernel.spv", []byte(content))
		fail(t, "check kernel.spv", exitFailed, want)
	}
}

func TestPathsWithSpacesAndAnOutputThatIsTheInput(t *testing.T) {
	inScratch(t)
	const folder = "my files, é=1/"
	if err := os.Mkdir(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, folder+"the kernel.comp", read(t, "saxpy.comp"))
	write(t, folder+"the kernel.spv", read(t, "saxpy.spv"))
	write(t, folder+"y values.bin", floats(10, 20, 30))
	inPlace := []string{
		"--size", "3", "--set", "n=3", "--set", "a=2", "--buffer", "x=x.bin",
		"--buffer", "y=" + folder + "y values.bin", "--save", "y=" + folder + "y values.bin",
	}
	for _, args := range [][]string{
		append([]string{"run", folder + "the kernel.comp"}, inPlace...),
		{"opt", "-O", folder + "the kernel.spv", "-o", folder + "the kernel.spv"},
		append([]string{"run", folder + "the kernel.spv"}, inPlace...),
	} {
		var log strings.Builder
		if status := execute(t.Context(), args, &log, &log); status != exitOK {
			t.Fatalf("%q: %s", args, &log)
		}
	}
	wantFile(t, folder+"y values.bin", floats(14, 28, 42))
}

func TestVersionHelpAndCompletion(t *testing.T) {
	if got := succeed(t, "--version"); !strings.HasPrefix(got, "weft version ") {
		t.Errorf("the version is %q", got)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		if !strings.Contains(succeed(t, "completion "+shell), "weft") {
			t.Errorf("there is no script for %s", shell)
		}
	}
	for line, want := range map[string]string{"run --dev": "--device", "run --device i": "interp", "check --math f": "fast", "be": "bench"} {
		var offered strings.Builder
		execute(t.Context(), strings.Fields("__complete "+line), &offered, new(strings.Builder))
		if !strings.Contains(offered.String(), want) {
			t.Errorf("%q completes to %q", line, &offered)
		}
	}
	for commands := rootCommand().Commands(); len(commands) > 0; commands = commands[1:] {
		cmd := commands[0]
		if commands = append(commands, cmd.Commands()...); cmd.Runnable() && !cmd.HasSubCommands() && cmd.Name() != "help" && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}
