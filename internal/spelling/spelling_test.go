package spelling

import "testing"

func TestNearest(t *testing.T) {
	choices := []string{"domain", "params", "eps", "b", "f", "exact", "boundary", "neumann"}
	for word, want := range map[string]string{
		"domian": "domain", "Boundry": "boundary", "esp": "eps", "epsilon": "eps", "parameters": "params",
		"F": "f", "neuman": "neumann", "boundary_conditions": "boundary", "g": "", "velocity": "", "": "",
	} {
		if got, ok := Nearest(word, choices); got != want || ok != (want != "") {
			t.Errorf("Nearest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}
