package mesh

// Region is the image of the parameters of a patch from Lo to Hi: a part of the domain or,
// if OnBoundary is set, a stretch of the patch's Side, with no length across that.
type Region struct {
	Patch      *Patch
	Lo, Hi     Point
	OnBoundary bool
	Side       Side
}

// At returns the point at the parameters and, on the boundary, the outward unit normal.
func (r Region) At(s Point) (x, normal Point) {
	if r.OnBoundary {
		return r.Patch.OnSide(r.Side, s[1-r.Side.Axis()])
	}
	x, _ = r.Patch.Map.At(s)
	return x, normal
}

// IsMapped reports whether the points differ from their parameters.
func (r Region) IsMapped() bool { return r.Patch.Map != Identity{} }

// Stretch returns the region of a patch's side between two parameters along it.
func (p *Patch) Stretch(side Side, span Interval) Region {
	r := Region{Patch: p, OnBoundary: true, Side: side}
	k := side.Axis()
	r.Lo[k], r.Hi[k] = p.Box.Wall(side), p.Box.Wall(side)
	r.Lo[1-k], r.Hi[1-k] = span.Min, span.Max
	return r
}
