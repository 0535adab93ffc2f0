-- +goose Up

-- The code of a function, for `bench explain`. The key is a digest of the function's
-- row without its file's path, so a run that changes nothing adds nothing. No other
-- table refers to this one, and any of its rows may be deleted.
CREATE TABLE listings (
    key    bytea NOT NULL,
    scope  text NOT NULL,    -- as in the cache
    run_id integer NOT NULL, -- the run that captured it, which may be gone
    zstd   bytea NOT NULL,
    PRIMARY KEY (key, scope)
);

ALTER TABLE listings ALTER COLUMN zstd SET STORAGE EXTERNAL;
