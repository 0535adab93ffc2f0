package history

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/occubench/occubench/internal/config"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// format is raised whenever the same runs would be derived or stored differently.
const format = 6

// Settings is how a project wants its series judged.
//
// One database can serve several projects, so a line takes its rules only from a bench.toml that
// names its series, or that lies in the folder where the line was started. Any other leaves it alone.
type Settings struct {
	Rules       verdict.Rules
	MinCoverage float64
	Folder      string   // of the bench.toml; without one, the working folder
	File        string   // its base name, or empty if there is none
	Series      []string // those that the file names
}

// basis is all that a line's history depends on, besides its runs and acceptances.
type basis struct {
	Format      int
	Rules       verdict.Rules
	MinCoverage float64
	File        string // the base name of the settings that gave the rules
}

func (b basis) encode() string {
	encoded, _ := json.Marshal(b) // its numbers are finite
	return string(encoded)
}

// differsFrom disregards where the rules are from.
func (b basis) differsFrom(other basis) bool {
	b.File = other.File
	return b.encode() != other.encode()
}

func (b basis) options() verdict.Options {
	return verdict.Options{Rules: b.Rules, MinCoverage: b.MinCoverage}
}

// storedBasis has the format 0 and the default rules for a line that was never updated.
func storedBasis(h *store.History) (basis, error) {
	b := basis{MinCoverage: verdict.DefaultMinCoverage}
	if h.Rules == "" {
		return b, nil
	}
	err := json.Unmarshal([]byte(h.Rules), &b)
	return b, err
}

// ruling is what some settings mean for one line.
type ruling struct {
	basis   basis
	owner   string
	foreign bool // the settings have other rules, and no say
}

// rule decides under which rules a line is derived. Only a command that adds to a line can claim one that has no owner.
func (s Settings) rule(h *store.History, line record.Line, adding bool) (ruling, error) {
	stored, err := storedBasis(h)
	stored.Format = format
	r := ruling{basis: stored, owner: h.Owner}
	own := basis{format, s.Rules, s.MinCoverage, s.File}
	differs := own.differsFrom(stored)
	unclaimed := h.Owner == "" && (adding || h.Rules == "")
	if !unclaimed && h.Owner != s.Folder && !slices.Contains(s.Series, line.Series) {
		r.foreign = s.File != "" && differs
		return r, err
	}
	r.owner = cmp.Or(s.Folder, h.Owner)
	// Without settings a line keeps its rules, since they may be from a file that --config named. But
	// a bench.toml in this folder would have been found, so that has been deleted, and its rules go with it.
	isDeleted := h.Owner != "" && h.Owner == s.Folder && stored.File == config.Name
	// A reader may not be able to write, so to it the same rules from another file are no news.
	if (s.File != "" || isDeleted) && (adding || differs) {
		r.basis = own
	}
	return r, err
}
