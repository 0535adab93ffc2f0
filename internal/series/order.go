package series

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/occubench/occubench/internal/record"
)

// The last run of a line speaks for the present, so a run in the wrong place can end a regression that
// still stands. Runs are put in order in three steps.
//
//  1. By date. No run can be of a revision from its own future, so a later date counts as its start.
//  2. The runs of one revision join the earliest of them. To measure an old revision again is no step back.
//  3. A commit moves ahead of its descendants, whatever the dates say.
//
// Commit counts alone would not do for the last step: after a squash, the newest commit has the lowest.
// The weakness is a run without a commit whose date is mistyped into the past. It looks like a backfill.

// revision is the runs of one revision, by date.
type revision []record.Run

// Order puts a line's runs in order. It needs the ancestries that [NeedAncestry] names.
// A revision that did not build is kept once, and only if it never did.
func Order(runs []record.Run, ancestries map[int64]record.Ancestry) []record.Run {
	revisions := byRevision(runs)
	g := newGraph(revisions, ancestries)
	var order []int
	for next := range revisions {
		at := slices.IndexFunc(order, func(placed int) bool { return g.descends(placed, next) })
		if at < 0 {
			at = len(order)
		}
		order = slices.Insert(order, at, next)
	}

	var ordered []record.Run
	for _, i := range g.placeDropped(order) {
		built := slices.DeleteFunc(slices.Clone(revisions[i]), func(r record.Run) bool { return r.State != record.Finished })
		if len(built) == 0 {
			built = revisions[i][:1]
		}
		ordered = append(ordered, built...)
	}
	return ordered
}

// NeedAncestry lists the runs that may descend from a revision with a later date. Few do.
func NeedAncestry(runs []record.Run) (ids []int64) {
	revisions := byRevision(runs)
	lowestLater := math.MaxInt // commit count; a hash without one may be anywhere
	for _, r := range slices.Backward(revisions) {
		run := r.source()
		if run.Source.Commit != "" && lowestLater < max(run.Source.Count, 1) {
			ids = append(ids, run.ID)
		}
		if run.Source.Count > 0 || run.Source.Commit == "" && hashOf(run) != "" {
			lowestLater = min(lowestLater, run.Source.Count)
		}
	}
	return ids
}

// timeOf is a run's date, as far as it can be believed.
func timeOf(r record.Run) time.Time {
	const day = 24 * time.Hour
	// A bare date says nothing of the hour, so today's must not put a run before this morning's.
	isToday := r.Date.Equal(r.Started.Truncate(day))
	if !r.Started.IsZero() && (r.Date.After(r.Started) || isToday) {
		return r.Started
	}
	return r.Date
}

func byTime(a, b record.Run) int {
	return cmp.Or(timeOf(a).Compare(timeOf(b)), cmp.Compare(a.ID, b.ID))
}

// SameRevision reports whether two runs are known to be of one revision. Where one of them has
// no commit, its revision may be the other's, or the start of the other's hash.
func SameRevision(a, b record.Run) bool {
	if a.Source.Commit != "" && b.Source.Commit != "" {
		return a.Source.Commit == b.Source.Commit
	}
	return a.Revision != "" && a.Revision == b.Revision || sameHash(hashOf(a), hashOf(b))
}

// byRevision takes the first two steps. It leaves out side branches that a nightly has found to be off its own.
func byRevision(runs []record.Run) (revisions []revision) {
	candidates := map[string][]int{} // by label, and by the start of the hash
	for _, run := range slices.SortedFunc(slices.Values(runs), byTime) {
		if run.Stranded && (run.Source.Branched() || run.ReplacedBy == "") {
			continue
		}
		hash := hashOf(run)
		keys := []string{run.Revision, hash[:min(len(hash), shortestHash)]}
		known := slices.Concat(candidates[keys[0]], candidates[keys[1]])
		at := len(revisions)
		if i := slices.IndexFunc(known, func(i int) bool { return SameRevision(revisions[i].source(), run) }); i >= 0 {
			at = known[i]
		} else {
			revisions = append(revisions, nil)
		}
		revisions[at] = append(revisions[at], run)
		for _, key := range keys {
			if key != "" {
				candidates[key] = append(candidates[key], at)
			}
		}
	}
	return revisions
}

// source returns the run that knows most about the revision's commit.
func (r revision) source() record.Run {
	best := 0
	for i := range r {
		if r[i].Source.Count > r[best].Source.Count || r[best].Source.Commit == "" && r[i].Source.Commit != "" {
			best = i
		}
	}
	return r[best]
}

// graph knows which revisions descend from which, by their indexes.
type graph struct {
	sources   []record.Run
	ancestors []map[int]int // with their distances; nil where the ancestry was not needed
	searched  []int         // how many commits each ancestry has
}

func newGraph(revisions []revision, ancestries map[int64]record.Ancestry) (g graph) {
	for _, r := range revisions {
		g.sources = append(g.sources, r.source())
	}
	commits := indexCommits(g.sources)
	for _, run := range g.sources {
		g.ancestors = append(g.ancestors, commits.among(ancestries[run.ID]))
		g.searched = append(g.searched, len(ancestries[run.ID].Commits))
	}
	return g
}

func (g graph) descends(child, ancestor int) bool {
	if _, found := g.ancestors[child][ancestor]; found {
		return true
	}
	c, a := &g.sources[child].Source, &g.sources[ancestor].Source
	// An ancestry reaches back only so far. Beyond that, the count has to do.
	outOfReach := a.Count > 0 && c.Count-a.Count > g.searched[child]
	return outOfReach || slices.Contains(c.Parents, a.Commit)
}

// placeDropped deals with commits that a forced push has dropped. They stay in the line as what the branch
// used to be, or a loss that came with the push would have nothing to show against. So each goes ahead of the
// commit that replaced it, even if that is its ancestor. None may come last, where it would speak for the present.
func (g graph) placeDropped(order []int) []int {
	for _, dropped := range slices.Clone(order) {
		replacedBy := g.sources[dropped].ReplacedBy
		from := slices.Index(order, dropped)
		to := slices.IndexFunc(order[:from], func(i int) bool { return replacedBy != "" && g.sources[i].Source.Commit == replacedBy })
		if to >= 0 {
			order = slices.Insert(slices.Delete(order, from, from+1), to, dropped)
		}
	}
	for len(order) > 0 && g.sources[order[len(order)-1]].Stranded {
		order = order[:len(order)-1]
	}
	return order
}

// Follows reports whether a run would come after another in a line, as a revision of its own.
func Follows(run, other record.Run) bool { return !SameRevision(run, other) && byTime(run, other) > 0 }
