package export

import (
	"os"
	"path/filepath"
)

// Files returns the names of the files that earlier calls of Write and WriteModel left in dir.
func Files(dir string) (names []string) {
	for _, name := range []string{modelName, resultName, historyName, tableName, gridName} {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
	}
	for _, picture := range ownPictures(dir) {
		names = append(names, picture.Name)
	}
	return names
}
