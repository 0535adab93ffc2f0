package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/occubench/occubench/internal/history"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
)

func init() { register(upkeepGroup, (*app).dbCommand) }

func (a *app) dbCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "db",
		Short: "Look after the database: status, migrate, prune, delete, psql, backup, restore, grant",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unknown command %q; see 'bench db --help'", args[0])
			}
			return cmd.Help()
		},
	}
	cmd.AddCommand(a.dbStatusCommand(), a.dbMigrateCommand(), a.dbPruneCommand(), a.dbDeleteCommand(), a.dbPsqlCommand(),
		a.dbBackupCommand(), a.dbRestoreCommand(), a.dbGrantCommand())
	return cmd
}

func (a *app) dbStatusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Say where the database is, its version and its size",
		Long:  "Say where the database is, its version and its size. It changes nothing.\nExit status: 2 if the schema is newer than this bench.",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withConnection(cmd.Context(), func(db *store.Store) error {
				status, err := db.Status(cmd.Context())
				if err != nil {
					return err
				}
				return cmp.Or(reports.WriteDatabaseStatus(a.stdout, a.format, status), db.CheckNotNewer(cmd.Context()))
			})
		},
	}
	a.addFormatFlag(cmd)
	return cmd
}

func (a *app) dbMigrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create the tables, or bring them up to date",
		Long: `Create the tables, or bring them up to date. Other commands do so too, if their role owns the tables.
It also updates the history of each series, which a reader's role cannot. On a database that a
newer bench has migrated, only db status, db psql and db backup work.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withConnection(cmd.Context(), func(db *store.Store) error {
				before, err := db.Status(cmd.Context())
				if err == nil {
					err = db.Migrate(cmd.Context())
				}
				if err == nil {
					err = a.updateAllLines(cmd.Context(), db) // roles that may only read cannot do this themselves
				}
				if err == nil && before.Current {
					a.note("schema %d is up to date", before.Schema)
				} else if err == nil {
					a.note("migrated from schema %d to %d", before.Schema, before.Known)
				}
				return err
			})
		},
	}
}

func (a *app) updateAllLines(ctx context.Context, db *store.Store) error {
	settings, err := a.settings()
	if err != nil {
		return err
	}
	return history.UpdateAll(ctx, db, settings)
}

func (a *app) dbBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the whole database to a new file, with pg_dump",
		Long: `Write the whole database to a new file, in pg_dump's custom format, without extensions or other
roles' tables. It takes the owner's role.`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.withConnection(cmd.Context(), func(db *store.Store) error { return db.Backup(cmd.Context(), args[0]) })
			if err == nil {
				a.note("wrote %s", args[0])
			}
			return err
		},
	}
}

func (a *app) dbRestoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into an empty database or a new BENCH_HOME",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.withConnection(cmd.Context(), func(db *store.Store) error {
				if err := db.Restore(cmd.Context(), args[0]); err != nil {
					return err
				}
				return history.CatchUpAll(cmd.Context(), db)
			})
			if err == nil {
				a.note("restored %s", args[0])
			}
			return err
		},
	}
}

func (a *app) dbGrantCommand() *cobra.Command {
	usages := map[store.Access]string{
		store.Reader:      "a `ROLE` that may read everything and change nothing",
		store.PullRequest: "a `ROLE` that may also make runs with --pr, but cannot touch history or the main cache",
		store.Writer:      "a `ROLE` that may change all data, for the nightly and its workers",
		store.NoAccess:    "a `ROLE` that loses what it was granted",
	}
	roles := map[store.Access]*[]string{}
	cmd := &cobra.Command{
		Use:   "grant",
		Short: "Give existing PostgreSQL roles their access",
		Long: `Give existing PostgreSQL roles their access, in place of what they had. Run it as the tables' owner.
Each flag may be repeated. The access covers all that the owner has in the tables' schema, and is
renewed after every migration. A reader or pull-request role is refused if it has more power from
elsewhere, as a superuser has.`,
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			grants := map[string]store.Access{}
			for access, names := range roles {
				for _, name := range *names {
					if other, twice := grants[name]; twice && other != access {
						return fmt.Errorf("the role %q is given two kinds of access", name)
					}
					grants[name] = access
				}
			}
			if len(grants) == 0 {
				return errors.New("name a role with --reader, --pull-request, --writer or --none")
			}
			err := a.withStore(cmd.Context(), func(db *store.Store) error { return db.Grant(cmd.Context(), grants) })
			for _, name := range slices.Sorted(maps.Keys(grants)) {
				if err == nil {
					a.note("access of %s: %s", name, grants[name])
				}
			}
			return err
		},
	}
	for access, usage := range usages {
		roles[access] = cmd.Flags().StringArray(string(access), nil, usage)
	}
	return cmd
}
