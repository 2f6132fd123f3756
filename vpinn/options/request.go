package options

import (
	"errors"
	"strings"

	"github.com/hpvpinn/hpvpinn/internal/paths"
	"github.com/hpvpinn/hpvpinn/vpinn"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// Request is a problem file with the settings of one solve.
type Request struct {
	File *problemfile.File
	// Values holds the flags and the file's solver section, in their standard spelling.
	Values Values
	// Frozen is for runs that must share all but one setting. It sets Settings.Frozen,
	// and keeps a preset whole whatever the trial space.
	Frozen bool
	// Init, if not nil, is the model that the value of init names, already read.
	Init *vpinn.Model

	lines map[string]int // of the values that come from the file
}

// New checks each value by itself. Flags win over the file's solver section.
func New(file *problemfile.File, flags Values) (*Request, error) {
	r := &Request{File: file, Values: Values{}, lines: map[string]int{}}
	for _, setting := range file.Solver {
		if err := r.readLine(setting); err != nil {
			return nil, &problemfile.Error{File: file.Name, Line: setting.Line, Key: "solver." + setting.Key, Cause: err.Error()}
		}
	}
	for _, key := range flags.Keys() {
		value, err := standard(key, flags[key])
		if err != nil {
			return nil, flagError(key, err)
		}
		r.Values[key] = value
		delete(r.lines, key)
	}
	if _, published := protocols[file.Name]; r.Values.has("preset") && !published {
		return nil, r.refuse("preset", "only these built-in cases have a published protocol: "+strings.Join(presetCases(), ", "))
	}
	return r, nil
}

// readLine adds the values of one entry of the file's solver section.
func (r *Request) readLine(setting problemfile.Setting) error {
	entries, err := split(setting.Key, setting.Value, false)
	if err != nil {
		return err
	}
	for _, e := range entries {
		value, err := standard(e.key, e.text)
		if err != nil {
			return err
		}
		if r.Values.has(e.key) {
			return errors.New("takes one value; lists are for the flags of compare, and decimals are written with a point")
		}
		if e.key == "init" {
			value = paths.Beside(r.File.Name, value)
		}
		r.Values[e.key] = value
		r.lines[e.key] = setting.Line
	}
	return nil
}

// refuse blames the flag or the line that gave a key its value.
func (r *Request) refuse(key, cause string) error {
	if line := r.lines[key]; line > 0 {
		return &problemfile.Error{File: r.File.Name, Line: line, Key: "solver." + key, Cause: cause}
	}
	return flagError(key, errors.New(cause))
}

// Locate makes an error of [vpinn.Solve] name the flag or the line at fault.
func (r *Request) Locate(err error) error {
	if input, ok := errors.AsType[*vpinn.InputError](err); ok && r.Values.has(input.Key) {
		return r.refuse(input.Key, input.Cause)
	}
	return r.File.Locate(err)
}

// overrides returns the formulas that replace eps and the parameters, by name.
func (r *Request) overrides() map[string]string {
	overrides := map[string]string{}
	for key, value := range r.Values {
		if name, isParameter := strings.CutPrefix(key, parameterPrefix); isParameter || key == "eps" {
			overrides[name] = value
		}
	}
	return overrides
}

// Inverse returns the problem with some of its constants as unknowns, as [problemfile.File.Inverse] does.
func (r *Request) Inverse(names ...string) (*vpinn.Inverse, error) {
	return r.File.Inverse(r.overrides(), names...)
}

// Build returns the problem and its settings, validated. It refuses a setting
// that would have no effect beside the others.
func (r *Request) Build() (*vpinn.Problem, *vpinn.Settings, error) {
	for _, key := range r.Values.Keys() {
		if err := r.Unused(key); err != nil {
			return nil, nil, err
		}
	}
	problem, err := r.File.Problem(r.overrides())
	if err != nil {
		return nil, nil, err
	}
	settings := r.settings(problem.Eps)
	settings.Init = r.Init
	if r.Init == nil && r.Values.has("init") {
		if settings.Init, err = vpinn.ReadModel(r.Values["init"]); err != nil {
			return nil, nil, r.refuse("init", err.Error())
		}
	}
	if err := settings.Validate(problem); err != nil {
		return nil, nil, r.Locate(err)
	}
	return problem, settings, nil
}
