-- +goose Up

ALTER TABLE functions ADD est_cycles bigint, ADD llvm_schedule bigint, ADD vgpr_bound bigint;

CREATE OR REPLACE VIEW v_results AS
SELECT runs.id AS run_id, target, path AS file, f.name AS function, status,
       occupancy, reported_occupancy, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, remats, scratch_bytes, lds_bytes, code_bytes,
       reason, input_hash, code_hash, est_cycles, llvm_schedule, vgpr_bound
FROM runs, LATERAL (
    SELECT target, path, input_hash, f.*
    -- In this order the lookups stay on the same pages.
    FROM (SELECT * FROM run_contents WHERE run_id = runs.id ORDER BY file_id) entry,
         LATERAL (SELECT * FROM files WHERE id = file_id OFFSET 0) file,
         LATERAL (SELECT unnest(function_ids) AS id FROM results WHERE id = result_id) held,
         LATERAL (SELECT * FROM functions WHERE id = held.id OFFSET 0) f
    OFFSET 0) f;

-- The same rows, found from their file.
CREATE OR REPLACE VIEW v_results_by_file AS
SELECT runs.id AS run_id, target, path AS file, f.name AS function, status,
       occupancy, reported_occupancy, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, remats, scratch_bytes, lds_bytes, code_bytes,
       reason, input_hash, code_hash, est_cycles, llvm_schedule, vgpr_bound
FROM files, runs,
     LATERAL (SELECT unnest(function_ids) AS id FROM results WHERE id = result_of(runs.id, files.id)) held,
     LATERAL (SELECT * FROM functions WHERE id = held.id OFFSET 0) f;
