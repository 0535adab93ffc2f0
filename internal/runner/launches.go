package runner

import (
	"context"
	"fmt"

	"github.com/occubench/occubench/store"
)

// noteUnusedLaunches warns of each rule that selects no kernel of the finished run: a slip in
// a glob would otherwise leave that kernel's waves overstated, and nobody the wiser.
func (r *runner) noteUnusedLaunches(ctx context.Context, db *store.Store) {
	if len(r.config.Launches) == 0 {
		return
	}
	results, err := db.Results(ctx, r.summary.Run)
	if err != nil {
		fmt.Fprintf(r.config.Progress, "warning: cannot tell whether every [[launch]] matches a kernel: %v\n", err)
		return
	}
	for _, rule := range r.config.Launches.Unused(results.Rows) {
		fmt.Fprintf(r.config.Progress, "warning: the %s matches no kernel of the corpus %q\n", rule, r.config.Run.Corpus)
	}
}
