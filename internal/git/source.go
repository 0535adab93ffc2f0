package git

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/occubench/occubench/internal/record"
)

// searchDepth is how many commits back a baseline may lie: about a month of LLVM's.
const searchDepth = 5000

// Commit describes a commit, and returns when it was committed.
func (r Repo) Commit(ctx context.Context, hash string) (s record.Source, date time.Time, err error) {
	// The object itself, since other commands hide the parents that a shallow clone lacks.
	object, err := r.Run(ctx, "cat-file", "commit", hash)
	if err != nil {
		return s, date, err
	}
	header, message, _ := strings.Cut(object, "\n\n")
	s.Commit, s.Parents = hash, []string{}
	s.Subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.Lines(header) {
		words := strings.Fields(line)
		if strings.HasPrefix(line, "tree ") {
			s.Tree = words[1]
		} else if strings.HasPrefix(line, "parent ") {
			s.Parents = append(s.Parents, words[1])
		} else if strings.HasPrefix(line, "committer ") && len(words) > 2 {
			if seconds, err := strconv.ParseInt(words[len(words)-2], 10, 64); err == nil {
				date = time.Unix(seconds, 0).UTC()
			}
		}
	}
	if shallow, err := r.Run(ctx, "rev-parse", "--is-shallow-repository"); err != nil || shallow == "true" {
		return s, date, err
	}
	count, err := r.Run(ctx, "rev-list", "--count", hash, "--")
	if err == nil {
		s.Count, err = strconv.Atoi(count)
	}
	if err == nil {
		err = r.readChanges(ctx, &s)
	}
	return s, date, err
}

// mergeSubject matches the subjects that GitHub gives a merge and a squash.
var mergeSubject = regexp.MustCompile(`^Merge pull request #(\d{1,9}) |\(#(\d{1,9})\)$`)

// readChanges notes what a commit and its recent ancestors are known by after a squash or a rebase.
func (r Repo) readChanges(ctx context.Context, s *record.Source) error {
	log, err := r.Run(ctx, "rev-list", "--format=%H %ae %at%x09%s", "--max-count="+strconv.Itoa(searchDepth), s.Commit, "--")
	own := s.Commit
	if len(s.Parents) == 2 {
		own = s.Parents[1]
	}
	for line := range strings.Lines(log) {
		hash, change, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if hash == "commit" { // the heading that git gives each entry
			continue
		}
		digest := int32(crc32.ChecksumIEEE([]byte(change)))
		s.Changes = append(s.Changes, digest)
		if hash == own {
			s.Change = digest
		}
		_, subject, _ := strings.Cut(change, "\t")
		if match := mergeSubject.FindStringSubmatch(subject); match != nil {
			number, _ := strconv.Atoi(match[1] + match[2])
			s.MergedPRs = append(s.MergedPRs, number)
		}
	}
	return err
}

// Head describes what is checked out, and where its baseline may be. branch is the main
// branch, or empty for the usual ones. For a commit on that branch the search starts at
// its parents, unless it is changed or proposed: it must not be judged against itself.
func (r Repo) Head(ctx context.Context, branch string, proposed bool) (s record.Source, date time.Time, err error) {
	status, err := r.Run(ctx, "status", "--porcelain", "--untracked-files=no")
	if err != nil {
		return s, date, err
	}
	hash, err := r.Resolve(ctx, "HEAD")
	if err != nil {
		return s, date, fmt.Errorf("%s has no commit yet", r)
	}
	if s, date, err = r.Commit(ctx, hash); err != nil {
		return s, date, err
	}
	s.Dirty = status != ""
	tips, err := r.mainTips(ctx, branch, hash)
	if err != nil {
		return s, date, err
	}
	if len(tips) > 0 {
		// It fails where there is none, as in a shallow clone.
		s.MergeBase, _ = r.Run(ctx, append([]string{"merge-base", hash}, tips...)...)
	}
	s.Ancestry, err = r.Ancestry(ctx, s, s.Dirty || proposed)
	return s, date, err
}

// Ancestry lists the commits at or before the merge base, newest first. The source's own
// commit is among them only if own is set.
func (r Repo) Ancestry(ctx context.Context, s record.Source, own bool) ([]string, error) {
	start := s.Commit
	if s.MergeBase != "" {
		start = s.MergeBase
	}
	commits, err := r.Commits(ctx, "--date-order", "--max-count="+strconv.Itoa(searchDepth), start)
	if err == nil && own && s.MergeBase == "" && !s.Dirty && len(s.Parents) == 2 {
		commits = r.firstParentsFirst(ctx, s, commits)
	}
	if len(commits) == 1 && start == s.Commit && len(s.Parents) > 0 {
		commits = append(commits, s.Parents[0]) // beyond the edge of a shallow clone
	}
	// Where no merge base is known, a proposed commit is surely not on the main branch.
	if !own || s.MergeBase == "" && !s.Dirty {
		commits = slices.DeleteFunc(commits, func(c string) bool { return c == s.Commit })
	}
	return commits, err
}

// firstParentsFirst is for the merge commit of a pull request, where the main branch was not fetched. The first
// parent is that branch, so the pull request's own commits are no distance from it, however new they are.
func (r Repo) firstParentsFirst(ctx context.Context, s record.Source, commits []string) []string {
	// It fails if the clone lacks the parent.
	main, _ := r.Commits(ctx, "--date-order", "--max-count="+strconv.Itoa(searchDepth), s.Parents[0])
	return slices.Concat(main, slices.DeleteFunc(commits, func(commit string) bool { return slices.Contains(main, commit) }))
}

// HasBranch reports whether a branch is known, here or at a remote.
func (r Repo) HasBranch(ctx context.Context, name string) bool { return len(r.tips(ctx, name)) > 0 }

// tips returns a branch as it is here and at the usual remotes, since any of them may be ahead.
func (r Repo) tips(ctx context.Context, name string) (tips []string) {
	for _, prefix := range []string{"refs/heads/", "refs/remotes/origin/", "refs/remotes/upstream/", "refs/remotes/"} {
		if tip, err := r.Resolve(ctx, prefix+name); err == nil {
			tips = append(tips, tip)
		}
	}
	return tips
}

func (r Repo) mainTips(ctx context.Context, branch, head string) ([]string, error) {
	if branch != "" {
		if tips := r.tips(ctx, branch); len(tips) > 0 {
			return tips, nil
		}
		return nil, fmt.Errorf("%s has no branch %q, so the merge base is unknown; fetch it (in GitHub Actions, check out with fetch-depth: 0)", r, branch)
	}
	for _, name := range []string{"main", "master", "trunk"} {
		if tips := r.tips(ctx, name); len(tips) > 0 {
			return tips, nil
		}
	}
	// In a clone of one branch, the remote's default is that branch, which says nothing.
	if tip, err := r.Resolve(ctx, "refs/remotes/origin/HEAD"); err == nil && tip != head {
		return []string{tip}, nil
	}
	return nil, ctx.Err()
}
