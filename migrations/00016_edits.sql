-- +goose Up

-- What --vary said when the run was made.
ALTER TABLE runs ADD vary text CHECK (vary IN ('engine', 'inputs', 'both'));

-- Whether each file's targets and flags came from its RUN lines.
ALTER TABLE runs ADD run_lines boolean NOT NULL DEFAULT false;

ALTER TABLE history_observations
    ADD edited boolean NOT NULL DEFAULT false, -- the input changed, and the function is judged across that
    ADD moved_from text[];                     -- the file and the name that it had until then

CREATE INDEX history_observations_moved ON history_observations (line, position) WHERE moved_from IS NOT NULL;
