-- +goose Up

-- A night whose report is written and whose webhook has been called. One that is missing
-- here is picked up by the next nightly, so that a crash loses no message.
CREATE TABLE announced (
    run_id integer PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    time   timestamptz NOT NULL DEFAULT now()
);
