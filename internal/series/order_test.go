package series

import (
	"crypto/sha1"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// story is the runs of a line, in the order in which they were stored.
type story struct {
	runs       []record.Run
	ancestries map[int64]record.Ancestry
}

func day(n int) time.Time { return time.Date(2025, 1, n, 12, 0, 0, 0, time.UTC) }

func hashFor(name string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(name))) }

// add stores a run of a revision on the 20th, or later if its id is high.
func (s *story) add(revision string, date time.Time) *record.Run {
	id := len(s.runs) + 1
	s.runs = append(s.runs, record.Run{ID: int64(id), Name: revision, Revision: revision, Date: date, Started: day(20).Add(time.Duration(id) * time.Minute), State: record.Finished})
	return &s.runs[id-1]
}

// commit stores a run of a commit, given with its ancestors, nearest first.
func (s *story) commit(date time.Time, name string, ancestors ...string) *record.Run {
	run := s.add(name, date)
	run.Revision = hashFor(name)
	run.Source = record.Source{Commit: hashFor(name), Tree: "tree of " + name, Count: 1 + len(ancestors)}
	var ancestry record.Ancestry
	for _, ancestor := range ancestors {
		prefix, _ := strconv.ParseUint(hashFor(ancestor)[:16], 16, 64)
		ancestry.Commits = append(ancestry.Commits, prefix)
	}
	if s.ancestries == nil {
		s.ancestries = map[int64]record.Ancestry{}
	}
	s.ancestries[run.ID] = ancestry
	return run
}

func drop(run *record.Run, by string) { run.Stranded, run.ReplacedBy = true, hashFor(by) }

func (s *story) order() string {
	needed := map[int64]record.Ancestry{}
	for _, id := range NeedAncestry(s.runs) {
		needed[id] = s.ancestries[id]
	}
	var names []string
	for _, run := range Order(s.runs, needed) {
		names = append(names, run.Name)
	}
	return strings.Join(names, " ")
}

func TestOrder(t *testing.T) {
	for name, c := range map[string]struct {
		tell func(*story)
		want string
	}{
		"a backfill": {func(s *story) { s.add("b", day(2)); s.add("a", day(1)) }, "a b"},
		"a date in the future": {func(s *story) {
			s.add("a", day(1))
			s.add("b", day(2).AddDate(36, 0, 0))
			s.add("c", day(20).Add(time.Hour))
		}, "a b c"},
		"today's bare date":         {func(s *story) { s.add("a", day(20)); s.add("b", day(20).Truncate(24*time.Hour)) }, "a b"},
		"a revision measured again": {func(s *story) { s.add("a", day(1)); s.add("b", day(2)); s.add("a", day(3)) }, "a a b"},
		"and imported by its short hash": {func(s *story) {
			s.commit(day(1), "a")
			s.commit(day(2), "b", "a")
			s.add(hashFor("a")[:8], day(3)).Name = "again"
		}, "a again b"},
		"an ancestor that is imported late": {func(s *story) {
			s.commit(day(2), "b", "a")
			s.add(hashFor("a"), day(3)).Name = "a"
		}, "a b"},
		"a commit with a wrong clock, beside an import": {func(s *story) {
			s.commit(day(5), "a")
			s.commit(day(1), "b", "a")
			s.add("c", day(6))
		}, "a b c"},
		"a squash": {func(s *story) {
			s.commit(day(1), "c", "b", "a", "root")
			s.commit(day(2), "squashed", "root")
		}, "c squashed"},
		"a forced push to an older commit": {func(s *story) {
			drop(s.commit(day(5), "dropped", "a", "root"), "other")
			s.commit(day(1), "other", "root")
		}, "dropped other"},
		"a reset to an ancestor": {func(s *story) {
			drop(s.commit(day(2), "dropped", "a", "root"), "a")
			s.commit(day(1), "a", "root")
			s.commit(day(3), "next", "a", "root")
		}, "dropped a next"},
		"a push whose commit was not measured": {func(s *story) {
			s.commit(day(1), "a", "root")
			drop(s.commit(day(2), "dropped", "a", "root"), "unmeasured")
		}, "a"},
		"a side branch": {func(s *story) {
			side := s.commit(day(1), "side", "root")
			side.Stranded, side.Source.MergeBase = true, hashFor("root")
			s.commit(day(2), "a", "root")
		}, "a"},
	} {
		var s story
		c.tell(&s)
		if got := s.order(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestFindMerges(t *testing.T) {
	var s story
	name := func(run *record.Run, numbers []int, changes ...int32) {
		s.ancestries[run.ID] = record.Ancestry{Commits: s.ancestries[run.ID].Commits, MergedPRs: numbers, Changes: changes}
	}
	// Another project's pull requests 2 and 4 are in the history from the start.
	name(s.commit(day(1), "a", "root"), []int{2, 4})
	name(s.commit(day(2), "b", "merged", "early part", "a", "root"), []int{2, 4})
	name(s.commit(day(3), "c", "b", "merged", "early part", "a", "root"), []int{2, 2, 4})
	name(s.commit(day(4), "d", "c", "b", "merged", "early part", "a", "root"), []int{2, 2, 4}, 106)
	s.runs[3].Source.Tree = "tree of same files"

	pushes := []record.Run{{ID: 100, PR: 7, Source: record.Source{Commit: hashFor("early part")}}}
	var acceptances []verdict.Acceptance
	for i, commit := range []string{"merged", "squashed", "same files", "abandoned", "a", "rebased", "late part"} {
		source := record.Source{Commit: hashFor(commit), Tree: "tree of " + commit, Change: int32(101 + i), MergeBase: hashFor("a")}
		push := record.Run{ID: int64(101 + i), PR: 1 + i, Source: source}
		pushes = append(pushes, push)
		acceptances = append(acceptances, verdict.Acceptance{BaseRun: &s.runs[0], HeadRun: &push})
	}
	if got, want := FindMerges(s.runs, acceptances, pushes, s.ancestries), (Merges{101: 2, 102: 3, 103: 4, 106: 4}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
