package gmsh

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wantError(t *testing.T, name string, data []byte, want string) {
	t.Helper()
	if _, err := Parse(data); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestBadMeshes(t *testing.T) {
	square := func(more ...float64) *draft { return plane(append([]float64{0, 0, 1, 0, 1, 1, 0, 1}, more...)...) }
	tilted := square().cell(2, 1, 2, 3)
	tilted.nodes[3] = [3]float64{1, 1, 0.01}
	spiral := plane(0, 0) // a fan that goes round twice
	for i := range 8 {
		r, angle := 1+float64(i)/8, 1.6*float64(i)
		spiral.nodes[i+2] = [3]float64{r * math.Cos(angle), r * math.Sin(angle)}
		spiral.cell(2, 1, i+2, (i+1)%8+2)
	}
	arches := func() *draft { // nodes 7 to 9 repeat those of the curved side
		return plane(0, 0, 1, 0, 0, 1, 0.5, 0, 0.6, 0.6, 0, 0.5, 1, 0, 0, 1, 0.6, 0.6, 1, 1, 1, 0.5, 0.5, 1).cell(9, 1, 2, 3, 4, 5, 6)
	}
	for name, c := range map[string]struct {
		*draft
		want string
	}{
		"curves only":    {square().line(1, 2).in(1), "Physical Surface"},
		"tetrahedron":    {square().cell(4, 1, 2, 3, 4), "3D"},
		"tilted":         {tilted, "node 3 has z = 0.01"},
		"order 4":        {square().cell(23, 1, 2, 3), "order above 3"},
		"polygon":        {square().cell(34, 1, 2, 3), "type 34 are not supported"},
		"missing node":   {square().cell(2, 1, 2, 8), "element 1 has the node 8"},
		"NaN":            {square(math.NaN(), 0).cell(2, 1, 2, 5), "node 5 has a coordinate that is not finite"},
		"repeated node":  {square().cell(3, 1, 2, 3, 3), "degenerate"},
		"collinear":      {square(2, 0).cell(2, 1, 2, 5), "no area"},
		"dart":           {square(0.2, 0.2).cell(3, 1, 2, 5, 4), "not convex"},
		"bow tie":        {square().cell(3, 1, 2, 4, 3), "twisted"},
		"curved inward":  {square(0.5, 1.5, 1, 0.5, 0.5, 1, 0, 0.5).cell(16, 1, 2, 3, 4, 5, 6, 7, 8), "inverted"},
		"folded":         {square().cell(2, 1, 2, 3).cell(2, 2, 1, 4), "folded"},
		"listed twice":   {square().cell(2, 1, 2, 3).in(1).cell(2, 1, 2, 3).in(1), "listed twice"},
		"three on side":  {square(0, 2).cell(2, 1, 2, 3).cell(2, 1, 3, 4).cell(2, 1, 3, 5), "overlaps element 2"},
		"crossing":       {square(0.9, 0.8, 3, 0.8, 3, 3).cell(3, 1, 2, 3, 4).cell(2, 5, 6, 7), "overlaps"},
		"nested":         {square(0.2, 0.2, 0.6, 0.2, 0.2, 0.6).cell(3, 1, 2, 3, 4).cell(2, 5, 6, 7), "overlaps other cells"},
		"copy":           {square(0, 0, 1, 0, 1, 1).cell(2, 1, 2, 3).cell(2, 5, 6, 7), "overlaps"},
		"twice round":    {spiral, "overlaps"},
		"not fused":      {square(0, 0, 1, 1).cell(2, 1, 2, 3).cell(2, 5, 6, 4), "without sharing"},
		"shifted":        {square(1, 0.9, 2, 1, 1, 2).cell(3, 1, 2, 3, 4).cell(2, 5, 6, 7), "without sharing"},
		"hanging node":   {square(0.3, 0.3).cell(2, 1, 2, 3).cell(2, 1, 5, 4).cell(2, 5, 3, 4), "without sharing"},
		"curved unfused": {arches().cell(9, 7, 10, 8, 11, 12, 9), "without sharing"},
		"two curves":     {arches().cell(2, 2, 10, 3), "not the nodes between"},
	} {
		for _, f := range formats {
			wantError(t, fmt.Sprint(name, f), c.write(f), c.want)
		}
	}
}

func TestBadText(t *testing.T) {
	good := plane(0, 0, 1, 0, 0, 1).cell(2, 1, 2, 3).text()
	for _, c := range [][3]string{
		{good, "", "not a Gmsh mesh"},
		{good, "$NOD\n0\n$ENDNOD\n", "format 1; save it as 4.1 or 2.2"},
		{good, strings.ReplaceAll(good, "\n", "\r"), "bare carriage return"},
		{"2.2 0", "4 0", `format "4"; save it as 4.1 or 2.2`},
		{"2 1 0 0", "2 1,5 0 0", `line 10, in $Nodes: expected a number, found "1,5"`},
		{"2 1 0 0", "3 1 0 0", "node 3 is listed twice"},
		{"$Nodes\n3", "$Nodes\n4", "cut short"},
		{"$Nodes\n3", "$Nodes\n2", "more than its counts"},
		{"$Nodes\n3", "$Nodes\n9000000000000", "does not fit"},
	} {
		wantError(t, c[1], []byte(strings.Replace(good, c[0], c[1], 1)), c[2])
	}
}

func TestCutAndCorrupted(t *testing.T) {
	for _, f := range formats {
		data := bytes.TrimSpace(house().write(f))
		for n := 1; n < len(data); n++ {
			wantError(t, fmt.Sprint(f, n), data[:n], "cut short")
			for _, b := range []byte{0xff, '9'} {
				damaged := slices.Clone(data)
				damaged[n] = b
				checkAnyInput(t, damaged)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	wantError(t, "4.1", []byte("$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Elements\n1 200001 1 200001\n2 1 2 200001\n$EndElements\n"), "limit of 200,000")
	rows := strings.Repeat("1 2 0 1 2 3\n", maxCells+1)
	wantError(t, "2.2", []byte("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Elements\n200001\n"+rows+"$EndElements\n"), "limit of 200,000")

	path := filepath.Join(t.TempDir(), "large.msh")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, maxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), "large.msh: the file is larger than the limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

// checkAnyInput checks that data gives an error or a usable shape.
func checkAnyInput(t *testing.T, data []byte) {
	if s, err := Parse(data); err == nil && (s.Names[0] != "" || !(area(s) > 0) || len(sidesByName(s)) < len(s.Names)-1) {
		t.Errorf("names %q, sides %v and area %v from %q", s.Names, sidesByName(s), area(s), data)
	}
}

func FuzzParse(f *testing.F) {
	for _, format := range formats {
		f.Add(house().write(format))
		f.Add(plane(0, 0, 1, 0, 0, 1, 0.5, -0.1, 0.6, 0.6, 0, 0.5).cell(9, 1, 2, 3, 4, 5, 6).write(format))
	}
	f.Fuzz(checkAnyInput)
}

func BenchmarkParse(b *testing.B) {
	const n = 160 // nodes along a square of 50,562 triangles
	d := plane()
	for i := range n * n {
		d.nodes[i+1] = [3]float64{float64(i%n) / 159, float64(i/n) / 159}
		if i%n > 0 && i/n > 0 {
			d.cell(2, i-n, i-n+1, i+1).cell(2, i-n, i+1, i)
		}
	}
	data := d.write(formats[0])
	for b.Loop() {
		if _, err := Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
