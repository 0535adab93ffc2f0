package store

import (
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
)

// metricColumns is a list of metrics as the columns of a table.
type metricColumns []engine.Metric

var (
	exactColumns = metricColumns(engine.ExactMetrics())
	noisyColumns = metricColumns(engine.NoisyMetrics())
)

func (c metricColumns) names() []string { return mapped(c, engine.Metric.String) }
func (c metricColumns) sql() string     { return strings.Join(c.names(), ", ") }

// appendValues extends a row for COPY, with NULL for what is unknown.
func (c metricColumns) appendValues(row []any, values engine.Values) []any {
	for _, m := range c {
		value, known := values.Get(m)
		row = append(row, pgtype.Int8{Int64: value, Valid: known})
	}
	return row
}

// appendTargets extends a list of scan targets. Only known values are set.
func (c metricColumns) appendTargets(targets []any, values *engine.Values) []any {
	for _, m := range c {
		targets = append(targets, &metricInto{values, m})
	}
	return targets
}

type metricInto struct {
	values *engine.Values
	metric engine.Metric
}

// ScanInt64 implements pgtype.Int64Scanner.
func (m *metricInto) ScanInt64(column pgtype.Int8) error {
	if column.Valid {
		m.values.Set(m.metric, column.Int64)
	}
	return nil
}
