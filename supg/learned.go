package supg

// Learned is a τ that is trained with the solution.
type Learned struct {
	// Shared selects the published form, sigmoid(N₂)·∏ tanh(50·distance to each
	// side), with N₂ the second output of the solution's network.
	Shared bool
}

// Tau returns the scale of the learned τ.
func (Learned) Tau(at Local) float64 { return Auto{}.Tau(at) }
func (Learned) String() string       { return "learned" }
