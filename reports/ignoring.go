package reports

import (
	"slices"
	"strings"
)

// ignoreRule is an ignore that applies to the corpus, and how many functions it has matched.
type ignoreRule struct {
	Ignore
	matched int
}

func ignoreRulesFor(corpus string, all []Ignore) []*ignoreRule {
	var rules []*ignoreRule
	for _, i := range all {
		if i.Corpus == "" || i.Corpus == corpus {
			rules = append(rules, &ignoreRule{Ignore: i})
		}
	}
	return rules
}

// ignoreRulesOf narrows the rules to one file, so that its path is matched once for all its functions.
func (c *Comparison) ignoreRulesOf(target, file string) []*ignoreRule {
	var rules []*ignoreRule
	for _, rule := range c.ignoreRules {
		if (Ignore{Target: rule.Target, File: rule.File}).matches("", target, file, "") {
			rules = append(rules, rule)
		}
	}
	return rules
}

// countIgnored reports whether one of a file's rules ignores a function.
func countIgnored(rules []*ignoreRule, p pair) (ignored bool) {
	for _, rule := range rules {
		if rule.Function == "" || MatchFunction(rule.Function, p.file(), p.name()) {
			rule.matched++
			ignored = true
		}
	}
	return ignored
}

// noteIgnored keeps an ignored function if it may have regressed.
func (c *Comparison) noteIgnored(p pair) {
	switch category := p.category(); {
	case category == newlyFailing:
		c.ignored.failures = append(c.ignored.failures, p)
	case category == compared && slices.ContainsFunc(exactMetrics, p.differs):
		c.ignored.functions = append(c.ignored.functions, p)
	}
}

// whyIgnored is the reason of the first rule that ignores a function.
func (c *Comparison) whyIgnored(p pair) string {
	for _, rule := range c.ignoreRules {
		if rule.matches(c.head.Corpus, p.target(), p.file(), p.name()) {
			return rule.Reason
		}
	}
	return ""
}

func (r *ignoreRule) describe() string {
	var parts []string
	for _, term := range [][2]string{{"function", r.Function}, {"file", r.File}, {"target", r.Target}} {
		if term[1] != "" {
			parts = append(parts, term[0]+" "+term[1])
		}
	}
	if len(parts) == 0 {
		return "everything"
	}
	return strings.Join(parts, ", ")
}
