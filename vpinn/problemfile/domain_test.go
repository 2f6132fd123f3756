package problemfile

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn/law"
)

const (
	disc    = "eps: 1\ndomain: {circle: {centre: [0, 0], radius: 1}, name: rim}\n"
	stadium = `eps: 1
params: {R: 0.25, top: 1 + 0.1*sin(pi*s)}
domain:
  name: wall
  path:
    - {start: [0, 1]}
    - {line: [0, -1], name: cold inlet}
    - {line: [4, -1]}
    - {arc: [4, 1], center: [4, 0], name: 7}
    - {curve: [s, top], s: [4, 0]}
  holes:
    - {circle: {centre: [1, 0], radius: R}, name: rod}
    - {x: [2, 2 + R], y: [0, R]}
    - polygon: [[3, 0], [3.5, 0], [3, max(R, 0.5)]]
boundary: {cold inlet: 0, 7: {neumann: nx}, rod: 1, all: {neumann: 0}}
`
)

func TestShape(t *testing.T) {
	p := mustLoad(t, stadium)
	if want := []string{"cold inlet", "wall", "7", "rod", ""}; p.Domain != nil || !slices.Equal(p.Shape.Names, want) || len(p.Shape.Loops) != 4 {
		t.Fatalf("the domain is %v, with the names %q", p.Domain, p.Shape.Names)
	}
	if box := p.Shape.Bounds(); box[0].Max != 5 || math.Abs(box[1].Max-1.1) > 1e-14 {
		t.Errorf("the bounds are %v", box)
	}
	if c := p.Named["7"][0]; len(p.Named) != 3 || c.Value != nil || c.ValueTerm.At(law.State{NX: 0.6, NY: 0.8}) != 0.6 || !p.Named["rod"][0].ValueTerm.IsZero() {
		t.Errorf("the conditions are %v", p.Named)
	}
	if p, err := load(stadium, map[string]string{"R": "0.5"}); err != nil || p.Shape.Contains(mesh.Point{1.4, 0}) {
		t.Errorf("the override did not widen the hole: %v", err)
	}
}

func TestAcceptedDomains(t *testing.T) {
	var points []string
	for i := range 1000 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 1000)
		points = append(points, fmt.Sprintf("[%v, %v]", cos, sin))
	}
	for _, text := range []string{
		"eps: 1\nboundary: 0\ndomain:\n  polygon: [" + strings.Join(points, ", ") + "]",
		"eps: 1\nboundary: 0\nparams: {s: 2}\ndomain: {path: [{curve: [2*cos(s), sin(s)], s: [0, 2*pi]}]}",
		"eps: 1\nboundary: {wall: 0}\ndomain: {x: [0, 1], y: [0, 1], name: wall}",
		square + "c: 1\nboundary: {neumann: 0}",
		square + "boundary: [{where: nx > 0, dirichlet: 1}, {robin: {alpha: 1 + ny, value: 0}}]",
		square + "params: {nx: 3}\nf: nx\nboundary: nx",
		line + "exact: x\nc: 1\nparams: {g: nx}\nboundary: {neumann: g}",
		// f agrees with exact inside the disc only.
		disc + "exact: min(x^2 + y^2, 1.1)\nf: -4*eps",
	} {
		mustLoad(t, text)
	}
}

