package problemfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/hpvpinn/hpvpinn/vpinn"
)

// Error is a fault in a problem file, or in a value given with it.
type Error struct {
	File  string
	Line  int    // from 1; 0 if no line is at fault
	Key   string // a path such as "boundary.left"; "" if no key is at fault
	Cause string // with the fix
	err   error
}

// Error returns "file:line: key: cause" on one line, without the parts that are empty.
func (e *Error) Error() string {
	var parts []string
	if e.Line > 0 {
		parts = append(parts, fmt.Sprintf("%s:%d", e.File, e.Line))
	} else if e.File != "" {
		parts = append(parts, e.File)
	}
	if e.Key != "" {
		parts = append(parts, e.Key)
	}
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, strings.Join(append(parts, e.Cause), ": "))
}

// Unwrap returns the [*vpinn.InputError], the [*mesh.ShapeError] or the system's error behind e, if there is one.
func (e *Error) Unwrap() error { return e.err }

// place is where a value was given.
type place struct {
	file string
	line int
	key  string
}

func (p place) errorf(format string, args ...any) *Error {
	return &Error{File: p.file, Line: p.line, Key: p.key, Cause: fmt.Sprintf(format, args...)}
}

// Locate turns a [*vpinn.InputError] about a key that this file has, a solver
// setting included, into an [*Error] with the file's name and the key's line.
// It returns any other error unchanged.
func (f *File) Locate(err error) error {
	input, ok := errors.AsType[*vpinn.InputError](err)
	if _, located := errors.AsType[*Error](err); !ok || located {
		return err
	}
	if located := f.locate(input); located.Line > 0 {
		return located
	}
	return err
}

// locate gives a fault the line of its key or, if the file leaves that out, of the key that stands in for it.
func (f *File) locate(input *vpinn.InputError) *Error {
	located := &Error{File: f.Name, Key: input.Key, Cause: input.Cause, err: input}
	candidates := []string{input.Key, "solver." + input.Key}
	switch section, name, _ := strings.Cut(input.Key, "."); {
	case section == "boundary":
		candidates = append(candidates, join(section, name), "boundary.all", "boundary", "exact")
	case section == "f" && f.f == nil && f.exact != nil:
		located.Key = "exact"
		located.Cause = "the f derived from it: " + input.Cause
		candidates = []string{"exact"}
	default:
		candidates = append(candidates, section)
	}
	for _, key := range candidates {
		located.Line = f.lines[key]
		if located.Line > 0 {
			break
		}
	}
	return located
}

// clip shortens the user's text for a message.
func clip(text string) string {
	if short := fmt.Sprintf("%.100s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
