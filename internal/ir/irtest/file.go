package irtest

// The sections and directives of a test file.

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/tools/txtar"
)

// Directive is a line such as "passes: split promote".
type Directive struct{ Key, Value string }

type file struct {
	archive         *txtar.Archive
	input, snapshot *txtar.File
	inputLine       int // of the line that opens the input
	directives      []Directive
	checks          checks
	failure         string
	unchanged       bool
	runs            []*runCase
}

var directiveLine = regexp.MustCompile(`(?m)^([a-z][a-z-]*):(.*)$`)

func parseFile(text string) (*file, error) {
	f := &file{archive: txtar.Parse([]byte(strings.ReplaceAll(text, "\r\n", "\n")))}
	for _, match := range directiveLine.FindAllStringSubmatch(string(f.archive.Comment), -1) {
		if err := f.addDirective(Directive{match[1], strings.TrimSpace(match[2])}); err != nil {
			return nil, fmt.Errorf("%s: %w", match[0], err)
		}
	}
	line := strings.Count(string(f.archive.Comment), "\n") + 1
	for i := range f.archive.Files {
		section := &f.archive.Files[i]
		switch name := section.Name; {
		case f.input == nil && (name == "input" || strings.HasPrefix(name, "input.")):
			f.input, f.inputLine = section, line
		case f.snapshot == nil && name == "output" && !f.unchanged && f.failure == "":
			f.snapshot = section
		case name == "run" || strings.HasPrefix(name, "run "):
			r, err := parseRun(name, string(section.Data))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			f.runs = append(f.runs, r)
		default:
			return nil, fmt.Errorf("line %d: the section %q is unknown, repeated or of no use here", line, name)
		}
		line += strings.Count(string(section.Data), "\n") + 1
	}
	switch {
	case f.input == nil:
		return nil, errors.New("it has no input section")
	case f.failure != "" && (len(f.checks) > 0 || len(f.runs) > 0 || f.unchanged):
		return nil, errors.New("it expects an error, so it can expect nothing else")
	}
	return f, nil
}

func (f *file) addDirective(d Directive) error {
	switch d.Key {
	case "check":
		return f.checks.add(d, d.Value, inOrder)
	case "check-not":
		return f.checks.add(d, d.Value, 0)
	case "count":
		number, pattern, _ := strings.Cut(d.Value, " ")
		n, err := strconv.ParseUint(number, 10, 16)
		if err != nil {
			return errors.New("a number must come first")
		}
		return f.checks.add(d, strings.TrimSpace(pattern), int(n))
	case "error":
		if f.failure = d.Value; d.Value == "" {
			return errors.New("it must give some of the message")
		}
	case "expect":
		if f.unchanged = true; d.Value != "unchanged" {
			return errors.New(`only "unchanged" can follow`)
		}
	default:
		f.directives = append(f.directives, d)
	}
	return nil
}

// inOrder is the count of a check that wants one match after the one before it.
const inOrder = -1

type check struct {
	Directive
	pattern *regexp.Regexp
	count   int // of the lines that match
}

type checks []check

var (
	embeddedPattern = regexp.MustCompile(`\{\{(.*?)\}\}`)
	startsWithWord  = regexp.MustCompile(`^\w`)
	endsWithWord    = regexp.MustCompile(`\w$`)
)

func (cs *checks) add(d Directive, text string, count int) error {
	if text == "" {
		return errors.New("it has no text to look for")
	}
	var expression strings.Builder
	if startsWithWord.MatchString(text) {
		expression.WriteString(`\b`)
	}
	from := 0
	for _, at := range embeddedPattern.FindAllStringSubmatchIndex(text, -1) {
		expression.WriteString(regexp.QuoteMeta(text[from:at[0]]) + "(?:" + text[at[2]:at[3]] + ")")
		from = at[1]
	}
	if expression.WriteString(regexp.QuoteMeta(text[from:])); endsWithWord.MatchString(text) {
		expression.WriteString(`\b`)
	}
	pattern, err := regexp.Compile("(?m)" + expression.String())
	*cs = append(*cs, check{d, pattern, count})
	return err
}

func (cs checks) apply(output string) error {
	var faults []error
	rest := output
	for _, c := range cs {
		if c.count == inOrder {
			if at := c.pattern.FindStringIndex(rest); at != nil {
				rest = rest[at[1]:]
			} else {
				faults = append(faults, fmt.Errorf("check: %s: no line has it, after the previous match", c.Value))
			}
			continue
		}
		count := 0
		for line := range strings.SplitSeq(output, "\n") {
			if c.pattern.MatchString(line) {
				count++
			}
		}
		if count != c.count {
			faults = append(faults, fmt.Errorf("%s: %s: %d lines have it", c.Key, c.Value, count))
		}
	}
	return errors.Join(faults...)
}
