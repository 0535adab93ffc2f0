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
			s.commit(day(5), "dropped", "a", "root").Stranded = true
			s.commit(day(1), "other", "root")
		}, "dropped other"},
		"a reset to an ancestor": {func(s *story) {
			s.commit(day(2), "dropped", "a", "root").Stranded = true
			s.commit(day(1), "a", "root")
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
	s.commit(day(1), "a", "root")
	s.commit(day(2), "b", "merged", "a", "root")
	squash := s.commit(day(3), "c", "b", "merged", "a", "root").ID
	s.ancestries[squash] = record.Ancestry{Commits: s.ancestries[squash].Commits, MergedPRs: []int{2, 99}}
	s.commit(day(4), "d", "c", "b", "merged", "a", "root").Source.Tree = "tree of same files"
	push := func(pr int, name string) record.Run {
		return record.Run{PR: pr, Source: record.Source{Commit: hashFor(name), Tree: "tree of " + name, MergeBase: hashFor("a")}}
	}
	pushes := []record.Run{push(1, "merged"), push(2, "squashed"), push(3, "same files"), push(4, "abandoned"), push(5, "a")}
	if got, want := FindMerges(s.runs, pushes, s.ancestries), (Merges{1: 2, 2: 3, 3: 4}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
