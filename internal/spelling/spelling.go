// Package spelling finds the name that a user probably meant.
package spelling

import "strings"

// Nearest returns the first of the choices that is nearest to word, ignoring case. It reports false if none is a
// likely meaning: one that is off by a slip in about every third letter or, failing that, one that starts alike.
func Nearest(word string, choices []string) (string, bool) {
	typed := []rune(strings.ToLower(word))
	best := ""
	mostSlips := (len(typed) + 1) / 3
	for _, choice := range choices {
		meant := []rune(strings.ToLower(choice))
		if best == "" && startAlike(typed, meant) {
			best = choice
		}
		shorter := min(len(typed), len(meant))
		if max(len(typed), len(meant))-shorter > mostSlips { // the distance is no less
			continue
		}
		if d := distance(typed, meant); d <= mostSlips && d < shorter {
			best = choice
			mostSlips = d - 1
		}
	}
	return best, best != ""
}

// startAlike reports whether one word may abbreviate the other, as eps does epsilon and params does parameters.
func startAlike(a, b []rune) bool {
	const leastLetters, enoughLetters = 3, 5 // those of the two examples
	stem := min(len(a), len(b), enoughLetters)
	return stem >= leastLetters && string(a[:stem]) == string(b[:stem])
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
