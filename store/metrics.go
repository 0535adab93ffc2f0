package store

import (
	"strings"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/occubench/occubench/engine"
)

// metricColumns is a list of metrics as the columns of a table.
type metricColumns []engine.Metric

var (
	exactColumns = metricColumns(engine.FunctionMetrics())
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
