// Package mutate spoils JSON at random, for the tests of the readers of stored files.
// Changing bytes mostly breaks the syntax; this keeps it, and so reaches the checks behind the parser.
package mutate

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
)

// awkward holds values that may replace any other.
var awkward = []any{nil, 0, 1, -1, 2, 3, 0.5, 255, 1 << 20, 1 << 40, math.MaxInt64 / 2, 1e-320, 1e308, -1e308, "", "../x", "AAAA"}

// JSON returns valid JSON with one to three of its values changed, removed or repeated. It panics if the text is not JSON.
func JSON(text []byte, seed uint64) []byte {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		panic(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1 + random.IntN(3) {
		value = changed(value, random)
	}
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}

// Seed turns a fuzzer's bytes into a seed. Given a number in their place, it would try only the numbers near it.
func Seed(data []byte) uint64 { return uint64(crc32.ChecksumIEEE(data)) }

// changed returns the value with one change. It goes down to a random member at each level, so that a
// long list of numbers draws no more of the changes than a single size does.
func changed(value any, random *rand.Rand) any {
	goesDown := random.IntN(8) > 0
	switch v := value.(type) {
	case map[string]any:
		if len(v) == 0 {
			break
		}
		key := pick(slices.Sorted(maps.Keys(v)), random)
		if goesDown {
			v[key] = changed(v[key], random)
		} else {
			delete(v, key)
		}
		return v
	case []any:
		if len(v) == 0 {
			break
		}
		i := random.IntN(len(v))
		if goesDown {
			v[i] = changed(v[i], random)
			return v
		}
		return pick([][]any{v[:i], slices.Concat(v[:i], v[i+1:]), slices.Concat(v[:i+1], v[i:])}, random)
	case float64:
		if random.IntN(2) == 0 {
			return pick([]float64{v + 1, v - 1, -v, v / 2}, random)
		}
	}
	return pick(awkward, random)
}

func pick[T any](choices []T, random *rand.Rand) T { return choices[random.IntN(len(choices))] }
