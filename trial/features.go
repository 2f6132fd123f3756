package trial

import "github.com/hpvpinn/hpvpinn/mesh"

// Features describes where a function may be steep along one axis.
type Features struct {
	Walls     []Wall
	Spots     []Spot
	Stretches []mesh.Interval
}

// Wall is a boundary layer like exp(−distance/δ) at one end of an axis, with δ
// between Thin and Thick along the side.
type Wall struct {
	At, Thin, Thick float64
}

// Spot is a coordinate with structure on every scale from Fine to Coarse.
type Spot struct {
	At, Fine, Coarse float64
}
