package delaunay

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestOrientationIsExact(t *testing.T) {
	difference := func(a, b float64) *big.Rat {
		return new(big.Rat).Sub(new(big.Rat).SetFloat64(a), new(big.Rat).SetFloat64(b))
	}
	b, c := [2]float64{12, 12}, [2]float64{24.1, 24.1}
	for i := range 1024 {
		a := [2]float64{0.5 + float64(i/32)*0x1p-53, 0.5 + float64(i%32)*0x1p-53}
		left := new(big.Rat).Mul(difference(b[0], a[0]), difference(c[1], a[1]))
		right := new(big.Rat).Mul(difference(b[1], a[1]), difference(c[0], a[0]))
		if got, want := big.NewFloat(orientation(a, b, c)).Sign(), left.Cmp(right); got != want {
			t.Fatalf("the sign at %v is %d, want %d", a, got, want)
		}
	}
}

var squareWalls = [][2]int{{0, 1}, {1, 2}, {2, 3}, {3, 0}}

// Points of a lattice are often in line or on one circle.
func TestLatticesWithLines(t *testing.T) {
	const n = 12
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		points := [][2]float64{{-1, -1}, {n, -1}, {n, n}, {-1, n}}
		for _, k := range random.Perm(n * n)[:2+random.IntN(n*n-2)] {
			points = append(points, [2]float64{float64(k / n), float64(k % n)})
		}
		var lines [][2]int
		var triangles []Triangle
		for range 12 {
			pair := random.Perm(len(points))
			more := append(lines, [2]int{pair[0], pair[1]})
			if got, err := Triangulate(points, squareWalls, more); err == nil {
				lines, triangles = more, got
			}
		}
		missing, fixed, area := map[[2]int]bool{}, map[[2]int]bool{}, 0.0
		for _, l := range lines {
			missing[unordered(l[0], l[1])], fixed[unordered(l[0], l[1])] = true, true
		}
		for _, triangle := range triangles {
			v := triangle.Corners
			a, b, c := points[v[0]], points[v[1]], points[v[2]]
			area += orientation(a, b, c) / 2
			if orientation(a, b, c) <= 0 {
				t.Fatalf("seed %d: %v is flat or inverted", seed, v)
			}
			for k, other := range triangle.Across {
				side := unordered(v[k], v[(k+1)%3])
				delete(missing, side)
				if other < 0 || fixed[side] {
					continue
				}
				w := triangles[other].Corners
				if inCircle(a, b, c, points[w[0]+w[1]+w[2]-side[0]-side[1]]) {
					t.Fatalf("seed %d: the side %v is not Delaunay", seed, side)
				}
			}
		}
		if len(triangles) != 2*len(points)-6 || area != (n+1)*(n+1) || len(missing) > 0 {
			t.Fatalf("seed %d: %d triangles of area %g lack the sides %v", seed, len(triangles), area, missing)
		}
	}
}

func TestHole(t *testing.T) {
	points := [][2]float64{{0, 0}, {9, 0}, {9, 9}, {0, 9}, {1, 1}, {1, 5}, {5, 1}, {2, 2}}
	triangles, err := Triangulate(points, append([][2]int{{4, 5}, {5, 6}, {6, 4}}, squareWalls...), nil)
	if err != nil || len(triangles) != 7 {
		t.Errorf("got %d triangles and the error %v, want 7", len(triangles), err)
	}
}

func TestConflicts(t *testing.T) {
	for name, c := range map[string]struct {
		extra        [2]float64
		walls, lines [][2]int
	}{
		"repeated":        {[2]float64{2, 2}, squareWalls, nil},
		"not finite":      {[2]float64{math.NaN(), 0}, squareWalls, nil},
		"crossing":        {[2]float64{1, 0.5}, squareWalls, [][2]int{{0, 2}, {1, 3}}},
		"through a point": {[2]float64{1, 1}, squareWalls, [][2]int{{0, 2}}},
		"open":            {[2]float64{1, 1}, squareWalls[:3], nil},
	} {
		_, err := Triangulate([][2]float64{{0, 0}, {2, 0}, {2, 2}, {0, 2}, c.extra}, c.walls, c.lines)
		if !errors.As(err, new(Conflict)) {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}
