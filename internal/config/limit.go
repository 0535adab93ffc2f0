package config

import (
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
)

func readLimit(p *problems, k key, table limitTable) verdict.Limit {
	limit := verdict.Limit{Corpus: table.Corpus, File: table.File, Function: table.Function, Reason: table.Reason}
	checkGlobs(p, k.with("file"), table.File)
	checkGlobs(p, k.with("function"), table.Function)
	if table.Target != "" {
		set(p, k.with("target"), &scalar{table.Target}, &limit.Target, parseTargetGlob)
	}
	set(p, k.with("min"), table.Min, &limit.Min, parseLimit)
	set(p, k.with("max"), table.Max, &limit.Max, parseLimit)

	var exact []string
	for _, m := range engine.ExactMetrics() {
		exact = append(exact, m.String())
	}
	m, known := metricNamed(table.Metric)
	limit.Metric = m
	switch {
	case table.Metric == "":
		p.at(k, `say what it limits, such as metric = "vgpr_spills"`)
	case !known:
		p.at(k.with("metric"), "unknown metric%s", advice(table.Metric, exact))
	case m.Info().Noisy:
		p.at(k.with("metric"), "%s is noisy and taken per file, so no function can be held to it", m)
	}
	switch {
	case table.Min == nil && table.Max == nil:
		p.at(k, "give the limit, with min or max")
	case limit.Min != nil && limit.Max != nil && *limit.Min > *limit.Max:
		p.at(k.with("min"), "it is above max, so no function could keep the limit")
	case table.Max == nil && limit.Min != nil && *limit.Min == 0:
		p.at(k.with("min"), "no figure is below 0, so this limits nothing; did you mean max = 0?")
	}
	return limit
}

func parseLimit(text string) (*int64, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	if err != nil || n < 0 {
		return nil, errors.New("give a whole number, 0 or more")
	}
	return &n, nil
}

// parseTargetGlob checks a plain name as any other target is checked, so that a slip does not turn a limit off.
func parseTargetGlob(text string) (string, error) {
	glob := strings.ToLower(strings.TrimSpace(text))
	if _, err := path.Match(glob, ""); err != nil {
		return "", errors.New("it is not a valid glob")
	}
	if strings.ContainsAny(glob, "*?[") {
		return glob, nil
	}
	_, err := engine.TargetNamed(glob)
	return glob, err
}
