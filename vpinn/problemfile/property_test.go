package problemfile

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { flag.Set("rapid.seed", "1") }

// checkAnyText checks that any text gives a valid problem or a one-line *Error that names the file.
func checkAnyText(t *testing.T, text string) {
	p, err := load(text, nil)
	if err != nil {
		wantError(t, text, err, "p.yaml")
	} else if err := p.Validate(); err != nil {
		t.Errorf("%q gave an invalid problem: %v", text, err)
	}
}

func TestTypingSlips(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		at := rapid.IntRange(0, len(clean)-2).Draw(t, "at")
		typed := rapid.StringOfN(rapid.RuneFrom([]rune("\n\t :-,[]{}()\"'#&*!|>.xé0")), 0, 2, -1).Draw(t, "typed")
		checkAnyText(outer, clean[:at]+typed+clean[at+rapid.IntRange(0, 2).Draw(t, "lost"):])
	})
}

func TestLayoutChangesNothing(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		var text strings.Builder
		for line := range strings.Lines(clean) {
			end := rapid.SampledFrom([]string{"\n", "\r\n", "  \n", "\t\n", "\n\n", " # a: [b\n", "\n# note\n"}).Draw(t, "end")
			text.WriteString(strings.TrimSuffix(line, "\n") + end)
		}
		if got := describe(mustLoad(outer, text.String())); got != cleanDescription {
			t.Fatalf("got %s from\n%s", got, &text)
		}
	})
}

// TestRightSourceIsAccepted draws layers on any scale, whose 1/ε terms cancel, with their true f.
func TestRightSourceIsAccepted(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		power := func(name string, low, high int) int { return rapid.IntRange(low, high).Draw(t, name) }
		mustLoad(outer, fmt.Sprintf(`
params: {L: 1e%d, U: 1e%d, H: 1e%d, start: %d*L, X: exp(U*(x - start - L)/eps), wave: sin(pi*y/L)}
eps: U*L*1e%d
domain: {x: [start, start + L], y: [0, L]}
b: [U, 0]
exact: H*(300 + (1 - X)*wave)
f: H*eps*(pi/L)^2*(wave - X*wave)`,
			power("L", -6, 6), power("U", -6, 6), power("H", -9, 9), power("start", -3, 3), power("eps", -8, 1)))
	})
}

func FuzzParse(f *testing.F) {
	f.Add(clean + "solver: {tol: 1e-6}\n")
	f.Add(square + "b: [pow(x,2), 1]\nexact: &u tanh((x-.5)/eps)\nboundary: *u\nlayer: 0.4<x<0.6")
	f.Add(line + "b: 1\nexact: x - exp((x-1)/eps)\nf: 1")
	f.Add(`{"domain":{"x":[0,1]},"eps":1,"boundary":{"left":0,"right":{"robin":{"alpha":1,"value":0}}}}`)
	f.Fuzz(checkAnyText)
}
