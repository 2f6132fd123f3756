package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func names(t *testing.T, dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOldContentStaysUntilTheWriteSucceeds(t *testing.T) {
	dir := t.TempDir()
	path, failure := filepath.Join(dir, "model.json"), errors.New("no more")
	holds := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("the file holds %.20q, want %q", got, want)
		}
	}
	must(t, Write(path, text("old")))
	err := Write(path, func(w io.Writer) error {
		must(t, text(strings.Repeat("x", 1<<20))(w))
		holds("old")
		if temp := names(t, dir)[0]; temp[0] != '.' || strings.Contains(temp, "json") {
			t.Errorf("%s could be taken for output", temp)
		}
		return failure
	})
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the writer's error", err)
	}
	holds("old")
	must(t, Write(path, text("new")))
	holds("new")
	if got := names(t, dir); len(got) != 1 {
		t.Errorf("the folder holds %v", got)
	}
}

func TestPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	mode := func(path string) os.FileMode {
		info, err := os.Stat(path)
		must(t, err)
		return info.Mode()
	}
	ours, ordinary := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "b")
	must(t, os.WriteFile(ordinary, nil, 0o666))
	must(t, Write(ours, text("")))
	if mode(ours) != mode(ordinary) {
		t.Errorf("a new file has mode %v, want %v", mode(ours), mode(ordinary))
	}
	must(t, os.Chmod(ours, 0o640))
	must(t, Write(ours, text("")))
	if mode(ours) != 0o640 {
		t.Errorf("a replaced file has mode %v, want 0640", mode(ours))
	}
}

func TestErrorsNameTheUsersPath(t *testing.T) {
	dir := t.TempDir()
	file, missing := filepath.Join(dir, "file"), filepath.Join(dir, "missing", "file")
	must(t, os.WriteFile(file, nil, 0o666))
	for path, err := range map[string]error{file: CheckDir(file), missing: Write(missing, text("")), dir: Write(dir, text(""))} {
		if err == nil || !strings.Contains(err.Error(), path+": ") || strings.Contains(err.Error(), tempPrefix) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestCheckDirRemovesOnlyAbandonedFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "folder")
	must(t, CheckDir(dir))
	live, abandoned := tempPrefix+"LIVE"+tempSuffix, tempPrefix+"DEAD"+tempSuffix
	for name, age := range map[string]time.Duration{live: time.Minute, abandoned: time.Hour, ".notes.tmp": time.Hour, ".vpinn-notes": time.Hour} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
		must(t, os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-age)))
	}
	must(t, CheckDir(dir))
	if got, want := names(t, dir), []string{".notes.tmp", live, ".vpinn-notes"}; !slices.Equal(got, want) {
		t.Errorf("the folder holds %v, want %v", got, want)
	}
}
