package trial

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// storedSpace is a space of this package that is wholly described by its JSON.
type storedSpace interface {
	Space
	// validate reports whether a decoded space is safe to evaluate in dim dimensions, and makes it ready for that.
	validate(dim int) error
	// design returns a design that builds spaces of this kind and size.
	design() Design
}

// storedKinds maps each kind in a model file to a function that returns a blank space of it.
var storedKinds = map[string]func() storedSpace{
	"ridge":   func() storedSpace { return new(ridgeSpace) },
	"mlp":     func() storedSpace { return new(mlpSpace) },
	"fourier": func() storedSpace { return new(fourierSpace) },
	"kan":     func() storedSpace { return new(kanSpace) },
	"curved":  func() storedSpace { return new(curvedSpace) },
	"product": func() storedSpace { return new(productSpace) },
}

// DesignOf returns a design that builds spaces of the kind and the sizes of a trained space of this package.
// For any other space it returns nil.
func DesignOf(space Space) Design {
	if stored, ok := space.(storedSpace); ok {
		return stored.design()
	}
	return nil
}

// Describes reports whether a trained space in dim dimensions has the sizes that a design asks for.
// Unless the design is Resumable, that is judged by the number of parameters that it builds on a site with no features.
func Describes(design Design, space Space, dim int) bool {
	if resumable, ok := design.(Resumable); ok {
		return resumable.Describes(space)
	}
	built, err := buildOnUnitBox(design, dim)
	return err == nil && built.Params() == space.Params()
}

// Encode returns the kind and the JSON of a space that a design of this package built, or one that is registered.
func Encode(space Space) (kind string, fields []byte, err error) {
	kind, err = kindOf(space)
	if err != nil {
		return "", nil, err
	}
	fields, err = json.Marshal(space)
	return kind, fields, err
}

func kindOf(space Space) (string, error) {
	if _, ok := space.(instant); ok {
		return "", errors.New("it is one instant of a network in time; save the model that it was taken from")
	}
	for kind, blank := range storedKinds {
		if reflect.TypeOf(space) == reflect.TypeOf(blank()) {
			return kind, nil
		}
	}
	if design := registeredFor(space); design != nil {
		return design.String(), nil
	}
	return "", fmt.Errorf("a file cannot hold a %T until its design is given to trial.Register", space)
}

// Decode is the inverse of Encode. It refuses a space of this package that is not safe to evaluate in dim dimensions.
func Decode(kind string, fields []byte, dim int) (Space, error) {
	blank, err := blankOfKind(kind, dim)
	if err != nil {
		return nil, err
	}
	// A registered space need not be a pointer, so decode into a new variable of its type.
	variable := reflect.New(reflect.TypeOf(blank))
	variable.Elem().Set(reflect.ValueOf(blank))
	decoder := json.NewDecoder(bytes.NewReader(fields))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(variable.Interface()); err != nil {
		return nil, fmt.Errorf("space: %w", err)
	}
	if value := variable.Elem(); value.Kind() == reflect.Pointer && value.IsNil() {
		return nil, errors.New("it has no space")
	}
	space := variable.Elem().Interface().(Space)
	if stored, ok := space.(storedSpace); ok {
		if err := stored.validate(dim); err != nil {
			return nil, err
		}
	}
	return space, nil
}

// blankOfKind returns a space of a kind, for JSON to be decoded into.
func blankOfKind(kind string, dim int) (Space, error) {
	if blank, known := storedKinds[kind]; known {
		return blank(), nil
	}
	for _, design := range Registered() {
		if design.String() == kind {
			return buildOnUnitBox(design, dim)
		}
	}
	return nil, fmt.Errorf("this release has no trial space of kind %.40q; "+
		"a space of another module needs the program that registers it", kind)
}
