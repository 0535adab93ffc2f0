package runner

import (
	"context"
	"iter"
	"sync"

	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/launch"
	"github.com/occubench/occubench/store"
)

// The corpus passes through memory in chunks of about this size.
const (
	chunkBytes = 8 << 20
	chunkFiles = 1000
	maxReaders = 4
)

// loaded is a file that has been read, or has failed to be.
type loaded struct {
	corpus.File
	content []byte // as it is stored
	hash    string
	err     error
}

// entry is a loaded file for one target.
type entry struct {
	store.Task
	file *loaded
}

// chunks yields the corpus until ctx ends.
func (r *runner) chunks(ctx context.Context) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for files := r.files; len(files) > 0; {
			chunk := readChunk(ctx, files, min(r.config.Jobs, maxReaders))
			files = files[len(chunk):]
			var entries []entry
			for i, file := range chunk {
				launches := r.config.Launches.For(file.Path)
				for _, target := range file.TargetsAmong(r.config.Run.Targets) {
					task := store.Task{Target: target, Path: []byte(file.Path), Format: file.Format, InputHash: file.hash, Launches: launches}
					entries = append(entries, entry{task, &chunk[i]})
				}
			}
			if ctx.Err() != nil || !yield(entries) {
				return
			}
		}
	}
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
				chunk[i] = loadFile(files[i])
			}
		})
	}
	group.Wait()
	return chunk[:taken]
}

func loadFile(file corpus.File) loaded {
	input, err := file.Read()
	if err != nil {
		return loaded{File: file, err: err}
	}
	return loaded{File: file, content: launch.Pack(input), hash: launch.Hash(input)}
}
