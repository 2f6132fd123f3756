package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hpvpinn/hpvpinn/vpinn/cases"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/problemfile"
)

// newRequest opens a problem, and gives it the settings of the flags.
func newRequest(caseOrPath string, given options.Flags, c console) (*options.Request, error) {
	values, err := given.Single()
	if err != nil {
		return nil, err
	}
	file, err := openProblem(caseOrPath, c)
	if err != nil {
		return nil, err
	}
	return options.New(file, values)
}

const stdinName = "stdin"

// nameAsTyped returns what the pictures call a problem. A case may have two names, and its record has the first.
func nameAsTyped(caseOrPath string) string {
	if caseOrPath == "-" {
		return stdinName
	}
	return caseOrPath
}

// openProblem returns a built-in case, a file, or stdin for "-".
func openProblem(caseOrPath string, c console) (*problemfile.File, error) {
	if caseOrPath == "-" {
		return problemfile.ReadFrom(stdinName, c.in)
	}
	return cases.Open(caseOrPath)
}

// openInput opens a file, or stdin for "-". An error calls what it should hold by the word content.
func openInput(path, content string, c console) (name string, source io.ReadCloser, err error) {
	if path == "-" {
		return stdinName, io.NopCloser(c.in), nil
	}
	if source, err = os.Open(path); err != nil {
		return "", nil, usageError(fmt.Sprintf("%s: cannot read the %s: %v", path, content, errors.Unwrap(err)))
	}
	return path, source, nil
}
