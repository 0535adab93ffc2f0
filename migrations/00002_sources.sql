-- +goose Up

ALTER TABLE runs
    ADD commit       text,
    ADD parents      text[],
    ADD subject      text,
    ADD commit_count integer,
    ADD dirty        boolean NOT NULL DEFAULT false,
    ADD merge_base   text,
    ADD corpus_path  text,
    ADD corpora      text[],
    ADD unbuilt      boolean NOT NULL DEFAULT false;

CREATE INDEX runs_by_series ON runs (series, corpus, depth);
CREATE INDEX runs_by_name ON runs USING hash (name);

-- The commits among which a run's baseline is sought, newest first, so that comparing
-- needs no repository. Each but the first is cut to eight bytes.
CREATE TABLE ancestries (
    run_id  integer PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    start   text NOT NULL,
    commits bytea NOT NULL
);
