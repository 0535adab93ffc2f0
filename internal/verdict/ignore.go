package verdict

import (
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/mangling"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/targets"
)

// Ignore keeps functions out of the verdict. An empty field matches all.
type Ignore struct {
	Corpus, Target string
	File           string // a glob, as for [inputfile.Match]
	Function       string // a glob, as for [MatchFunction]
	Reason         string
}

// Ignores reports whether a function of a corpus is kept out of the verdict.
func (r Rules) Ignores(corpus string, f record.FunctionKey) bool {
	return slices.ContainsFunc(r.Ignore, func(i Ignore) bool { return i.matchesCorpus(corpus) && i.matches(f) })
}

func (i Ignore) matchesCorpus(corpus string) bool { return i.Corpus == "" || i.Corpus == corpus }

func (i Ignore) matchesFile(target, file string) bool {
	return (i.Target == "" || targets.Selects(i.Target, target)) && (i.File == "" || inputfile.Match(i.File, file))
}

func (i Ignore) matchesFunction(file, name string) bool {
	return i.Function == "" || MatchFunction(i.Function, file, name)
}

func (i Ignore) matches(f record.FunctionKey) bool {
	return i.matchesFile(f.Target, f.File) && i.matchesFunction(f.File, f.Name)
}

// MatchFunction reports whether a pattern selects a function. The pattern is a name or a
// glob of names, optionally after a glob of files and a colon: "blur*", "hashcat/**:m0*".
func MatchFunction(pattern, file, function string) bool {
	if mangling.Matches(pattern, function) {
		return true
	}
	if name, ok := strings.CutPrefix(pattern, file+":"); ok && mangling.Matches(name, function) {
		return true
	}
	files, name, qualified := strings.Cut(pattern, ":")
	return qualified && inputfile.Match(files, file) && mangling.Matches(name, function)
}

// IgnoreRule is an ignore that applies to the corpus, and how many functions it has matched.
type IgnoreRule struct {
	Ignore
	Matched int
}

func ignoreRulesFor(corpus string, all []Ignore) (rules []*IgnoreRule) {
	for _, i := range all {
		if i.matchesCorpus(corpus) {
			rules = append(rules, &IgnoreRule{Ignore: i})
		}
	}
	return rules
}

// ignoresOf narrows the rules to one file, so that its path is matched once for all its functions.
func (c *Comparison) ignoresOf(target, file string) (rules []*IgnoreRule) {
	for _, rule := range c.Ignores {
		if rule.matchesFile(target, file) {
			rules = append(rules, rule)
		}
	}
	return rules
}

// countIgnored reports whether one of a file's rules ignores a function.
func countIgnored(rules []*IgnoreRule, p Pair) (ignored bool) {
	for _, rule := range rules {
		if rule.matchesFunction(p.File(), p.Name()) {
			rule.Matched++
			ignored = true
		}
	}
	return ignored
}

// addIgnored keeps an ignored function if it may have regressed.
func (c *Comparison) addIgnored(p Pair, category Category) {
	switch {
	case category == NewlyFailing:
		c.Ignored.Failures = append(c.Ignored.Failures, p)
	case category == Compared && slices.ContainsFunc(exactMetrics, p.Differs):
		c.Ignored.Functions = append(c.Ignored.Functions, p)
	}
}

// whyIgnored is the reason of the first rule that ignores a function.
func (c *Comparison) whyIgnored(p Pair) string {
	for _, rule := range c.Ignores {
		if rule.matches(p.Key()) {
			return rule.Reason
		}
	}
	return ""
}
