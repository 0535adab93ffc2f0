-- +goose Up

-- How many of the measured functions have only a ceiling or a floor for the metric.
ALTER TABLE history_points ADD bounded integer NOT NULL DEFAULT 0;

-- Each is 'ceiling' or 'floor' where its value is only that.
ALTER TABLE history_regressions
    ADD before_bound text,
    ADD after_bound text,
    ADD present_bound text;

CREATE OR REPLACE VIEW v_trend AS
SELECT l.series, l.corpus, l.depth, target, metric, r.id AS run_id, revision, date, position,
       nullif(level, 'NaN') AS value, measured, up, down, bounded
FROM history_lines l, unnest(l.runs) WITH ORDINALITY AS place (run_id, number), runs r, history_points
WHERE r.id = place.run_id AND line = l.id AND position = number - 1
  AND r.state = 'finished' AND metric NOT IN ('compile_ms', 'peak_memory_kib');

CREATE OR REPLACE VIEW v_regressions AS
SELECT l.series, l.corpus, l.depth, r.target, f.file, f.name AS function, metric, r.state,
       base_run, opened_run, opened.revision, opened.date, ended_run,
       CASE WHEN metric <> 'status' THEN before END AS before,
       CASE WHEN metric <> 'status' THEN after END AS after,
       CASE WHEN metric <> 'status' THEN present END AS present,
       failure, reason, acceptance AS acceptance_id, before_bound, after_bound, present_bound
FROM history_regressions r
JOIN history_lines l ON l.id = r.line
JOIN runs opened ON opened.id = opened_run
LEFT JOIN history_functions f ON (f.line, f.id) = (r.line, r.function);
