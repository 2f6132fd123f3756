package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const modelFile = "model.json"

// resultFolder is the --out of a solve. Before its first write it copies an earlier
// result to a subfolder, which only the writing of a good result removes. So at
// every moment the earlier result is whole in one place or the other.
type resultFolder struct {
	dir, imageFormat string
	claimed          bool
	previous         string // the subfolder, if there was an earlier result
}

func (f *resultFolder) check() error { return atomicfile.CheckDir(f.dir) }

func (f *resultFolder) checkpoint(model *vpinn.Model) error {
	if err := f.claim(); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(f.dir, modelFile), model.Save)
}

func (f *resultFolder) write(problem *vpinn.Problem, result *vpinn.Result, good bool) error {
	if err := f.checkpoint(result.Model); err != nil {
		return err
	}
	if err := atomicfile.Write(filepath.Join(f.dir, "result.json"), func(w io.Writer) error { return writeJSON(w, result.Record) }); err != nil {
		return err
	}
	if !good || f.previous == "" {
		return nil
	}
	previous := f.previous
	f.previous = ""
	return os.RemoveAll(previous)
}

// claim sets an earlier result aside. Its model stays until a new one replaces it.
func (f *resultFolder) claim() error {
	if f.claimed {
		return nil
	}
	var earlier []string
	for _, name := range []string{"result.json", modelFile} {
		if info, err := os.Stat(filepath.Join(f.dir, name)); err == nil && info.Mode().IsRegular() {
			earlier = append(earlier, name)
		}
	}
	if earlier != nil {
		previous, err := newSubfolder(f.dir, "previous")
		if err != nil {
			return err
		}
		for _, name := range earlier {
			if err := copyFile(filepath.Join(previous, name), filepath.Join(f.dir, name)); err != nil {
				return err
			}
		}
		f.previous = previous
	}
	for _, name := range earlier {
		if name == modelFile {
			continue
		}
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	f.claimed = true
	return nil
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
