package inspect

import (
	"context"

	"github.com/occubench/occubench/internal/corpus"
)

// Origin is a file on disk that a run of the corpus would have rows of.
type Origin struct {
	File     string // its path inside the corpus
	Path     string // that its rows get: its own, or the name of its Triton entry
	IsTriton bool
}

// Origins lists those of a corpus, for all targets. Of several paths to one file it has one.
func Origins(ctx context.Context, c *corpus.Corpus, jobs int) ([]Origin, error) {
	sources, err := readSources(ctx, c, nil, jobs)
	origins := make([]Origin, len(sources))
	for i, s := range sources {
		origins[i] = Origin{File: s.file.Path, Path: s.path, IsTriton: s.isTriton}
	}
	return origins, err
}
