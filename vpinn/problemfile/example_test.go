package problemfile_test

import (
	"fmt"
	"log"

	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

func Example() {
	file, err := problemfile.Parse("parabola.yaml", []byte(`
domain: {x: [0, 1]}
eps: 1/100
b: 1
exact: x*(1 - x)
`))
	if err != nil {
		log.Fatal(err)
	}
	problem, err := file.Problem(nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("f(0.5) =", problem.F(0.5, 0))

	_, err = file.Problem(map[string]string{"eps": "2pi"})
	fmt.Println(err)
	// Output:
	// f(0.5) = 0.02
	// parabola.yaml: override of eps: no operator between "2" and "pi"; for a product write 2*pi
}
