package study_test

import (
	"context"
	"log"
	"os"

	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/study"
)

func Example() {
	file, err := cases.Load("bvp-3.7")
	if err != nil {
		log.Fatal(err)
	}
	s, err := study.New(file, options.Flags{"form": {"strong,weak"}, "tau": {"none,auto"}})
	if err != nil {
		log.Fatal(err)
	}
	s.View.Columns = []string{"verdict"}
	report, err := s.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	if err := report.Write(os.Stdout, "csv"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// form,tau,verdict
	// strong,,converged
	// weak,none,converged
	// weak,auto,converged
}
