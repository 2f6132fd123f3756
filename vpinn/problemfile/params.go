package problemfile

import (
	"maps"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/gridded"
	"github.com/hpvpinn/hpvpinn/internal/points"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

const tableExample = "{file: wind.csv, column: u}"

func (f *File) readParams(v value) error {
	entries, err := f.section(v, "params: {alpha: 10}", keySet{isOpen: true})
	if err != nil {
		return err
	}
	tables := map[string]*gridded.Table{} // by path
	for _, e := range entries {
		p := param{name: e.name}
		if e.node.Kind == yaml.MappingNode {
			p, err = f.readField(e, tables)
		} else {
			p.value, err = e.formula()
		}
		if err != nil {
			return err
		}
		f.params = append(f.params, p)
	}
	return nil
}

// readField reads a parameter that is a column of a table, and the table unless it is among those read.
func (f *File) readField(e entry, tables map[string]*gridded.Table) (p param, err error) {
	example := clip(e.name) + ": " + tableExample
	entries, err := e.entries(example, "file", "column")
	if err != nil {
		return p, err
	}
	file, ok := find(entries, "file")
	if !ok {
		return p, e.errorf("the file is missing; write %s, or a formula", example)
	}
	path, size, err := f.linked(file, "a CSV file", example)
	if err != nil {
		return p, err
	}
	if size > gridded.MaxBytes {
		return p, file.errorf("%s is larger than %d MiB, the limit for a table; use a coarser grid, or fewer columns",
			clip(path), gridded.MaxBytes>>20)
	}
	name := ""
	if column, ok := find(entries, "column"); ok {
		name = strings.TrimSpace(column.node.Value)
		if name == "" {
			return p, column.errorf("expected the name of one column; write %s", example)
		}
	}
	if tables[path] == nil {
		tables[path], err = f.readTable(path)
		if err != nil {
			return p, e.readError(path, err)
		}
	}
	p = param{name: e.name, value: &source{place: e.place}, table: tables[path]}
	p.field, err = p.table.Field(name, e.name)
	if err != nil {
		return p, e.readError(path, err)
	}
	return p, nil
}

func (f *File) readTable(path string) (*gridded.Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	table, err := gridded.Read(path, file, f.dim())
	if err != nil {
		return nil, err
	}
	return table, f.addChecksum(path)
}

// define puts eps and the parameters in scope, and reads each, used or not.
func (b *builder) define(overrides map[string]string) {
	if b.isUnsteady() {
		b.scope.AllowTime()
	}
	b.diffusion = b.eps
	if text, ok := overrides["eps"]; ok {
		var err error
		override := b.override("eps", text)
		b.diffusion, err = splitDiffusion(override, b.dim())
		if err != nil {
			b.check(override, err)
			return
		}
	}
	b.defineParam(param{name: "eps", value: b.diffusion.entries[0]})
	names := []string{"eps"}
	for _, p := range b.params {
		if text, ok := overrides[p.name]; ok {
			p = param{name: p.name, value: b.override(p.name, text)}
		}
		b.defineParam(p)
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		if b.err == nil && b.named[name] == nil {
			b.err = place{file: b.Name}.errorf("no parameter %q to set; choose from %s", clip(name), strings.Join(names, ", "))
		}
	}
	b.defineRegions()
	if b.hasCurves {
		b.scope.AllowCurves()
	}
	b.parseDiffusion()
	for _, name := range names {
		if b.err == nil {
			_, err := b.scope.Lookup(name)
			b.check(b.named[name], err)
		}
	}
}

// override returns the source of a text that was given with the file.
func (b *builder) override(name, text string) *source {
	return &source{place{file: b.Name, key: "override of " + name}, text}
}

func (b *builder) defineParam(p param) {
	b.named[p.name] = p.value
	if p.table == nil {
		b.check(p.value, b.scope.Define(p.name, p.value.text))
		return
	}
	b.check(p.value, b.scope.DefineTable(p.name, p.field))
	b.fields = append(b.fields, p)
}

// checkTables refuses a table that does not cover the domain.
func (b *builder) checkTables(p *vpinn.Problem) {
	if b.err != nil {
		return
	}
	var box []points.Range
	for _, iv := range bounds(p) {
		box = append(box, points.Range(iv))
	}
	for _, field := range b.fields {
		b.check(field.value, field.table.Covers(box...))
	}
}

// checkStrayParams catches a key such as f that was indented into params, where it would be ignored.
func (b *builder) checkStrayParams() {
	for _, p := range b.params {
		if b.err == nil && !b.scope.Used(p.name) && b.mayBeKey(p.name) {
			b.err = p.value.errorf("no formula uses this parameter; if it is the key %s, remove its indent", p.name)
		}
	}
}

// mayBeKey reports whether a parameter is named like a key that the file lacks, and could have.
func (b *builder) mayBeKey(param string) bool {
	key := param
	if b.hasCapitalKeys {
		key = strings.ToLower(param)
	}
	switch {
	case !slices.Contains(topKeys, key) || b.lines[key] > 0:
		return false
	case key == "initial":
		return b.isUnsteady()
	case slices.Contains([]string{"flux", "guess", "symmetry", "report"}, key): // common names of plain quantities
		e, _ := b.scope.Lookup(param)
		return e.Uses(formula.Solution)
	}
	return true
}
