package runner

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/store"
)

// The corpus passes through memory in chunks of about this size.
const (
	chunkBytes = 32 << 20
	chunkFiles = 1000
	maxReaders = 4
)

// plan is what is left to do once the cache has been asked.
type plan struct {
	tasks  []task
	cached int
}

// loaded is a file that has been read, or has failed to be.
type loaded struct {
	corpus.File
	content []byte
	hash    string
	err     error
}

// plan stores all that needs no engine, and the inputs of the rest. Each file is
// read once, so what is measured is what was hashed, even if the file changes.
func (r *runner) plan(ctx context.Context, files []corpus.File) (plan, error) {
	var p plan
	keys, err := newCacheKeys(r.config)
	if err != nil {
		return p, err
	}
	for len(files) > 0 {
		chunk := readChunk(ctx, files, min(r.config.Jobs, maxReaders))
		if err := ctx.Err(); err != nil {
			return p, err
		}
		if err := r.planChunk(ctx, &p, keys, chunk); err != nil {
			return p, err
		}
		files = files[len(chunk):]
	}
	return p, nil
}

// readChunk loads files from the start of the list until the chunk is full.
func readChunk(ctx context.Context, files []corpus.File, readers int) []loaded {
	chunk := make([]loaded, min(len(files), chunkFiles))
	var (
		mutex       sync.Mutex
		taken, size int
	)
	take := func(lastSize int) (index int, ok bool) {
		mutex.Lock()
		defer mutex.Unlock()
		size += lastSize
		if taken == len(chunk) || size >= chunkBytes || ctx.Err() != nil {
			return 0, false
		}
		taken++
		return taken - 1, true
	}
	var group sync.WaitGroup
	for range readers {
		group.Go(func() {
			for i, ok := take(0); ok; i, ok = take(len(chunk[i].content)) {
				chunk[i] = load(files[i])
			}
		})
	}
	group.Wait()
	return chunk[:taken]
}

func load(file corpus.File) loaded {
	input, err := file.Read()
	if err != nil {
		return loaded{File: file, err: err}
	}
	sum := sha256.Sum256(input.Content)
	return loaded{File: file, content: input.Content, hash: hex.EncodeToString(sum[:])}
}

func (r *runner) planChunk(ctx context.Context, p *plan, keys cacheKeys, chunk []loaded) error {
	var (
		unreadable []store.Measured
		pairs      []store.Pair
		sources    []*loaded // of each pair
	)
	for i, file := range chunk {
		for _, target := range r.config.Run.Targets {
			pair := store.Pair{Target: target, Path: file.Path, InputHash: file.hash}
			if file.err != nil {
				unreadable = append(unreadable, store.Measured{Pair: pair, Result: engine.FileResult(engine.Failed, file.err.Error())})
				continue
			}
			pair.CacheKey = keys.key(target, file.Format, file.hash)
			pairs, sources = append(pairs, pair), append(sources, &chunk[i])
		}
	}
	if err := r.store.Save(ctx, r.recording.ID(), unreadable); err != nil {
		return err
	}
	hit, err := r.store.Reuse(ctx, r.recording.ID(), pairs)
	if err != nil {
		return err
	}
	needed := map[string][]byte{}
	for i, file := range sources {
		if hit[i] {
			p.cached++
			continue
		}
		needed[file.hash] = file.content
		p.tasks = append(p.tasks, newTask(pairs[i], file.Format, len(file.content)))
	}
	return r.store.PutInputs(ctx, needed)
}
