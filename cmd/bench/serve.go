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
only to you and root, unless --listen names a host.`,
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
