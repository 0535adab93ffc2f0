// Package config reads bench.toml.
package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/internal/verdict"
)

// Name is the file that is looked for in the working folder.
const Name = "bench.toml"

// File is a checked bench.toml. Its paths lead from the working folder.
type File struct {
	Path string // empty if there is no file

	Targets                  []string
	Depth                    engine.Depth
	Jobs, Repeat             int // 0 for the default
	Timeout                  time.Duration
	Memory                   int64
	Remats, Timing, Listings bool
	TimingAsked              bool     // the file itself says timing = true
	Corpora                  []Corpus // ordered by name
	Engines                  []Engine // ordered by name
	DefaultEngine            string
	Series                   []string // that take their gates from this file, besides those of its engines
	MinCoverage              float64
	Rules                    verdict.Rules
	Limits                   []verdict.Limit
	Launches                 launch.Rules
	Check                    Check
	Nightly                  Nightly
}

// Default is what holds without a file.
func Default() *File {
	return &File{Depth: engine.Full, Timeout: 5 * time.Minute, Memory: 4 << 30, Remats: true, Timing: true, Listings: true, MinCoverage: verdict.DefaultMinCoverage}
}

// Corpus is a folder of inputs, and how to measure it.
type Corpus struct {
	Name, Path string
	Include    []string
	Targets    []string     // the file's, unless it has its own
	Depth      engine.Depth // likewise
	Retarget   bool
	RunLines   bool
}

// Engine is an engine, and where its revisions come from.
type Engine struct {
	Name     string // empty for one that is not in the file
	Command  string // as written; see [Engine.CommandIn]
	Dir      string // where its command lies, unless bench builds it
	Folder   string // that of bench.toml
	Series   string
	CacheKey string

	Repo    string // a checkout on this machine
	URL     string // what to fetch revisions from; it may hold a password
	Branch  string // empty for the repository's default
	Build   string // a shell script, run at the top of a work tree
	Release string // the revision that each night is also compared with
}

// Check says which invariants a pull request is held to.
type Check struct {
	Rules, Include []string
	Base           string // the engine whose violations are not new
}

// Nightly says where a night's findings go.
type Nightly struct {
	Reports    string // a folder; empty for the default
	WebhookEnv string // the environment variable that holds the webhook's URL
	Link       string // where bench serve can be reached, for links in messages
}

// Engine returns the engine of this name. Any other text is an engine's command, and none
// at all means the file's default engine.
func (f *File) Engine(text string) (Engine, error) {
	switch {
	case text != "":
	case f.DefaultEngine != "":
		text = f.DefaultEngine
	case len(f.Engines) == 1:
		return f.Engines[0], nil
	case len(f.Engines) == 0:
		return Engine{}, errors.New("no engine: give --engine, or an [engines.NAME] table in " + Name)
	default:
		return Engine{}, fmt.Errorf(`%s has several engines; give --engine, or set engine = "%s" at its top`, f.Path, f.Engines[0].Name)
	}
	if i := slices.IndexFunc(f.Engines, func(e Engine) bool { return e.Name == text }); i >= 0 {
		return f.Engines[i], nil
	}
	return Engine{Command: text}, nil
}

// CorpusNames lists the file's corpora.
func (f *File) CorpusNames() (names []string) {
	for _, c := range f.Corpora {
		names = append(names, c.Name)
	}
	return names
}

// HasCorpus reports whether the corpus of this name lies at path. Several may share one.
func (f *File) HasCorpus(name, path string) bool {
	return slices.ContainsFunc(f.Corpora, func(c Corpus) bool { return c.Name == name && samePath(c.Path, path) })
}

// CorporaAt returns the corpus with this name or path, or all of the file's for none.
func (f *File) CorporaAt(text string) ([]Corpus, error) {
	if text == "" {
		if len(f.Corpora) == 0 {
			return nil, errors.New("no corpus: name a folder, or add a [corpora.NAME] table to " + Name)
		}
		return f.Corpora, nil
	}
	i := slices.IndexFunc(f.Corpora, func(c Corpus) bool { return c.Name == text })
	if i < 0 {
		i = slices.IndexFunc(f.Corpora, func(c Corpus) bool { return samePath(c.Path, text) })
	}
	if i < 0 {
		return []Corpus{{Path: text, Targets: f.Targets, Depth: f.Depth}}, nil
	}
	return f.Corpora[i : i+1], nil
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

// SeriesNames lists the series whose gates and ignores the file claims: those that it lists, and those of its engines.
func (f *File) SeriesNames() []string {
	names := slices.Clone(f.Series)
	for _, e := range f.Engines {
		names = append(names, e.Series)
	}
	return names
}
