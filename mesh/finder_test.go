package mesh

import (
	"math"
	"math/rand/v2"
	"testing"
)

// ringAtlas returns the ring of radii 1 and 2 in four curved patches, or that of their chords in quadrilaterals and triangles.
func ringAtlas(t testing.TB, isCurved bool) *Atlas {
	const terms = 16
	l := &Layout{Names: []string{""}}
	for i := range 4 {
		from, next := float64(i)*math.Pi/2+0.3, 2*((i+1)%4)
		l.Vertices = append(l.Vertices, polar(1, from), polar(2, from))
		if isCurved || i%2 == 0 {
			l.Quads = append(l.Quads, [4]int{2 * i, 2*i + 1, next + 1, next})
		} else {
			l.Quads = append(l.Quads, [4]int{2 * i, 2*i + 1, next + 1, next + 1}, [4]int{2 * i, next + 1, next, next})
		}
		for j := 0; j < 2 && isCurved; j++ {
			r, bend := float64(j+1), make([]Point, terms)
			for n := range terms { // Chebyshev interpolation of the arc less its chord
				angle := math.Pi * (float64(n) + 0.5) / terms
				s := math.Cos(angle)
				off := polar(r, from+(1+s)*math.Pi/4).Minus(between(polar(r, from), polar(r, from+math.Pi/2), s))
				for k := range bend {
					bend[k] = bend[k].Plus(off.Times(float64(min(k+1, 2)) * math.Cos(float64(k)*angle) / terms))
				}
			}
			l.Sides = append(l.Sides, LayoutSide{From: 2*i + j, To: next + j, Bend: bend})
		}
	}
	atlas, err := NewAtlas(l)
	if err != nil {
		t.Fatal(err)
	}
	return atlas
}

func TestShortcutsAgreeWithTheThoroughSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, isCurved := range []bool{false, true} {
		atlas := ringAtlas(t, isCurved)
		f := atlas.finder()
		for i := range 20000 {
			r := 2.5 * random.Float64()
			if i%2 == 0 { // near a circle
				r = float64(1+random.IntN(2)) + random.NormFloat64()*math.Pow10(-random.IntN(8))
			}
			x := polar(r, 2*math.Pi*random.Float64())
			wantPatch, want, miss := f.nearest(f.buckets[f.bucketOf(x)], x)
			patch, s, distance := atlas.Find(x)
			if patch != wantPatch || s.Distance(want) > 1e-11 || distance != miss || atlas.Within(x, 0) != (miss == 0) {
				t.Fatalf("%v is at %v of patch %d, %g outside; want %v of %d, %g", x, s, patch.Index, distance, want, wantPatch.Index, miss)
			}
		}
	}
}

func BenchmarkFind(b *testing.B) {
	for name, isCurved := range map[string]bool{"straight": false, "curved": true} {
		atlas := ringAtlas(b, isCurved)
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				atlas.Find(polar(1.2, float64(i%1000)))
			}
		})
	}
}

func TestAPointOnASideKeepsItsCell(t *testing.T) {
	for _, isCurved := range []bool{false, true} {
		tree := NewTree(ringAtlas(t, isCurved))
		for node := range 12 {
			axis := node % 2
			tree.Split(Cut{node, axis, tree.Cell(node).Box[axis].Mid()})
		}
		f := tree.atlas.finder()
		for _, cell := range tree.Cells() {
			points := cell.Lattice([2]int{5, 5})
			for i := range points.Len() {
				x, y := points.XY(i)
				patch, s, miss := f.nearest(f.buckets[f.bucketOf(Point{x, y})], Point{x, y})
				if got, _ := tree.Find(Point{x, y}); miss == 0 && got != tree.LeafAt(patch, s) {
					t.Errorf("(%g, %g) is in cell %d; want %d", x, y, got, tree.LeafAt(patch, s))
				}
			}
		}
	}
}
