package amber

// The statements of AmberScript, other than those of buffers and pipelines.

import (
	"errors"
	"strings"

	"github.com/weft/weft"
)

type amberParser struct {
	*parser
	files    map[string]*string
	shaders  map[string]*shader
	buffers  map[string]*buffer
	samplers map[string]*weft.Sampler
	named    map[string]*pipeline
}

func parseAmberScript(p *parser) {
	a := amberParser{p, map[string]*string{}, map[string]*shader{}, map[string]*buffer{}, map[string]*weft.Sampler{}, map[string]*pipeline{}}
	for a.next() {
		switch keyword := a.word(""); keyword {
		case "DEVICE_FEATURE", "DEVICE_PROPERTY", "DEVICE_EXTENSION", "INSTANCE_EXTENSION":
			a.require(a.word("its name"))
		case "SET":
			a.expect("ENGINE_DATA")
			a.remaining()
		case "VIRTUAL_FILE":
			text := new(string)
			declare(&a.scanner, a.files, "virtual file", text)
			*text = a.textToEnd(keyword)
		case "SHADER":
			a.parseShader()
		case "BUFFER", "IMAGE":
			a.parseBuffer()
		case "SAMPLER":
			a.parseSampler()
		case "PIPELINE", "DERIVE_PIPELINE":
			a.parsePipeline(keyword != "PIPELINE")
		case "REPEAT":
			a.parseRepeat()
		case "STRUCT", "ACCELERATION_STRUCTURE":
			a.check(skip("it uses %s", keyword))
		default:
			a.parseCommand(keyword)
		}
	}
}

func (a *amberParser) textToEnd(block string) string {
	text, found := a.textUntil(func(line string) bool {
		line, _, _ = strings.Cut(line, "#")
		return strings.TrimSpace(line) == "END"
	})
	if a.rawLine(); !found {
		a.fail("%s has no END", block)
	}
	return text
}

func (a *amberParser) parseShader() {
	if stage := a.word("the stage"); stage != "compute" && stage != "multi" {
		a.check(skip("it has a %s shader", stage))
	}
	s := &shader{}
	s.name = declare(&a.scanner, a.shaders, "shader", s)
	s.language = language(a.choose("the language", "GLSL", "HLSL", "SPIRV-ASM", "SPIRV-HEX", "SPIRV-BIN", "OPENCL-C"))
	if s.language == openCL {
		a.check(skip("it has a shader in OpenCL C"))
	}
	if a.accept("TARGET_ENV") {
		s.target = a.word("the target")
	}
	switch {
	case a.accept("VIRTUAL_FILE"):
		s.source = *lookUp(&a.scanner, a.files, "virtual file")
	case a.accept("FILE"):
		s.source = string(a.file(a.word("the file's name")))
	default:
		s.source = a.textToEnd("SHADER")
	}
}

func (a *amberParser) parseRepeat() {
	line, times, before := a.line, a.count("the number of times"), a.steps
	a.steps = nil
	for a.inBlock("REPEAT") {
		a.parseCommand(a.word(""))
	}
	body := a.steps
	a.steps = before
	a.steps = append(a.steps, step{line, func(r *runner) (err error) {
		for i := 0; i < times && err == nil; i++ {
			err = r.all(body)
		}
		return err
	}})
}

func (a *amberParser) parseCommand(keyword string) {
	switch keyword {
	case "RUN":
		a.accept("TIMED_EXECUTION")
		a.addRun(lookUp(&a.scanner, a.named, "pipeline"))
	case "COPY":
		from := lookUp(&a.scanner, a.buffers, "buffer")
		a.expect("TO")
		to := lookUp(&a.scanner, a.buffers, "buffer")
		a.add(func(r *runner) error { return r.copyBuffer(to, from) })
	case "EXPECT":
		a.parseExpect(lookUp(&a.scanner, a.buffers, "buffer"))
	default:
		a.fail("%q is not a command for compute pipelines", keyword)
	}
}

func (r *runner) copyBuffer(to, from *buffer) error {
	if len(to.data) == 0 {
		to.width, to.height, to.depth = from.width, from.height, from.depth
		if err := r.script.grow(to, float64(len(from.data))); err != nil {
			return err
		}
	}
	copy(to.data, from.data)
	return sameShape(to, from)
}

func (a *amberParser) parseExpect(got *buffer) {
	kind := a.choose("the comparison", "IDX", "EQ_BUFFER", "RMSE_BUFFER", "EQ_HISTOGRAM_EMD_BUFFER")
	if kind == 0 {
		a.parseExpectAt(got, a.count("the index"))
		return
	}
	want := lookUp(&a.scanner, a.buffers, "buffer")
	if kind == 1 {
		a.add(func(*runner) error { return expectEqual(got, want) })
		return
	}
	a.expect("TOLERANCE")
	d := [...]distance{{"root mean square error", rootMeanSquare}, {"earth mover's distance", earthMovers}}[kind-2]
	most := a.float("the tolerance")
	a.add(func(*runner) error { return d.expect(got, want, most) })
}

func (a *amberParser) parseExpectAt(got *buffer, index int) {
	if a.atNumber() {
		a.parseExpectColour(got, index)
		return
	}
	c := probe{buffer: got, as: got.layout, start: index}
	if a.accept("TOLERANCE") {
		c.tolerances = a.tolerances()
	}
	c.relation = relation(a.choose("the comparison", "EQ", "NE", "LT", "LE", "GT", "GE"))
	if c.tolerances != nil {
		if c.relation != equal {
			a.check(errors.New("a tolerance goes only with EQ"))
		}
		c.relation = near
	}
	c.want = a.remaining()
	a.addProbe(c)
}
