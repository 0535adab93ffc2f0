package migrations

// This file is a map of the tables. Little changes from one night to the next, so runs share what they can: a
// changed function costs its own row, a list for its file and one chunk. An unknown value is NULL.
//
//   - runs has each run, with its engine, corpus, series, state and row counts.
//   - files has each target, path and input hash.
//   - functions has each distinct result of a function, with a column for each exact metric.
//   - results has each distinct result of a file, which is a list of functions.
//   - chunks has each distinct set of about 16 to 32 files with their results.
//   - packed_runs has each finished or imported run, as a list of chunks.
//   - run_files has each file of any other run, with its samples. The view run_contents joins both kinds of
//     run.
//   - samples has the compressed timings of a packed run, for up to 4,096 files in a row.
//   - cache has each cache key and scope, and points to a result.
//   - inputs has each input under its SHA-256, and listings each function's code, compressed with zstd.
//     Where engines reach one result by different schedules, it has each of those, and a pointer for each engine.
//   - acceptances has each accepted regression, and ancestries each run's list of ancestors.
//   - announced has each night that the webhook has been told of, and stranded_runs each run whose commit is
//     off the branch.
//   - The tables history_* have trends and regressions, derived from the others.
//   - run_plans has each unfinished run, with its options and what resuming compares.
//   - river_job has each job that is not done, in the queue run-ID. The other river_* tables serve it.
//   - workers has each worker of a run, with its last heartbeat and the jobs that it holds. suspects has each
//     input and target that a process held when it died.
//   - bench_migration has each applied migration, and granted_roles each role with its access.
//
// Grants and row-level security confine the role of pull requests:
//
//   - It adds only runs with a pr, changes those only until they end, and cannot use the name of any other
//     kind of run.
//   - It writes cache entries and listings only to the scopes pr-N.
//   - Its results are marked, and other runs store their own. Functions and chunks are compared in full
//     before they are shared, and the database checks a file's digest.
//   - Its inputs are marked. Other runs replace them, and explain and bisect check their hashes.
//   - Its jobs must be in the queue of a pull request's run, and name that run.
