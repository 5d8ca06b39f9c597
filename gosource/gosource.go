// Package gosource compiles kernels from Go source while a program runs, for hot
// reload or for kernels that its users write. It needs no Go toolchain.
//
// Each function marked //weft:kernel becomes an entry point of the module, under
// its own name. Only what the kernels reach is compiled, so the rest of their
// package may be any Go. Package lane is built in, as are math, math/bits, cmp and
// the types of image/color.
//
// This package links go/types. For kernels that are known when the program is
// built, weft gen writes launchers that do without it. The manual is
// docs/go-kernels.md in the repository.
package gosource

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gokernel"
)

// Load compiles the kernels in the text of one file, which errors and faults call
// name. If the text is at fault, the error is an [ErrorList].
func Load(name string, text []byte) (*weft.Module, error) {
	return compile(&gofront.Source{Package: gofront.Package{Path: "main", Files: []gofront.File{{Name: name, Text: text}}}})
}

// LoadFS is like [Load] for the package in a directory of fsys, which is "." for its
// top. Tests are left out, and so are files that build constraints exclude on this
// machine. If there is a go.mod in the directory or above it, kernels may call into
// the other packages of that module and of its vendor directory.
func LoadFS(fsys fs.FS, dir string) (*weft.Module, error) {
	source, err := gofront.FromFS(fsys, dir)
	if err != nil {
		return nil, err
	}
	return compile(source)
}

func compile(source *gofront.Source) (*weft.Module, error) {
	program, err := gofront.Compile(source)
	if err != nil {
		return nil, exported(err)
	}
	return gokernel.Wrap(program.Module).(*weft.Module), nil
}

// exported turns the front end's list of errors into an ErrorList.
func exported(err error) error {
	found, is := errors.AsType[gofront.Errors](err)
	if !is {
		return err
	}
	list := make(ErrorList, len(found))
	for i, e := range found {
		list[i] = Error{File: e.Pos.Filename, Line: e.Pos.Line, Column: e.Pos.Column, Cause: e.Cause}
	}
	return list
}

// Error is a syntax error, a type error, or something that a kernel cannot do.
type Error struct {
	File         string
	Line, Column int    // from 1; the column counts bytes
	Cause        string // with what to write instead
}

// Error has the form file:line:column: cause.
func (e Error) Error() string { return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Cause) }

// ErrorList is all that is wrong with the source, in its order.
type ErrorList []Error

// Error has a line for each.
func (list ErrorList) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}
