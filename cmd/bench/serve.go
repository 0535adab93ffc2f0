package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/internal/web"
	"github.com/occubench/occubench/store"
)

func init() { register(historyGroup, (*app).serveCommand) }

func (a *app) serveCommand() *cobra.Command {
	var address string
	cmd := &cobra.Command{
		Use:   "serve [--listen ADDR]",
		Short: "Show trends, regressions, comparisons and functions on a read-only web page",
		Long: `Show trends, regressions, comparisons and functions on a read-only web page, until stopped.
It prints the page's URL. Add format=json to the query of any view for its data.
There is no login, so by default only this machine can connect. The private database is shown
only to you and root, unless --listen names a host.

The views take these parameters:

  series, corpus, depth  Choose a line. One can be left out if the others leave no choice.
  base, head             On /compare, an id, name, revision or start of a commit; id:N or revision:N
                         where a number is both. On /function, the ids of the step to explain (default
                         the worst open regression, else the last change).
  target                 gfx90a also selects gfx90a:xnack-.
  last                   How many runs to draw, or all (default 50).
  state                  A regression's state, or all (default open).
  prospect               As for headroom (default gain).
  show                   regression, accepted, improvement, ignored or neither.
  metric                 As a filter, only functions in which it changed; status gives failures and fixes.
  sort                   target, file, function or a metric, reversed by a - in front. On /regressions,
                         newest (the default), worst, target, file or function.
  page, before           Pages count from 1, and have 100 rows. /runs lists the 40 runs before an id.
  q                      Words in any letter case, each of which must be part of a file or a name, or
                         of a run's labels. /search covers all that a series ever had, and otherwise
                         the newest run of each corpus.

Views stay quick as a history grows, except with last=all, or sort, metric or q on /regressions.
Filters narrow a table, never the verdict. In JSON, "paging" has page, pages and total, and these keys
hold what a command prints: report (compare); trend and trends; list, open_regressions and regressions
(regressions); runs, latest_runs, run and latest (runs); functions (show); explanation (explain).
An error is {"status": N, "error": "..."}: 400 for a bad parameter, 404 for what is not there, 409 for
runs that cannot be compared, and 503 if the database is out of reach or takes over two minutes.`,
		Example: `  bench serve
  bench serve --listen 0   # any free port`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := a.config()
			if err != nil {
				return err
			}
			namesHost := cmd.Flags().Changed("listen") && !web.IsBarePort(address)
			listener, err := web.Listen(address)
			if err != nil {
				return err
			}
			defer listener.Close()
			return a.withStore(cmd.Context(), func(db *store.Store) error {
				if !web.IsLoopback(listener.Addr()) {
					a.note("warning: %s is not a loopback address, and there is no login: whoever can reach it can read all results and code", address)
				}
				fmt.Fprintln(a.stdout, web.URL(listener.Addr()))
				a.note("serving until Ctrl-C")
				return web.Serve(cmd.Context(), listener, db, web.Config{
					Judging:   verdict.Options{Rules: file.Rules, Limits: file.Limits, MinCoverage: file.MinCoverage},
					Log:       func(message string) { a.note("%s", message) },
					OwnerOnly: a.serverURL() == "" && !namesHost,
				})
			})
		},
	}
	cmd.Flags().StringVar(&address, "listen", web.DefaultAddress, "the `ADDR` to listen on: HOST:PORT, or a port on loopback; port 0 is any free one")
	return cmd
}
