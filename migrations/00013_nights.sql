-- +goose Up

-- The run of the release against which a night's drift has been told, if it has been.
ALTER TABLE announced ADD release_run integer REFERENCES runs ON DELETE SET NULL;

-- Runs of commits that were not on their engine's branch at its last nightly. They are in no line.
CREATE TABLE stranded_runs (
    run_id integer PRIMARY KEY REFERENCES runs ON DELETE CASCADE
);
