package layers

import (
	"math"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
	"github.com/hpvpinn/hpvpinn/vpinn/internal/survey"
)

// front is tanh((x − 0.3)/0.001) on a line.
type front struct{}

func (front) Eval(at mesh.Points, order trial.Order) *trial.Jet {
	jet := trial.NewJet(1, at.Len(), order)
	for i, x := range at.Coord[0] {
		jet.U[i] = math.Tanh((x - 0.3) / 1e-3)
		for _, slope := range jet.Grad {
			slope[i] = (1 - jet.U[i]*jet.U[i]) / 1e-3
		}
	}
	return jet
}

func TestAFrontIsFoundFromACellOnItsFlankAndOnlyItHasFormed(t *testing.T) {
	domain := mesh.Line(0, 1)
	found := AddInner(nil, front{}, domain, mesh.Tensor(mesh.Edges{0, 0.298, 0.301, 0.302, 0.31, 1}), [2][]float64{})
	if len(found) != 1 || math.Abs(found[0].At-0.3) > 2e-4 {
		t.Fatalf("found %v", found)
	}
	u, nodes := &Solution{U: front{}, Domain: domain, Range: 2}, [][]float64{nil}
	if !u.HasFormed(found[0], nodes) || u.HasFormed(survey.Layer{At: 1, Width: 1e-3}, nodes) {
		t.Error("the front should have formed, and no layer at the wall")
	}
}

func TestALayerMustBeVisibleAndAboveTheError(t *testing.T) {
	for _, c := range []struct {
		span, error float64 // of u, in which the layer has the height 1
		want        bool
	}{{50, 0, true}, {200, 0, false}, {50, 2, false}, {2, 2, true}} {
		u := &Solution{U: front{}, Domain: mesh.Line(0, 1), Range: c.span, Error: c.error}
		if got := u.HasFormed(survey.Layer{At: 0.3, Width: 1e-3}, [][]float64{nil}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAStripIsTooLongToFollowACircle(t *testing.T) {
	domain := mesh.Rect(0, 1, 0, 1)
	for length, want := range map[float64]bool{0.5: true, 0.1: false} { // a circle stays in it for 0.2
		if got := isStrip(mesh.Rect(0.3, 0.31, 0, length), domain, 0); got != want {
			t.Errorf("length %v: %v", length, got)
		}
	}
}
