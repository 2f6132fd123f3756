// Package optim minimises sums of squares.
package optim

// Method is a minimiser.
type Method interface{ String() string }

// LM is Levenberg–Marquardt.
type LM struct{}

// Adam is Adam.
type Adam struct {
	Rate  float64 // default 1e-3
	Decay float64 // factor on the rate at each step; default 1
}

// LBFGS is L-BFGS.
type LBFGS struct{}

// AdamLBFGS gives two fifths of the steps to Adam, and the rest to L-BFGS.
type AdamLBFGS struct{ Adam Adam }

func (LM) String() string        { return "lm" }
func (Adam) String() string      { return "adam" }
func (LBFGS) String() string     { return "lbfgs" }
func (AdamLBFGS) String() string { return "adam+lbfgs" }
