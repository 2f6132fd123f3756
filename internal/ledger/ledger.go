// Package ledger keeps track of the files that a program has written to a folder, so that a
// later run can remove them without touching a user's files. Start at [Ledger.Replace].
package ledger

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/paths"
)

// File is the name and the content of a file. It is an alias, so that public packages can return it.
type File = struct {
	Name string
	Data []byte
}

// Ledger is the file Name in the folder Dir. It has a line with the SHA-256 sum and the name of
// each file that was written there or in a subfolder, as sha256sum(1) prints them.
type Ledger struct{ Dir, Name string }

func lineOf(f File) string { return fmt.Sprintf("%x  %s\n", sha256.Sum256(f.Data), f.Name) }

// Files returns the listed files that are still as they were written.
// One that was edited, or cannot be read, counts as the user's.
func (l Ledger) Files() (own []File) {
	ledger, _ := os.ReadFile(paths.Join(l.Dir, l.Name))
	for line := range strings.Lines(string(ledger)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if !filepath.IsLocal(name) {
			continue
		}
		data, err := os.ReadFile(paths.Join(l.Dir, name))
		if f := (File{Name: name, Data: data}); err == nil && line == lineOf(f) {
			own = append(own, f)
		}
	}
	return own
}

// Remove removes a file of the folder, and its subfolder if that is then empty.
func (l Ledger) Remove(name string) error {
	if err := os.Remove(paths.Join(l.Dir, name)); err != nil {
		return err
	}
	if sub := filepath.Dir(name); sub != "." {
		path := paths.Join(l.Dir, sub)
		if info, err := os.Lstat(path); err == nil && info.IsDir() { // a link is the user's
			_ = os.Remove(path) // it fails unless the subfolder is empty
		}
	}
	return nil
}

// Replace writes the files, and removes the listed files that are not among them. It first lists
// both the old and the new content of each, so that no crash leaves a file unlisted.
func (l Ledger) Replace(files []File) error {
	for _, f := range files {
		if !filepath.IsLocal(f.Name) { // a name may come from a file that was edited
			return fmt.Errorf("cannot write %q: it would lie outside the folder %s", f.Name, l.Dir)
		}
	}
	var lines []string
	for _, old := range l.Files() {
		if slices.ContainsFunc(files, func(f File) bool { return f.Name == old.Name }) {
			lines = append(lines, lineOf(old))
		} else if err := l.Remove(old.Name); err != nil {
			return fmt.Errorf("cannot remove a file of an earlier run: %w", err)
		}
	}
	if len(files) == 0 {
		return nil
	}
	for _, f := range files {
		lines = append(lines, lineOf(f))
	}
	slices.Sort(lines)
	ledger := File{Name: l.Name, Data: []byte(strings.Join(slices.Compact(lines), ""))}
	return l.write(append([]File{ledger}, files...))
}

// write writes the files in order, and creates their subfolders.
func (l Ledger) write(files []File) error {
	ready := map[string]bool{".": true}
	for _, f := range files {
		if sub := filepath.Dir(f.Name); !ready[sub] {
			if err := atomicfile.CheckDir(paths.Join(l.Dir, sub)); err != nil {
				return err
			}
			ready[sub] = true
		}
		if err := atomicfile.Write(paths.Join(l.Dir, f.Name), atomicfile.Content(f.Data)); err != nil {
			return err
		}
	}
	return nil
}
