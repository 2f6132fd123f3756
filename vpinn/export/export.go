// Package export writes the folder of a solve: the model, the result, tables,
// VTK grids and pictures. docs/output.md describes the files.
//
// [Write] is the short way. Start reading at [Folder], which decides what becomes of an earlier
// result, and then at writeResult, which lists the files.
package export

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/internal/atomicfile"
	"github.com/hpvpinn/hpvpinn/internal/ledger"
	"github.com/hpvpinn/hpvpinn/internal/paths"
	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/internal/table"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
)

const (
	modelName   = "model.json"
	resultName  = "result.json"
	historyName = "history.csv"
	tableName   = "solution.csv"
	gridName    = "solution.vtu"
)

// ledgerName is the file that lists those whose names depend on the problem: pictures, cuts and the series in time.
const ledgerName = ".vpinn-pictures"

// Parts returns the kinds of file that a folder can get.
func Parts() []string { return []string{"model", "result", "csv", "vtu", "pictures"} }

// Options says what to write. The zero value writes everything, with pictures as PNG.
type Options struct {
	Parts []string // nil for all
	Style figure.Style
}

// Check refuses a part or a format that does not exist.
func (o Options) Check() error {
	for _, part := range o.Parts {
		if !slices.Contains(Parts(), part) {
			return spelling.Unknown("part", part, Parts())
		}
	}
	if o.Style.Format != "" && !slices.Contains(figure.Formats(), o.Style.Format) {
		return spelling.Unknown("image format", o.Style.Format, figure.Formats())
	}
	return nil
}

func (o Options) has(part string) bool { return o.Parts == nil || slices.Contains(o.Parts, part) }

// Write writes the files of a result to a folder, as vpinn solve --out does.
func Write(dir string, problem *vpinn.Problem, res *vpinn.Result) error {
	folder, err := NewFolder(dir, Options{})
	if err != nil {
		return err
	}
	return folder.Write(problem, res, res.Verdict != vpinn.Failed)
}

// writeResult fills dir with the files of a result, replacing each atomically and the most valuable first.
// Files of an earlier run's ledger that this one does not write are removed.
func writeResult(dir string, problem *vpinn.Problem, res *vpinn.Result, o Options) error {
	if err := writeFixedFiles(dir, problem, res, o); err != nil {
		return err
	}
	var listed []ledger.File
	for _, kind := range []struct {
		part  string
		files func() ([]ledger.File, error)
	}{
		{"csv", func() ([]ledger.File, error) { return reportTables(problem, res) }},
		{"pictures", func() ([]ledger.File, error) { return figure.Pictures(problem, res, o.Style) }},
		{"vtu", func() ([]ledger.File, error) { return series(problem, res) }},
	} {
		if !o.has(kind.part) {
			continue
		}
		files, err := kind.files()
		if err != nil {
			return err
		}
		listed = append(listed, files...)
	}
	return ledgerOf(dir).Replace(listed)
}

// writeFixedFiles writes the files that every result has.
func writeFixedFiles(dir string, problem *vpinn.Problem, res *vpinn.Result, o Options) error {
	// The model and its record belong together, so encode both before replacing either.
	var model, record bytes.Buffer
	if o.has("model") {
		if err := res.Save(&model); err != nil {
			return err
		}
	}
	if err := table.WriteJSON(&record, res.Record); err != nil {
		return fmt.Errorf("cannot save the result: %w", err)
	}
	solution := sync.OnceValue(func() *grid { return sample(problem, res) })
	for _, file := range []struct {
		part, name string
		write      func(io.Writer) error
	}{
		{"model", modelName, atomicfile.Content(model.Bytes())},
		{"result", resultName, atomicfile.Content(record.Bytes())},
		{"csv", historyName, func(w io.Writer) error { return writeHistory(w, res) }},
		{"csv", tableName, func(w io.Writer) error { return solution().writeCSV(w) }},
		{"vtu", gridName, func(w io.Writer) error { return solution().writeVTU(w) }},
	} {
		if !o.has(file.part) {
			continue
		}
		if err := atomicfile.Write(paths.Join(dir, file.name), file.write); err != nil {
			return err
		}
	}
	return nil
}

func ledgerOf(dir string) ledger.Ledger { return ledger.Ledger{Dir: dir, Name: ledgerName} }
