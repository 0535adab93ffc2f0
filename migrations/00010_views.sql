-- +goose Up

-- These views are a promise, described in docs/sql.md. A later migration may add columns at their ends.

CREATE VIEW v_runs AS
SELECT id AS run_id, name, state, corpus, depth, targets, engine, engine_version, series, revision, commit, subject,
       dirty, pr, date, started, ok, failures, skipped, unbuilt, error
FROM runs;

-- It starts from runs, so that any condition on them spares unpacking the others.
CREATE VIEW v_results AS
SELECT runs.id AS run_id, target, path AS file, f.name AS function, status,
       occupancy, reported_occupancy, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, remats, scratch_bytes, lds_bytes, code_bytes,
       reason, input_hash, code_hash
FROM runs, LATERAL (
    SELECT target, path, input_hash, f.*
    -- In this order the lookups stay on the same pages.
    FROM (SELECT * FROM run_contents WHERE run_id = runs.id ORDER BY file_id) entry,
         LATERAL (SELECT * FROM files WHERE id = file_id OFFSET 0) file,
         LATERAL (SELECT unnest(function_ids) AS id FROM results WHERE id = result_id) held,
         LATERAL (SELECT * FROM functions WHERE id = held.id OFFSET 0) f
    OFFSET 0) f;

-- The same rows, found from their file.
CREATE VIEW v_results_by_file AS
SELECT runs.id AS run_id, target, path AS file, f.name AS function, status,
       occupancy, reported_occupancy, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, remats, scratch_bytes, lds_bytes, code_bytes,
       reason, input_hash, code_hash
FROM files, runs,
     LATERAL (SELECT unnest(function_ids) AS id FROM results WHERE id = result_of(runs.id, files.id)) held,
     LATERAL (SELECT * FROM functions WHERE id = held.id OFFSET 0) f;

CREATE VIEW v_trend AS
SELECT l.series, l.corpus, l.depth, target, metric, r.id AS run_id, revision, date, position,
       nullif(level, 'NaN') AS value, measured, up, down
FROM history_lines l, unnest(l.runs) WITH ORDINALITY AS place (run_id, number), runs r, history_points
WHERE r.id = place.run_id AND line = l.id AND position = number - 1
  AND r.state = 'finished' AND metric NOT IN ('compile_ms', 'peak_memory_kib');

CREATE VIEW v_regressions AS
SELECT l.series, l.corpus, l.depth, r.target, f.file, f.name AS function, metric, r.state,
       base_run, opened_run, opened.revision, opened.date, ended_run,
       CASE WHEN metric <> 'status' THEN before END AS before,
       CASE WHEN metric <> 'status' THEN after END AS after,
       CASE WHEN metric <> 'status' THEN present END AS present,
       failure, reason, acceptance AS acceptance_id
FROM history_regressions r
JOIN history_lines l ON l.id = r.line
JOIN runs opened ON opened.id = opened_run
LEFT JOIN history_functions f ON (f.line, f.id) = (r.line, r.function);

CREATE VIEW v_acceptances AS
SELECT a.id AS acceptance_id, coalesce(h.series, b.series) AS series, h.corpus, h.depth, h.pr, base_run, head_run,
       target, file, function, metric, base, head, effect, reason, author, created, lapsed_run
FROM acceptances a JOIN runs b ON b.id = base_run JOIN runs h ON h.id = head_run;
