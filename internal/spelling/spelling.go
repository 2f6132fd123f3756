// Package spelling finds the name that a user probably meant.
package spelling

import "strings"

// Nearest returns the first of the choices that is nearest to word, ignoring
// case. It reports false if none is near enough to be a likely slip.
func Nearest(word string, choices []string) (string, bool) {
	typed := []rune(strings.ToLower(word))
	best, least := "", 1+(len(typed)+1)/3
	for _, choice := range choices {
		meant := []rune(strings.ToLower(choice))
		shorter := min(len(typed), len(meant))
		d := least
		if max(len(typed), len(meant))-shorter < least {
			d = distance(typed, meant)
		}
		if stem := min(shorter, 5); best == "" && stem >= 3 && string(typed[:stem]) == string(meant[:stem]) {
			best = choice // one abbreviates the other, which will do if nothing is nearer
		}
		if d < least && d < shorter {
			best, least = choice, d
		}
	}
	return best, best != ""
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
