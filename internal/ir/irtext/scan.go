package irtext

// Tokens, and the parser's ways of taking them.

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/spv"
)

// Error is a fault in the text.
type Error struct {
	Line  int
	Cause string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Cause) }

// The texts of the tokens that end a line and the input.
const (
	endOfLine = "\n"
	endOfText = ""
)

type token struct {
	text string
	line int
}

func scan(text string) ([]token, error) {
	var tokens []token
	line, depth := 1, 0
	for text != "" {
		n := tokenLength(text)
		switch c := text[0]; {
		case n == 0:
			return nil, &Error{line, "a string does not end"}
		case c == '\n':
			if depth == 0 && len(tokens) > 0 && tokens[len(tokens)-1].text != "," {
				tokens = append(tokens, token{endOfLine, line})
			}
			line++
		case strings.IndexByte(" \t\r;", c) < 0:
			switch c {
			case '(', '[':
				depth++
			case ')', ']':
				depth = max(depth-1, 0)
			}
			tokens = append(tokens, token{text[:n], line})
		}
		text = text[n:]
	}
	return append(tokens, token{endOfLine, line}, token{endOfText, line}), nil
}

func tokenLength(text string) int {
	switch c := text[0]; {
	case c == ';':
		comment, _, _ := strings.Cut(text, "\n")
		return len(comment)
	case c == '"':
		quoted, _ := strconv.QuotedPrefix(text)
		return len(quoted)
	case strings.HasPrefix(text, "->"):
		return 2
	case isLetter(c) || isDigit(c) || c == '%' || c == '@' || c == '-':
		n := 1
		for n < len(text) && (isLetter(text[n]) || isDigit(text[n]) || text[n] == '.' ||
			(text[n] == '-' || text[n] == '+') && text[n-1] == 'e' && isNumber(text)) {
			n++
		}
		return n
	}
	return 1
}

func isNumber(text string) bool {
	return text != "" && (isDigit(text[0]) || text[0] == '-' && text != "->") || text == "inf" || text == "nan"
}

func isWord(text string) bool   { return text != "" && isLetter(text[0]) }
func isString(text string) bool { return strings.HasPrefix(text, `"`) }
func isLabel(text string) bool  { return strings.HasPrefix(text, "@") }
func isLocal(text string) bool  { return strings.HasPrefix(text, "%") }

// cursor is a place among the tokens. A fault unwinds to Parse as a panic with an *Error.
type cursor struct {
	tokens []token
	at     int
}

func (c *cursor) peekAt(ahead int) string { return c.tokens[min(c.at+ahead, len(c.tokens)-1)].text }
func (c *cursor) peek() string            { return c.peekAt(0) }

// failf reports a fault at the token last taken.
func (c *cursor) failf(format string, args ...any) {
	panic(&Error{c.tokens[max(c.at-1, 0)].line, fmt.Sprintf(format, args...)})
}

func (c *cursor) expected(what string) {
	found := strconv.Quote(c.peek())
	if c.peek() == endOfLine {
		found = "the end of the line"
	} else if c.peek() == endOfText {
		found = "the end of the text"
	}
	panic(&Error{c.tokens[c.at].line, "expected " + what + ", found " + found})
}

func (c *cursor) next() string {
	if c.peek() == endOfText {
		c.expected("more")
	}
	c.at++
	return c.tokens[c.at-1].text
}

func (c *cursor) accept(text string) bool {
	if c.peek() != text {
		return false
	}
	c.at++
	return true
}

func (c *cursor) expect(text string) {
	if !c.accept(text) {
		c.expected(strconv.Quote(text))
	}
}

func (c *cursor) endLine() {
	if !c.accept(endOfLine) {
		c.expected("the end of the line")
	}
}

func (c *cursor) skipLines() {
	for c.peek() == endOfLine {
		c.at++
	}
}

func (c *cursor) take(is func(string) bool, what string) string {
	if !is(c.peek()) {
		c.expected(what)
	}
	return c.next()
}

func (c *cursor) string() string {
	text, err := strconv.Unquote(c.take(isString, "a string"))
	if err != nil {
		c.failf("a string is malformed")
	}
	return text
}

func (c *cursor) word() uint32 {
	text := c.take(isNumber, "a number")
	n, err := strconv.ParseUint(text, 0, 32)
	if err != nil {
		c.failf("%s is no number from 0 to %d", text, uint32(math.MaxUint32))
	}
	return uint32(n)
}

// enumerant takes a name or a number.
func (c *cursor) enumerant(kind spv.Kind) uint32 {
	if isNumber(c.peek()) {
		return c.word()
	}
	name := c.take(isWord, "a "+kind.String())
	e := kind.EnumerantNamed(name)
	if e == nil {
		c.failf("%s is no %s", name, kind)
	}
	return e.Value
}

func (c *cursor) mask(kind spv.Kind) uint32 {
	mask := c.enumerant(kind)
	for c.accept("|") {
		mask |= c.enumerant(kind)
	}
	return mask
}

// list takes items with commas between them, and then closer.
func (c *cursor) list(closer string, item func()) {
	for c.skipLines(); !c.accept(closer); c.skipLines() {
		item()
		if c.skipLines(); !c.accept(",") {
			c.expect(closer)
			return
		}
	}
}
