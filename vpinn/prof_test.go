package vpinn_test

import (
	"os"
	"testing"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

func BenchmarkProf(b *testing.B) {
	p := builtIn(b, os.Getenv("CASE"))
	p.Exact, p.Elsewhere = nil, append(p.Elsewhere, vpinn.Dirichlet(p.Exact))
	for b.Loop() {
		solve(b, p, nil)
	}
}
