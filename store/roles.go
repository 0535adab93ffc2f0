package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Access is what a role may do.
type Access string

const (
	NoAccess    Access = "none"
	Reader      Access = "reader"
	PullRequest Access = "pull-request" // row-level security confines it to runs for pull requests
	Writer      Access = "writer"
)

// pullRequestGrants leaves out ids, so that no row takes the place of a pruned or a future one.
var pullRequestGrants = []string{
	`INSERT (%RUN_COLUMNS), UPDATE (state, error, date, started, batch, ok, failures, skipped) ON runs`,
	`INSERT (digest, target, path, input_hash) ON files`,
	`INSERT (digest, ok, failures, skipped, warnings, for_pr, function_ids) ON results`,
	`INSERT (file_ids, result_ids) ON chunks`,
	`INSERT ON functions, ancestries, packed_runs, samples, cache, listings`,
	`INSERT, DELETE ON run_files`,
	`INSERT, UPDATE ON inputs`,
	`INSERT, UPDATE, DELETE ON run_plans, workers, suspects, river_job, river_queue`,
	`USAGE ON SEQUENCE functions_id_seq, river_job_id_seq`,
}

// Grant gives existing roles their access, in place of what they had: all of them, or none.
// It renews that of all other roles, which tables from a new migration need.
func (s *Store) Grant(ctx context.Context, grants map[string]Access) error {
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		objects, err := findObjects(ctx, tx)
		if err != nil {
			return err
		}
		all := map[string]Access{}
		err = queryRaw(ctx, tx, `SELECT name, access FROM granted_roles WHERE name IN (SELECT rolname FROM pg_roles) FOR UPDATE`, nil,
			func(row rawRow) { all[string(row[0])] = Access(row[1]) })
		if err != nil {
			return err
		}
		maps.Copy(all, grants)
		for _, role := range slices.Sorted(maps.Keys(all)) {
			_, asked := grants[role]
			if err := objects.grant(ctx, tx, role, all[role], asked); err != nil {
				return fmt.Errorf("the role %q: %w", role, err)
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("granting access: %w", err)
	}
	return nil
}

// objects holds lists of quoted names.
type objects struct{ database, schema, tables, sequences, runColumns string }

func findObjects(ctx context.Context, tx pgx.Tx) (o objects, err error) {
	var owner bool
	err = tx.QueryRow(ctx, `
		WITH ours AS (
			SELECT c.oid::regclass::text AS name, c.relkind FROM pg_class c, pg_class runs
			WHERE runs.oid = 'runs'::regclass AND c.relowner = runs.relowner AND c.relnamespace = runs.relnamespace)
		SELECT pg_has_role(relowner, 'USAGE'), quote_ident(current_database()), relnamespace::regnamespace::text,
		       (SELECT string_agg(name, ', ') FROM ours WHERE relkind IN ('r', 'v')),
		       (SELECT string_agg(name, ', ') FROM ours WHERE relkind = 'S'),
		       (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
		        WHERE attrelid = pg_class.oid AND attnum > 0 AND NOT attisdropped AND attname NOT IN ('id', 'started'))
		FROM pg_class WHERE oid = 'runs'::regclass`).Scan(&owner, &o.database, &o.schema, &o.tables, &o.sequences, &o.runColumns)
	if err == nil && !owner {
		err = errors.New("only the owner of the tables can do that")
	}
	return o, err
}

// grant also makes sure, if it is to check, that the role has no more than its access.
func (o objects) grant(ctx context.Context, tx pgx.Tx, role string, access Access, check bool) error {
	var owner bool
	err := tx.QueryRow(ctx, `
		SELECT pg_has_role(r.oid, relowner, 'MEMBER') FROM pg_roles r, pg_class c WHERE rolname = $1::text AND c.oid = 'runs'::regclass`,
		escape(role)).Scan(&owner)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errors.New("it does not exist; create it first, for example with createuser --pwprompt")
	case err != nil:
		return err
	case owner && check:
		return errors.New("it is a superuser or can act as the tables' owner, so nothing can limit it")
	case owner:
		return nil
	}
	var privileges []string
	if access != NoAccess {
		privileges = []string{`CONNECT ON DATABASE ` + o.database, `USAGE ON SCHEMA ` + o.schema, `SELECT ON ` + o.tables + `, ` + o.sequences}
	}
	switch access {
	case PullRequest:
		privileges = append(privileges, pullRequestGrants...)
	case Writer:
		privileges = append(privileges, `INSERT, UPDATE, DELETE ON `+o.tables, `USAGE ON SEQUENCE `+o.sequences)
	}
	name := pgx.Identifier{role}.Sanitize()
	script := `REVOKE ALL ON ` + o.tables + `, ` + o.sequences + ` FROM ` + name
	for _, privilege := range privileges {
		script += `; GRANT ` + strings.Replace(privilege, "%RUN_COLUMNS", o.runColumns, 1) + ` TO ` + name
	}
	if _, err := tx.Exec(ctx, script+`; REVOKE INSERT, UPDATE, DELETE ON granted_roles, bench_migration, river_migration FROM `+name); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO granted_roles VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET access = $2`, role, string(access))
	if err != nil || !check || access == Writer || access == NoAccess {
		return err
	}
	return o.checkConfined(ctx, tx, role)
}

// checkConfined looks for powers that a role has from elsewhere.
func (o objects) checkConfined(ctx context.Context, tx pgx.Tx, role string) error {
	var power *string
	err := tx.QueryRow(ctx, `
		SELECT min(CASE
			WHEN rolsuper OR rolbypassrls OR rolcreaterole OR rolname IN ('pg_write_server_files', 'pg_execute_server_program')
				THEN 'it can act as a role that may bypass row-level security, create roles or write the server''s files'
			WHEN has_table_privilege(oid, 'runs', 'UPDATE, DELETE, TRUNCATE') OR has_table_privilege(oid, 'acceptances', 'INSERT, UPDATE, DELETE, TRUNCATE')
				THEN 'it can change history through PUBLIC, or through a role that it is a member of'
			WHEN has_schema_privilege(oid, $2::text::regnamespace::oid, 'CREATE')
				THEN format('it can create objects beside the tables; REVOKE CREATE ON SCHEMA %s FROM PUBLIC, and from the role', $2::text::regnamespace)
			END)
		FROM pg_roles WHERE pg_has_role($1::name, oid, 'MEMBER')`,
		role, o.schema).Scan(&power)
	if err == nil && power != nil {
		err = errors.New(*power)
	}
	return err
}
