package study

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/hpvpinn/hpvpinn/internal/num"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// varying returns the keys that have more than one value among the runs, and any
// key that only some runs have if it takes that to tell them apart.
func varying(runs []options.Values) []string {
	some := options.Values{}   // a value of every key
	varies := options.Values{} // only its keys count
	for _, settings := range runs {
		for key, value := range settings {
			if other, seen := some[key]; seen && other != value {
				varies[key] = value
			}
			some[key] = value
		}
	}
	distinct := func(keys []string) int {
		labels := map[string]bool{}
		for _, settings := range runs {
			labels[label(settings, keys)] = true
		}
		return len(labels)
	}
	for _, key := range some.Keys() {
		if keys := varies.Keys(); distinct(append(keys, key)) > distinct(keys) {
			varies[key] = ""
		}
	}
	return varies.Keys()
}

// label names a run by the values that it has for the keys.
func label(settings options.Values, keys []string) string {
	var parts []string
	for _, key := range keys {
		if value, has := settings[key]; has {
			parts = append(parts, options.Label(key)+"="+value)
		}
	}
	return strings.Join(parts, " ")
}

func without(keys []string, left ...string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(left, key) })
}

// groupBy gathers the items that have the same name, in the order of first appearance.
func groupBy[T any](items []T, name func(T) string) (groups [][]T) {
	index := map[string]int{}
	for _, item := range items {
		i, seen := index[name(item)]
		if !seen {
			i = len(groups)
			groups = append(groups, nil)
			index[name(item)] = i
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// row holds the runs that differ in the seed alone.
type row []Outcome

func (r *Report) rows() (rows []row) {
	keys := r.rowKeys()
	for _, group := range groupBy(r.Outcomes, func(o Outcome) string { return label(o.Settings, keys) }) {
		rows = append(rows, group)
	}
	return rows
}

// spread sums up a number over a row's runs that have a record. It is NaN if any lacks the number.
type spread struct{ median, mean, least, most float64 }

func (r row) spread(c column) spread {
	var values []float64
	for _, o := range r {
		if o.Record != nil {
			values = append(values, num.Unclamp(c.number(&o)))
		}
	}
	slices.Sort(values) // NaN comes first
	if len(values) == 0 || math.IsNaN(values[0]) {
		return spread{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	n := len(values)
	s := spread{median: values[(n-1)/2]/2 + values[n/2]/2, least: values[0], most: values[n-1]}
	s.mean = min(max(stat.Mean(values, nil), s.least), s.most) // equal values have no deviation, however their sum rounds
	return s
}

// deviation returns the largest distance from the mean.
func (s spread) deviation() float64 { return max(s.most-s.mean, s.mean-s.least) }

// tally returns the word that all the runs share, or else each word with its count.
func (r row) tally(wordOf func(*Outcome) string) string {
	counts := map[string]int{}
	for _, o := range r {
		if o.Record == nil {
			counts["refused"]++
		} else {
			counts[wordOf(&o)]++
		}
	}
	words := slices.Sorted(maps.Keys(counts))
	for i, word := range words {
		if len(words) > 1 {
			words[i] = fmt.Sprint(counts[word], " ", word)
		}
	}
	return strings.Join(words, ", ")
}

// setting returns the row's value of a key. With trial auto it adds what the solver chose.
func (r row) setting(key string) string {
	value := r[0].Settings[key]
	if key == "trial" && value == "auto" && r[0].Record != nil {
		return "auto (" + r.tally(func(o *Outcome) string { return o.Trial }) + ")"
	}
	return value
}

// failures counts the runs whose verdict is failed.
func (r row) failures() (count int) {
	for _, o := range r {
		if o.Record != nil && o.Verdict == vpinn.Failed {
			count++
		}
	}
	return count
}

// reason returns why the first of the row's runs that has no record has none.
func (r row) reason() string {
	for _, o := range r {
		if o.Record == nil {
			return o.Error
		}
	}
	return ""
}
