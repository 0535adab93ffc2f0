package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/targets"
)

// parsedFlag is a flag whose text is checked as soon as it is read.
type parsedFlag[T any] struct {
	value *T
	text  string
	parse func(string) (T, error)
}

func (f *parsedFlag[T]) String() string { return f.text }
func (f *parsedFlag[T]) Type() string   { return "value" }

// holdsList reports whether the flag may be repeated.
func (f *parsedFlag[T]) holdsList() bool { return reflect.TypeFor[T]().Kind() == reflect.Slice }

func (f *parsedFlag[T]) Set(text string) (err error) {
	f.text = text
	*f.value, err = f.parse(text)
	return err
}

// addFlag declares a flag that parse reads. The default, if any, must parse.
// If the value is a slice, the flag may be repeated, and parse must add to what it holds.
func addFlag[T any](cmd *cobra.Command, value *T, name, defaultText, usage string, parse func(string) (T, error)) {
	flag := &parsedFlag[T]{value: value, parse: parse}
	if defaultText != "" {
		if err := flag.Set(defaultText); err != nil {
			panic(err)
		}
	}
	cmd.Flags().Var(flag, name, usage)
}

func require(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// arguments checks their number, and says what was expected in the command's own words.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("wrong number of arguments (%d); usage: bench %s", len(args), cmd.Use)
		}
		return nil
	}
}

func (a *app) addFormatFlag(cmd *cobra.Command) {
	addFlag(cmd, &a.format, "format", string(reports.Table), "`FORMAT`: table, csv, json or markdown", reports.ParseFormat)
}

func addTargetFlag(cmd *cobra.Command, target *targets.Target) {
	addFlag(cmd, target, "target", "", "the `PROCESSOR`, such as gfx90a", parseTarget)
	require(cmd, "target")
}

// addEngineTargetFlag also takes a processor that only the engine knows.
func addEngineTargetFlag(cmd *cobra.Command, target *targets.Target) {
	addFlag(cmd, target, "target", "", "the `PROCESSOR`, such as gfx90a", func(name string) (targets.Target, error) {
		if strings.ContainsAny(name, ",:") {
			return parseTarget(name)
		}
		return engine.TargetNamed(name)
	})
	require(cmd, "target")
}

func parseTarget(name string) (targets.Target, error) {
	if strings.Contains(name, ",") {
		return targets.Target{}, errors.New("this command takes one target at a time")
	}
	if err := engine.CheckProcessorAlone(name); err != nil {
		return targets.Target{}, err
	}
	return targets.Lookup(name)
}

// addTargetsFlag declares a list of targets, which may be given in parts.
func addTargetsFlag(cmd *cobra.Command, names *[]string, usage string) {
	addFlag(cmd, names, "target", "", usage, func(list string) ([]string, error) {
		return config.AppendTargets(*names, list)
	})
}

func addIncludeFlag(cmd *cobra.Command, globs *[]string) {
	cmd.Flags().StringArrayVar(globs, "include", nil, "only files that match `GLOB`, such as 'hashcat/**'; may be repeated")
}

func addVaryFlag(cmd *cobra.Command, vary *record.Vary) {
	addFlag(cmd, vary, "vary", "", "`WHAT` is judged: engine, inputs or both (default inputs if the engine is the same or built, else engine)", record.ParseVary)
}

// addLabelFlags declares what a run is filed under.
func addLabelFlags(cmd *cobra.Command, run *record.Run) {
	flags := cmd.Flags()
	flags.StringVar(&run.Name, "name", "", "a `NAME` to call the run by")
	flags.StringVar(&run.Series, "series", "", "the `SERIES` of revisions that the run belongs to")
	flags.StringVar(&run.Revision, "revision", "", "the engine's `REVISION`")
	addFlag(cmd, &run.Date, "date", "", "the run's place in its series, a `DATE` such as 2025-03-31 (default now)", parseDate)
	addVaryFlag(cmd, &run.Vary)
}

func parseDate(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05 -0700"} {
		date, err := time.Parse(layout, text)
		if err == nil && date.Year() < 2000 {
			return time.Time{}, errors.New("that is before there were such GPUs; check the year")
		}
		if err == nil {
			return date, nil
		}
	}
	return time.Time{}, errors.New("write a date as 2025-03-31 or 2025-03-31T12:00:00Z")
}

// flagValues finds a flag's values in arguments that may not parse.
func flagValues(args []string, name string) (values []string) {
	for i, arg := range args {
		value, joined := strings.CutPrefix(arg, "--"+name+"=")
		if joined || i > 0 && args[i-1] == "--"+name {
			values = append(values, value)
		}
	}
	return values
}
