package elements

import (
	"os"
	"strconv"
)

func env(name string, v float64) float64 {
	if f, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return f
	}
	return v
}

var tune = struct {
	ordinary, own, safe, hyst, blame, data, reach, lower, mem, tail, jump, theta, smooth, gain, strict float64
	levels, jumpLevels, first, last                                                                    int
	debug                                                                                              bool
}{env("ORD", 0.03), env("OWN", 10), env("SAFE", 1), env("HYST", 0.5), env("BLAME", 3), env("DATA", 1), env("REACH", 1000), env("LOWER", 2), env("MEM", 3000), env("TAIL", 2), env("JUMP", 1), env("THETA", 0.05), env("SMOOTH", 0.6), env("GAIN", 2), env("STRICT", 1),
	int(env("LEVELS", 8)), int(env("JLEVELS", 8)), int(env("FIRST", 6)), int(env("LAST", 10)), env("DEBUG", 0) > 0}
