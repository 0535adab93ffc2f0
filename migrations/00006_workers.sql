-- +goose Up

-- What resuming an unfinished run, or working for it, takes beyond its row in runs.
-- Its jobs are the rows of river_job whose queue is 'run-' || run_id.
CREATE TABLE run_plans (
    run_id       integer PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    resume_key   bytea, -- a digest of the command; NULL if the run cannot be resumed
    turn         integer NOT NULL DEFAULT 0, -- how often it was resumed
    seen         timestamptz NOT NULL DEFAULT now(),
    offered      boolean NOT NULL DEFAULT false, -- workers may take its jobs
    bench        text NOT NULL, -- the SHA-256 of the executable
    remats       boolean NOT NULL,
    listings     boolean NOT NULL,
    timings      integer NOT NULL,
    timeout_ns   bigint NOT NULL,
    memory_bytes bigint NOT NULL,
    cached       boolean NOT NULL,
    cache_key    text,
    buildable    text, -- the name of an engine in a worker's own bench.toml
    recipe       text, -- a digest of how that engine is built and called
    host         text  -- the one machine that takes repeated timings
);

-- Each worker's latest word to each run.
CREATE TABLE workers (
    run_id integer NOT NULL REFERENCES runs ON DELETE CASCADE,
    id     text NOT NULL, -- also the application_name of its connections
    name   text NOT NULL,
    slots  integer NOT NULL,
    state  text NOT NULL CHECK (state IN ('working', 'building', 'declined', 'unsuited')),
    note   text,
    jobs   bigint[] NOT NULL,
    seen   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (run_id, id)
);

-- Inputs that were in the hands of a process when it died.
CREATE TABLE suspects (
    run_id     integer NOT NULL REFERENCES runs ON DELETE CASCADE,
    input_hash text NOT NULL,
    target     text NOT NULL,
    losses     integer NOT NULL DEFAULT 0, -- among other work
    strikes    integer NOT NULL DEFAULT 0, -- measured alone
    PRIMARY KEY (run_id, input_hash, target)
);
