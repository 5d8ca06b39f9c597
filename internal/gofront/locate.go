package gofront

// Finding the files of a package, and the packages that it imports.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// tree is a file system that may hold a module.
type tree struct {
	fsys   fs.FS
	root   string                   // the directory of go.mod
	module string                   // its path, or "" if there is none
	label  func(name string) string // what errors call a file
}

// FromFS reads the package in a directory of fsys. If that directory or one above it has
// a go.mod, imports are found in that module and in its vendor directory.
func FromFS(fsys fs.FS, dir string) (*Source, error) {
	t := &tree{fsys: fsys, label: func(name string) string { return name }}
	return t.source(dir, "")
}

// FromDir is like [FromFS] for a directory of this machine. It asks the go command,
// if there is one, for packages in other modules.
func FromDir(ctx context.Context, dir string) (*Source, error) { return fromDisk(ctx, dir, "") }

// FromFile is like [FromDir] for the kernels of one file, whatever its build
// constraints. The other files of its package supply what they use.
func FromFile(ctx context.Context, name string) (*Source, error) {
	if _, err := os.Stat(name); err != nil {
		return nil, err
	}
	return fromDisk(ctx, filepath.Dir(name), listedName(name))
}

// listedName returns the name of a file that exists as its directory lists it. Windows and macOS find a file in any case.
func listedName(file string) string {
	name := filepath.Base(file)
	entries, _ := os.ReadDir(filepath.Dir(file)) // reading the package will report a failure
	listed := name
	for _, entry := range entries {
		if entry.Name() == name {
			return name
		} else if strings.EqualFold(entry.Name(), name) {
			listed = entry.Name()
		}
	}
	return listed
}

func fromDisk(ctx context.Context, dir, only string) (*Source, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	top := filepath.VolumeName(absolute) + string(filepath.Separator)
	t := &tree{fsys: os.DirFS(top), label: func(name string) string {
		full := filepath.Join(top, filepath.FromSlash(name))
		if relative, err := filepath.Rel(absolute, full); err == nil {
			return filepath.Join(dir, relative)
		}
		return full
	}}
	source, err := t.source(path.Clean(filepath.ToSlash(strings.TrimPrefix(absolute, top))), only)
	if err != nil {
		return nil, err
	}
	inModule := source.Import
	source.Import = func(importPath string) (*Package, error) {
		p, err := inModule(importPath)
		if err == nil || t.module == "" {
			return p, err
		}
		if _, missing := exec.LookPath("go"); missing != nil {
			return nil, fmt.Errorf("%w, and there is no go command to find it elsewhere", err)
		}
		return goList(ctx, absolute, importPath)
	}
	return source, nil
}

func (t *tree) source(dir, only string) (*Source, error) {
	files, err := t.read(dir, only)
	if err != nil {
		return nil, err
	}
	t.findModule(dir)
	s := &Source{Package: Package{Path: "./" + path.Base(dir), Files: files}, Import: t.find}
	if t.module != "" {
		below := dir
		if t.root != "." {
			below = strings.TrimPrefix(dir, t.root)
		}
		s.Path = path.Join(t.module, below)
	}
	if only != "" {
		s.Only = t.label(path.Join(dir, only))
	}
	return s, nil
}

func (t *tree) findModule(dir string) {
	for t.root = dir; ; t.root = path.Dir(t.root) {
		if text, err := fs.ReadFile(t.fsys, path.Join(t.root, "go.mod")); err == nil {
			t.module = modulePath(string(text))
			return
		}
		if t.root == "." {
			return
		}
	}
}

func modulePath(goMod string) string {
	for line := range strings.Lines(strings.TrimPrefix(goMod, "\uFEFF")) {
		line, _, _ = strings.Cut(line, "//")
		if words := strings.Fields(line); len(words) == 2 && words[0] == "module" {
			return strings.Trim(words[1], "\"`")
		}
	}
	return ""
}

func (t *tree) find(importPath string) (*Package, error) {
	if t.module == "" {
		return nil, errors.New("there is no go.mod to find it by")
	}
	dirs := []string{path.Join(t.root, "vendor", importPath)}
	if below, inside := strings.CutPrefix(importPath+"/", t.module+"/"); inside {
		dirs = slices.Insert(dirs, 0, path.Join(t.root, below))
	}
	for _, dir := range dirs {
		if files, err := t.read(dir, ""); !errors.Is(err, fs.ErrNotExist) {
			return &Package{importPath, files}, err
		}
	}
	return nil, fmt.Errorf("it is neither in module %s nor in its vendor directory", t.module)
}

// read returns the files of a directory that the go command would build. If one is
// named, it returns that one and those others that are of its package.
func (t *tree) read(dir, only string) ([]File, error) {
	entries, err := fs.ReadDir(t.fsys, dir)
	if err != nil {
		if cause, is := errors.AsType[*fs.PathError](err); is {
			err = cause.Err
		}
		return nil, fmt.Errorf("%s: %w", t.label(dir), err)
	}
	var files []File
	var wanted string
	for _, entry := range entries {
		name := entry.Name()
		if name != only && (entry.IsDir() || !isBuiltName(name)) {
			continue
		}
		text, err := fs.ReadFile(t.fsys, path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		f := File{t.label(path.Join(dir, name)), text}
		if name == only {
			wanted, files = packageName(f), slices.Insert(files, 0, f)
		} else if meetsConstraints(name, text) {
			files = append(files, f)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no Go files", t.label(dir))
	}
	if only != "" {
		files = slices.DeleteFunc(files, func(f File) bool { return packageName(f) != wanted })
	}
	return files, nil
}

func isBuiltName(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name[0] != '.' && name[0] != '_'
}

func meetsConstraints(name string, text []byte) bool {
	target := build.Default
	target.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	matches, err := target.MatchFile("", name)
	return matches || err != nil // the parser will say what is wrong with it
}

func goList(ctx context.Context, dir, importPath string) (*Package, error) {
	command := exec.CommandContext(ctx, "go", "list", "-e", "-find", "-json=Dir,GoFiles,Standard,Error", "--", importPath)
	var complaint strings.Builder
	command.Dir, command.Stderr = dir, &complaint
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w: %s", err, strings.Join(strings.Fields(complaint.String()), " "))
	}
	var listed struct {
		Dir      string
		GoFiles  []string
		Standard bool
		Error    *struct{ Err string }
	}
	switch err := json.Unmarshal(output, &listed); {
	case err != nil:
		return nil, fmt.Errorf("go list: %w", err)
	case listed.Standard:
		return nil, errStandard
	case listed.Error != nil:
		return nil, errors.New(strings.Join(strings.Fields(listed.Error.Err), " "))
	}
	p := &Package{Path: importPath}
	for _, name := range listed.GoFiles {
		name = filepath.Join(listed.Dir, name)
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		p.Files = append(p.Files, File{name, text})
	}
	return p, nil
}

// packageName is "" for a file whose package clause is faulty.
func packageName(f File) string {
	syntax, err := parser.ParseFile(token.NewFileSet(), f.Name, f.Text, parser.PackageClauseOnly)
	if err != nil {
		return ""
	}
	return syntax.Name.Name
}
