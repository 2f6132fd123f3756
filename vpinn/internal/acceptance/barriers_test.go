package acceptance_test

// Poles and narrow bands of u, which a solution must not pass unawares.

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

func TestBarriersInU(t *testing.T) {
	const (
		rod       = "domain: {x: [0, 1]}\neps: 1\n"
		transport = "domain: {x: [0, 1]}\neps: 0\nb: 1\nboundary: {left: 0}\n"
		warming   = "domain: {x: [0, 1], t: [0, 1]}\ninitial: 0\n"
	)
	for name, c := range map[string]struct {
		file      string
		tol, want float64 // at the far corner of the domain
		mayFail   bool
	}{
		"root beside a pole":   {rod + "boundary: {left: 1, right: {flux: 20*u/(1e-7 + u)}}", 1e-6, 1e-7 / 19, false},
		"logarithmic pole":     {rod + "guess: 0\nboundary: {left: 0, right: {neumann: 3 + 0.25*log(abs(1 - u))}}", 1e-6, 0.9996649866089, false},
		"pole of a root":       {rod + "boundary: {left: 0, right: {neumann: 3 - 0.02/sqrt(abs(1 - u))}}", 1e-6, 0.9999000099983, false},
		"dead core":            {rod + "f: -20*u/(1e-8 + u)\nboundary: {left: 1, right: {neumann: 0}}", 1e-6, 0, true},
		"pole that stops u":    {transport + "f: 1 - 1e-10/(0.8 - u)", 1e-6, 0.8, true},
		"pole in a step":       {"domain: {x: [0, 1], y: [0, 1], t: [0, 1]}\neps: 1\ninitial: 1\nf: -3*u/(1e-8 + u)\nboundary: {neumann: 0}", 1e-3, 0, true},
		"slow band":            {transport + "f: where(0.7 < u < 0.7001, 0.01, 1)", 1e-6, 0.9901, false},
		"slow band, loosely":   {transport + "f: where(0.7 < u < 0.7001, 0.01, 1)", 1e-4, 0.9901, false},
		"very narrow band":     {transport + "f: where(0.7 < u < 0.7 + 1e-8, 1e-7, 1)", 1e-3, 0.9, false},
		"slow band on a wall":  {warming + "eps: 1e9\nboundary: {left: {neumann: 0}, right: {flux: \"-where(0.7 < u < 0.7001, 0.05, 1)\"}}", 1e-3, 0.9981, false},
		"band that shuts heat": {warming + "eps: 1\nboundary: {left: {neumann: 0}, right: {flux: \"-where(0.7 < u < 0.7 + 1e-7, 0, 1)\"}}", 1e-2, 0.7, true},
	} {
		t.Run(name, func(t *testing.T) {
			res := solve(t, load(t, c.file), &vpinn.Settings{Tol: c.tol})
			if res.Verdict == vpinn.Failed && c.mayFail {
				return
			}
			var corner []float64
			for _, iv := range res.Domain {
				corner = append(corner, iv.Max)
			}
			if got := res.At(corner...); res.Verdict != vpinn.Converged || !(math.Abs(got-c.want) <= allowedEstimates*res.Estimate*max(-res.Min, res.Max)+1e-12) {
				t.Errorf("%s with estimate %.1e, and u ends at %.13g; want %.13g", res.Verdict, res.Estimate, got, c.want)
			}
		})
	}
}
