package export

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/paths"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

// Folder is where one solve writes. Before its first write it copies an earlier
// result to a subfolder, which only the writing of a good result removes. So at
// every moment the earlier result is whole in one place or the other.
type Folder struct {
	dir      string
	options  Options
	claimed  bool   // any earlier result has been set aside
	previous string // the subfolder that it went to
}

// NewFolder creates dir if need be, and proves that it can be written to.
func NewFolder(dir string, options Options) (*Folder, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	return &Folder{dir: dir, options: options}, atomicfile.CheckDir(dir)
}

// Admits refuses a problem with a cut whose files would replace some that no earlier solve wrote.
func (f *Folder) Admits(problem *vpinn.Problem) error {
	own := ownFiles(f.dir)
	for _, q := range problem.Report {
		if !q.IsCut() {
			continue
		}
		for _, extension := range []string{"csv", cmp.Or(f.options.Style.Format, figure.Formats()[0])} {
			name := q.Name + "." + extension
			path := paths.Join(f.dir, name)
			if _, err := os.Lstat(path); err == nil && !slices.Contains(own, name) {
				cause := "the cut would replace " + path + ", which is not from a solve; rename one of the two"
				return &vpinn.InputError{Key: "report." + q.Name, Cause: cause}
			}
		}
	}
	return nil
}

// Previous returns the subfolder that keeps the earlier result, or "".
func (f *Folder) Previous() string { return f.previous }

// Checkpoint writes only the model, of a solve that is still running, if that is among the parts.
func (f *Folder) Checkpoint(m *vpinn.Model) error {
	if !f.options.has("model") {
		return nil
	}
	if err := f.claim(); err != nil {
		return err
	}
	return atomicfile.Write(paths.Join(f.dir, modelName), m.Save)
}

// Write writes all the files of a result. Only a good one replaces the earlier result.
func (f *Folder) Write(problem *vpinn.Problem, res *vpinn.Result, good bool) error {
	if err := f.Admits(problem); err != nil {
		return err
	}
	if err := f.claim(); err != nil {
		return err
	}
	if err := writeResult(f.dir, problem, res, f.options); err != nil {
		return err
	}
	if !good || f.previous == "" {
		return nil
	}
	if _, err := os.Stat(paths.Join(f.previous, modelName)); err == nil && !f.options.has("model") {
		return nil // nothing replaces that model
	}
	previous := f.previous
	f.previous = ""
	return os.RemoveAll(previous)
}

// claim sets an earlier result aside, so that no file of it lies beside a new
// model. The old model stays until it is replaced.
func (f *Folder) claim() error {
	if err := atomicfile.CheckDir(f.dir); err != nil { // it may have been removed during the solve
		return err
	}
	if f.claimed {
		return nil
	}
	earlier := ownFiles(f.dir)
	if len(earlier) == 0 {
		f.claimed = true
		return nil
	}
	previous, err := newSubfolder(f.dir, "previous")
	if err != nil {
		return err
	}
	for _, name := range earlier {
		if err := copyFile(paths.Join(previous, name), paths.Join(f.dir, name)); err != nil {
			return errors.Join(err, os.RemoveAll(previous))
		}
	}
	f.claimed = true
	f.previous = previous
	for _, name := range earlier {
		if name != modelName || !f.options.has("model") {
			err = errors.Join(err, ledgerOf(f.dir).Remove(name))
		}
	}
	return err
}

// ownFiles returns the names of the files that earlier solves left in dir.
func ownFiles(dir string) (names []string) {
	for _, name := range []string{modelName, resultName, historyName, tableName, gridName} {
		if info, err := os.Stat(paths.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			names = append(names, name)
		}
	}
	for _, listed := range ledgerOf(dir).Files() {
		names = append(names, listed.Name)
	}
	return names
}

// newSubfolder creates the first of name, name-2, name-3, … that does not exist.
func newSubfolder(dir, name string) (string, error) {
	path := paths.Join(dir, name)
	for n := 2; ; n++ {
		if err := os.Mkdir(path, 0o777); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
		path = paths.Join(dir, fmt.Sprintf("%s-%d", name, n))
	}
}

func copyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(paths.Beside(to, "."), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}
