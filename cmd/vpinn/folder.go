package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/export"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// resultFolder is the --out of a solve. Before its first write it copies an earlier
// result to a subfolder, which only the writing of a good result removes. So at
// every moment the earlier result is whole in one place or the other.
type resultFolder struct {
	dir, imageFormat string
	claimed          bool
	previous         string // the subfolder, if there was an earlier result
}

func (f *resultFolder) checkpoint(model *vpinn.Model) error {
	if err := f.claim(); err != nil {
		return err
	}
	return export.WriteModel(f.dir, model)
}

func (f *resultFolder) write(problem *vpinn.Problem, result *vpinn.Result, good bool) error {
	if err := f.claim(); err != nil {
		return err
	}
	if err := export.Write(f.dir, problem, result, f.imageFormat); err != nil || !good || f.previous == "" {
		return err
	}
	previous := f.previous
	f.previous = ""
	return os.RemoveAll(previous)
}

// claim sets an earlier result aside, so that no file of it lies beside a new
// model. The old model stays until it is replaced.
func (f *resultFolder) claim() error {
	if f.claimed {
		return nil
	}
	earlier := export.Files(f.dir)
	if f.claimed = len(earlier) == 0; f.claimed {
		return nil
	}
	previous, err := newSubfolder(f.dir, "previous")
	if err != nil {
		return err
	}
	for _, name := range earlier {
		if err := copyFile(filepath.Join(previous, name), filepath.Join(f.dir, name)); err != nil {
			return errors.Join(err, os.RemoveAll(previous))
		}
	}
	f.claimed, f.previous = true, previous
	for _, name := range earlier {
		if name != "model.json" {
			err = errors.Join(err, os.Remove(filepath.Join(f.dir, name)))
		}
	}
	return err
}

// newSubfolder creates the first of name, name-2, name-3, … that does not exist.
func newSubfolder(dir, name string) (string, error) {
	path := filepath.Join(dir, name)
	for n := 2; ; n++ {
		if err := os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d", name, n))
	}
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return atomicfile.Write(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}
