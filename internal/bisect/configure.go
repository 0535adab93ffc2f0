package bisect

import (
	"cmp"
	"errors"
	"slices"

	"github.com/occubench/occubench/internal/config"
)

// EngineChoice is what the user said about the engine. Any of it may be empty.
type EngineChoice struct {
	Name  string // in bench.toml, or a command inside a work tree
	Repo  string
	Build string
}

// Configure takes the engine, the corpus's path and the limits from bench.toml, for the Head that
// is set already. The user's choice wins, and without one the engine is that of the head's series.
func (c *Config) Configure(file *config.File, choice EngineChoice) error {
	if i := slices.IndexFunc(file.Corpora, func(corpus config.Corpus) bool { return corpus.Name == c.Head.Corpus }); i >= 0 {
		c.Head.CorpusPath = file.Corpora[i].Path
	}
	if i := slices.IndexFunc(file.Engines, func(e config.Engine) bool { return e.Series == c.Head.Series }); i >= 0 {
		choice.Name = cmp.Or(choice.Name, file.Engines[i].Name)
	}
	e, err := file.Engine(choice.Name)
	if err != nil {
		return err
	}
	switch {
	case choice.Repo != "":
		e.Name = cmp.Or(e.Name, e.Command)
		e.Repo, e.URL, e.Dir = choice.Repo, choice.Repo, choice.Repo
	case e.Name == "":
		return errors.New("say where the engine's revisions are: give --repo, or an engine of bench.toml")
	}
	e.Build = cmp.Or(choice.Build, e.Build)
	c.Engine, c.Launches = e, file.Launches.OfCorpus(c.Head.Corpus)
	c.Options.Timeout, c.Options.Memory = file.Timeout, file.Memory
	return nil
}
