package launchgen

// Launchers hold the kernels as they compile on this machine, and serve every build that
// has the kernels. So nothing that a kernel uses may be another thing in another such build.

import (
	"fmt"
	"go/build"
	"go/build/constraint"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/internal/gofront"
)

// checkReached refuses each file that the kernels use, and that some build of them lacks.
func checkReached(kernelsLine string, reached []gofront.Reached) error {
	var refusals gofront.Errors
	for _, r := range slices.CompactFunc(reached, func(a, b gofront.Reached) bool { return a.Pos.Filename == b.Pos.Filename }) {
		needs := constraintsOf(path.Base(r.Pos.Filename), buildLineOf(gofront.File{Name: r.Pos.Filename, Text: r.Text}))
		if needs != nil && !implies(constraintsOf("", kernelsLine), needs) {
			refusals = append(refusals, gofront.Error{Pos: r.Pos, Cause: fmt.Sprintf(
				"a kernel uses this, which is built only for %s, and its launcher would use it in other builds too: "+
					"move it to a file that every build has, or pass it as a parameter", needs)})
		}
	}
	if refusals != nil {
		return refusals
	}
	return nil
}

// constraintsOf returns what a file's name and its //go:build line ask for, or nil for nothing.
func constraintsOf(name, line string) constraint.Expr {
	all, _ := constraint.Parse(line) // the line of a file that is built can be parsed
	words := strings.Split(strings.TrimSuffix(name, ".go"), "_")[1:]
	for _, word := range slices.Backward(words[max(0, len(words)-2):]) {
		if !isForOnePlatform("x_" + word + ".go") {
			break
		}
		if tag := (&constraint.TagExpr{Tag: word}); all == nil {
			all = tag
		} else {
			all = &constraint.AndExpr{X: tag, Y: all}
		}
	}
	return all
}

// implies tries each setting of the tags. Those for releases of Go stay as they are here.
func implies(given, wanted constraint.Expr) bool {
	var tags []string
	for _, e := range []constraint.Expr{given, wanted} {
		if e != nil {
			e.Eval(func(tag string) bool { // it visits every tag
				if !strings.HasPrefix(tag, "go1.") && !slices.Contains(tags, tag) {
					tags = append(tags, tag)
				}
				return false
			})
		}
	}
	const mostTags = 16
	if len(tags) > mostTags {
		return given != nil && given.String() == wanted.String()
	}
	for setting := range 1 << len(tags) {
		isSet := func(tag string) bool {
			i := slices.Index(tags, tag)
			return i >= 0 && setting>>i&1 != 0 || slices.Contains(build.Default.ReleaseTags, tag)
		}
		if (given == nil || given.Eval(isSet)) && !wanted.Eval(isSet) {
			return false
		}
	}
	return true
}