func TestDomainErrors(t *testing.T) {
	const head = "eps: 1\nboundary: 0\ndomain:\n"
	const path, holes = head + "  path:\n    - start: [1, 0]\n    - ", head + "  x: [0, 4]\n  y: [0, 4]\n  holes:\n    - "
	checkRefused(t, map[string]string{
		head + "  polygon: [[0, 0], [1, 1], [1, 0], [0, 1]]":           ":4: domain.polygon: the outline crosses or touches itself near (0.5, 0.5)",
		head + "  polygon: [0, 0, 1]":                                  ":4: domain.polygon: a point is not a list of two",
		head + "  polygon: [" + strings.Repeat("[0, 0], ", 6000) + "]": ":4: domain.polygon: has more than 5001 items",
		head + "  circle: {radius: 1}":                                 ":4: domain.circle: the centre is missing",
		head + "  circle: {centre: [0, 0], radius: -1}":                ":4: domain.circle: …radius is not a positive",
		head + "  circle: {centre: [x, 0], radius: 1}":                 ":4: domain.circle.centre: must be a constant",
		head + "  x: [0, 1]\n  circle: {centre: [0, 0], radius: 1}":    ":5: domain.circle: a second shape beside x",
		head + "  x: [0, 1]\n  name: rod":                              ":3: domain: an interval has no holes",
		head + "  mesh: absent.msh":                                    ":4: domain.mesh: cannot read absent.msh",
		head + "  mesh: a.msh\n  name: rod":                            ":5: domain.name: a mesh is the whole domain",
		head + "  path: [{line: [1, 0]}]":                              ":4: domain.path: the path has no start",
		path + "{arc: [0, 2], centre: [0, 0]}":                         ":6: domain.path.arc: …ends differ in radius",
		path + "{line: [0, 2], centre: [0, 0]}":                        ":6: domain.path.centre: does not go with line",
		path + "{curve: [s, s^2], s: [0, 1]}":                          ":6: domain.path.curve: …begins at (0, 0), but the path is at (1, 0)",
		path + "{curve: [x, x^2], s: [0, 1]}":                          ":6: domain.path.curve: a curve depends on s",
		path + "{curve: [s, s^2]}":                                     ":6: domain.path.curve: the range of s is missing",
		holes + "circle: {centre: [0, 2], radius: 1}":                  ":7: domain.holes.circle: hole 1 meets the outline",
		holes + "{x: [1, 2]}":                                          ":7: domain.holes: y is missing",
		holes + "{x: [1, 2], y: [1, 2], name: all}":                    ":7: domain.holes.name: all stands for",
		disc + "boundary: {left: 0}":                                   ":3: boundary.left: unknown boundary; the names are rim, all",
		disc + "boundary: {rim: 0, neumann: 0}":                        ":3: boundary.neumann: …write all: {neumann:",
		disc + "params: {g: nx}\nf: g\nboundary: 0":                    ":4: f: uses the normal",
		disc + "exact: x^2\nf: 1":                                      ":4: f: disagrees with exact",
		line + "boundary: ny":                                          ":3: boundary: …has no ny",
		stadium + "f: top":                                             ":16: f: uses s",
	})
}

// twoTriangles is the unit square, with the region "wire" below its diagonal.
const twoTriangles = `$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
3
1 1 "dirichlet"
2 2 "wire"
2 3 "sin"
$EndPhysicalNames
$Nodes
4
1 0 0 0
2 1 0 0
3 1 1 0
4 0 1 0
$EndNodes
$Elements
3
1 1 2 1 1 1 2
2 2 2 2 1 1 2 3
3 2 2 3 2 1 3 4
$EndElements
`

func TestMesh(t *testing.T) {
	dir := t.TempDir()
	read := func(content string) *File {
		if err := os.WriteFile(filepath.Join(dir, "a.msh"), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		file, err := Parse(filepath.Join(dir, "p.yaml"), []byte("domain: {mesh: a.msh}\neps: 1\nf: where(wire, 10, 1)\nboundary: {dirichlet: 2, all: 0}"))
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	file, wider := read(twoTriangles), read(strings.Replace(twoTriangles, "2 1 0 0", "2 2 0 0", 1))
	p, err := file.Problem(nil)
	if err != nil {
		t.Fatal(err)
	}
	if p.F(0.7, 0.2) != 10 || p.F(0.2, 0.7) != 1 || p.Named["dirichlet"][0].Value(0, 0) != 2 || p.Shape.Bounds()[0].Max != 1 {
		t.Errorf("wrong regions, names or mesh in %v", p)
	}
	if plain, _ := Parse("p.yaml", []byte(disc)); bytes.Equal(file.Fingerprint(), wider.Fingerprint()) || string(plain.Fingerprint()) != disc {
		t.Error("a fingerprint must be the text, and the mesh if there is one")
	}
}

func FuzzDomain(f *testing.F) {
	f.Add(stadium)
	f.Add("eps: 1\nboundary: 0\ndomain: {path: [{curve: [s, sqrt(s)], s: [0, 1]}, {arc: [1, -1], centre: [1, 0], clockwise: true}]}")
	f.Fuzz(checkAnyText)
}

func TestSlipsInAShape(t *testing.T) {
	const typed = "-0129.,e"
	rng := rand.New(rand.NewPCG(1, 2))
	for range 12 {
		at := rng.IntN(len(stadium))
		if offset := strings.IndexAny(stadium[at:], "0123456789"); offset >= 0 { // a slip in a number gets past the YAML
			at += offset
		}
		checkAnyText(t, stadium[:at]+string(typed[rng.IntN(len(typed))])+stadium[at+1:])
	}
}
