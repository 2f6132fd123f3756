package options

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Values maps an option's name to its value. The key of a parameter that is
// given with set is "set NAME".
type Values map[string]string

// Keys returns the keys in the order of the options.
func (v Values) Keys() []string { return slices.SortedFunc(maps.Keys(v), compareKeys) }

// The accessors are for values in their standard spelling. A missing value is zero.

func (v Values) has(key string) bool { return v[key] != "" }

func (v Values) number(key string) float64 {
	number, _ := strconv.ParseFloat(v[key], 64)
	return number
}

func (v Values) count(key string) int { return int(v.number(key)) }

// standard checks the value of a key, and returns its standard spelling.
func standard(key, text string) (string, error) {
	name := key
	if strings.HasPrefix(key, parameterPrefix) {
		name = "set"
	}
	option, err := lookup(name)
	switch {
	case err != nil:
		return "", err
	case text == "":
		return "", errors.New("a value is missing")
	}
	return option.read(text)
}
