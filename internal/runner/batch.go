package runner

import (
	"cmp"
	"slices"
	"time"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/store"
)

// Work is estimated in bytes of input.
const (
	// startWeight stands for the cost of starting the engine on any file at all.
	startWeight = 16 << 10
	// batchWeight is enough work to hide the few milliseconds that a job costs.
	batchWeight = 512 << 10
	// tailShares is how many batches per worker the remaining work is kept in, at
	// least. Batches therefore shrink towards the end, and workers finish together.
	tailShares = 4
)

// task is one file to measure for one target.
type task struct {
	Target    string        `json:"target"`
	Path      []byte        `json:"path"` // JSON would mangle a string that is not UTF-8
	Format    engine.Format `json:"format"`
	InputHash string        `json:"input_hash"`
	CacheKey  []byte        `json:"cache_key,omitempty"`
	Weight    int64         `json:"weight"`
}

func newTask(pair store.Pair, format engine.Format, size int) task {
	return task{
		Target: pair.Target, Path: []byte(pair.Path), Format: format,
		InputHash: pair.InputHash, CacheKey: pair.CacheKey, Weight: startWeight + int64(size),
	}
}

func (t task) pair() store.Pair {
	return store.Pair{Target: t.Target, Path: string(t.Path), InputHash: t.InputHash, CacheKey: t.CacheKey}
}

// batch is a job on the queue. It names its engine by fingerprint, so nothing in
// the database can make a worker run a command.
type batch struct {
	Run         int64         `json:"run"`
	Number      int           `json:"number"`
	Fingerprint string        `json:"fingerprint"`
	Depth       engine.Depth  `json:"depth"`
	Retarget    bool          `json:"retarget"`
	Remats      bool          `json:"remats"`
	Listings    bool          `json:"listings"`
	Timings     int           `json:"timings"`
	Timeout     time.Duration `json:"timeout_ns"`
	Memory      int64         `json:"memory_bytes"`
	Tasks       []task        `json:"tasks"`
}

// Kind implements river.JobArgs.
func (batch) Kind() string { return "measure" }

func (b batch) options() engine.Options {
	return engine.Options{
		Depth: b.Depth, Retarget: b.Retarget, Remats: b.Remats, Listings: b.Listings, Timings: b.Timings, Timeout: b.Timeout, Memory: b.Memory,
	}
}

// makeBatches sorts the tasks, longest first, and groups them in that order.
func makeBatches(run int64, c Config, tasks []task) []batch {
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.Weight, a.Weight) })
	var batches []batch
	for remaining := totalWeight(tasks); len(tasks) > 0; {
		limit := min(batchWeight, remaining/tailShares/int64(c.Jobs))
		n, weight := 1, tasks[0].Weight
		for ; n < len(tasks) && weight+tasks[n].Weight <= limit; n++ {
			weight += tasks[n].Weight
		}
		o := c.Options
		batches = append(batches, batch{
			Run: run, Number: len(batches), Fingerprint: c.Run.Engine.Fingerprint, Tasks: tasks[:n],
			Depth: o.Depth, Retarget: o.Retarget, Remats: o.Remats, Listings: o.Listings, Timings: o.Timings, Timeout: o.Timeout, Memory: o.Memory,
		})
		tasks, remaining = tasks[n:], remaining-weight
	}
	return batches
}

func totalWeight(tasks []task) (total int64) {
	for _, t := range tasks {
		total += t.Weight
	}
	return total
}
