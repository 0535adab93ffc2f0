package main

import (
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// validValues holds two values for each flag that is choosy about them. Any other takes "1" and "2".
var validValues = map[string][2]string{
	"date":        {"2025-01-01", "2025-01-02"},
	"depth":       {"full", "sched"},
	"effort":      {"default", "max"},
	"format":      {"csv", "json"},
	"memory":      {"1GiB", "2GiB"},
	"metric":      {"vgprs", "sgprs"},
	"report":      {"a.md", "b.csv"},
	"rule":        {"determinism", "exec-mask"},
	"search":      {"all", "none"},
	"since":       {"2025-01-01", "2025-01-02"},
	"sort":        {"vgprs", "sgprs"},
	"state":       {"open", "all"},
	"target":      {"gfx906", "gfx90a"},
	"time":        {"1s", "2s"},
	"timeout":     {"1s", "2s"},
	"vary":        {"engine", "both"},
	"worker-wait": {"1s", "2s"},
}

func (f *parsedFlag[T]) held() any { return *f.value }

func TestEveryFlagGivenTwiceIsHonouredOrRefused(t *testing.T) {
	// Each command is parsed but not run, in a tree of its own.
	parse := func(path []string, name string, values ...string) (*pflag.Flag, error) {
		cmd, _, err := rootCommand(&app{}).Find(path)
		if err != nil {
			t.Fatal(err)
		}
		var args []string
		for _, value := range values {
			args = append(args, "--"+name+"="+value)
		}
		cmd.DisableFlagParsing = false // db psql hands its own to the same flags
		err = cmd.ParseFlags(args)
		return cmd.Flag(name), err
	}
	checked := 0
	check := func(cmd *cobra.Command, flag *pflag.Flag) {
		checked++
		path := strings.Fields(cmd.CommandPath())[1:]
		what := fmt.Sprintf("%s --%s", cmd.CommandPath(), flag.Name)
		values, choosy := validValues[flag.Name]
		if flag.Value.Type() == "bool" {
			values = [2]string{"true", "false"}
		} else if !choosy {
			values = [2]string{"1", "2"}
		}
		if _, err := parse(path, flag.Name, values[0], values[0]); err != nil {
			t.Errorf("%s with one value twice: %v; does validValues lack it?", what, err)
			return
		}
		parsed, err := parse(path, flag.Name, values[:]...)
		if err != nil {
			if !strings.Contains(err.Error(), "given twice") {
				t.Errorf("%s: %v", what, err)
			}
			return
		}
		var held any
		switch value := parsed.Value.(type) {
		case pflag.SliceValue:
			held = value.GetSlice()
		case interface{ held() any }:
			held = value.held()
		}
		if list := reflect.ValueOf(held); list.Kind() != reflect.Slice || list.Len() != 2 {
			t.Errorf("%s takes two values and keeps %v", what, held)
		}
	}
	var walk func(*cobra.Command)
	walk = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { check(cmd, flag) })
		cmd.InheritedFlags().VisitAll(func(flag *pflag.Flag) { check(cmd, flag) })
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(rootCommand(&app{}))
	if checked < 200 {
		t.Errorf("only %d flags were found", checked)
	}
}

func TestRepeatedFlagExits2(t *testing.T) {
	t.Setenv("BENCH_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	for _, args := range [][]string{
		{"diff", "k", "--base", "a", "--base", "b", "--head", "c"},
		{"--db", "first", "runs", "--db", "password=hunter2"},
		{"db", "psql", "--config", "a", "--config", "b"},
		{"lower", "k", "-o", "a", "--output=b"},
		{"worker", "--engine", "native --passes=remat -passes schedule"},
		{"worker", "--engine", "native --effort=max --effort=default"},
		{"worker", "--engine", "native --llc=a --llc=b"},
	} {
		var stderr strings.Builder
		status := execute(t.Context(), args, io.Discard, &stderr)
		if said := stderr.String(); status != exitError || !strings.Contains(said, "given twice") || strings.Contains(said, "hunter2") {
			t.Errorf("%q exits %d: %s", args, status, said)
		}
	}
}
