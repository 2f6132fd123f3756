package vpinn

import (
	"slices"

	"github.com/hpvpinn/hpvpinn/trial"
)

// dataSurvey holds two resolutions of the data. Small cells find thin features;
// large ones show those that are too wide to need small cells.
type dataSurvey struct{ small, large resolution }

func (r *run) resolveData(threshold float64) (d dataSurvey, err error) {
	if d.small, err = r.resolve(r.layerMesh(baseCells, noSide), threshold, maxDataCells, r.Threads); err != nil {
		return d, err
	}
	d.large, err = r.resolve(r.layerMesh(2, noSide), threshold/10, maxDataCells, r.Threads)
	return d, err
}

// surveyData finds where the data is steep, and where the flow carries that.
func (r *run) surveyData() (err error) {
	if r.data, err = r.resolveData(fineData); err != nil {
		return err
	}
	for k := range r.domain {
		r.rough[k] = withStretches(nil, r.data.small.split[k], k)
	}
	r.traceWakes(r.dataFronts(true))
	return nil
}

func (r *run) dataFronts(onBoundary bool) []trial.Front {
	if thin := r.data.small.fronts(onBoundary); len(thin) > 0 {
		return thin
	}
	return r.data.large.fronts(onBoundary)
}

// site describes the problem's layers to a design, with the data resolved to the given threshold.
func (r *run) site(frame *trial.Frame, threshold float64) (site trial.Site, err error) {
	site = trial.Site{Domain: r.domain, Tol: r.Tol, MaxParams: maxAdaptiveParams, Rand: r.random(forTrial)}
	data := r.data
	if threshold > fineData {
		if data, err = r.resolveData(threshold); err != nil {
			return site, err
		}
	}
	for k, features := range r.likely {
		features.Walls, features.Spots = slices.Clone(features.Walls), slices.Clone(features.Spots)
		r.addInterior(&features, k, slices.Concat(data.small.split[k], data.large.split[k]))
		site.Axes = append(site.Axes, features)
	}
	// Each source of fronts gets a like share of the atoms, however many samples it has.
	const samples = 210
	for _, fronts := range [][]trial.Front{r.wallFronts(builtIn(frame)), r.dataFronts(false), r.wakes, r.kinkWakes} {
		for i := 0; i < samples && len(fronts) > 0; i++ {
			site.Fronts = append(site.Fronts, fronts[i*len(fronts)/samples])
		}
	}
	return site, nil
}
