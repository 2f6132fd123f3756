package problemfile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

var topKeys = []string{
	"domain", "params", "eps", "b", "c", "f", "flux", "symmetry", "guess", "initial", "exact", "layer", "boundary", "report", "solver",
}

// section is v.entriesOf, and notes the line of each key for Locate.
func (f *File) section(v value, example string, keys keySet) ([]entry, error) {
	entries, err := v.entriesOf(example, keys)
	for _, e := range entries {
		f.lines[e.key] = e.line
	}
	return entries, err
}

// readTop reads the whole file.
func (f *File) readTop(root value) error {
	root.line = root.node.Line
	entries, err := f.section(root, "eps: 1e-3", keySet{known: topKeys})
	if err != nil {
		return err
	}
	f.hasCapitalKeys = !slices.Contains(root.keys(), "domain")
	// The equation has both f and F. Among keys in lower case, a capital F is meant, and may be the flux.
	if !f.hasCapitalKeys && slices.Contains(root.keys(), "F") {
		return place{f.Name, f.lines["f"], "F"}.errorf("it is not clear whether this is the source or the flux; write f or flux")
	}
	// The domain comes first: b depends on its dimension, and boundary on its names.
	domain, ok := find(entries, "domain")
	if !ok {
		return place{file: f.Name, key: "domain"}.errorf("the key is missing; add %s", domainExample)
	}
	if err := f.readDomain(domain); err != nil {
		return err
	}
	// The parameters come next: one named flux may be a boundary's value.
	if params, ok := find(entries, "params"); ok {
		if err := f.readParams(params); err != nil {
			return err
		}
	}
	for _, e := range entries {
		if err := f.readKey(e); err != nil {
			return err
		}
	}
	if f.eps.entries == nil {
		return place{file: f.Name, key: "eps"}.errorf("the key is missing; add the diffusion coefficient, as in eps: 1e-3")
	}
	return nil
}

// readKey reads one of the topKeys, other than domain and params.
func (f *File) readKey(e entry) (err error) {
	switch e.name {
	case "eps":
		f.eps, err = readDiffusion(e.value, f.dim())
	case "b":
		f.b, err = e.formulas(f.dim(), f.byDim(`"2*x", or give the domain a y`, `["2*y", "-x"]`))
	case "c":
		f.c, err = e.formula()
	case "f":
		f.f, err = e.formula()
	case "flux":
		f.flux, err = e.formulas(f.dim(), f.byDim(`"u^2/2", or give the domain a y`, `["vx*u", "vy*u"]`))
	case "symmetry":
		f.symmetry, err = readSymmetry(e.value)
	case "guess":
		f.guess, err = e.formula()
	case "initial":
		f.initial, err = e.formula()
	case "exact":
		f.exact, err = e.formula()
	case "layer":
		f.layer, err = e.formula()
	case "boundary":
		err = f.readBoundary(e.value)
	case "report":
		err = f.readReport(e.value)
	case "solver":
		err = f.readSolver(e.value)
	}
	return err
}

// byDim returns the example that suits the domain's dimension.
func (f *File) byDim(in1D, in2D string) string {
	if f.dim() == 1 {
		return in1D
	}
	return in2D
}

func readSymmetry(v value) (law.Symmetry, error) {
	symmetries := map[string]law.Symmetry{"planar": law.Planar, "cylindrical": law.Cylindrical, "spherical": law.Spherical}
	symmetry, ok := symmetries[strings.ToLower(v.node.Value)]
	if !ok {
		return 0, v.errorf("expected cylindrical, spherical or planar; write symmetry: cylindrical if x is the distance from an axis")
	}
	return symmetry, nil
}

func (f *File) readSolver(v value) error {
	keys := keySet{isOpen: true} // the settings are checked elsewhere, and all are in lower case
	for _, key := range v.keys() {
		keys.known = append(keys.known, strings.ToLower(key))
	}
	entries, err := f.section(v, "solver: {tol: 1e-6}", keys)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.node.Kind != yaml.ScalarNode {
			return e.errorf("expected one value, not a list or keys; write it as for the flag --%s", clip(e.name))
		}
		f.Solver = append(f.Solver, Setting{e.name, e.node.Value, e.line})
	}
	return nil
}
