package options

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/internal/spelling"
)

// choose returns the choice whose name is the text, in any case.
func choose[T any](text string, choices []T, name func(T) string) (chosen T, err error) {
	var names []string
	for _, choice := range choices {
		if strings.EqualFold(text, name(choice)) {
			return choice, nil
		}
		names = append(names, name(choice))
	}
	return chosen, spelling.Unknown("value", text, names)
}

// oneOf returns a reader of one of some words.
func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) { return choose(text, choices, func(s string) string { return s }) }
}

// formatNumber writes the shortest text that reads back as v: 1e-4, not 0.0001 or 1e-04.
func formatNumber(v float64) string {
	if size := math.Abs(v); size == 0 || 1e-3 <= size && size < 1e7 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(v, 'e', -1, 64))
}

// readFormula respells only a plain number. It leaves the checking to the problem file, which knows the names in scope.
func readFormula(text string) (string, error) {
	v, formulaErr := formula.Constant(text)
	_, numberErr := strconv.ParseFloat(text, 64)
	if formulaErr != nil || numberErr != nil {
		return text, nil
	}
	return formatNumber(v), nil
}

func readPath(text string) (string, error) { return text, nil }

func readPositive(text string) (string, error) {
	v, err := formula.Constant(text)
	if err != nil || v <= 0 {
		return "", fmt.Errorf("expected a positive number, not %q", text)
	}
	return formatNumber(v), nil
}

func readCount(text string) (string, error) {
	v, err := formula.Constant(text)
	if err != nil || v < 1 || v > math.MaxInt32 || v != math.Trunc(v) {
		return "", fmt.Errorf("expected a whole number from 1 to %d, not %q", math.MaxInt32, text)
	}
	return strconv.Itoa(int(v)), nil
}

func readSeed(text string) (string, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return "", fmt.Errorf("expected a whole number from 0 up, not %q; only compare takes a range such as 0-5", text)
	}
	return strconv.FormatUint(seed, 10), nil
}

func readDuration(text string) (string, error) {
	withUnit := text
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		withUnit = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
	}
	d, err := time.ParseDuration(withUnit)
	if err != nil || d <= 0 {
		return "", fmt.Errorf("expected a positive time such as 30, 30s, 5m or 2h, not %q", text)
	}
	return d.String(), nil
}

func readTau(text string) (string, error) {
	v, err := formula.Constant(text)
	switch {
	case err != nil:
		rule, err := oneOf("auto", "none", "learned")(text)
		if err != nil {
			return "", fmt.Errorf("%w, or give a number", err)
		}
		return rule, nil
	case v < 0:
		return "", fmt.Errorf("a constant τ cannot be negative, as %s is", text)
	}
	return formatNumber(math.Abs(v)), nil // −0 is 0
}
