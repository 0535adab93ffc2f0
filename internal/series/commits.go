package series

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/record"
)

// shortestHash is the fewest digits that name a commit, as in git.
const shortestHash = 7

// hashOf returns a run's commit. A run without one may have a hash, or the start of one, for its revision.
func hashOf(r record.Run) string {
	hash := strings.ToLower(cmp.Or(r.Source.Commit, r.Revision))
	if len(hash) < shortestHash || strings.Trim(hash, "0123456789abcdef") != "" {
		return ""
	}
	return hash
}

func sameHash(a, b string) bool {
	return a != "" && b != "" && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a))
}

// commitIndex finds hashes in ancestries. Its key is a hash's first digits.
type commitIndex map[uint64][]indexedCommit

type indexedCommit struct {
	hash  string
	index int
}

// indexCommits indexes runs by their commits.
func indexCommits(runs []record.Run) commitIndex {
	index := commitIndex{}
	for i := range runs {
		index.add(hashOf(runs[i]), i)
	}
	return index
}

func keyOf(hash string) uint64 {
	key, _ := strconv.ParseUint(hash[:min(len(hash), shortestHash)], 16, 64) // hashes were checked when they were taken
	return key
}

func (index commitIndex) add(hash string, i int) {
	if hash != "" {
		index[keyOf(hash)] = append(index[keyOf(hash)], indexedCommit{hash, i})
	}
}

// of returns the indexes that have a commit.
func (index commitIndex) of(hash string) (indexes []int) {
	for _, candidate := range index[keyOf(hash)] {
		if sameHash(candidate.hash, hash) {
			indexes = append(indexes, candidate.index)
		}
	}
	return indexes
}

// among returns, for each index whose commit is in an ancestry, how many commits come before it there.
func (index commitIndex) among(ancestry record.Ancestry) (distances map[int]int) {
	for distance, commit := range ancestry.Commits {
		for _, candidate := range index[commit>>(64-4*shortestHash)] {
			if !sameHash(candidate.hash, fmt.Sprintf("%016x", commit)) {
				continue
			}
			if distances == nil {
				distances = map[int]int{}
			}
			distances[candidate.index] = distance
		}
	}
	return distances
}
