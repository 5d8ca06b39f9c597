//go:build unix

package outfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// writeAll gives each file its own path as its content.
func writeAll(ctx context.Context, paths ...string) error {
	set, err := Plan(paths...)
	if err != nil {
		return err
	}
	var contents [][]byte
	for _, path := range paths {
		contents = append(contents, []byte(path))
	}
	return set.Write(ctx, contents...)
}

// wantTree compares all but the directories under the working directory.
func wantTree(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	must(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path)
			got = append(got, path+"="+string(content))
		} else if err == nil && !entry.IsDir() {
			got = append(got, path+"@")
		}
		return err
	}))
	if !slices.Equal(got, want) {
		t.Errorf("the files are %q, want %q", got, want)
	}
}

func TestKeepsLinksAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	defer unix.Umask(unix.Umask(0o027))
	must(t, os.MkdirAll("deep/er", 0o700), os.WriteFile("deep/old", nil, 0o600), os.Chmod("deep/old", 0o606),
		os.Symlink("deep/old", "link"), os.Symlink("../made", "deep/er/dangling"), os.Symlink("deep/er", "short"))
	must(t, writeAll(t.Context(), "link", "short/dangling", "short/../up", "a new"))
	wantTree(t, "a new=a new", "deep/er/dangling@", "deep/made=short/dangling", "deep/old=link", "deep/up=short/../up", "link@", "short@")
	for path, want := range map[string]fs.FileMode{"deep/old": 0o606, "a new": 0o640} {
		if info, err := os.Stat(path); err != nil || info.Mode() != want {
			t.Errorf("%s: got %v and %v, want the mode %v", path, info, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old", []byte("kept"), 0o600), os.Symlink("old", "link"), os.Symlink("loop", "loop"))
	for path, want := range map[string]string{
		".": "it is a directory", "absent/x": "no such file", "absent/": "no file name", "old/x": "not a directory",
		"link": "another output, old, is the same file", "loop": "symbolic links",
	} {
		err := writeAll(t.Context(), "old", "new", path)
		if err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	wantTree(t, "link@", "loop@", "old=kept")
}

func TestRefusesAProtectedFile(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("no file is protected from root")
	}
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old", []byte("kept"), 0o400))
	if err := writeAll(t.Context(), "old"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestALateFailureTouchesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("old", []byte("kept"), 0o600), os.Mkdir("gone", 0o700))
	set, err := Plan("old", "new", "gone/x")
	must(t, err, os.Remove("gone"))
	if err := set.Write(t.Context(), nil, nil, nil); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "gone/x: ") {
		t.Errorf("got %v", err)
	}
	wantTree(t, "old=kept")
}

func TestPipes(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, unix.Mkfifo("pipe", 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := writeAll(ctx, "new", "pipe"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("with no reader: got %v", err)
	}
	wantTree(t, "pipe@")

	must(t, os.Remove("pipe"), unix.Mkfifo("other", 0o600))
	read := make(chan []byte)
	go func() {
		content, _ := os.ReadFile("other")
		read <- content
	}()
	must(t, writeAll(t.Context(), "new", "other"))
	if got := string(<-read); got != "other" {
		t.Errorf("the pipe got %q", got)
	}
	wantTree(t, "new=new", "other@")
}

func TestAppendsToAFileThatIsOpen(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("log", []byte("before "), 0o600))
	file, err := os.OpenFile("log", os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	path := fmt.Sprint("/dev/fd/", file.Fd())
	must(t, writeAll(t.Context(), path), file.Close())
	wantTree(t, "log=before "+path)
}

func TestDirFollowsLinksInIt(t *testing.T) {
	t.Chdir(t.TempDir())
	dir, err := MakeDir("a/b/")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("../target", "a/b/link"); err != nil {
		t.Skip(err)
	}
	for path, lands := range map[string]string{"a/b/new": "a/b/new", "a/b/link": "a/target", "outside": "outside"} {
		set, err := dir.Plan(path)
		if err == nil {
			err = set.Write(t.Context(), []byte(path))
		}
		if got, _ := os.ReadFile(lands); err != nil || string(got) != path {
			t.Errorf("%s holds %q, and the error is %v", lands, got, err)
		}
	}
	if _, err := MakeDir("outside/d"); err == nil {
		t.Error("a directory was made inside a file")
	}
}
