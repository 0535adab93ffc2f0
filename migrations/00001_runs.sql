-- +goose Up

CREATE TABLE runs (
    id                 integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name               text,
    corpus             text NOT NULL,
    engine             text,
    engine_version     text,
    engine_fingerprint text,
    engine_opaque      boolean NOT NULL,
    engine_round_trip  boolean NOT NULL,
    depth              text NOT NULL CHECK (depth IN ('full', 'sched')),
    targets            text[] NOT NULL,
    include            text[] NOT NULL,
    retarget           boolean NOT NULL,
    series             text,
    revision           text,
    pr                 integer CHECK (pr > 0),
    date               timestamptz NOT NULL,
    state              text NOT NULL CHECK (state IN ('running', 'finished', 'interrupted', 'failed')),
    error              text,
    started            timestamptz NOT NULL DEFAULT now(),
    -- Its rows so far, so that listing runs reads no other table.
    ok                 integer NOT NULL DEFAULT 0,
    failures           integer NOT NULL DEFAULT 0,
    skipped            integer NOT NULL DEFAULT 0
);

-- One version of one file, for one target. It is unique by a digest of the other
-- columns, since a path can be longer than an index entry.
CREATE TABLE files (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest     bytea NOT NULL UNIQUE,
    target     text NOT NULL,
    path       text NOT NULL,
    input_hash text
);

-- The exact results of one file, unique by a digest of its functions.
CREATE TABLE results (
    id       integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest   bytea NOT NULL UNIQUE,
    ok       integer NOT NULL,
    failures integer NOT NULL,
    skipped  integer NOT NULL
);

CREATE TABLE functions (
    result_id          integer NOT NULL REFERENCES results ON DELETE CASCADE,
    position           integer NOT NULL,
    name               text NOT NULL,
    status             text NOT NULL
        CHECK (status IN ('ok', 'failed', 'crashed', 'timeout', 'skipped', 'incompatible')),
    reason             text,
    code_hash          text,
    occupancy          bigint,
    reported_occupancy bigint,
    vgprs              bigint,
    agprs              bigint,
    sgprs              bigint,
    vgpr_spills        bigint,
    sgpr_spills        bigint,
    remats             bigint,
    scratch_bytes      bigint,
    lds_bytes          bigint,
    code_bytes         bigint,
    PRIMARY KEY (result_id, position)
);

-- The primary key is also what makes a repeated job harmless: the first write wins.
CREATE TABLE run_files (
    run_id    integer NOT NULL REFERENCES runs ON DELETE CASCADE,
    file_id   integer NOT NULL REFERENCES files,
    result_id integer NOT NULL REFERENCES results,
    PRIMARY KEY (run_id, file_id)
);

CREATE TABLE samples (
    run_id          integer NOT NULL,
    file_id         integer NOT NULL,
    position        integer NOT NULL,
    compile_ms      bigint,
    peak_memory_kib bigint,
    PRIMARY KEY (run_id, file_id, position),
    FOREIGN KEY (run_id, file_id) REFERENCES run_files ON DELETE CASCADE
);

CREATE TABLE cache (
    key       bytea NOT NULL,
    scope     text NOT NULL,
    result_id integer NOT NULL REFERENCES results,
    created   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (key, scope)
);

CREATE TABLE inputs (
    hash text PRIMARY KEY,
    zstd bytea NOT NULL
);

-- It is compressed already.
ALTER TABLE inputs ALTER COLUMN zstd SET STORAGE EXTERNAL;
