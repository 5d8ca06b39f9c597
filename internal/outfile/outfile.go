// Package outfile writes a set of output files so that each appears whole, and
// none is touched unless all could be written.
//
// Each file is first written beside its target, and all are renamed at the end.
// A symbolic link is followed, and a file that is replaced keeps its
// permissions. A device or a pipe cannot be replaced, so it is written in
// place, just before the renaming.
package outfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Set is the files to write.
type Set struct{ targets []target }

type target struct {
	path     string      // as it was given
	real     string      // absolute, with links followed; empty if it is written in place
	existing fs.FileInfo // or nil
}

// Plan finds out where the paths lead, and reports what is already known to
// fail, so that no long job is done in vain. It changes nothing.
func Plan(paths ...string) (*Set, error) {
	set, byReal := &Set{}, map[string]string{}
	for _, path := range paths {
		t, err := locate(path)
		if err != nil {
			return nil, failure(path, err)
		}
		if earlier, taken := byReal[Key(t.real)]; taken && t.real != "" {
			return nil, failure(path, fmt.Errorf("another output, %s, is the same file", earlier))
		}
		set.targets, byReal[Key(t.real)] = append(set.targets, t), path
	}
	return set, nil
}

// Key is equal for paths that differ only in what the system's usual file system ignores: on
// Windows and macOS, the case of letters.
func Key(path string) string {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		return strings.ToUpper(path)
	}
	return path
}

// Dir is a directory that many files are written to, and whose links are followed only once.
type Dir struct {
	prefix string // as it was given, with one separator at its end
	real   string
}

// MakeDir makes a directory and those above it, unless they exist.
func MakeDir(path string) (Dir, error) {
	if err := os.MkdirAll(path, 0o777); err != nil { //nolint:gosec // the umask decides
		return Dir{}, failure(path, err)
	}
	d := Dir{prefix: strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)}
	if inside, err := follow(d.prefix + "."); err == nil {
		d.real = inside
	}
	return d, nil
}

// Plan is the function of that name for one path. It is quicker for a new file in the directory.
func (d Dir) Plan(path string) (*Set, error) {
	if dir, name := filepath.Split(path); dir == d.prefix && d.real != "" {
		resolved := filepath.Join(d.real, name)
		if _, err := os.Lstat(resolved); errors.Is(err, fs.ErrNotExist) {
			return &Set{[]target{{path: path, real: resolved}}}, nil
		}
	}
	return Plan(path)
}

func locate(path string) (t target, err error) {
	t.path = path
	switch t.existing, err = os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return t, err
	case t.existing.IsDir():
		return t, errors.New("it is a directory")
	case !t.existing.Mode().IsRegular():
		return t, nil
	default:
		// Renaming would replace even a file that its owner has protected.
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return t, err
		}
		_ = file.Close()
	}
	t.real, err = follow(path)
	return t, err
}

// follow returns the name that path leads to, which need not exist. It returns
// "" for a name such as /dev/stdout that stands for a file that is already open.
func follow(path string) (string, error) {
	const maxLinks = 255
	for range maxLinks {
		// Neither Dir nor Join would do here: they drop ".." without looking for links before it.
		dir, name := filepath.Split(path)
		if name == "" {
			return "", errors.New("it is no file name")
		}
		dir, err := absolute(dir)
		if err != nil {
			return "", err
		}
		dir, err = filepath.EvalSymlinks(dir)
		if err != nil || dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") {
			return "", err
		}
		path = filepath.Join(dir, name)
		if info, _ := os.Lstat(path); info == nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", errors.New("too many symbolic links")
}

// absolute resolves a directory against the working one, as the system would.
func absolute(dir string) (string, error) {
	switch {
	case runtime.GOOS == "windows": // which has paths such as \a and C:a, and drops ".." before it looks for links
		return filepath.Abs(dir)
	case filepath.IsAbs(dir):
		return dir, nil
	}
	here, err := os.Getwd()
	return here + string(filepath.Separator) + dir, err
}

// Write gives the files their contents, in the order of the plan's paths.
func (s *Set) Write(ctx context.Context, contents ...[]byte) error {
	staged := make([]string, len(s.targets))
	defer func() {
		for _, name := range staged {
			if name != "" {
				_ = os.Remove(name)
			}
		}
	}()
	for i, t := range s.targets {
		var err error
		if t.real == "" {
			continue
		}
		if staged[i], err = t.stage(contents[i]); err != nil {
			return failure(t.path, err)
		}
	}
	if err := s.writeInPlace(ctx, contents); err != nil {
		return err
	}
	for i, t := range s.targets {
		if t.real == "" {
			continue
		}
		if err := os.Rename(staged[i], t.real); err != nil {
			return failure(t.path, err)
		}
		staged[i] = ""
	}
	return nil
}

// stage writes a file beside the target. It returns that file's name if it made one, even with an error.
func (t target) stage(content []byte) (string, error) {
	name := filepath.Join(filepath.Dir(t.real), fmt.Sprintf(".weft-%016x", rand.Uint64()))
	mode := fs.FileMode(0o666) // less the umask, which os.CreateTemp would not apply
	if t.existing != nil {
		mode = t.existing.Mode().Perm()
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|quickOpen, mode)
	if err != nil {
		return "", err
	}
	if t.existing != nil {
		_ = file.Chmod(mode) // some file systems have no permissions to keep
	}
	return name, writeAndClose(file, content)
}

// writeInPlace gives up when ctx ends, since a pipe can block for ever.
func (s *Set) writeInPlace(ctx context.Context, contents [][]byte) error {
	for i, t := range s.targets {
		if t.real != "" || ctx.Err() != nil {
			continue
		}
		done := make(chan error, 1)
		go func() { done <- t.writeThrough(contents[i]) }()
		select {
		case <-ctx.Done():
		case err := <-done:
			if err != nil {
				return failure(t.path, err)
			}
		}
	}
	return ctx.Err()
}

func (t target) writeThrough(content []byte) error {
	// A second descriptor for a file would have a position of its own, and write over what is printed.
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() && os.SameFile(info, t.existing) {
		_, err := os.Stdout.Write(content)
		return err
	}
	flags := os.O_WRONLY
	if t.existing != nil && t.existing.Mode().IsRegular() {
		flags |= os.O_APPEND
	}
	file, err := os.OpenFile(t.path, flags, 0)
	if err != nil {
		return err
	}
	return writeAndClose(file, content)
}

func writeAndClose(file *os.File, content []byte) error {
	if _, err := file.Write(content); err != nil {
		_ = file.Close()
		return err
	}
	return file.Close()
}

// failure names the path that the user gave, and no staged or resolved one.
func failure(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	} else if failed, ok := errors.AsType[*os.LinkError](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%s: cannot write it: %w", path, err)
}
