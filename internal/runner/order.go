package runner

import "github.com/occubench/occubench/internal/corpus"

// Plan is a run that is yet to be made, by an engine that is yet to be given.
type Plan struct {
	Config
	Files *corpus.Corpus
}
