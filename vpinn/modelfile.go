package vpinn

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/hpvpinn/hpvpinn/mesh"
	"github.com/hpvpinn/hpvpinn/trial"
)

const (
	modelFormat  = "hpvpinn-model"
	modelVersion = 3 // the newest

	// These limits admit the largest network that package trial builds.
	maxModelBytes   = 128 << 20
	maxModelNumbers = 5 << 20
	maxModelParts   = 1 << 18 // lists, objects and keys
)

// modelFile is the outer object of a saved model, as docs/model-file.md describes it.
type modelFile struct {
	Format   string          `json:"format"`
	Version  int             `json:"version"`
	Checksum string          `json:"checksum"`
	Model    json.RawMessage `json:"model"`
}

// modelBody is the part of the file that the checksum covers. Each version has a file of its own, with types of its own
// that never change. Where one is converted to a type of the solver as a whole, a change of that type stops the build.
type modelBody interface {
	version() int
	// model checks that the body is safe to evaluate, and returns it as a Model.
	model() (*Model, error)
}

// Save writes the model as JSON, from which [LoadModel] restores it bit for bit.
// Its space must be one of package trial, or registered there. If the model cannot be
// saved, nothing is written.
func (m *Model) Save(w io.Writer) error {
	data, err := m.encode()
	if err != nil {
		return fmt.Errorf("cannot save the model: %w", err)
	}
	_, err = w.Write(data)
	return err
}

// encode returns the file. It loads the body first, so that no file is written that would be refused.
func (m *Model) encode() ([]byte, error) {
	body, err := m.body()
	if err != nil {
		return nil, err
	}
	loaded, err := body.model()
	if err != nil {
		return nil, err
	}
	if m.hasRegisteredSpace() && !m.agreesWith(loaded) {
		return nil, errors.New("its space gives other values after it is loaded; " +
			"export the fields that it needs, or give it MarshalJSON and UnmarshalJSON")
	}
	text, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	data, err := sealModel(body.version(), text)
	return data, cmp.Or(err, checkModelSize(data))
}

// hasRegisteredSpace reports whether the space is of another module, whose JSON may leave out a part of it.
func (m *Model) hasRegisteredSpace() bool {
	return slices.ContainsFunc(trial.Registered(), func(d trial.Design) bool { return d.String() == m.Design })
}

// agreesWith reports whether two models have the same values at a few points, which lie off any line of symmetry.
func (m *Model) agreesWith(loaded *Model) bool {
	var nodes [][]float64
	for _, span := range m.Domain {
		nodes = append(nodes, []float64{span.At(-0.61), span.At(0.23), span.At(0.87)})
	}
	at := mesh.Scatter(mesh.Grid(nodes...).Coord...)
	return slices.Equal(m.Eval(at, trial.Values).U, loaded.Eval(at, trial.Values).U)
}

// body returns the model in the oldest format that holds it.
func (m *Model) body() (modelBody, error) {
	switch {
	case m != nil && m.IsUnsteady():
		return newFormat3(m)
	case m == nil || m.Space == nil:
		return nil, errors.New("it has no trial space")
	}
	if _, ok := m.Space.Inner.(*trial.Piecewise); ok || m.Atlas != nil || m.Space.Lift != nil {
		return newFormat2(m)
	}
	return newFormat1(m)
}

// sealModel wraps a body in the outer object.
func sealModel(version int, body []byte) ([]byte, error) {
	_, checksum, err := canonicalJSON(body)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(modelFile{Format: modelFormat, Version: version, Checksum: checksum, Model: body})
	return append(data, '\n'), err
}

// Tools that take −0 for an integer drop its sign, so the checksum does too.
var unsignedZeros = strings.NewReplacer("-0,", "0,", "-0]", "0]", "-0}", "0}")

// canonicalJSON rewrites JSON with sorted keys, shortest numbers and no spaces,
// and sums that. So the checksum survives a formatter that keeps the values.
func canonicalJSON(text []byte) (canonical []byte, checksum string, err error) {
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		return nil, "", err
	}
	canonical, err = json.Marshal(value)
	return canonical, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(unsignedZeros.Replace(string(canonical))))), err
}

// checkModelSize bounds the memory that decoding can take, by counting punctuation.
func checkModelSize(data []byte) error {
	count := func(mark string) int { return bytes.Count(data, []byte(mark)) }
	if len(data) > maxModelBytes || count(",") > maxModelNumbers || count("[")+count("{")+count(":") > maxModelParts {
		return fmt.Errorf("too large for a model file, which holds at most %d MiB, %d numbers and %d lists, objects and keys",
			maxModelBytes>>20, maxModelNumbers, maxModelParts)
	}
	return nil
}

// LoadModel reads a model that [Model.Save] wrote. It refuses a file that was cut
// or altered, or that has a newer format. The layout of the text is free.
func LoadModel(r io.Reader) (*Model, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxModelBytes+1))
	if err != nil {
		return nil, err
	}
	if err := checkModelSize(data); err != nil {
		return nil, err
	}
	file, err := decodeModelFile(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, err
	}
	text, checksum, err := canonicalJSON(file.Model)
	if err != nil || checksum != file.Checksum {
		return nil, errors.New("the model was altered or damaged after it was saved: its checksum does not match")
	}
	m, err := decodeModelBody(file.Version, text)
	if err != nil {
		return nil, fmt.Errorf("the model is not valid: %w", err)
	}
	return m, nil
}

// ReadModel is LoadModel of the file at path. Its error is an [*InputError] that names the file.
func ReadModel(path string) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, &InputError{Key: path, Cause: fmt.Sprint("cannot read the model: ", errors.Unwrap(err))}
	}
	defer file.Close()
	model, err := LoadModel(file)
	if err != nil {
		return nil, &InputError{Key: path, Cause: err.Error()}
	}
	return model, nil
}

// decodeModelFile reads the outer object. A key of the wrong type stays zero, and is reported as such.
func decodeModelFile(data []byte) (*modelFile, error) {
	const notModel = "not a model file: %s; a solve saves its model as model.json"
	var file modelFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	err := decoder.Decode(&file)
	syntax, badSyntax := errors.AsType[*json.SyntaxError](err)
	switch {
	case err == io.EOF:
		return nil, fmt.Errorf(notModel, "it is empty")
	case err == io.ErrUnexpectedEOF:
		return nil, fmt.Errorf("the model file is cut short: it ends after %d bytes", len(data))
	case badSyntax && bytes.Contains(data, []byte(modelFormat)):
		return nil, fmt.Errorf("the model file is damaged at byte %d: %w", syntax.Offset, err)
	case badSyntax:
		return nil, fmt.Errorf(notModel, "it is not JSON in UTF-8")
	case file.Format != modelFormat:
		return nil, fmt.Errorf(notModel, `it lacks "format": "`+modelFormat+`"`)
	case file.Version > modelVersion:
		const text = "the model file has format version %d, and this release reads up to %d; use a newer release"
		return nil, fmt.Errorf(text, file.Version, modelVersion)
	case file.Version < 1:
		return nil, errors.New("the model file is damaged: it has no valid format version")
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return nil, fmt.Errorf("the model file is damaged: more text follows its end at byte %d", decoder.InputOffset())
	}
	return &file, nil
}

func decodeModelBody(version int, text []byte) (*Model, error) {
	body := [modelVersion]modelBody{new(format1), new(format2), new(format3)}[version-1]
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(body); err != nil {
		return nil, err
	}
	return body.model()
}
