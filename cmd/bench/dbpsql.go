package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/process"
	"github.com/occubench/occubench/store"
)

func (a *app) dbPsqlCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "psql [PSQL'S ARGUMENTS]",
		Short:              "Open the database in psql",
		Long:               "Open the database in psql. All arguments but --db and --config go to psql.",
		Example:            `  bench db psql -c 'SELECT run_id, name, state FROM v_runs'`,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			ours, theirs := splitPsqlArguments(args)
			if slices.Equal(theirs, []string{"--help"}) || slices.Equal(theirs, []string{"-h"}) {
				return cmd.Help()
			}
			if err := cmd.Root().PersistentFlags().Parse(ours); err != nil {
				return cmd.FlagErrorFunc()(cmd, err) // which keeps a password out of the message
			}
			return a.withConnection(cmd.Context(), func(db *store.Store) error {
				// A database that bench refuses is one that people need to look into.
				if err := db.Migrate(cmd.Context()); err != nil {
					a.note("warning: %v", err)
				}
				return a.psql(cmd.Context(), db, theirs)
			})
		},
	}
}

func splitPsqlArguments(args []string) (ours, theirs []string) {
	for i := 0; i < len(args); i++ {
		flag, _, hasValue := strings.Cut(args[i], "=")
		switch {
		case args[i] == "--":
			return ours, append(theirs, args[i+1:]...)
		case flag != "--db" && flag != "--config":
			theirs = append(theirs, args[i])
		case hasValue || i+1 == len(args):
			ours = append(ours, args[i])
		default:
			ours = append(ours, args[i], args[i+1])
			i++
		}
	}
	return ours, theirs
}

func (a *app) psql(ctx context.Context, db *store.Store, args []string) error {
	// Ctrl-C cancels a query, and must end neither psql nor the private cluster.
	psql, err := db.Client(context.WithoutCancel(ctx), "psql", args...)
	if err != nil {
		return err
	}
	psql.Stdin, psql.Stdout, psql.Stderr = os.Stdin, a.stdout, a.stderr
	if err := process.Foreground(psql); err != nil {
		return fmt.Errorf("psql: %w", err)
	}
	return nil
}
