package main

// Reading a kernel's file, whatever its language.

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/shaderfile"
)

// input is SPIR-V, or else a Go file with the rest of its package.
type input struct {
	binary []byte
	source *gofront.Source
}

func readInput(ctx context.Context, path string) (input, error) {
	if shaderfile.IsGLSL(path) {
		binary, err := shaderfile.Read(ctx, path) // it heeds ctx, and has files to remove
		return input{binary: binary}, err
	}
	var in input
	if err := await(ctx, func() (err error) {
		if strings.EqualFold(filepath.Ext(path), ".go") {
			in.source, err = gofront.FromFile(ctx, path)
		} else {
			in.binary, err = shaderfile.Read(ctx, path)
		}
		return shaderfile.Blame(path, err)
	}); err != nil {
		return input{}, err
	}
	return in, nil
}

func (in input) load() (*weft.Module, error) {
	if in.source == nil {
		return weft.Load(in.binary)
	}
	program, err := gofront.Compile(in.source)
	if err != nil {
		return nil, err
	}
	return gokernel.Wrap(program.Module).(*weft.Module), nil
}

// eachError takes a list of errors in Go source apart. They name their own files.
func eachError(err error) []error {
	list, isList := errors.AsType[gofront.Errors](err)
	if !isList {
		return []error{err}
	}
	each := make([]error, len(list))
	for i, e := range list {
		each[i] = e
	}
	return each
}
