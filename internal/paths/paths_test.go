//go:build unix

package paths

import "testing"

func TestParentsAreLeftToTheSystem(t *testing.T) {
	for _, c := range [][2]string{
		{Join("run/", "model.json"), "run/model.json"},
		{Join("/", "run"), "/run"},
		{Join("link/../run", "model.json"), "link/../run/model.json"},
		{Beside("./p.yaml", "m.json"), "m.json"},
		{Beside("p.yaml", "."), "."},
		{Beside("link/p.yaml", "../m.json"), "link/../m.json"},
		{Beside("link/p.yaml", "/m.json"), "/m.json"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
