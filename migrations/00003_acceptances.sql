-- +goose Up

-- A regression that is intended. Its corpus, depth and pull request are its head run's.
CREATE TABLE acceptances (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    base_run   integer NOT NULL REFERENCES runs,
    head_run   integer NOT NULL REFERENCES runs,
    target     text NOT NULL,
    file       text, -- NULL, like function, for a corpus-wide shift
    function   text,
    metric     text NOT NULL,
    base       bigint, -- NULL, like head, for a failure
    head       bigint,
    effect     double precision,
    pairs      integer,
    reason     text NOT NULL,
    author     text NOT NULL,
    created    timestamptz NOT NULL DEFAULT now(),
    -- The run of the series in which the value recovered. The same loss after it is a new one.
    lapsed_run integer REFERENCES runs
);

CREATE INDEX acceptances_by_head ON acceptances (head_run);
