// Package problemfile reads a [vpinn.Problem] from a YAML or JSON file of
// formulas. The format is described in docs/problem-file.md.
//
// It works in two steps. [Parse] checks the layout of the YAML and keeps the text of each formula with its line: start at
// readTop in read_top.go. [File.Problem] then compiles those texts, with any overrides: start at builder.problem in build.go.
// The files read_*.go and build_*.go each do one step for one key. params.go, diffusion.go and report.go do both.
//
// Every error that the package makes is an [*Error].
package problemfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/hpvpinn/hpvpinn/internal/gridded"
	"github.com/hpvpinn/hpvpinn/internal/spline"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

// The limits are stated in docs/problem-file.md.
const (
	maxBytes = 256 << 10 // of the file, and again once its aliases are expanded
	maxItems = 500       // of one list or section
)

// File is a problem file whose layout has been checked. Its formulas are read
// by [File.Problem]. It is safe for concurrent use.
type File struct {
	Name   string
	Text   []byte
	Solver []Setting // the solver section, in order and not interpreted, with its keys in lower case

	// The domain is one of box, loops (the outline and then the holes) and mesh.
	box       []pair
	loops     []loop
	mesh      *mesh.Shape
	names     []string // of the boundaries; they may repeat
	hasCurves bool
	time      pair // left out in a steady problem

	params         []param
	eps            diffusion
	b, flux        []*source
	c, f           *source
	symmetry       law.Symmetry
	guess          *source
	initial        *source
	exact          *source
	layer          *source
	boundaries     map[string][]condition
	elsewhere      []condition
	report         []quantity
	lines          map[string]int // of each key, by its path: "boundary.left"
	hasCapitalKeys bool           // the key domain is not in lower case
	checksums      []byte         // of the mesh and the tables
}

// Fingerprint returns bytes that change when the problem does: Text, followed by a checksum
// of each mesh or table that the file names.
func (f *File) Fingerprint() []byte { return slices.Concat(f.Text, f.checksums) }

// Setting is one entry of the solver section.
type Setting struct {
	Key, Value string
	Line       int
}

// source is the text of a formula. A nil source was left out.
type source struct {
	place
	text string
}

// param is a formula or, if it has a table, a field. The value of a field has a place and no text.
type param struct {
	name  string
	value *source
	table *gridded.Table
	field *spline.Spline
}

// condition is the source of a [vpinn.Condition].
type condition struct {
	kind                string // one of conditionKinds
	where, alpha, value *source
}

// Read parses the file at path.
func Read(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	defer file.Close()
	return ReadFrom(path, file)
}

// ReadFrom is [Parse] for the text of a reader. It reads just enough to tell that a file is too large.
func ReadFrom(name string, r io.Reader) (*File, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, unreadable(name, err)
	}
	return Parse(name, text)
}

func unreadable(name string, err error) *Error {
	cause := err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathErr.Err
	}
	return &Error{File: name, Cause: "cannot read the file: " + cause.Error(), err: err}
}

// Parse checks the layout of a problem file. Errors call the file by name.
// It reads the mesh and the tables that the file names, relative to the folder in name.
func Parse(name string, text []byte) (*File, error) {
	root, err := loadYAML(name, text)
	if err != nil {
		return nil, err
	}
	f := &File{Name: name, Text: text, lines: map[string]int{}}
	if err := f.readTop(root); err != nil {
		return nil, err
	}
	return f, nil
}
