package trial

import (
	"bytes"
	"os"
	"testing"
)

// Package vpinn tests that the samples still give their pinned values.
func TestEveryStoredKindHasAPinnedSample(t *testing.T) {
	pinned, err := os.ReadFile("../testdata/models/values.json")
	if err != nil {
		t.Fatal(err)
	}
	for kind := range storedKinds {
		if !bytes.Contains(pinned, []byte(`"`+kind+`.json"`)) {
			t.Errorf("no sample is pinned for the kind %s", kind)
		}
	}
}

func TestDesignOfKeepsAFixedNumberOfCurvedAtoms(t *testing.T) {
	for _, design := range []Curved{{}, {Width: 3}} {
		space, _ := buildNetwork(t, design, ellipseSite(0.1))
		if got := DesignOf(space); got != design {
			t.Errorf("got %#v, want %#v", got, design)
		}
	}
}
