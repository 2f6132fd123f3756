// Package paths joins paths without changing what they mean to the operating system.
//
// filepath.Join and filepath.Dir shorten "link/../out" to "out". If link is a symbolic link, the
// system takes ".." from its target, and the two are different folders.
package paths

import (
	"path/filepath"
	"strings"
)

// Join is filepath.Join, except that it leaves a path with ".." as it is.
func Join(dir, name string) string {
	path := name
	if dir != "" {
		path = strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
	}
	if strings.Contains(path, "..") {
		return path
	}
	return filepath.Clean(path)
}

// Beside returns what a path means when it is taken from the folder of a file. The folder itself is ".".
func Beside(file, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := filepath.Split(file)
	return Join(dir, path)
}
