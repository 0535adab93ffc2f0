-- +goose Up

-- How many of the target's functions work and fail in the run, apart from those that are ignored.
ALTER TABLE history_points
    ADD working integer NOT NULL DEFAULT 0,
    ADD failing integer NOT NULL DEFAULT 0,
    ADD failed_files integer NOT NULL DEFAULT 0; -- that have never worked, so that their functions are not known

CREATE INDEX history_points_mostly_failed ON history_points (line, target, metric) WHERE failing + failed_files > working;
CREATE INDEX history_regressions_by_metric ON history_regressions (line, metric, state, position);
