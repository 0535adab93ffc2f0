package runner

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/store"
)

// begin resumes an interrupted run if all its results still hold, and otherwise starts one.
func (r *runner) begin(ctx context.Context) error {
	key, err := r.resumeKey()
	if err != nil {
		return err
	}
	if key != nil && !r.config.NoResume {
		resumed, err := r.resume(ctx, key)
		if resumed || err != nil {
			return err
		}
	}
	r.recording, err = r.db.Begin(ctx, r.config.Run, r.plan, key)
	return err
}

// resumeKey covers all that the run is filed under and all that can change a result, but
// for the files' contents. The engine's key is in the plan. Without one there is no telling
// whether the engine is the same, and the result is nil.
func (r *runner) resumeKey() ([]byte, error) {
	if !r.config.knowsEngine() {
		return nil, nil
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode([]any{r.config.Run, r.plan, r.config.Launches}); err != nil {
		return nil, err
	}
	if r.plan.Options.Timings > 1 && !r.config.WorkersOnly {
		fmt.Fprintf(digest, "timed on %q\n", hostName())
	}
	for _, file := range r.files {
		fmt.Fprintf(digest, "%q\n", file.Path)
	}
	return digest.Sum(nil), nil
}

func hostName() string {
	name, _ := os.Hostname()
	return name
}

// resume takes over the interrupted run with this key, if each result that it has is of a file
// as that is now. Otherwise it ends that run as failed, so that it is not tried again.
func (r *runner) resume(ctx context.Context, key []byte) (resumed bool, err error) {
	r.recording, err = retried(ctx, r.db, func() (*store.Recording, error) { return r.db.Resume(ctx, r.config.Run, key) })
	if r.recording == nil {
		return false, err
	}
	defer func() {
		if !resumed {
			r.recording.Close()
		}
	}()
	stored, err := retried(ctx, r.db, func() (store.Tally, error) { return r.recording.Tally(ctx) })
	if err != nil {
		return false, err
	}
	valid, err := r.countStored(ctx)
	if err != nil {
		return false, err
	}
	// Workers may still be handing in results, so there can be more than were counted.
	if valid < stored.Pairs {
		r.progress.note("Files have changed since run %d was interrupted, so this is a new run", r.recording.ID())
		_, err := r.end(ctx, record.Aborted, "it was interrupted, and its files changed before it was resumed")
		return false, err
	}
	r.summary.Resumed = valid
	r.progress.note("Resuming run %d, which has %d of %d file-target pairs; --no-resume starts afresh", r.recording.ID(), valid, r.summary.Files)
	return true, nil
}

// countStored counts the run's results that are of the files as they are now.
func (r *runner) countStored(ctx context.Context) (count int, err error) {
	for chunk := range r.chunks(ctx) {
		missing, err := r.withoutStored(ctx, chunk)
		if err != nil {
			return 0, err
		}
		count += len(chunk) - len(missing)
	}
	return count, ctx.Err()
}
