package study

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/hpvpinn/hpvpinn/vpinn/figure"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
)

// The words and symbols that pictures and LaTeX have in place of the names of settings and of their values.
var (
	settingTitles = map[string]string{
		"eps": "ε", "trial": "trial space", "scale": "starting scale", "tau": "τ", "t0": "t₀", "bc": "boundary values",
		"cells": "cells per axis", "quad": "Gauss points", "tests": "test functions", "family": "test family",
		"optimizer": "optimiser", "rate": "learning rate", "tol": "tolerance", "iters": "step limit",
		"max-time": "time limit", "init": "start",
		// These are common names of parameters.
		"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "kappa": "κ",
		"lambda": "λ", "mu": "μ", "nu": "ν", "sigma": "σ", "omega": "ω",
	}
	valueWords = map[string]string{
		"mlp": "MLP", "kan": "KAN", "fourier": "Fourier network", "icauchy": "integrated Cauchy", "cauchy": "Cauchy",
		"lm": "Levenberg–Marquardt", "adam": "Adam", "lbfgs": "L-BFGS", "adam+lbfgs": "Adam and L-BFGS",
		"legendre": "Legendre", "chebyshev": "Chebyshev", "hard": "built in",
	}
)

func titleOf(key string) string { return cmp.Or(settingTitles[options.Label(key)], options.Label(key)) }

// wordsFor returns the value of a setting in words.
func wordsFor(key, value string) string {
	if options.ChangesProblem(key) || key == "init" { // the user's own text
		return value
	}
	if space, activation, has := strings.Cut(value, ":"); has && key == "trial" {
		return wordsFor(key, space) + " (" + wordsFor(key, activation) + ")"
	}
	return cmp.Or(valueWords[value], value)
}

// caption names a run in a legend, by the values that it has for the keys.
func caption(settings options.Values, keys []string) string {
	const digits = 6
	var parts []string
	for _, key := range keys {
		value, has := settings[key]
		switch number, err := strconv.ParseFloat(value, 64); {
		case !has:
		case key == "trial" || key == "optimizer":
			parts = append(parts, wordsFor(key, value))
		case key == "form" || key == "loss":
			parts = append(parts, value+" "+key)
		case err == nil:
			parts = append(parts, titleOf(key)+" = "+figure.Number(number, digits))
		default:
			parts = append(parts, titleOf(key)+": "+wordsFor(key, value))
		}
	}
	return strings.Join(parts, ", ")
}

// withFailures adds to a legend's label how many of the runs behind a curve failed, if any did.
func withFailures(label string, runs row) string {
	switch failed := runs.failures(); failed {
	case 0:
		return label
	case len(runs):
		return strings.TrimSpace(label + " (failed)")
	default:
		return strings.TrimSpace(fmt.Sprintf("%s (%d of %d failed)", label, failed, len(runs)))
	}
}
