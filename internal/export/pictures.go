package export

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/figure"
)

// The ledger lists the sums and names of the pictures in a folder, so that a later
// run can tell them from a user's files of the same name.
const ledgerName = ".vpinn-pictures"

func ledgerLine(p figure.Picture) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(p.Data), p.Name)
}

// ownPictures returns the pictures in dir that are still as they were written.
// What cannot be read is not known to be ours.
func ownPictures(dir string) (own []figure.Picture) {
	ledger, _ := os.ReadFile(filepath.Join(dir, ledgerName))
	for line := range strings.Lines(string(ledger)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		name = filepath.Base(name)
		data, err := os.ReadFile(filepath.Join(dir, name))
		if p := (figure.Picture{Name: name, Data: data}); err == nil && line == ledgerLine(p) {
			own = append(own, p)
		}
	}
	return own
}

// replacePictures writes the pictures and removes the others of earlier runs. It
// lists old and new before it writes, so that no crash leaves a picture unlisted.
func replacePictures(dir string, pictures []figure.Picture) error {
	var lines []string
	for _, old := range ownPictures(dir) {
		if slices.ContainsFunc(pictures, func(p figure.Picture) bool { return p.Name == old.Name }) {
			lines = append(lines, ledgerLine(old))
		} else if err := os.Remove(filepath.Join(dir, old.Name)); err != nil {
			return fmt.Errorf("cannot remove a picture of an earlier run: %w", err)
		}
	}
	for _, p := range pictures {
		lines = append(lines, ledgerLine(p))
	}
	slices.Sort(lines)
	ledger := figure.Picture{Name: ledgerName, Data: []byte(strings.Join(slices.Compact(lines), ""))}
	for _, file := range slices.Insert(slices.Clone(pictures), 0, ledger) {
		if err := atomicfile.Write(filepath.Join(dir, file.Name), content(file.Data)); err != nil {
			return err
		}
	}
	return nil
}
