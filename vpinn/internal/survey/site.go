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
		site.Fronts = sampleFronts(s.boundaryFronts, s.contourFronts, s.wakes)
		return site, nil
	}
	for k := range s.Eq.Domain {
		site.Axes = append(site.Axes, cloneFeatures(s.features[k]))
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
	site.Fronts = sampleFronts(s.layerFronts(frame), s.dataMeshes.fronts(inTerms), s.wakes, s.kinkWakes)
	return site, nil
}

// sampleFronts takes equally many fronts from each source, so that each gets a like share of the atoms.
func sampleFronts(sources ...[]trial.Front) (all []trial.Front) {
	const samples = 210 // more than a space has atoms by default
	for _, fronts := range sources {
		for i := 0; i < samples && len(fronts) > 0; i++ {
			all = append(all, fronts[i*len(fronts)/samples])
		}
	}
	return all
}

// layerExtent is the number of widths after which a boundary layer has died away: exp(−16) is 1e-7.
const layerExtent = 16

// depthsIn returns distances from the boundary that double from half the least width of its layer to where
// that has died away, on a domain of some length.
func depthsIn(thin, thick, length float64) (depths []float64) {
	for d := thin / 2; d < min(layerExtent*thick, thickestLayer*length); d *= 2 {
		depths = append(depths, d)
	}
	return depths
}

// layerFronts samples the likely layers of the sides that are not built in, and the turning and break lines.
func (s *Survey) layerFronts(frame *trial.Frame) (fronts []trial.Front) {
	for _, side := range s.Eq.Domain.Sides() {
		layer, k := s.sideLayers[side], side.Axis()
		if !layer.expected() || frame.Fixes(side) {
			continue
		}
		for _, d := range depthsIn(layer.Thin, layer.Thick, s.Eq.Domain[k].Len()) {
			fronts = append(fronts, s.frontsAcross(k, layer.At-side.Outward()*d, d)...)
		}
	}
	for _, layer := range s.Layers {
		if layer.Kind == turningLayer || layer.Kind == BreakLayer {
			for _, widths := range []float64{-2, -0.7, 0.7, 2} { // the two flanks of the layer and their feet
				fronts = append(fronts, s.frontsAcross(layer.Axis, layer.At+widths*layer.Width, layer.Width)...)
			}
		}
	}
	return fronts
}

// frontsAcross returns a front on each scan line along an axis.
func (s *Survey) frontsAcross(axis int, at, width float64) (fronts []trial.Front) {
	dim := s.Eq.Dim()
	for _, t := range s.scanLines(axis) {
		x, y := s.Eq.OnAxis(axis, at, t)
		point := []float64{x, y}[:dim]
		fronts = append(fronts, trial.Front{At: point, Normal: unit(dim, axis), Width: width, Source: trial.FromLayer})
	}
	return fronts
}

// Extend adds to a site the possible features near the cells with a bad residual and, if those
// are concentrated anywhere else, their extents as Stretches. It returns the new layers.
func (s *Survey) Extend(site *trial.Site, bad mesh.Mesh) (layers []Layer) {
	// Too low a degree leaves a residual along whole sides; a singular corner, only there.
	weights := s.Weights()
	inCorners := s.Eq.Dim() == 2 && !slices.ContainsFunc(bad, func(cell mesh.Box) bool {
		return weights.cornerLength(cell[0].Mid(), cell[1].Mid()) > s.Eq.ShortestSide()
	})
	for k, span := range s.Eq.Domain {
		features := &site.Axes[k]
		isBadNear := func(at, distance float64) bool {
			return slices.ContainsFunc(bad, func(cell mesh.Box) bool { return isNear(cell[k], at, distance) })
		}
		for _, w := range s.possible[k].Walls {
			if !slices.Contains(features.Walls, w) && isBadNear(w.At, w.Thick) {
				features.Walls = append(features.Walls, w)
				end := slices.IndexFunc(s.endLayers(k), func(l sideLayer) bool { return l.At == w.At })
				layers = append(layers, Layer{s.endLayers(k)[end].kind, k, w.At, w.Thin})
			}
		}
		for _, spot := range s.possible[k].Spots {
			if isBadNear(spot.At, spot.Fine) && (!spot.Singular || inCorners) {
				addSpot(features, span, spot)
			}
		}
		if inner := s.innerCells(bad, k, features.Spots); isConcentrated(inner, len(bad), k, span) {
			features.Stretches = withExtents(features.Stretches, inner, k)
		}
	}
	return layers
}

func isNear(iv mesh.Interval, at, distance float64) bool {
	return iv.Min-distance <= at && at <= iv.Max+distance
}

// innerCells returns the cells that can be halved across an axis, and lie neither at its ends nor at a singular spot.
func (s *Survey) innerCells(cells mesh.Mesh, axis int, spots []trial.Spot) mesh.Mesh {
	const endParts = 50 // an end is so many times shorter than the axis
	span := s.Eq.Domain[axis]
	end := span.Len() / endParts
	return slices.DeleteFunc(slices.Clone(cells), func(cell mesh.Box) bool {
		iv := cell[axis]
		atEnd := s.Eq.Dim() == 2 && (isNear(iv, span.Min, end) || isNear(iv, span.Max, end))
		atSpot := slices.ContainsFunc(spots, func(spot trial.Spot) bool { return spot.Singular && isNear(iv, spot.At, iv.Len()) })
		return iv.Len() < s.thinnest(axis) || atEnd || atSpot
	})
}

// isConcentrated reports whether some cells are the majority of a total, and cover only a small part of an axis.
// A residual that is spread more widely asks for a higher degree, and for no new feature.
func isConcentrated(cells mesh.Mesh, total, axis int, span mesh.Interval) bool {
	const smallParts = 5 // so many small parts fill the axis
	covered := 0.0
	for _, iv := range withExtents(nil, cells, axis) {
		covered += iv.Len()
	}
	return covered < span.Len()/smallParts && len(cells) > total/2
}
