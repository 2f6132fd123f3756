package options

import (
	"slices"
	"strings"
)

// Unused returns the reason why the value of a key would have no effect beside
// the others, or nil if it is used.
func (r *Request) Unused(key string) error {
	if cause := unused(key, r.InEffect()); cause != "" {
		return r.refuse(key, cause)
	}
	return nil
}

// unused says why a key has no effect among the values in effect, or is empty.
func unused(key string, v Values) string {
	if v["trial"] == elements && needsTraining(key, v[key]) {
		return "it needs a trained space, and elements are not trained; leave it out, or choose another trial space"
	}
	switch key {
	case "degree":
		if v["trial"] != elements {
			return "it is the degree of elements, and the trial space is " + v["trial"]
		}
	case "width", "depth", "scale":
		return v.unusedSize(key)
	case "tau", "tests", "family":
		if v["form"] == "strong" {
			return "it belongs to the weak form, and the form is strong"
		}
	case "loss":
		if strings.HasPrefix(v["loss"], "limited") && v["form"] != "strong" {
			return v["loss"] + " caps the residual at each point, so it needs the strong form"
		}
	case "t0":
		if !strings.HasPrefix(v["loss"], "limited") {
			return "it is the cap of the limited loss, and the loss is " + v["loss"]
		}
	case "penalty":
		if v["bc"] != "penalty" {
			return "it is the weight of bc penalty, and bc is " + v["bc"]
		}
	case "rate":
		if !strings.HasPrefix(v["optimizer"], "adam") {
			return "it is Adam's learning rate, and the optimizer is " + v["optimizer"] + "; choose adam or adam+lbfgs"
		}
	}
	return ""
}

// NeedsTraining reports whether any of the values needs a trained space.
func (r *Request) NeedsTraining() bool {
	return slices.ContainsFunc(r.Values.Keys(), func(key string) bool { return needsTraining(key, r.Values[key]) })
}

// needsTraining reports whether only a trained space can use the value of a key.
func needsTraining(key, value string) bool {
	switch key {
	case "form", "loss", "bc", "family":
		return value != defaults[key]
	case "tau":
		return value == "learned"
	}
	return slices.Contains([]string{"preset", "penalty", "t0", "windows", "quad", "tests", "optimizer", "rate"}, key)
}

// unusedSize says why the trial space has no use for width, depth or scale, or is empty.
func (v Values) unusedSize(key string) string {
	switch s, activation := v.space(); {
	case key == "scale" && v.has("init"):
		return "it shapes a fresh start, and init starts from a saved model"
	case s.name == "auto":
		return "trial auto chooses its own sizes; name a trial space, such as ridge or mlp"
	case s.name == elements:
		return "elements have no " + key + "; their sizes are degree and cells"
	case key == "width" && s.lacksWidth:
		return s.name + " has no field Width"
	case key == "depth" && !s.hasDepth:
		return s.name + " has no hidden layers; these do: " + spacesWithDepth()
	case key == "scale" && (s.hasScale == nil || !s.hasScale(activation)):
		return v["trial"] + " has no starting scale; these do: " + spacesWithScale()
	}
	return ""
}
