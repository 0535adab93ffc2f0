-- +goose Up

-- All of these tables are derived from runs and acceptances. A line's rows are made
-- anew once its row in history_lines is deleted. They have no foreign keys, so that
-- they never hold a run back from being pruned.

CREATE TABLE history_lines (
    id                integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    series            text NOT NULL,
    corpus            text NOT NULL,
    depth             text NOT NULL,
    runs              integer[] NOT NULL DEFAULT '{}', -- a position is an index into this, from 0
    rules             text NOT NULL DEFAULT '',
    -- Digests of what the rows were derived from.
    runs_stamp        text NOT NULL DEFAULT '',
    acceptances_stamp text NOT NULL DEFAULT '',
    counts            jsonb NOT NULL DEFAULT '{}', -- of regressions, by target and state
    UNIQUE (series, corpus, depth)
);

CREATE TABLE history_functions (
    line   integer NOT NULL,
    id     integer NOT NULL,
    since  integer NOT NULL, -- the position of its first observation
    target text NOT NULL,
    file   text NOT NULL,
    name   text NOT NULL,
    PRIMARY KEY (line, id)
);

-- By hash, since a path or a name can be longer than an index entry.
CREATE INDEX history_functions_by_file ON history_functions (line, hashtext(file));
CREATE INDEX history_functions_by_name ON history_functions (line, hashtext(name));

-- A function has a row only where it differs from its last one.
CREATE TABLE history_observations (
    input    bigint NOT NULL,
    line     integer NOT NULL,
    function integer NOT NULL,
    position integer NOT NULL,
    status   text NOT NULL,
    reason   text,
    metrics  bytea NOT NULL, -- a varint mask of the known ones, then a varint for each
    PRIMARY KEY (line, function, position)
);

CREATE TABLE history_points (
    line       integer NOT NULL,
    position   integer NOT NULL,
    functions  integer NOT NULL,
    measured   integer NOT NULL,
    files      integer NOT NULL,
    up         integer NOT NULL,
    down       integer NOT NULL,
    shift_base integer NOT NULL,
    rise       bigint NOT NULL,
    fall       bigint NOT NULL,
    total      double precision NOT NULL,
    level      double precision NOT NULL,
    drift      double precision NOT NULL,
    shift      double precision NOT NULL,
    target     text NOT NULL,
    metric     text NOT NULL,
    repeats    double precision[],
    PRIMARY KEY (line, target, metric, position)
);

CREATE TABLE history_regressions (
    line       integer NOT NULL,
    function   integer, -- NULL for a corpus-wide shift
    position   integer NOT NULL, -- of opened_run
    base_run   integer NOT NULL,
    opened_run integer NOT NULL,
    ended_run  integer,
    acceptance integer,
    before     double precision NOT NULL,
    after      double precision NOT NULL,
    present    double precision NOT NULL,
    target     text NOT NULL,
    metric     text NOT NULL,
    state      text NOT NULL,
    failure    text,
    reason     text
);

CREATE INDEX history_regressions_by_function ON history_regressions (line, function);
CREATE INDEX history_regressions_by_position ON history_regressions (line, position);
CREATE INDEX history_regressions_by_state ON history_regressions (line, state, position);
