package amber

// VkScript: sections in square brackets, with one pipeline whose buffers the commands make.

import (
	"slices"
	"strings"
)

type vkParser struct {
	*parser
	pipeline   *pipeline
	tolerances []tolerance
	sized      map[*buffer]int // the elements that ssbo asked for
}

func parseVkScript(p *parser) {
	v := vkParser{parser: p, pipeline: p.newPipeline(), sized: map[*buffer]int{}}
	for v.next() {
		header := strings.Join(v.remaining(), " ")
		name, isSection := strings.CutPrefix(header, "[")
		if name, closed := strings.CutSuffix(name, "]"); isSection && closed {
			v.parseSection(name)
		} else {
			v.fail("this is no Amber script: it has neither #!amber on its first line nor a [section] here")
		}
	}
	if v.pipeline.shader == nil {
		v.fail("there is no [compute shader]")
	}
	for _, d := range v.pipeline.descriptors { // its type is known only now
		v.check(v.grow(d.buffer, float64(v.sized[d.buffer])*float64(max(d.buffer.bytes(), 1))))
	}
}

func (v *vkParser) parseSection(name string) {
	first := v.read
	text, _ := v.textUntil(func(line string) bool { return strings.HasPrefix(line, "[") })
	languages := map[string]language{"compute shader": glsl, "compute shader spirv": assembly, "compute shader spirv hex": hexadecimal}
	switch language, isCompute := languages[name]; {
	case name == "comment":
	case isCompute:
		v.pipeline.shader = &shader{name: "[" + name + "]", language: language, source: text}
	case name == "require":
		v.within(text, first, func() { v.require(v.remaining()[0]) })
	case name == "test":
		v.within(text, first, v.parseCommand)
	case strings.Contains(name, "shader"), name == "indices", name == "vertex data":
		v.check(skip("it has a [%s]", name))
	default:
		v.fail("[%s] is not a section", name)
	}
}

// within parses each statement of a section that starts after the given line.
func (v *vkParser) within(text string, line int, statement func()) {
	outer := v.scanner
	for v.scanner = (scanner{rest: text, read: line}); v.next(); {
		statement()
	}
	if v.err == nil {
		v.scanner = outer
	}
}

func (v *vkParser) parseCommand() {
	switch keyword := v.word(""); {
	case keyword == "compute" && v.accept("entrypoint"):
		v.pipeline.entry = v.word("the entry point")
	case keyword == "compute":
		v.addRun(v.pipeline)
	case keyword == "tolerance":
		v.tolerances = v.scanner.tolerances()
	case keyword == "ssbo":
		if b := v.binding(true); v.accept("subdata") {
			v.parseWrite(b, v.parseType(b))
		} else {
			v.sized[b] = max(v.sized[b], v.count("the size"))
		}
	case keyword == "uniform" && v.accept("ubo"):
		b := v.binding(true)
		v.parseWrite(b, v.parseType(b).std140(false))
	case keyword == "uniform":
		if v.pipeline.push == nil {
			v.pipeline.push = &buffer{}
		}
		v.parseWrite(v.pipeline.push, v.parseType(nil))
	case keyword == "probe" && v.accept("ssbo"):
		v.parseProbe()
	case slices.Contains([]string{"clear", "draw", "probe", "relative", "patch"}, keyword):
		v.check(skip("it uses the graphics command %s", keyword))
	default:
		v.fail("%q is not a command for compute shaders", keyword)
	}
}

// binding reads BINDING or SET:BINDING, and returns the buffer there.
func (v *vkParser) binding(create bool) *buffer {
	word := v.word("the binding")
	set, binding, hasSet := strings.Cut(word, ":")
	if !hasSet {
		set, binding = "0", word
	}
	d := descriptor{set: v.countIn(set, "the set"), binding: v.countIn(binding, "the binding"), size: -1, buffer: &buffer{name: "buffer " + word}}
	for _, known := range v.pipeline.descriptors {
		if known.set == d.set && known.binding == d.binding {
			return known.buffer
		}
	}
	if !create {
		v.fail("there is no buffer at %s", word)
	}
	v.pipeline.descriptors = append(v.pipeline.descriptors, d)
	return d.buffer
}

// parseType reads a type, which also becomes that of b if it has none yet.
func (v *vkParser) parseType(b *buffer) layout {
	l, err := parseGLSLType(v.word("the type"))
	if v.check(err); b != nil && b.rows == 0 {
		b.layout = l
	}
	return l
}

func (v *vkParser) parseWrite(b *buffer, as layout) {
	start, words := v.count("the offset"), v.remaining()
	if v.err != nil {
		return
	}
	if len(words) == 0 || len(words)%as.numbers() != 0 {
		v.fail("there are %d values, and the type takes %d at a time", len(words), as.numbers())
	}
	data, err := as.encode(words)
	v.check(err)
	v.check(v.grow(b, float64(start)+float64(len(data))))
	v.add(func(*runner) error {
		copy(b.data[start:], data)
		return nil
	})
}

func (v *vkParser) parseProbe() {
	c := probe{as: v.parseType(nil), buffer: v.binding(false), tolerances: v.tolerances}
	if c.rows == 0 {
		c.layout = c.as
	}
	c.start = v.count("the offset")
	c.relation = relation(v.choose("the comparison", relationSigns...))
	c.want = v.remaining()
	v.addProbe(c)
}
