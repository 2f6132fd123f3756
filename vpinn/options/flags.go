package options

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// maxRuns limits the combinations of a comparison's lists.
const maxRuns = 10000

// Flags maps an option's name to the texts given for it, one for each time that
// it stands on a command line.
type Flags map[string][]string

// Single reads flags that have one value each.
func (f Flags) Single() (Values, error) {
	lists, err := f.lists(false)
	if err != nil {
		return nil, err
	}
	values := Values{}
	for _, key := range slices.SortedFunc(maps.Keys(lists), compareKeys) {
		if len(lists[key]) > 1 {
			const text = "takes one value, not %s; compare runs lists, and decimals are written with a point"
			return nil, flagError(key, fmt.Errorf(text, strings.Join(lists[key], " and ")))
		}
		values[key] = lists[key][0]
	}
	return values, nil
}

// Combinations reads each flag as a list with commas, in which seeds may be
// ranges such as 0-5. It returns every choice of one value from each list.
func (f Flags) Combinations() ([]Values, error) {
	lists, err := f.lists(true)
	if err != nil {
		return nil, err
	}
	all := []Values{{}}
	for _, key := range slices.SortedFunc(maps.Keys(lists), compareKeys) {
		if len(all)*len(lists[key]) > maxRuns {
			return nil, flagError(key, errTooManyRuns)
		}
		var longer []Values
		for _, values := range all {
			for _, value := range lists[key] {
				values = maps.Clone(values)
				values[key] = value
				longer = append(longer, values)
			}
		}
		all = longer
	}
	return all, nil
}

var errTooManyRuns = fmt.Errorf("the lists make more than %d runs", maxRuns)

func flagError(key string, err error) error {
	return &vpinn.InputError{Key: "--" + key, Cause: err.Error()}
}

// lists returns the values of each key. Only a sweep has seed ranges and lists of paths.
func (f Flags) lists(sweep bool) (map[string][]string, error) {
	lists := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		for _, text := range f[name] {
			entries, err := split(name, text, sweep)
			if err != nil {
				return nil, flagError(name, err)
			}
			for _, e := range entries {
				lists[e.key] = append(lists[e.key], e.text)
			}
		}
	}
	return lists, nil
}

// entry is one value of a key, as it was typed.
type entry struct{ key, text string }

var (
	// assignment matches NAME=VALUE, and not the comparison NAME==VALUE.
	assignment = regexp.MustCompile(`(?s)^\s*([\pL_][\pL\pN_]*)\s*=([^=].*|)$`)
	seedRange  = regexp.MustCompile(`^\s*(\d+)\s*-\s*(\d+)\s*$`)
)

// split cuts the text of an option into its values.
func split(name, text string, sweep bool) ([]entry, error) {
	if _, err := lookup(name); err != nil {
		return nil, err
	}
	items := formula.SplitList(text)
	if name == "init" && !sweep {
		items = []string{text}
	}
	var entries []entry
	key := name // in a list of set, that of the latest NAME=
	for _, item := range items {
		if parts := assignment.FindStringSubmatch(item); name == "set" && parts != nil {
			key = parameterKey(parts[1])
			item = parts[2]
		}
		if key == "set" {
			return nil, fmt.Errorf("expected NAME=VALUE, not %q", text)
		}
		if name != "seed" || !sweep || !seedRange.MatchString(item) {
			entries = append(entries, entry{key, strings.TrimSpace(item)})
			continue
		}
		seeds, err := seedsIn(item)
		if err != nil {
			return nil, err
		}
		entries = append(entries, seeds...)
	}
	return entries, nil
}

// parameterKey returns the key of a name that is given with set. --set eps=E is --eps E.
func parameterKey(name string) string {
	if name == "eps" {
		return name
	}
	return parameterPrefix + name
}

// seedsIn returns an entry for each seed of a text that matches seedRange.
func seedsIn(text string) (entries []entry, err error) {
	ends := seedRange.FindStringSubmatch(text)
	first, errFirst := strconv.ParseUint(ends[1], 10, 64)
	last, errLast := strconv.ParseUint(ends[2], 10, 64)
	if errFirst != nil || errLast != nil || last < first {
		return nil, fmt.Errorf("expected a rising range such as 0-5, not %q", text)
	}
	if last-first >= maxRuns {
		return nil, errTooManyRuns
	}
	for i := range last - first + 1 {
		entries = append(entries, entry{"seed", strconv.FormatUint(first+i, 10)})
	}
	return entries, nil
}
