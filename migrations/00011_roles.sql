-- +goose Up

-- What `bench db grant` gave, so that it can be given again after a migration.
CREATE TABLE granted_roles (
    name   text PRIMARY KEY,
    access text NOT NULL
);

-- Policies name no role, so that they hold for every role and survive a restore on another
-- server. They confine whoever may not delete runs. The owner of the tables is not subject to them.
CREATE FUNCTION is_trusted() RETURNS boolean LANGUAGE sql STABLE
RETURN has_table_privilege('runs'::regclass, 'DELETE');

-- Whether a run is for a pull request, and has not ended before this transaction.
CREATE FUNCTION is_open_pr(run integer) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM runs WHERE id = run AND pr IS NOT NULL
    AND (state IN ('running', 'interrupted') OR xmin = pg_current_xact_id_if_assigned()::xid));

CREATE FUNCTION run_of_queue(queue text) RETURNS integer LANGUAGE sql IMMUTABLE
RETURN substring(queue FROM '^run-([1-9][0-9]{0,8})$')::integer;

-- A name means its newest run, so a pull request must not take over one of another kind of run.
CREATE FUNCTION is_name_taken(wanted text) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM runs WHERE name = wanted AND pr IS NULL);

-- The database cannot check an input against its hash. So what a confined role stores is
-- marked, and is replaced when a trusted one needs it.
ALTER TABLE inputs ADD trusted boolean NOT NULL DEFAULT true;
ALTER TABLE inputs ALTER trusted SET DEFAULT is_trusted();

-- +goose StatementBegin
DO $$
DECLARE
    name text;
    rule text;
BEGIN
    FOR name, rule IN VALUES
        ('runs', 'pr IS NOT NULL AND state IN (''running'', ''interrupted'')'),
        ('ancestries', 'is_open_pr(run_id)'),
        ('run_files', 'is_open_pr(run_id)'),
        ('packed_runs', 'is_open_pr(run_id)'),
        ('samples', 'is_open_pr(run_id)'),
        ('run_plans', 'is_open_pr(run_id)'),
        ('workers', 'is_open_pr(run_id)'),
        ('suspects', 'is_open_pr(run_id)'),
        ('files', 'digest = file_digest(target, path, input_hash) AND input_hash IS DISTINCT FROM '''''),
        ('results', 'for_pr'),
        ('cache', 'starts_with(scope, ''pr-'')'),
        ('listings', 'starts_with(scope, ''pr-'')'),
        ('inputs', 'NOT trusted'),
        ('river_queue', 'is_open_pr(run_of_queue(name))'),
        -- A worker stores a job's results in the run that its arguments name.
        ('river_job', 'is_open_pr(run_of_queue(queue)) AND args - ''tasks'' = jsonb_build_object(''run'', run_of_queue(queue))')
    LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY reading ON %I FOR SELECT USING (true)', name);
        EXECUTE format('CREATE POLICY adding ON %I FOR INSERT WITH CHECK (is_trusted() OR %s)', name, rule);
        EXECUTE format('CREATE POLICY changing ON %I FOR UPDATE USING (is_trusted() OR %s)', name, rule);
        EXECUTE format('CREATE POLICY deleting ON %I FOR DELETE USING (is_trusted() OR %s)', name, rule);
    END LOOP;
END
$$;
-- +goose StatementEnd

ALTER POLICY adding ON runs WITH CHECK (is_trusted() OR pr IS NOT NULL AND state = 'running' AND NOT is_name_taken(name));
ALTER POLICY changing ON runs WITH CHECK (is_trusted() OR pr IS NOT NULL);
ALTER POLICY changing ON inputs USING (is_trusted());
