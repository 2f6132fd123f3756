package main

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestSlowSideRunsOnceAndMeetsEveryRound(t *testing.T) {
	var order string
	side := func(name string, seconds ...float64) runner {
		return func() (s sample, _ error) {
			order += name
			s.Seconds, seconds = seconds[0], seconds[1:]
			return s, nil
		}
	}
	b := &bench{repeat: 3}
	runs, err := b.interleave(side("a", 1, 4, 2), side("b", 3, 2, 4), side("c", 20))
	if err != nil || order != "abcabab" {
		t.Fatalf("ran %q, %v", order, err)
	}
	b.add(duration, row{"w", "b", runs[0], runs[1], "%g", target{least: 2.1}})
	b.add(duration, row{"w", "c", runs[0], runs[2], "%g", target{most: 11}})
	b.addLimit(duration, "w", runs[0], "%g", 1.5)
	for i, want := range [][]string{
		{"w", "b", "2.00 s", "3.00 s", "2.00 (0.500–3.00)", "0", "0", "≥ 2.1: missed"},
		{"w", "c", "2.00 s", "20.0 s, once", "10.0 (5.00–20.0)", "0", "0", "≤ 11: met"},
		{"w", "", "2.00 s", "", "", "0", "", "≤ 1.50 s: missed"},
	} {
		if !slices.Equal(b.rows[i], want) {
			t.Errorf("got %q, want %q", b.rows[i], want)
		}
	}
}

// The peers run outside the tests, so at least their inputs must stay usable.
func TestEverySetupHasItsProblemAndName(t *testing.T) {
	t.Chdir("../..")
	for _, problem := range []string{"task5", "task6", "ellipse"} {
		peers, err := elementPeers(problem, 1e-6)
		if err != nil || len(peers) == 0 {
			t.Fatalf("%s: %d peers, %v", problem, len(peers), err)
		}
		for _, p := range peers {
			if peerNames[p.kind()] == "" {
				t.Errorf("%s: %s has no name", problem, p.kind())
			}
		}
		if _, err := problemSamples(problem); err != nil {
			t.Error(err)
		}
	}
}

func TestEveryAdaptivePeerHasItsCaseAndName(t *testing.T) {
	t.Chdir("../..")
	for _, c := range []problemSet{planeLayers, lineLayers, unsteady} {
		for _, j := range c.jobs {
			if _, _, err := j.build(); err != nil {
				t.Error(err)
			}
			peers, err := storedPeers("adaptive.json", j.Problem)
			if err != nil || len(peers) == 0 {
				t.Fatalf("%s: %d peers, %v", j.Problem, len(peers), err)
			}
			for _, p := range peers {
				if adaptiveNames[p.kind()] == "" || p.Level != peers[0].Level {
					t.Errorf("%s: %s has no name, or a level of its own", j.Problem, p.kind())
				}
			}
		}
	}
}

func TestJobIsJudgedAtItsPoints(t *testing.T) {
	var reply bytes.Buffer
	// The solution is 1 at x = 0, and 2 at x = 0.5.
	request := `{"Problem": "turning-point", "Truth": [[0, 1.25], [0.5, 2.125]]}`
	if err := serveJob(strings.NewReader(request), &reply); err != nil {
		t.Fatal(err)
	}
	var s sample
	if err := json.Unmarshal(reply.Bytes(), &s); err != nil || !(math.Abs(s.Accuracy-0.25) < 1e-5) {
		t.Errorf("got the error %g, %v; want 0.25", s.Accuracy, err)
	}
}
