package history

import (
	"context"

	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/series"
	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// Acceptances returns those of a line, each with its place in the timeline. The series may be empty.
func Acceptances(ctx context.Context, db *store.Store, line record.Line, t *series.Timeline, rules verdict.Rules) ([]verdict.Acceptance, error) {
	acceptances, err := db.Acceptances(ctx, line)
	if err != nil {
		return nil, err
	}
	t.Place(acceptances)
	_, err = markUndone(ctx, db, line, acceptances, rules)
	return acceptances, err
}

// followPullRequests finds out what became of those that have an acceptance.
func followPullRequests(ctx context.Context, db *store.Store, line record.Line, runs []record.Run, acceptances []verdict.Acceptance, rules verdict.Rules) (series.Merges, error) {
	pushes, err := markUndone(ctx, db, line, acceptances, rules)
	if err != nil || len(pushes) == 0 {
		return series.Merges{}, err
	}
	ancestries, err := db.Ancestries(ctx, idsOf(runs))
	return series.FindMerges(runs, acceptances, pushes, ancestries), err
}

// markUndone notes the acceptances whose loss a later push to the same pull request took back, and returns all
// the pushes. That cannot be stored when it happens, since the role of a pull request may not change acceptances.
func markUndone(ctx context.Context, db *store.Store, line record.Line, acceptances []verdict.Acceptance, rules verdict.Rules) ([]record.Run, error) {
	byRun := map[int64][]*verdict.Acceptance{}
	for i := range acceptances {
		if a := &acceptances[i]; a.HeadRun.PR != 0 {
			byRun[a.HeadRun.ID] = append(byRun[a.HeadRun.ID], a)
		}
	}
	if len(byRun) == 0 {
		return nil, nil
	}
	found, err := db.Pushes(ctx, line)
	if err != nil {
		return nil, err
	}
	pushes := plainRuns(found)
	for i, accepted := range pushes {
		for _, later := range pushes[i+1:] {
			if later.PR != accepted.PR || byRun[accepted.ID] == nil {
				continue
			}
			_, changed, err := db.Differences(ctx, accepted, later)
			if err != nil {
				return nil, err
			}
			markUndoneBy(changed, byRun[accepted.ID], rules)
		}
	}
	return pushes, nil
}

func markUndoneBy(push record.RunResults, acceptances []*verdict.Acceptance, rules verdict.Rules) {
	rows := make(map[record.FunctionKey]*record.Row, len(push.Rows))
	for i := range push.Rows {
		rows[push.Rows[i].Key()] = &push.Rows[i]
	}
	for _, a := range acceptances {
		row := rows[a.Subject().FunctionKey]
		if a.UndoneBy == 0 && row != nil && a.IsUndoneBy(row.Status, row.Values, rules) {
			a.UndoneBy = push.ID
		}
	}
}
