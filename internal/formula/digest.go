package formula

import (
	"crypto/sha256"
	"fmt"
)

// Digest returns a hash of the operations of some formulas. It does not cover the contents of their tables and regions.
func Digest(formulas ...Expr) []byte {
	sum := sha256.New()
	for _, e := range formulas {
		places := map[*node]int{}
		for i, n := range schedule(e.node) {
			places[n] = i
			fmt.Fprintf(sum, "%d %x %d %d %d;", n.op, n.value, places[n.args[0]], places[n.args[1]], places[n.args[2]])
		}
	}
	return sum.Sum(nil)
}
