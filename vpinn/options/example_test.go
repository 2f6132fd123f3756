package options_test

import (
	"fmt"
	"log"

	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

func Example() {
	file, err := cases.Load("task3")
	if err != nil {
		log.Fatal(err)
	}
	request, err := options.New(file, options.Values{"preset": "paper", "eps": "1/10", "trial": "mlp:cauchy"})
	if err != nil {
		log.Fatal(err)
	}
	problem, settings, err := request.Build()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(problem.Eps, settings.Trial, settings.Form, settings.Optimizer, settings.Iters)
	// Output: 0.1 mlp:cauchy strong adam+lbfgs 20000
}
