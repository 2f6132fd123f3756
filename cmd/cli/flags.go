package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/hpvpinn/hpvpinn/internal/spelling"
	"github.com/hpvpinn/hpvpinn/vpinn/figure"
	"github.com/hpvpinn/hpvpinn/vpinn/options"
	"github.com/hpvpinn/hpvpinn/vpinn/study"
)

// settingFlags declares the named options, or all of them. The result fills as the flags are parsed.
func settingFlags(flags *pflag.FlagSet, only ...string) options.Flags {
	given := options.Flags{}
	for _, o := range options.All() {
		if only == nil || slices.Contains(only, o.Name) {
			flags.Func(o.Name, o.Help, func(text string) error {
				given[o.Name] = append(given[o.Name], text)
				return nil
			})
		}
	}
	return given
}

// textFlag declares a flag that may be given once. With choices, it takes only those, by default the first.
func textFlag(flags *pflag.FlagSet, name, help string, choices ...string) *string {
	value := new(string)
	given := false
	if choices != nil {
		*value = choices[0]
		help += ": " + choices[0] + " (default), " + strings.Join(choices[1:], ", ")
	}
	flags.Func(name, help, func(text string) error {
		switch {
		case given:
			return errors.New("given twice")
		case text == "":
			return errors.New("a value is missing")
		case choices != nil && !slices.Contains(choices, text):
			return spelling.Unknown("value", text, choices)
		}
		*value = text
		given = true
		return nil
	})
	return value
}

func imageFormatFlag(flags *pflag.FlagSet) *string {
	return textFlag(flags, "image-format", "`FORMAT` of the pictures", figure.Formats()...)
}

// needsOut refuses flags that mean nothing without --out.
func needsOut(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && !flags.Changed("out") {
			return usageError("--" + name + ": it needs --out DIR")
		}
	}
	return nil
}

func formatFlag(flags *pflag.FlagSet) *string {
	return textFlag(flags, "format", "`FORMAT` of the table on stdout", study.Formats()...)
}

// viewFlags are the flags of compare and report that say how a study is shown.
type viewFlags struct {
	all                  *pflag.FlagSet
	columns, imageFormat *string
}

func declareViewFlags(flags *pflag.FlagSet) viewFlags {
	return viewFlags{
		all:         flags,
		columns:     textFlag(flags, "columns", "`LIST` of the columns to show and to plot, after the settings that vary"),
		imageFormat: imageFormatFlag(flags),
	}
}

// applyTo changes the parts of a view whose flags were given.
func (f viewFlags) applyTo(view *study.View) {
	if *f.columns != "" {
		view.Columns = strings.Split(strings.ReplaceAll(*f.columns, " ", ""), ",")
	}
	if f.all.Changed("image-format") {
		view.ImageFormat = *f.imageFormat
	}
}

// columnList returns the names of the columns of a study, as lines of help.
func columnList() string {
	const perLine = 8
	var lines []string
	for names := range slices.Chunk(study.Columns(), perLine) {
		lines = append(lines, "  "+strings.Join(names, ", "))
	}
	return strings.Join(lines, ",\n")
}
