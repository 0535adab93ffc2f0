package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/record"
)

// Runs is a base and a head over one corpus.
type Runs struct{ Base, Head record.Run }

// Match is the function that a user means in two runs, once for each target.
type Match struct {
	Runs
	Pairs []Pair
}

// InOneCorpus looks for a function, with find, in each corpus that two runs' names stand for.
// Exactly one must have it. If none has, the error takes in missing, which says why other
// corpora could not be looked at.
func InOneCorpus(corpora []Runs, missing error, function string, find func(Runs) ([]Pair, error)) (Match, error) {
	var matches []Match
	for _, runs := range corpora {
		pairs, err := find(runs)
		_, ambiguous := errors.AsType[*Ambiguous](err)
		switch {
		case err == nil:
			matches = append(matches, Match{runs, pairs})
		case ambiguous || len(corpora) == 1:
			return Match{}, errors.Join(err, missing)
		default:
			missing = errors.Join(missing, fmt.Errorf("corpus %s: %w", runs.Head.Corpus, err))
		}
	}
	switch len(matches) {
	case 0:
		return Match{}, missing
	case 1:
		return matches[0], nil
	}
	var places []string
	for _, m := range matches {
		places = append(places, fmt.Sprintf("id:%d id:%d for %s", m.Base.ID, m.Head.ID, m.Head.Corpus))
	}
	return Match{}, fmt.Errorf("several corpora have %.100q; name the runs as %s", function, strings.Join(places, ", or "))
}

func (m Match) caseOf(p Pair) experiment.Case {
	return experiment.Case{BaseRun: m.Base, HeadRun: m.Head, Base: p.Base, Head: p.Head}
}

// CaseToReduce returns the function on the first target where it has a loss, or else on the first.
func (m Match) CaseToReduce() experiment.Case {
	at := slices.IndexFunc(m.Pairs, func(p Pair) bool { return m.caseOf(p).HasLoss() })
	return m.caseOf(m.Pairs[max(0, at)])
}
