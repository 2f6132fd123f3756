package problemfile

import (
	"errors"

	"github.com/hpvpinn/hpvpinn/internal/formula"
	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Problem reads the file's formulas and returns the problem, validated.
// Overrides maps "eps" or a parameter's name to a formula that replaces the
// file's formula or table. That of eps may be a list, as in the file.
//
// If the file has exact and no f, f is derived from it. If it has both, they
// must agree.
func (f *File) Problem(overrides map[string]string) (*vpinn.Problem, error) {
	b := newBuilder(f, overrides)
	p, sides := b.problem()
	if b.err != nil {
		return nil, b.err
	}
	if err := p.Validate(); err != nil {
		input, ok := errors.AsType[*vpinn.InputError](err)
		if !ok {
			return nil, err
		}
		located := f.locate(input)
		if input.Key == "eps" {
			located.Line, located.Key = b.diffusion.line, b.diffusion.key
		}
		return nil, located
	}
	if sides == nil {
		return p, nil
	}
	for _, t := range sampleTimes(p) {
		if cause := sides.disagreement(p, t); cause != "" {
			return nil, f.f.errorf("%s", cause)
		}
	}
	return p, nil
}

// builder turns sources into functions. After its first error, which it keeps,
// its methods do nothing and return zero values.
type builder struct {
	*File  // read only
	scope  *formula.Scope
	parsed map[*source]formula.Expr
	err    *Error

	// These are as the overrides leave them.
	named     map[string]*source // eps and the parameters
	fields    []param            // the parameters from tables
	diffusion diffusion
	k         []*source // the entries of diffusion that make law.Terms.K

	derived []formula.Expr // the parts of f, if it comes from exact
}

func newBuilder(f *File, overrides map[string]string) *builder {
	b := &builder{File: f, scope: formula.NewScope(f.dim()), named: map[string]*source{}, parsed: map[*source]formula.Expr{}}
	b.define(overrides)
	return b
}

// check keeps err, if it is the first, as a fault at the source or in the parameter to blame.
func (b *builder) check(at *source, err error) {
	if err == nil || b.err != nil {
		return
	}
	if def, ok := errors.AsType[*formula.DefinitionError](err); ok {
		at, err = b.named[def.Name], def.Err
	}
	b.err = at.errorf("%v", err)
}

// problem builds the problem. If f must be checked against exact, it also
// returns the two sides of the equation at exact.
func (b *builder) problem() (p *vpinn.Problem, sides *balance) {
	p = &vpinn.Problem{Symmetry: b.symmetry}
	b.setDomain(p)
	b.checkTables(p)
	b.setTime(p)
	b.setExact(p)
	p.Guess = b.function(b.guess)
	p.Layer = b.predicate(b.layer)
	b.setDiffusion(p)
	b.setTerms(p)
	b.setConditions(p)
	b.checkPointlikeData(p)
	if b.exact != nil && b.err == nil {
		sides = b.applyOperatorToExact(p)
	}
	if b.err == nil {
		b.setThinFeatures(p)
	}
	b.setReport(p)
	b.checkStrayParams()
	return p, sides
}

// setTime sets p.Time and p.Initial. In the initial data, t is the start.
func (b *builder) setTime(p *vpinn.Problem) {
	if b.isUnsteady() {
		p.Time = b.intervals([]pair{b.time})[0]
		if b.err == nil && !(p.Time.Min < p.Time.Max) {
			b.err = b.time[0].errorf("t runs from %g to %g; give the start and then a later end", p.Time.Min, p.Time.Max)
		}
	}
	if e, ok := b.parse(b.initial, pointInTime); ok {
		b.parsed[b.initial] = e.AtTime(p.Time.Min)
		p.Initial = b.function(b.initial)
	}
}

// bounds returns the domain, or the box that holds its shape.
func bounds(p *vpinn.Problem) mesh.Box {
	if p.Shape != nil {
		return p.Shape.Bounds()
	}
	return p.Domain
}

// anyInput is for code that only examines a source. The code that builds a term from it says what it may use.
const anyInput = ^formula.Inputs(0)

// parse reads a source that may use some inputs. ok is false if there is no source, or an error.
func (b *builder) parse(s *source, allowed formula.Inputs) (e formula.Expr, ok bool) {
	if s == nil || b.err != nil {
		return e, false
	}
	e, ok = b.parsed[s]
	if !ok {
		var err error
		e, err = b.scope.Parse(s.text)
		if err != nil {
			b.check(s, err)
			return e, false
		}
		b.parsed[s] = e
	}
	b.check(s, e.Check(allowed))
	return e, b.err == nil
}

// parseCondition is parse for a source that must be true or false.
func (b *builder) parseCondition(s *source, allowed formula.Inputs) (formula.Expr, bool) {
	e, ok := b.parse(s, allowed)
	if ok && !e.IsCondition() {
		b.err = s.errorf("must be a condition, such as x < 0.5 and y > 0")
	}
	return e, ok && b.err == nil
}

// constant returns the value of a source that may use no input, or 0 if there is none.
func (b *builder) constant(s *source) float64 {
	e, ok := b.parse(s, 0)
	if !ok {
		return 0
	}
	v, err := e.Constant()
	b.check(s, err)
	return v
}

// function returns a source as a function of the point, or nil if there is none.
func (b *builder) function(s *source) vpinn.Func {
	e, ok := b.parse(s, formula.Point)
	if !ok {
		return nil
	}
	return b.compile(s, e)
}

// predicate is function for a condition.
func (b *builder) predicate(s *source) func(x, y float64) bool {
	e, ok := b.parseCondition(s, formula.Point)
	if !ok {
		return nil
	}
	f := b.compile(s, e)
	return func(x, y float64) bool { return f(x, y) != 0 }
}

// compile compiles a formula of the point that is, or was derived from, the source.
func (b *builder) compile(from *source, e formula.Expr) vpinn.Func {
	f, err := e.Func()
	b.check(from, err)
	return f
}
