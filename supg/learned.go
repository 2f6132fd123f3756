package supg

import (
	"math"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Learned is a τ that is trained with the solution, on the same loss. By default it is
//
//	τ = Auto·4·sigmoid(N − log 3),
//
// with N a small network of its own. So τ starts near Auto, at N = 0, and stays below four times that.
// A learned τ can lower the loss without improving the solution, so judge it by the error.
//
// The solver forms τ as Ceiling times Share, with the network that Model builds.
type Learned struct {
	// Shared selects the published form,
	//
	//	τ = sigmoid(N)·∏ tanh(50·distance to each side),
	//
	// with N the second output of the solution's network, and the distances in the unit box.
	Shared bool
}

const (
	// mostOverAuto bounds τ, so that training cannot trade the residual for the SUPG term without limit.
	mostOverAuto = 4
	// publishedSteepness is that of the published factor, which takes τ to zero at the boundary.
	publishedSteepness = 50
)

// Tau returns the τ from which learning starts, which sets the scale of the rows.
func (Learned) Tau(at Local) float64 { return Auto{}.Tau(at) }

// String returns "learned".
func (Learned) String() string { return "learned" }

// Model returns the network N and its starting parameters. It is not for Shared.
func (Learned) Model(site trial.Site) (trial.Space, []float64, error) {
	const (
		neurons = 6  // N only modulates Auto, which has the scales of the problem already
		damping = 10 // of the output weights, so that N starts near 0
	)
	site.Fronts = nil // N starts smooth
	space, theta, err := trial.MLP{Activation: trial.Tanh, Width: neurons, Depth: 1}.Build(site)
	if err != nil {
		return nil, nil, err
	}
	for p := range space.(trial.Linear).Linear() {
		theta[p] /= damping
	}
	return space, theta, nil
}

// Ceiling returns the largest τ at a point of the domain.
func (l Learned) Ceiling(at Local, domain mesh.Box, point []float64) float64 {
	if !l.Shared {
		return mostOverAuto * l.Tau(at)
	}
	ceiling := 1.0
	for k, iv := range domain {
		lower := math.Tanh(publishedSteepness * (point[k] - iv.Min) / iv.Len())
		upper := math.Tanh(publishedSteepness * (iv.Max - point[k]) / iv.Len())
		ceiling *= lower * upper
	}
	return ceiling
}

// Share returns τ over its ceiling for the network's output n, and its derivative in n.
func (l Learned) Share(n float64) (share, slope float64) {
	odds := 1.0 // against the ceiling, at n = 0
	if !l.Shared {
		odds = mostOverAuto - 1
	}
	share = 1 / (1 + odds*math.Exp(-n))
	return share, share * (1 - share)
}
