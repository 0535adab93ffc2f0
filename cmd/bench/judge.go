package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/review"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

// judgement holds the flags of the commands that give a verdict.
type judgement struct {
	verdict.Options
	all       bool
	files     []review.ReportFile
	link      string
	reproduce string
	examples  bool // wanted whatever the format
	given     func(flag string) bool
}

func (j *judgement) addGateFlags(cmd *cobra.Command) {
	j.given = cmd.Flags().Changed
	addFlag(cmd, &j.MinCoverage, "min-coverage", "90%", "the `SHARE` of the base's good functions that must be compared to pass", config.ParseCoverage)
}

func (j *judgement) addFilterFlags(cmd *cobra.Command) {
	addTargetsFlag(cmd, &j.Targets, "only these `PROCESSORS`")
	addIncludeFlag(cmd, &j.Include)
	addVaryFlag(cmd, &j.Vary)
}

func (a *app) addReportFlags(cmd *cobra.Command, j *judgement) {
	j.addGateFlags(cmd)
	cmd.Flags().BoolVar(&j.all, "all", false, "list everything, not only what fits a screen")
	addFlag(cmd, &j.files, "report", "", "also write the report to a `FILE` that ends in .html, .md, .json or .csv; may be repeated", func(path string) ([]review.ReportFile, error) {
		file, err := review.ParseReportFile(path)
		return append(j.files, file), err
	})
	cmd.Flags().StringVar(&j.link, "link", "", "the `URL` of the full report, for the Markdown to point to")
	cmd.Flags().StringVar(&j.reproduce, "reproduce", "", "show this `COMMAND` in place of those that need the database, which a reader may not have")
	addFlag(cmd, &a.format, "format", string(reports.Table), "`FORMAT`: table, csv, json, markdown or html", reports.ParseReportFormat)
}

// configure adds the gates and limits of bench.toml.
func (a *app) configure(j *judgement) error {
	file, err := a.config()
	if err != nil {
		return err
	}
	j.Rules, j.Limits = file.Rules, file.Limits
	unlessGiven(j.given, "min-coverage", &j.MinCoverage, file.MinCoverage)
	return nil
}

// report compares pairs. missing says why there are not more of them.
func (a *app) report(ctx context.Context, db *store.Store, j judgement, pairs []review.Pair, missing error) reports.Report {
	showsExamples := func(f review.ReportFile) bool { return f.Format == reports.Markdown || f.Format == reports.HTML }
	examples := j.examples || showsExamples(review.ReportFile{Format: a.format}) || slices.ContainsFunc(j.files, showsExamples)
	r := review.Report(ctx, db, pairs, j.Options, examples)
	review.AddLimits(ctx, db, &r, review.LoneHeads(missing), j.Options)
	r.Problem, r.Link = errors.Join(missing, r.Problem), j.link
	if j.reproduce != "" {
		r.Reproduce, r.Explain, r.Reduce, r.Accept = []string{j.reproduce}, nil, nil, nil
	}
	return r
}

// publish prints a report and writes its files. Without a comparison it prints nothing, but
// it still replaces the files, so that no earlier pass is left in them.
func (a *app) publish(r reports.Report, j judgement) error {
	var err error
	for _, file := range j.files {
		err = errors.Join(err, file.Write(r, j.all))
	}
	a.published = true
	if !r.IsEmpty() {
		err = errors.Join(err, reports.WriteReport(a.stdout, a.format, r, j.all))
	}
	return err
}

// verdict publishes a report, and returns the error that gives its exit status.
func (a *app) verdict(r reports.Report, j judgement) error {
	if err := a.publish(r, j); err != nil {
		return errors.Join(r.Err(), err)
	}
	return conclude(r.Verdict().Outcome(), r.Err())
}

// reportFilesIn finds the files of --report before the flags are parsed, since parsing
// may fail, and a command that fails must not leave an earlier report behind.
func reportFilesIn(root *cobra.Command, args []string) (files []review.ReportFile) {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Flags().Lookup("report") == nil || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return nil
	}
	for _, path := range flagValues(args, "report") {
		if file, err := review.ParseReportFile(path); err == nil {
			files = append(files, file)
		}
	}
	return files
}

func withdraw(files []review.ReportFile, why error) (err error) {
	for _, file := range files {
		err = errors.Join(err, file.Withdraw(why))
	}
	return err
}
