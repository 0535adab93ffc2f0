package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine/check"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/exchange"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/reports"
)

// invariants is the check whose new violations join a report.
type invariants struct {
	list string
	review.Check
}

func (v *invariants) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&v.list, "check", "", "also report new violations of the rules in `LIST`, or all, or none (default as in bench.toml)")
}

func (v *invariants) configure(a *app, file *config.File) (err error) {
	v.Include, v.Note = file.Check.Include, a.note
	switch list := cmp.Or(v.list, strings.Join(file.Check.Rules, ",")); list {
	case "", "none":
	case "all":
		v.Rules, err = check.SelectRules(nil)
	default:
		v.Rules, err = check.SelectRules(strings.Split(list, ","))
	}
	return err
}

func addViolationsFrom(r *reports.Report, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	result, err := exchange.ReadCheck(file, path)
	if err == nil {
		review.AddCheck(r, result)
	}
	return err
}
