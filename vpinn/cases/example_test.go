package cases_test

import (
	"fmt"
	"log"

	"github.com/hpvpinn/hpvpinn/vpinn/cases"
)

func ExampleLoad() {
	file, err := cases.Load("outflow")
	if err != nil {
		log.Fatal(err)
	}
	problem, err := file.Problem(map[string]string{"eps": "1e-4"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(file.Name, problem.Eps, problem.Exact(0.5, 0.5))
	// Output: task5 0.0001 0.125
}
