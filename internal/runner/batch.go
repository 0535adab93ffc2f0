package runner

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/store"
)

// Work is estimated in bytes of input.
const (
	// startWeight stands for the cost of starting the engine on any file at all.
	startWeight = 16 << 10
	// batchWeight is enough work for llc to hide the few milliseconds that a job costs.
	batchWeight = 512 << 10
	// A faster engine gets batches that take it about batchSeconds, up to maxBatchWeight.
	batchSeconds   = 0.25
	maxBatchWeight = 4 << 20
	// tailShares is how many batches per slot the last work is kept in, at
	// least. Batches therefore shrink towards the end, and workers finish together.
	tailShares = 4
)

// task is a file and a target, with an estimate of the work.
type task struct {
	store.Task
	weight int64
}

// load is an amount of work.
type load struct {
	files  int
	weight int64
}

func (l load) plus(other load) load { return load{l.files + other.files, l.weight + other.weight} }

func loadOf(tasks []task) (total load) {
	for _, t := range tasks {
		total = total.plus(load{1, t.weight})
	}
	return total
}

// makeBatches sorts the tasks, longest first, and groups them in that order, for this
// many slots that together do rate weight a second. Long tasks go first so that none is
// left to run alone at the end. Short ones are grouped since each job has a fixed cost.
func makeBatches(tasks []task, slots int, rate float64, last bool) (batches [][]task) {
	slices.SortStableFunc(tasks, func(a, b task) int { return cmp.Compare(b.weight, a.weight) })
	limit := min(max(batchWeight, int64(rate*batchSeconds)/int64(slots)), maxBatchWeight)
	for remaining := loadOf(tasks).weight; len(tasks) > 0; {
		if last {
			limit = min(limit, remaining/tailShares/int64(slots))
		}
		n, weight := 1, tasks[0].weight
		for ; n < len(tasks) && weight+tasks[n].weight <= limit; n++ {
			weight += tasks[n].weight
		}
		batches = append(batches, tasks[:n])
		tasks = tasks[n:]
		remaining -= weight
	}
	return batches
}
