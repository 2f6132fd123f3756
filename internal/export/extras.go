package export

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
)

// Extras are the files that only some runs write. The ledger lists their names
// and sums, so that a later run can tell them from a user's files of the same name.
const ledgerName = ".vpinn-files"

func ledgerLine(name string, data []byte) string {
	return fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
}

// ownExtras returns the ledger's line for each file in dir that is still as it
// was written. What cannot be read is not known to be ours.
func ownExtras(dir string) map[string]string {
	ledger, _ := os.ReadFile(filepath.Join(dir, ledgerName))
	own := map[string]string{}
	for line := range strings.Lines(string(ledger)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		if data, err := os.ReadFile(filepath.Join(dir, filepath.Base(name))); err == nil && line == ledgerLine(filepath.Base(name), data) {
			own[name] = line
		}
	}
	return own
}

// writeExtras enters the files in the ledger, beside the old ones, before it
// writes them. So whenever it is killed, every extra in dir is listed.
func writeExtras(dir string, files map[string][]byte) error {
	lines := slices.Collect(maps.Values(ownExtras(dir)))
	for name, data := range files {
		lines = append(lines, ledgerLine(name, data))
	}
	slices.Sort(lines)
	if err := atomicfile.Write(filepath.Join(dir, ledgerName), content([]byte(strings.Join(slices.Compact(lines), "")))); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := atomicfile.Write(filepath.Join(dir, name), content(files[name])); err != nil {
			return err
		}
	}
	return nil
}

// replaceExtras writes the files and removes all other extras.
func replaceExtras(dir string, files map[string][]byte) error {
	for name := range ownExtras(dir) {
		if _, kept := files[name]; kept {
			continue
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			return fmt.Errorf("cannot remove a file of an earlier run: %w", err)
		}
	}
	return writeExtras(dir, files)
}
