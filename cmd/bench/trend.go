package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

const svgFormat reports.Format = "svg"

func init() { register(historyGroup, (*app).trendCommand) }

func (a *app) trendCommand() *cobra.Command {
	var q history.TrendQuery
	var targets []string
	cmd := &cobra.Command{
		Use:   "trend [--series S] [--target T,...]",
		Short: "Show how a metric moved along a series, and each step that it took",
		Long: `Show how a metric moved along a series: its mean over a corpus or over some functions, or one
function's own values. Only functions that two runs share move a mean, so a file that joins, leaves
or fails does not. The series, corpus and depth can each be left out if there is only one.
Without --target, it shows every target. --since goes by UTC.

A run that came wholly from the cache has no compile time or memory. For chosen functions, those two
metrics read every run that is shown, so give --last in a long history.`,
		Example: `  bench trend --series llvm --target gfx90a
  bench trend --target gfx90a,gfx942 --since 2025-03-01
  bench trend --metric vgpr_spills --function 'sgemm*' --last 30
  bench trend --metric compile_ms --format svg > compile.svg`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var trends []*series.Trend
			err := a.withStore(cmd.Context(), func(db *store.Store) (err error) {
				q.Line, err = history.ChooseLine(cmd.Context(), db, q.Line)
				if err == nil {
					trends, err = history.Trends(cmd.Context(), db, q, targets)
				}
				return err
			})
			if err != nil {
				return err
			}
			return a.writeTrends(trends)
		},
	}
	addLineFlags(cmd, &q.Line, &targets)
	addFlag(cmd, &q.Metric, "metric", engine.Occupancy.String(), "the `METRIC`, such as vgprs or compile_ms", parseTrendMetric)
	cmd.Flags().StringVar(&q.Function, "function", "", "only functions that match `GLOB`, optionally after a file and a colon")
	addIncludeFlag(cmd, &q.Include)
	addFlag(cmd, &q.Last, "last", "", "only the last `N` runs", config.ParsePositive)
	addFlag(cmd, &q.Since, "since", "", "only the runs of this `DATE` or later, such as 2025-03-31", parseDate)
	addFlag(cmd, &a.format, "format", string(reports.Table), "`FORMAT`: table, csv, json, markdown or svg", parseTrendFormat)
	return cmd
}

func (a *app) writeTrends(trends []*series.Trend) error {
	first := trends[0]
	if first.Stale {
		a.note("warning: %v", errStaleHistory)
	}
	// That a run is broken is an answer too, even if no run has a value.
	hasNews := func(t *series.Trend) bool {
		return t.HasValues() || slices.ContainsFunc(t.Points, func(p series.TrendPoint) bool { return p.Status == series.BrokenPoint })
	}
	if !slices.ContainsFunc(trends, hasNews) {
		return fmt.Errorf("none of these runs has a value for %s; %s", first.Metric, whyNoValues(first.Metric, first.Target))
	}
	if a.format == svgFormat {
		_, err := io.WriteString(a.stdout, strings.TrimSpace(reports.TrendChart(trends...).SVG(900, 320))+"\n")
		return err
	}
	return reports.WriteTrends(a.stdout, a.format, trends...)
}

var errStaleHistory = errors.New("the history is out of date, and this connection may not write it; run bench db migrate once with a role that may")

func whyNoValues(m engine.Metric, target string) string {
	if m.Info().Noisy {
		return "results from the cache are not timed, so measure with --repeat or --no-cache"
	}
	if m == engine.Occupancy && !verdict.HasModel(target) {
		return fmt.Sprintf("bench has no model of %s, so try --metric %s, the engine's own figure", target, engine.ReportedOccupancy)
	}
	return "bench show says what a run has"
}

// addLineFlags declares the flags that choose a part of history.
func addLineFlags(cmd *cobra.Command, line *record.Line, targets *[]string) {
	cmd.Flags().StringVar(&line.Series, "series", "", "the `SERIES`")
	cmd.Flags().StringVar(&line.Corpus, "corpus", "", "the corpus's `NAME`")
	addFlag(cmd, &line.Depth, "depth", "", "the `DEPTH`: full or sched", config.ParseDepth)
	addTargetsFlag(cmd, targets, "only these `TARGETS`, such as gfx90a,gfx942:xnack-")
}

func parseTrendMetric(name string) (engine.Metric, error) {
	if m, ok := engine.MetricNamed(strings.ToLower(name)); ok {
		return m, nil
	}
	var names []string
	for _, m := range slices.Concat(engine.ExactMetrics(), engine.NoisyMetrics()) {
		names = append(names, m.String())
	}
	return 0, fmt.Errorf("the metrics are %s", strings.Join(names, ", "))
}

func parseTrendFormat(name string) (reports.Format, error) {
	if strings.EqualFold(name, string(svgFormat)) {
		return svgFormat, nil
	}
	format, err := reports.ParseFormat(name)
	if err != nil {
		return "", errors.New("use table, csv, json, markdown or svg")
	}
	return format, nil
}
