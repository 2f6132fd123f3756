package problemfile

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Inverse returns the file's problem with eps or some constant parameters as unknowns, and without data.
// They start from their values under the overrides, which are as for [File.Problem].
// One is Positive if the problem would be refused with its sign changed.
func (f *File) Inverse(overrides map[string]string, names ...string) (*vpinn.Inverse, error) {
	b := newBuilder(f, overrides)
	b.problem() // which notes the parameters that are used
	if b.err != nil {
		return nil, b.err
	}
	in := &vpinn.Inverse{Problem: func(values []float64) (*vpinn.Problem, error) {
		all := map[string]string{}
		maps.Copy(all, overrides)
		for k, v := range values {
			all[names[k]] = strconv.FormatFloat(v, 'g', -1, 64)
		}
		return f.Problem(all)
	}}
	var starts []float64
	for _, name := range names {
		start, err := b.start(name)
		if err != nil {
			return nil, err
		}
		starts = append(starts, start)
	}
	for k, name := range names {
		flipped := slices.Clone(starts)
		flipped[k] = -starts[k]
		_, err := in.Problem(flipped)
		isPositive := name == "eps" || starts[k] > 0 && err != nil
		in.Unknowns = append(in.Unknowns, vpinn.Unknown{Name: name, Start: starts[k], Positive: isPositive})
	}
	return in, nil
}

// start returns the value of eps or of a parameter, which must be one number that some formula uses.
func (b *builder) start(name string) (float64, error) {
	source := b.named[name]
	if source == nil {
		unknown := spelling.Unknown("parameter", name, slices.Sorted(maps.Keys(b.named)))
		return 0, &vpinn.InputError{Key: "--unknown", Cause: unknown.Error()}
	}
	e, _ := b.scope.Lookup(name)
	start, err := e.Constant()
	switch {
	case err != nil || name == "eps" && len(b.diffusion.entries) > 1:
		return 0, source.errorf("only one constant can be an unknown; write this with parameters, as in a + b*x, and fit those")
	case name != "eps" && !b.scope.Used(name):
		return 0, source.errorf("no formula uses this parameter, so no data can tell its value")
	}
	return start, nil
}
