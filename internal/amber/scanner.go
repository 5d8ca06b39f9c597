package amber

// Lines and words. The first error sticks, and ends the input.

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

type scanner struct {
	rest  string
	read  int      // lines so far
	line  int      // where the current statement began
	words []string // what is left of it
	err   error
}

func (s *scanner) check(err error) {
	if err != nil && s.err == nil {
		s.err, s.rest, s.words = atLine(s.line, err), "", nil
	}
}

func (s *scanner) fail(format string, args ...any) { s.check(fmt.Errorf(format, args...)) }

func (s *scanner) rawLine() (line string) {
	line, s.rest, _ = strings.Cut(s.rest, "\n")
	s.read++
	return line
}

// next goes to the next statement, and reports whether there is one.
func (s *scanner) next() bool {
	if len(s.words) > 0 {
		s.fail("%q is not expected here", s.words[0])
	}
	for len(s.words) == 0 && s.rest != "" {
		s.line = s.read + 1
		for continued := true; continued && s.rest != ""; {
			line, _, _ := strings.Cut(s.rawLine(), "#")
			line, continued = strings.CutSuffix(strings.TrimSpace(line), `\`)
			s.words = append(s.words, strings.Fields(strings.ReplaceAll(line, ",", " "))...)
		}
	}
	return len(s.words) > 0
}

// textUntil returns the lines before the first for which ends holds, and whether there is one.
func (s *scanner) textUntil(ends func(line string) bool) (text string, found bool) {
	for start := s.rest; ; s.rawLine() {
		line, _, _ := strings.Cut(s.rest, "\n")
		if found = ends(line); found || s.rest == "" {
			return start[:len(start)-len(s.rest)], found
		}
	}
}

func (s *scanner) more() bool { return len(s.words) > 0 }

func (s *scanner) peek() string {
	if !s.more() {
		return ""
	}
	return s.words[0]
}

// word takes the next word. What names it for the error if there is none.
func (s *scanner) word(what string) string {
	if !s.more() {
		s.fail("%s is missing", what)
		return ""
	}
	word := s.words[0]
	s.words = s.words[1:]
	return word
}

func (s *scanner) remaining() (words []string) {
	words, s.words = s.words, nil
	return words
}

func (s *scanner) accept(keyword string) bool {
	found := s.peek() == keyword
	if found {
		s.words = s.words[1:]
	}
	return found
}

func (s *scanner) expect(keyword string) {
	if word := s.word(keyword); word != keyword {
		s.fail("%s is expected, not %q", keyword, word)
	}
}

// inBlock goes to the next statement of a block, and reports whether it is not END.
func (s *scanner) inBlock(block string) bool {
	if !s.next() {
		s.fail("%s has no END", block)
	}
	return s.err == nil && !s.accept("END")
}

// wordsToEnd takes the words up to END, on any number of lines.
func (s *scanner) wordsToEnd(block string) (words []string) {
	for !s.accept("END") {
		if s.more() {
			words = append(words, s.word(""))
		} else if !s.next() {
			s.fail("%s has no END", block)
			break
		}
	}
	return words
}

// count takes a whole number that is not negative.
func (s *scanner) count(what string) int { return s.countIn(s.word(what), what) }

func (s *scanner) countIn(word, what string) int {
	n, err := parseInteger(word)
	if err != nil || n > math.MaxInt32 {
		s.fail("%s has to be a whole number from 0 to %d, not %q", what, math.MaxInt32, word)
		return 0
	}
	return int(n)
}

func (s *scanner) float(what string) float64 {
	word := s.word(what)
	x, err := strconv.ParseFloat(word, 64)
	if err != nil {
		s.fail("%s has to be a number, not %q", what, word)
	}
	return x
}

// atNumber reports whether the next word starts as a number does.
func (s *scanner) atNumber() bool {
	return s.more() && strings.ContainsAny(s.peek()[:1], "+-.0123456789")
}

// choose takes a word and returns its index among the choices.
func (s *scanner) choose(what string, choices ...string) int {
	word := s.word(what)
	for i, choice := range choices {
		if word == choice {
			return i
		}
	}
	s.fail("%s has to be one of %s, not %q", what, strings.Join(choices, ", "), word)
	return 0
}

// lookUp takes the name of something that was declared before. It returns an
// empty one after an error, so that the caller can go on to the end of its statement.
func lookUp[T any](s *scanner, declared map[string]*T, what string) *T {
	name := s.word("the name of a " + what)
	if found := declared[name]; found != nil {
		return found
	}
	s.fail("no %s is named %q", what, name)
	return new(T)
}

// declare takes a new name for thing.
func declare[T any](s *scanner, declared map[string]*T, what string, thing *T) (name string) {
	if name = s.word("the name of the " + what); declared[name] != nil {
		s.fail("there is already a %s named %q", what, name)
	}
	declared[name] = thing
	return name
}
