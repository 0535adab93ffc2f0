-- +goose Up

-- Digests of what a nightly's run was made with, beside its commit. The next nightly measures the
-- commit again if they differ from its own. Both are NULL for any other run.
ALTER TABLE runs
    ADD setup_build text,  -- how the engine was built and called
    ADD setup_inputs text; -- the corpus, its launches, and the options that can change a result
