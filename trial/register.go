package trial

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"sync"

	"github.com/hpvpinn/hpvpinn/mesh"
)

// registry holds the designs of other packages. It is process-wide, as the drivers of database/sql are,
// because a model file names its space by a string alone. Only Register changes it.
var registry struct {
	sync.Mutex
	designs []Design
}

var registeredName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// Register makes a design of another package known by its name, which is in lower case: to the setting trial,
// and so to studies and the command, and to model files. The settings width, depth and scale
// go to its fields Width, Depth and Scale, if it has them.
//
// A file holds the JSON of a space. To load it, the design builds one on the unit box, and the JSON is decoded
// into that. Register panics if the name is taken.
func Register(design Design) {
	name := design.String()
	registry.Lock()
	defer registry.Unlock()
	isBuiltIn := storedKinds[name] != nil || name == "auto" || name == Elements{}.String()
	isRegistered := slices.ContainsFunc(registry.designs, func(d Design) bool { return d.String() == name })
	if isBuiltIn || isRegistered || !registeredName.MatchString(name) {
		panic(fmt.Sprintf("trial: the name %q is taken, or is not one word in lower case", name))
	}
	registry.designs = append(registry.designs, design)
}

// Registered returns the designs that were given to Register.
func Registered() []Design {
	registry.Lock()
	defer registry.Unlock()
	return slices.Clone(registry.designs)
}

// buildOnUnitBox returns a space of a design for a site with no features.
func buildOnUnitBox(design Design, dim int) (Space, error) {
	space, _, err := design.Build(Site{
		Domain:    slices.Repeat(mesh.Line(0, 1), dim),
		Axes:      make([]Features, dim),
		Tol:       1e-3, // any will do; a loose one keeps the space small
		MaxParams: maxNetworkParams,
		Rand:      rand.New(rand.NewPCG(0, 0)),
	})
	return space, err
}

// registeredFor returns the registered design that built a space, or nil.
func registeredFor(space Space) Design {
	for _, design := range Registered() {
		if builds(design, space) {
			return design
		}
	}
	return nil
}

// builds reports whether a space is of a design's kind. All Custom spaces have one type, so they go by their names.
func builds(design Design, space Space) bool {
	if custom, ok := space.(*customSpace); ok {
		return custom.custom.Name == design.String()
	}
	sample, err := buildOnUnitBox(design, 2)
	if err != nil { // the design may be for one dimension only
		sample, err = buildOnUnitBox(design, 1)
	}
	return err == nil && reflect.TypeOf(sample) == reflect.TypeOf(space)
}
