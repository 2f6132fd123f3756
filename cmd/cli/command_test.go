package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestNoFlagTakesAnotherAsItsValue(t *testing.T) {
	for _, cmd := range commands {
		flags := pflag.NewFlagSet(cmd.name, pflag.ContinueOnError)
		cmd.declare(flags)
		flags.VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				return
			}
			for _, next := range []string{"--format=json", "--nosuch", "--", "-h", "-format"} {
				var stderr strings.Builder
				status := run(t.Context(), []string{cmd.name, "--" + flag.Name, next}, console{nil, io.Discard, &stderr})
				if status != exitBadInput || !strings.Contains(stderr.String(), "--"+flag.Name+": a value is missing before "+next) {
					t.Errorf("%s --%s %s: exit status %d, %s", cmd.name, flag.Name, next, status, &stderr)
				}
			}
		})
	}
}

func TestAValueMayStartWithADash(t *testing.T) {
	flags := pflag.NewFlagSet("compare", pflag.ContinueOnError)
	compareCommand.declare(flags)
	for _, line := range []string{"--cut -1,1", "--eps -x+2", "--out -", "--out=--name --tol 1", "-- --out --tol"} {
		if err := checkValuesGiven(flags, strings.Fields(line)); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}
