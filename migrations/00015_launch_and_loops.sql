-- +goose Up

ALTER TABLE functions
    ADD workgroup bigint,
    ADD dynamic_lds_bytes bigint,
    ADD dynamic_stack bigint,
    ADD instructions bigint,
    ADD loop_spills bigint,
    ADD loop_copies bigint,
    ADD loop_cycles bigint,
    ADD occupancy_is_ceiling bigint,
    ADD valu_instructions bigint,
    ADD salu_instructions bigint,
    ADD matrix_instructions bigint,
    ADD memory_instructions bigint,
    ADD lds_instructions bigint,
    ADD wait_instructions bigint,
    ADD conditions bigint;

CREATE OR REPLACE VIEW v_results AS
SELECT runs.id AS run_id, target, path AS file, f.name AS function, status,
       occupancy, reported_occupancy, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills, remats, scratch_bytes, lds_bytes, code_bytes,
       reason, input_hash, code_hash, est_cycles, llvm_schedule, vgpr_bound,
       workgroup, dynamic_lds_bytes, dynamic_stack <> 0 AS dynamic_stack, instructions, loop_spills, loop_copies, loop_cycles,
       occupancy_is_ceiling <> 0 AS occupancy_is_ceiling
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
       reason, input_hash, code_hash, est_cycles, llvm_schedule, vgpr_bound,
       workgroup, dynamic_lds_bytes, dynamic_stack <> 0 AS dynamic_stack, instructions, loop_spills, loop_copies, loop_cycles,
       occupancy_is_ceiling <> 0 AS occupancy_is_ceiling
FROM files, runs,
     LATERAL (SELECT unnest(function_ids) AS id FROM results WHERE id = result_of(runs.id, files.id)) held,
     LATERAL (SELECT * FROM functions WHERE id = held.id OFFSET 0) f;
