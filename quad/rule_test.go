package quad_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/quad"
)

func Example() {
	at, weights := quad.Gauss(2).Cell(mesh.Rect(0, 2, 0, 1))
	sum := 0.0
	for i, w := range weights {
		x, y := at.XY(i)
		sum += w * x * x * x * y
	}
	fmt.Printf("%.12g\n", sum)
	// Output: 2
}

func TestGaussIsExactUpToItsDegreeAndNoFurther(t *testing.T) {
	for n := 1; n <= 210; n++ {
		rule := quad.Gauss(n)
		if !slices.IsSorted(rule.Nodes) {
			t.Errorf("n = %d: nodes %v", n, rule.Nodes)
		}
		for degree := 0; degree <= 2*n; degree++ {
			sum, want := 0.0, 0.0 // of the Chebyshev polynomial, whose error at degree 2n is large
			for i, x := range rule.Nodes {
				sum += rule.Weights[i] * math.Cos(float64(degree)*math.Acos(x))
			}
			if degree%2 == 0 {
				want = 2 / float64(1-degree*degree)
			}
			if exact := math.Abs(sum-want) < 1e-13; exact != (degree < 2*n) {
				t.Errorf("n = %d, degree %d: got %v, want %v", n, degree, sum, want)
			}
		}
	}
}

func TestSideRulesSatisfyTheDivergenceTheorem(t *testing.T) {
	for _, box := range []mesh.Box{mesh.Rect(-1, 2, 1, 1.5), mesh.Line(1, 3)} {
		rule, inside, outward := quad.Gauss(3), 0.0, 0.0
		at, weights := rule.Cell(box)
		for i, w := range weights {
			x, y := at.XY(i)
			inside += w * (3*x*x*(1+y) + float64(len(box)-1)*2*x*y)
		}
		for _, side := range box.Sides() {
			at, weights := rule.Side(box, side)
			for i, w := range weights {
				x, y := at.XY(i)
				outward += w * side.Outward() * [2]float64{x * x * x * (1 + y), x * y * y}[side.Axis()]
			}
		}
		if math.Abs(inside-outward) > 1e-13 {
			t.Errorf("%v: %v inside, %v through the sides", box, inside, outward)
		}
	}
}

func TestMappedRulesMeasureACellOfATrapezium(t *testing.T) {
	atlas, err := mesh.NewAtlas(&mesh.Layout{
		Vertices: []mesh.Point{{0, 0}, {8, 0}, {2, 8}, {0, 8}},
		Quads:    [][4]int{{0, 1, 2, 3}},
		Names:    []string{""},
	})
	if err != nil {
		t.Fatal(err)
	}
	lowerHalf := mesh.Cell{Patch: atlas.Patches[0], Box: mesh.Rect(-1, 1, -1, 0)}
	_, weights, _ := quad.Gauss(2).Mapped(lowerHalf)
	_, sideWeights := quad.Gauss(2).MappedSide(lowerHalf, mesh.Right)
	area := weights[0] + weights[1] + weights[2] + weights[3]
	if length := sideWeights[0] + sideWeights[1]; math.Abs(area-26) > 1e-13 || math.Abs(length-5) > 1e-13 {
		t.Errorf("the area is %v and the slanted side %v long, want 26 and 5", area, length)
	}
}
