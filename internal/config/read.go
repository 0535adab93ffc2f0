package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/check"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// read takes over what the document sets.
func (f *File) read(doc document, p *problems) {
	f.Targets = readTargets(p, key{"targets"}, doc.Targets)
	f.Remats, f.Timing, f.Listings = doc.Remats, doc.Timing, doc.Listings
	f.TimingAsked = doc.Timing && p.lines[key{"timing"}.String()] > 0
	set(p, key{"depth"}, doc.Depth, &f.Depth, ParseDepth)
	set(p, key{"jobs"}, doc.Jobs, &f.Jobs, ParsePositive)
	set(p, key{"repeat"}, doc.Repeat, &f.Repeat, ParsePositive)
	set(p, key{"timeout"}, doc.Timeout, &f.Timeout, ParseTimeout)
	set(p, key{"memory"}, doc.Memory, &f.Memory, ParseMemory)
	if f.Repeat > 0 && !f.Timing {
		p.at(key{"repeat"}, "there is nothing to repeat with timing = false")
	}
	for _, name := range slices.Sorted(maps.Keys(doc.Corpora)) {
		f.Corpora = append(f.Corpora, f.readCorpus(p, name, doc.Corpora[name]))
	}
	engines := slices.Sorted(maps.Keys(doc.Engines))
	for _, name := range engines {
		f.Engines = append(f.Engines, f.readEngine(p, name, doc.Engines[name]))
	}
	f.DefaultEngine, f.Series = doc.Engine, doc.Series
	if doc.Engine != "" && len(engines) > 0 && !slices.Contains(engines, doc.Engine) {
		p.at(key{"engine"}, "there is no [engines.%s]%s", doc.Engine, advice(doc.Engine, engines))
	}

	set(p, key{"gates", "min_coverage"}, doc.Gates.MinCoverage, &f.MinCoverage, ParseCoverage)
	f.Rules.FunctionGates = readGates(p, "function", doc.Gates.Function)
	f.Rules.ShiftGates = readGates(p, "shift", doc.Gates.Shift)
	for i, table := range doc.Ignore {
		f.Rules.Ignore = append(f.Rules.Ignore, readIgnore(p, key{"ignore", strconv.Itoa(i)}, table))
	}
	set(p, key{"vary"}, doc.Vary, &f.Rules.Vary, record.ParseVary)
	for i, table := range doc.Limit {
		f.Limits = append(f.Limits, readLimit(p, key{"limit", strconv.Itoa(i)}, table))
	}

	for i, table := range doc.Launch {
		f.Launches = append(f.Launches, readLaunch(p, key{"launch", strconv.Itoa(i)}, table))
	}

	f.Check = Check{doc.Check.Rules, checkGlobs(p, key{"check", "include"}, doc.Check.Include...), doc.Check.Base}
	if rules := strings.Join(f.Check.Rules, ","); rules != "all" && rules != "none" && rules != "" {
		if _, err := check.SelectRules(strings.Split(rules, ",")); err != nil {
			p.at(key{"check", "rules"}, "%v", err)
		}
	}
	f.Nightly = Nightly{Reports: f.locate(doc.Nightly.Reports), WebhookEnv: doc.Nightly.WebhookEnv, Link: doc.Nightly.Link}
	if name := f.Nightly.WebhookEnv; name != "" && !variableName.MatchString(name) {
		p.at(key{"nightly", "webhook_env"}, "give the name of an environment variable that holds the URL, which is a secret")
	}
}

func set[T any](p *problems, k key, written *scalar, value *T, parse func(string) (T, error)) {
	if written == nil {
		return
	}
	var err error
	if *value, err = parse(written.text); err != nil {
		p.at(k, "%v", err)
	}
}

