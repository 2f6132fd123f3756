package study

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/internal/mutate"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// smallFolder returns the files of a study with quantities, curves and a reference, by name.
func smallFolder(t testing.TB) map[string][]byte {
	const problem = "{domain: {x: [0, 1]}, eps: 1, b: 1, f: 1, boundary: 0, report: {mass: {integral: u}}}"
	flags := map[string][]string{"eps": {"0.5,1"}, "seed": {"0,1"}, "tol": {"1e-2"}}
	s := must(New(must(problemfile.Parse("p.yaml", []byte(problem))), flags))
	s.Dir, s.Shard = t.TempDir(), Shard{1, 1}
	s.View = View{Columns: []string{"params", "rel_l2", "mass", "verdict", "bound"}, ImageFormat: "svg"}
	must(s.Run(t.Context()))
	files := map[string][]byte{}
	for _, name := range append(must(fs.Glob(os.DirFS(s.Dir), runsFolder+"/*")), planFile) {
		files[name] = must(os.ReadFile(filepath.Join(s.Dir, name)))
	}
	return files
}

// opensSafely spoils the plan or a run of a folder. Whatever opens must give its tables and charts.
func opensSafely(t *testing.T, files map[string][]byte, seed uint64, draws bool) (opened bool) {
	dir := t.TempDir()
	names := append(slices.Sorted(maps.Keys(files)), planFile, planFile)
	if err := os.Mkdir(filepath.Join(dir, runsFolder), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if name == names[seed%uint64(len(names))] {
			text = mutate.JSON(text, seed)
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	report, _, err := Open(dir)
	if err != nil || report.View.check(report.quantities) != nil {
		return false
	}
	for _, format := range Formats() {
		if err := report.Write(io.Discard, format); err != nil {
			t.Errorf("seed %d, %s: %v", seed, format, err)
		}
	}
	charts := report.charts()
	maps.Copy(charts, report.overlays())
	for name, chart := range charts {
		if draws {
			must(chart.Picture(name, "svg"))
		}
	}
	return true
}

func TestSpoiltFoldersAreRefusedOrSafe(t *testing.T) {
	const tries = 40
	files := smallFolder(t)
	opened := 0
	for seed := range uint64(tries) {
		if opensSafely(t, files, seed, false) {
			opened++
		}
	}
	if opened < tries/2 || opened == tries {
		t.Errorf("%d of %d opened, so one of the two outcomes is hardly tested", opened, tries)
	}
}

func FuzzOpen(f *testing.F) {
	files := smallFolder(f)
	f.Add([]byte("seed"))
	f.Fuzz(func(t *testing.T, data []byte) { opensSafely(t, files, mutate.Seed(data), true) })
}
