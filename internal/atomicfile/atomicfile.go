// Package atomicfile replaces files so that a reader, or a crash, finds the old
// content or the new and never a part of either. [Write] writes a temporary file in the
// same folder, syncs it and renames it. On Windows that rename is not atomic.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/paths"
)

const (
	// A temporary file is hidden, and has neither the name nor the extension of its target.
	tempPrefix, tempSuffix = ".vpinn-", ".tmp"
	// abandonedAfter is the idle time after which a temporary file is taken for
	// that of a killed process. A younger one may belong to a run that shares the folder.
	abandonedAfter = 10 * time.Minute
	bufferSize     = 64 << 10
)

// Write replaces the file at path with what write produces. The writer is
// buffered, and Write reports its errors even if write does not. After an error
// the old file is as it was. A replaced file keeps its permissions.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Content returns a function for Write that writes the data.
func Content(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func replace(path string, write func(io.Writer) error) error {
	dir := paths.Beside(path, ".")
	temp, err := createTemp(dir)
	if err != nil {
		return cause(err)
	}
	defer discard(temp)
	if old, err := os.Stat(path); err == nil {
		if old.IsDir() {
			return errors.New("a folder has that name")
		}
		_ = temp.Chmod(old.Mode().Perm()) // some file systems have no permissions
	}
	buffered := bufio.NewWriterSize(temp, bufferSize)
	if err := write(buffered); err != nil {
		return cmp.Or(cause(buffered.Flush()), err)
	}
	if err := cmp.Or(buffered.Flush(), temp.Sync(), temp.Close()); err != nil {
		return cause(err)
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return cause(err)
	}
	// Make the rename outlast a power cut, on systems that can sync a folder.
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
	return nil
}

// CheckDir creates the folder if need be, proves that it can be written to, and
// removes the temporary files that killed processes abandoned in it.
func CheckDir(dir string) error {
	now, err := probe(dir)
	if err != nil {
		return fmt.Errorf("cannot write to the folder %s: %w", dir, cause(err))
	}
	entries, _ := os.ReadDir(dir) // tidying is no condition of writing
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), tempPrefix) || !strings.HasSuffix(entry.Name(), tempSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > abandonedAfter {
			_ = os.Remove(paths.Join(dir, entry.Name()))
		}
	}
	return nil
}

// probe writes a file in dir, and returns the time by the clock of its file system.
func probe(dir string) (time.Time, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return time.Time{}, err
	}
	temp, err := createTemp(dir)
	if err != nil {
		return time.Time{}, err
	}
	defer discard(temp)
	if _, err := temp.WriteString("\n"); err != nil {
		return time.Time{}, err
	}
	info, err := temp.Stat()
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), temp.Close()
}

// createTemp leaves the permissions to the umask, which os.CreateTemp does not.
func createTemp(dir string) (*os.File, error) {
	return os.OpenFile(paths.Join(dir, tempPrefix+rand.Text()+tempSuffix), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// discard closes and removes a temporary file, unless that is done already.
func discard(temp *os.File) {
	_ = temp.Close()
	_ = os.Remove(temp.Name())
}

// cause strips the name of the temporary file from a system error.
func cause(err error) error {
	switch err.(type) {
	case *fs.PathError, *os.LinkError:
		return errors.Unwrap(err)
	}
	return err
}