// locate makes a path that leads from the file lead from the working folder.
func (f *File) locate(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

func readTargets(p *problems, k key, written []string) []string {
	if len(written) == 0 {
		return nil
	}
	names, err := AppendTargets(nil, strings.Join(written, ","))
	if err != nil {
		p.at(k, "%v", err)
	}
	return names
}

func checkGlobs(p *problems, k key, globs ...string) []string {
	for _, glob := range globs {
		if err := inputfile.CheckGlob(glob); glob != "" && err != nil {
			p.at(k, "%v", err)
		}
	}
	return globs
}

func (f *File) readCorpus(p *problems, name string, table corpusTable) Corpus {
	k := key{"corpora", name}
	c := Corpus{
		Name: name, Path: f.locate(cmp.Or(table.Path, name)), Include: checkGlobs(p, k.with("include"), table.Include...),
		Targets: readTargets(p, k.with("targets"), table.Targets), Depth: f.Depth, Retarget: table.Retarget, RunLines: table.RunLines,
	}
	if name == "" {
		p.at(k, "a corpus needs a name")
	}
	if c.Targets == nil {
		c.Targets = f.Targets
	}
	set(p, k.with("depth"), table.Depth, &c.Depth, ParseDepth)
	return c
}

func (f *File) readEngine(p *problems, name string, table engineTable) Engine {
	k := key{"engines", name}
	e := Engine{
		Name: name, Command: table.Command, Series: cmp.Or(table.Series, name), CacheKey: table.CacheKey,
		Repo: f.locate(table.Repo), URL: table.URL, Branch: table.Branch, Build: table.Build, Release: table.Release,
	}
	if IsRemote(table.Repo) {
		e.Repo, e.URL = "", cmp.Or(table.URL, table.Repo)
	} else if !IsRemote(e.URL) {
		e.URL = f.locate(e.URL)
	}
	e.Folder = filepath.Dir(f.Path)
	e.Dir = cmp.Or(e.Repo, e.Folder)
	if words, err := shellquote.Split(e.Command); err != nil {
		p.at(k.with("command"), "%v", err)
	} else if len(words) == 0 || name == "" {
		p.at(k, `an engine needs a name and a command, such as command = "llc-22"`)
	}
	return e
}

// IsRemote reports whether git takes a location for another machine: a colon before any slash makes a URL or host:path.
func IsRemote(location string) bool {
	before, _, found := strings.Cut(location, ":")
	return found && !strings.Contains(before, "/")
}

func metricNamed(name string) (engine.Metric, bool) { return engine.MetricNamed(strings.ToLower(name)) }

func readGates(p *problems, table string, written map[string]scalar) map[engine.Metric]verdict.Threshold {
	if len(written) == 0 {
		return nil
	}
	var judged []string
	for _, m := range slices.Concat(engine.ExactMetrics(), engine.NoisyMetrics()) {
		if m.Info().Direction != engine.Neutral {
			judged = append(judged, m.String())
		}
	}
	gates := map[engine.Metric]verdict.Threshold{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		k := key{"gates", table, name}
		m, known := metricNamed(name)
		threshold, err := parseThreshold(written[name].text)
		_, repeated := gates[m]
		switch info := m.Info(); {
		case !known:
			p.at(k, "unknown metric%s", advice(name, judged))
		case repeated:
			p.at(k, "%s has a threshold already", m)
		case err != nil:
			p.at(k, "%v", err)
		case threshold.Off:
		case info.Direction == engine.Neutral:
			p.at(k, "%s has no better or worse, so it cannot be a gate", m)
		case table == "function" && info.Noisy:
			p.at(k, "%s is noisy and taken per file; put it under [gates.shift]", m)
		case table == "shift" && info.Relative && !threshold.Relative && threshold.Amount != 0:
			p.at(k, `a shift of %s is a ratio; give a percentage such as "0.5%%"`, m)
		case table == "shift" && !info.Relative && threshold.Relative:
			p.at(k, "%s is often zero, so its shift is a difference per function; give a number such as 0.5", m)
		}
		if known {
			gates[m] = threshold
		}
	}
	return gates
}

func readIgnore(p *problems, k key, table ignoreTable) verdict.Ignore {
	ignore := verdict.Ignore{Corpus: table.Corpus, File: table.File, Function: table.Function, Reason: table.Reason}
	checkGlobs(p, k.with("file"), table.File)
	if table.File == "" && table.Function == "" {
		p.at(k, "say what to ignore, with function or file")
	}
	if table.Target != "" {
		target, err := engine.TargetNamed(table.Target)
		if err != nil {
			p.at(k.with("target"), "%v", err)
			return ignore
		}
		ignore.Target = target.ID()
	}
	return ignore
}
