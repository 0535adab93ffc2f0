-- +goose Up

ALTER TABLE runs
    ADD tree     text,   -- the hash of the commit's files
    ADD change   integer, -- a digest of its author, author date and subject, which a rebase keeps
    ADD unended  boolean NOT NULL DEFAULT false, -- an imported file had no line end after its last figure
    ADD batch    text,   -- shared by the runs that one command made of several corpora
    ADD last_row text[]; -- the target, file and function that an imported file ended with
CREATE INDEX runs_by_batch ON runs (batch) WHERE batch IS NOT NULL;

-- Earlier runs have no batch. Where the fingerprint or a commit names the build, all runs that are labelled
-- alike are one. Behind a wrapper the build may have changed, so each pass through the corpora is its own.
-- A resumed run belongs to the pass that resumed it, of which its date is the only trace.
UPDATE runs SET batch = passes.batch
FROM (
    SELECT id, min(id) OVER alike || '-' || count(*) FILTER (WHERE starts_pass) OVER (alike ORDER BY taken_up, id) AS batch
    FROM (
        SELECT *, engine_opaque AND (commit IS NULL OR dirty)
                  AND array_position(corpora, corpus) <= lag(array_position(corpora, corpus))
                      OVER (PARTITION BY name, series, pr, engine_fingerprint, commit, dirty ORDER BY taken_up, id) AS starts_pass
        FROM runs, greatest(started, date) AS taken_up WHERE corpora IS NOT NULL) marked
    WINDOW alike AS (PARTITION BY name, series, pr, engine_fingerprint, commit, dirty)
) passes
WHERE runs.id = passes.id;

-- The pull requests that the subjects of the run's recent commits name as merged, and those commits' digests.
-- Of an earlier run, only its own subject is known.
ALTER TABLE ancestries ADD merged_prs integer[], ADD changes integer[];
UPDATE ancestries SET merged_prs = ARRAY[coalesce(number[1], number[2])::integer]
FROM runs, regexp_match(subject, '^Merge pull request #([0-9]{1,9}) |\(#([0-9]{1,9})\)$') AS number
WHERE runs.id = run_id AND number IS NOT NULL;

-- The commit that the branch was at when the run's own was found to have left it.
ALTER TABLE stranded_runs ADD replaced_by text;

-- An acceptance holds for one input.
ALTER TABLE acceptances ADD input_hash text;
UPDATE acceptances SET input_hash = (
    SELECT input_hash FROM files, unnest(ARRAY[head_run, base_run]) WITH ORDINALITY AS side (run, preference)
    WHERE path = acceptances.file AND files.target = acceptances.target AND input_hash IS NOT NULL
      AND result_of(run, files.id) IS NOT NULL
    ORDER BY preference LIMIT 1)
WHERE file IS NOT NULL;

ALTER TABLE history_lines
    ADD owner     text NOT NULL DEFAULT '',         -- the folder whose bench.toml sets the line's rules
    ADD standings smallint[] NOT NULL DEFAULT '{}', -- what each run is evidence of, by position
    ADD merges    jsonb NOT NULL DEFAULT '{}',      -- by accepted run of a pull request, the first run that has it
    ADD doubts    jsonb NOT NULL DEFAULT '{}';      -- by target, the run that could hide a regression
