// Package amber runs the compute subset of Amber scripts, the format of many of
// Vulkan's conformance tests, in both of its languages: AmberScript and VkScript.
//
// A script is parsed whole into a list of steps before any of them runs, so that
// one which needs graphics is skipped, and one with a mistake fails, at once.
package amber

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/device"
)

// Verdict is how a script ended.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "PASS"
	Fail Verdict = "FAIL"
	Skip Verdict = "SKIP"
)

// Script is a test that is ready to run, once.
type Script struct {
	OnKernel func(*weft.Kernel) // if not nil, sees each kernel before it first runs

	steps     []step
	pipelines []*pipeline
	bytes     int  // of all its buffers
	spirv14   bool // it asks for SPIR-V 1.4, or for what needs that
}

type step struct {
	line int
	run  func(r *runner) error
}

// runner is what the steps of a running script share.
type runner struct {
	ctx     context.Context
	options weft.Options
	script  *Script
}

// Parse reads a script, and through readFile the files that it names.
func Parse(text string, readFile func(name string) ([]byte, error)) (*Script, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff"))
	p := parser{scanner: scanner{rest: text}, Script: &Script{}, readFile: readFile}
	if strings.HasPrefix(text, "#!amber") {
		parseAmberScript(&p)
	} else {
		parseVkScript(&p)
	}
	if p.err == nil && len(p.pipelines) == 0 {
		p.err = skip("it has no compute pipeline")
	}
	return p.Script, p.err
}

// Run runs the script with the device and the math of options, up to its first failure.
func (s *Script) Run(ctx context.Context, options weft.Options) error {
	defer func() {
		for _, p := range s.pipelines {
			p.close()
		}
	}()
	r := &runner{ctx, options, s}
	if err := r.all(s.steps); err != nil {
		return err
	}
	for _, p := range s.pipelines { // a mistake in a shader fails the script even if nothing runs it
		if ran := func(other *pipeline) bool { return other.shader == p.shader && other.kernels != nil }; slices.ContainsFunc(s.pipelines, ran) {
			continue
		}
		if _, err := p.shader.load(r, p.entry); err != nil {
			return fmt.Errorf("shader %s: %w", p.shader.name, err)
		}
	}
	return nil
}

func (r *runner) all(steps []step) error {
	for _, s := range steps {
		if err := s.run(r); err != nil {
			return atLine(s.line, err)
		}
	}
	return r.ctx.Err()
}

// Judge gives the verdict for what Parse or Run returned.
func Judge(err error) Verdict {
	switch {
	case err == nil:
		return Pass
	case errors.Is(err, errors.ErrUnsupported):
		return Skip
	}
	return Fail
}

func skip(format string, args ...any) error { return device.Refuse(fmt.Errorf(format, args...)) }

type lineError struct {
	line int
	error
}

func (e lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.error) }
func (e lineError) Unwrap() error { return e.error }

// atLine gives err a line, unless it has one or the script has none.
func atLine(line int, err error) error {
	if _, has := errors.AsType[lineError](err); has || line == 0 {
		return err
	}
	return lineError{line, err}
}

// parser is what the two languages share while they are read.
type parser struct {
	scanner
	*Script
	readFile func(name string) ([]byte, error)
}

func (p *parser) add(run func(r *runner) error) { p.steps = append(p.steps, step{p.line, run}) }

// require notes a feature or an extension. Whether a device has it shows when a
// shader that uses it is compiled, so only what no device has is looked for here.
func (p *parser) require(name string) {
	p.spirv14 = p.spirv14 || name == "VK_KHR_spirv_1_4" || name == "VK_KHR_workgroup_memory_explicit_layout"
	plain := strings.ToLower(strings.ReplaceAll(name, "_", ""))
	for _, lacking := range [...]string{"cooperative", "raytracing", "rayquery", "accelerationstructure", "longvector", "sparse"} {
		if strings.Contains(plain, lacking) {
			p.check(skip("it needs %s", name))
		}
	}
}

// file reads a file beside the script.
func (p *parser) file(name string) []byte {
	if p.err != nil {
		return nil
	}
	data, err := p.readFile(name)
	p.check(err)
	return data
}
