package vpinn

import (
	"context"
	"encoding/json"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// Inverse is a problem with unknown constants, and values of its solution from which to find them.
type Inverse struct {
	// Problem returns the problem for values of the Unknowns, in their order. They may stand anywhere but in the
	// domain and the time. An error makes the search try nearer values. It is called from one goroutine at a time.
	Problem  func(values []float64) (*Problem, error)
	Unknowns []Unknown

	// At holds the points, with any time as their last coordinate, and U the values there.
	At mesh.Points
	U  []float64
	// Sigma, if not nil, holds the standard deviation of each value.
	Sigma []float64
}

// Unknown is a constant to be fitted.
type Unknown struct {
	Name  string
	Start float64
	// Positive makes the search work on its logarithm.
	Positive bool
}

// Fitted is the value of an Unknown. StdErr counts the noise of the data and the errors of the solver. It is
// infinite, and null in JSON, if the data does not determine the value. Note says why, or what else to know of it.
type Fitted struct {
	Value  float64 `json:"value"`
	StdErr float64 `json:"stderr"`
	// ConfoundedWith names the unknowns that can make up for a change in this one.
	ConfoundedWith []string `json:"confounded_with,omitempty"`
	Note           string   `json:"note,omitempty"`
}

// MarshalJSON implements json.Marshaler.
func (f Fitted) MarshalJSON() ([]byte, error) {
	type plain Fitted
	return json.Marshal(struct {
		plain
		StdErr *float64 `json:"stderr"`
	}{plain(f), finiteOrNil(f.StdErr)})
}

// Misfit compares a solution with the data.
type Misfit struct {
	Count int     `json:"count"`
	RMS   float64 `json:"rms"`
	Max   float64 `json:"max"`
	// ReducedChi2 is Σ (misfit/σ)² over the degrees of freedom. It is nil without either.
	ReducedChi2 *float64 `json:"reduced_chi2,omitempty"`
}

// Comparison is the data of a fit beside the solution's values at its points.
type Comparison struct {
	Problem             *Problem // with the fitted values
	At                  mesh.Points
	Data, Sigma, Fitted []float64
}

// The limits of a fit.
const (
	MaxUnknowns = 100
	MaxData     = 100_000
)

// Fit finds the unknowns for which the solution is nearest to the data, in the sense of least squares. It returns the
// solution for them, with Fit, Misfit and Data set. Errors and settings are as for Solve, except that for elements
// Settings.Iters counts the steps of the search. The minimum is a local one: that which is reached from the starts.
func Fit(ctx context.Context, in *Inverse, settings *Settings) (*Result, error) {
	f, err := newFitter(in, settings)
	if err != nil {
		return nil, asInputError(err)
	}
	limited, cancel := f.plan.withMaxTime(ctx, f.log.started)
	defer cancel()
	search := f.searchTrained
	if f.plan.isElements() {
		search = f.searchElements
	}
	end, err := search(limited)
	if err != nil {
		return nil, asInputError(err)
	}
	res, err := f.result(ctx, limited, end)
	if err != nil {
		return nil, asInputError(err)
	}
	return res, ctx.Err()
}
