package launch

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/inputfile"
	"github.com/occubench/occubench/internal/record"
)

// Rule is a [[launch]] of bench.toml.
type Rule struct {
	engine.Launch
	Corpus string // a name; empty for all
	File   string // a glob, as for [inputfile.Match]; empty for all. If the launch is exact, a path.
}

// String names the rule by what it selects.
func (r Rule) String() string {
	var keys []string
	for _, key := range [][2]string{{"function", r.Function}, {"file", r.File}} {
		if key[1] != "" {
			keys = append(keys, fmt.Sprintf("%s = %q", key[0], key[1]))
		}
	}
	return "[[launch]] with " + strings.Join(keys, " and ")
}

func (r Rule) selectsFile(file string) bool {
	return r.File == "" || r.File == file || !r.Exact && inputfile.Match(r.File, file)
}

// Rules is a list of which each overrides those before it, and all override a launch file.
type Rules []Rule

// OfCorpus returns the rules that apply to a corpus.
func (rules Rules) OfCorpus(name string) (kept Rules) {
	for _, r := range rules {
		if r.Corpus == "" || r.Corpus == name {
			kept = append(kept, r)
		}
	}
	return kept
}

// Digest changes whenever a rule, or their order, does.
func (rules Rules) Digest() string { return inputfile.Hash(fmt.Appendf(nil, "%#v", []Rule(rules))) }

// For returns the launches for a file, by its path inside the corpus.
func (rules Rules) For(file string) (launches []engine.Launch) {
	for _, r := range rules {
		if r.selectsFile(file) {
			launches = append(launches, r.Launch)
		}
	}
	return launches
}

// Unused returns the rules that select no kernel among some results. Where a function or
// its file was not measured, a rule that may have selected it counts as used.
func (rules Rules) Unused(rows []record.Row) (unused Rules) {
	for _, r := range rules {
		if !r.isUsed(rows) {
			unused = append(unused, r)
		}
	}
	return unused
}

func (r Rule) isUsed(rows []record.Row) bool {
	for i := range rows {
		row := &rows[i]
		_, launched := row.Values.Get(engine.OccupancyIsCeiling) // which every entry point has
		selected := r.Selects(row.Name) && (launched || row.Status != engine.OK)
		if (selected || row.Name == "" && r.File != "") && r.selectsFile(row.File) {
			return true
		}
	}
	return false
}

// Repeating returns the rules under which a function is launched as it was in a result.
func Repeating(row record.Row) Rules {
	lds, statesLDS := row.Values.Get(engine.DynamicLDSBytes)
	workgroup, _ := row.Values.Get(engine.Workgroup)
	if !statesLDS && workgroup == 0 {
		return nil
	}
	return Rules{{File: row.File, Launch: engine.Launch{Function: row.Name, Exact: true, Workgroup: int(workgroup), LDS: int(lds), StatesLDS: statesLDS}}}
}
