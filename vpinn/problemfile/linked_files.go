package problemfile

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v4"
)

// linked returns the path and the size of a file of some kind that a value names, relative to
// the problem file. The example shows the value's form.
func (f *File) linked(v value, kind, example string) (path string, size int64, err error) {
	path = v.node.Value
	if v.node.Kind != yaml.ScalarNode || path == "" {
		return "", 0, v.errorf("expected the path of %s; write %s", kind, example)
	}
	if dir, _ := filepath.Split(f.Name); !filepath.IsAbs(path) {
		path = dir + path // Join would take ".." after a symbolic link to another folder
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", 0, v.readError(path, err)
	case !info.Mode().IsRegular():
		return "", 0, v.errorf("%s is not an ordinary file; give the path of %s", clip(path), kind)
	}
	return path, info.Size(), nil
}

// readError reports a fault in a linked file, or a failure to read it.
func (p place) readError(path string, err error) *Error {
	fault := p.errorf("%v", err)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		fault = p.errorf("cannot read %s: %v; give its path from the folder of the problem file", clip(path), pathErr.Err)
	}
	fault.err = err
	return fault
}

// addChecksum makes the content of a linked file a part of the fingerprint.
func (f *File) addChecksum(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	f.checksums = hash.Sum(f.checksums)
	return err
}
