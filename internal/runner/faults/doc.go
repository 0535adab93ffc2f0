// Package faults has no code of its own. Its tests run runs and workers as real processes,
// and kill them, stall them, cut their connections and restart their database.
package faults
