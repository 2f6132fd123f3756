package options

import (
	"cmp"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/hpvpinn/hpvpinn/supg"
	"github.com/hpvpinn/hpvpinn/testfuncs"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/optim"
)

var defaults = Values{
	"trial": "auto", "form": "weak", "tau": "auto", "loss": "squares", "bc": "auto",
	"family": "legendre", "optimizer": "lm", "seed": "0",
}

// protocol returns the preset's protocol, which is zero without a preset.
func (r *Request) protocol() protocol {
	if !r.Values.has("preset") || r.namesElements() {
		return protocol{}
	}
	paper := protocols[r.File.Name]
	if space, _ := r.Values.space(); space.ownMesh && !r.Frozen {
		return paper.formOnly()
	}
	return paper
}

// namesElements reports whether the values ask for elements, by name or by a degree.
func (r *Request) namesElements() bool {
	name := cmp.Or(r.Values["trial"], "auto")
	return name == elements || name == "auto" && r.Values.has("degree")
}

// InEffect returns Values, filled up with the preset's choices and the defaults.
// It has no entry for a size or a budget that is left to the preset or the solver.
func (r *Request) InEffect() Values {
	v := maps.Clone(defaults)
	maps.Copy(v, r.protocol().choices)
	if r.Values.has("penalty") {
		v["bc"] = "penalty"
	}
	if r.namesElements() {
		delete(v, "optimizer")
	}
	maps.Copy(v, r.Values)
	if r.namesElements() {
		v["trial"] = elements
	}
	if v["form"] == "strong" {
		delete(v, "tau")
		delete(v, "family")
	}
	return v
}

// settings lays the values over the preset's protocol. It leaves out Init.
func (r *Request) settings(eps float64) *vpinn.Settings {
	v := r.InEffect()
	paper := r.protocol()
	plan := paper.schedule(v)
	s := &vpinn.Settings{
		Trial:    v.design(paper.networksAt(v, eps)),
		Loss:     loss(v),
		Cells:    cmp.Or(v.count("cells"), paper.cells),
		Quad:     cmp.Or(v.count("quad"), paper.quad),
		Windows:  v.count("windows"),
		Unscaled: paper.unscaled(v),
		Tol:      cmp.Or(v.number("tol"), plan.tol, vpinn.DefaultTol),
		Iters:    cmp.Or(v.count("iters"), plan.iters),
		Threads:  v.count("threads"),
		Frozen:   r.Frozen,
	}
	if r.Values.has("optimizer") || paper.choices.has("optimizer") { // to name one is to ask for a trained space
		s.Optimizer = optimizer(v, plan.adam)
	}
	s.Seed, _ = strconv.ParseUint(v["seed"], 10, 64)
	s.MaxTime, _ = time.ParseDuration(v["max-time"])
	if v["form"] == "weak" {
		s.Form = weak(v, paper.weak, paper.sharesTau(v))
	} else {
		s.Form = paper.points(v)
	}
	switch v["bc"] {
	case "hard":
		s.BC = vpinn.Hard
		s.FactorWidths = maps.Clone(paper.factorWidths)
	case "penalty":
		s.BC = vpinn.Penalty
		s.Penalty = cmp.Or(v.number("penalty"), paper.penalty)
	}
	return s
}

func loss(v Values) vpinn.Loss {
	name := v["loss"]
	return vpinn.Loss{Limited: strings.HasPrefix(name, "limited"), T0: v.number("t0"), Crosswind: strings.HasSuffix(name, "crosswind")}
}

// weak lays the values over a protocol's weak form.
func weak(v Values, form vpinn.Weak, sharesTau bool) vpinn.Weak {
	form.Tests = cmp.Or(v.count("tests"), form.Tests)
	if v["family"] == "chebyshev" {
		form.Family = testfuncs.Chebyshev
	}
	switch v["tau"] {
	case "auto":
		form.Tau = supg.Auto{}
	case "none":
		form.Tau = supg.None{}
	case "learned":
		form.Tau = supg.Learned{Shared: sharesTau}
	default:
		form.Tau = supg.Constant(v.number("tau"))
	}
	return form
}

// optimizer returns the one that the values name. If it has an Adam, that is the protocol's.
func optimizer(v Values, adam optim.Adam) optim.Method {
	adam.Rate = cmp.Or(v.number("rate"), adam.Rate)
	switch v["optimizer"] {
	case "adam":
		return adam
	case "adam+lbfgs":
		return optim.AdamLBFGS{Adam: adam}
	case "lbfgs":
		return optim.LBFGS{}
	}
	return optim.LM{}
}
