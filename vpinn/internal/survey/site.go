package survey

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

// Site describes the layers to a design that works within a frame. With a coarseness
// above 1 it leaves out the features of the data that matter less by that factor.
// The site has no limit on its parameters yet, and no random source.
func (s *Survey) Site(frame *trial.Frame, coarseness float64) (trial.Site, error) {
	site := trial.Site{Domain: s.Eq.Domain, Tol: s.options.Tol}
	if !s.Eq.Atlas.IsBox() {
		site.Fronts = sampleFronts(s.wallLayers, s.contours, s.wakes)
		return site, nil
	}
	for _, features := range s.axes {
		site.Axes = append(site.Axes, cloneFeatures(features))
	}
	if coarseness > 1 {
		data, err := s.resolveData(coarseness * fineData)
		if err != nil {
			return site, err
		}
		for k := range site.Axes {
			site.Axes[k], _ = s.axisFeatures(data, k)
		}
	}
	site.Fronts = sampleFronts(s.wallFronts(frame), s.data.fronts(false), s.wakes, s.kinkWakes)
	return site, nil
}

// sampleFronts gives each source of fronts a like share of the atoms, however many samples it has.
func sampleFronts(sources ...[]trial.Front) (all []trial.Front) {
	const samples = 210
	for _, fronts := range sources {
		for i := 0; i < samples && len(fronts) > 0; i++ {
			all = append(all, fronts[i*len(fronts)/samples])
		}
	}
	return all
}

// wallFronts samples the likely layers of the sides that are not built in, and the turning lines.
func (s *Survey) wallFronts(frame *trial.Frame) []trial.Front {
	var fronts []trial.Front
	across := func(axis int, at, width float64) {
		for _, t := range s.fibres(axis) {
			x, y := s.Eq.OnAxis(axis, at, t)
			fronts = append(fronts, trial.Front{At: []float64{x, y}[:s.Eq.Dim()], Normal: unit(s.Eq.Dim(), axis), Width: width, Source: trial.FromLayer})
		}
	}
	for _, side := range s.Eq.Domain.Sides() {
		w, k := s.walls[side], side.Axis()
		if !w.expected() || frame.Fixes(side) {
			continue
		}
		for d := w.Thin / 2; d < min(16*w.Thick, thickestLayer*s.Eq.Domain[k].Len()); d *= 2 {
			across(k, w.At-side.Outward()*d, d)
		}
	}
	for _, layer := range s.Layers {
		if layer.Kind == turningLayer || layer.Kind == BreakLayer {
			for _, offset := range []float64{-2, -0.7, 0.7, 2} {
				across(layer.Axis, layer.At+offset*layer.Width, layer.Width)
			}
		}
	}
	return fronts
}

// Extend adds to a site the possible features near the cells with a bad residual and,
// if those are concentrated anywhere else, stretches there. It returns the new layers.
func (s *Survey) Extend(site *trial.Site, bad mesh.Mesh) (layers []Layer) {
	// Too low a degree leaves a residual along whole sides; a singular corner, only there.
	inCorners := s.Eq.Dim() == 2 && !slices.ContainsFunc(bad, func(cell mesh.Box) bool { return s.reach(cell[0].Mid(), cell[1].Mid()) > s.Eq.ShortestSide() })
	for k, span := range s.Eq.Domain {
		features := &site.Axes[k]
		near := func(at, width float64) func(mesh.Box) bool {
			return func(cell mesh.Box) bool { return cell[k].Min-width <= at && at <= cell[k].Max+width }
		}
		for _, w := range s.possible[k].Walls {
			if !slices.Contains(features.Walls, w) && slices.ContainsFunc(bad, near(w.At, w.Thick)) {
				features.Walls = append(features.Walls, w)
				side := mesh.Side(2*k + int(span.Ref(w.At)+1)/2)
				layers = append(layers, Layer{s.walls[side].kind, k, w.At, w.Thin})
			}
		}
		for _, spot := range s.possible[k].Spots {
			if slices.ContainsFunc(bad, near(spot.At, spot.Fine)) && (!spot.Singular || inCorners) {
				addSpot(features, span, spot)
			}
		}
		inner := slices.DeleteFunc(slices.Clone(bad), func(cell mesh.Box) bool {
			return cell[k].Len() < s.Eq.Thinnest(k) ||
				s.Eq.Dim() == 2 && (near(span.Min, span.Len()/50)(cell) || near(span.Max, span.Len()/50)(cell)) ||
				slices.ContainsFunc(features.Spots, func(s trial.Spot) bool { return s.Singular && near(s.At, cell[k].Len())(cell) })
		})
		stretches, covered := withStretches(nil, inner, k), 0.0
		for _, iv := range stretches {
			covered += iv.Len()
		}
		if covered < span.Len()/5 && len(inner) > len(bad)/2 {
			features.Stretches = withStretches(features.Stretches, inner, k)
		}
	}
	return layers
}
