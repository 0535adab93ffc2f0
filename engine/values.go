package engine

import (
	"encoding/binary"
	"math"
	"slices"
)

// Values holds a number for each metric that is known. The zero Values knows none.
// Equal contents give equal Values, so they can be compared with ==.
//
// A comparison holds millions of these, and nearly every number fits in 32 bits. The few that
// do not are kept in a string, which unlike a slice or a map leaves the struct comparable.
type Values struct {
	known  uint32
	narrow [metricCount]int32
	wide   string // empty, or eight bytes for each metric
}

// inWide stands in narrow for a number that is in wide.
const inWide = math.MinInt32

// Get returns the metric's value, and whether it is known.
func (v Values) Get(m Metric) (int64, bool) {
	value := int64(v.narrow[m])
	if value == inWide {
		value = decodeWide(v.wide, m)
	}
	return value, v.known&(1<<m) != 0
}

func decodeWide(wide string, m Metric) int64 {
	return int64(binary.BigEndian.Uint64([]byte(wide[8*m:][:8])))
}

// Knows reports whether the metric is known.
func (v Values) Knows(m Metric) bool { return v.known&(1<<m) != 0 }

// Set makes the metric known.
func (v *Values) Set(m Metric, value int64) {
	v.known |= 1 << m
	if value <= inWide || value > math.MaxInt32 {
		v.narrow[m] = inWide
		v.setWide(m, value)
		return
	}
	wasWide := v.narrow[m] == inWide
	v.narrow[m] = int32(value)
	if wasWide {
		v.setWide(m, 0)
	}
}

// Forget makes the metric unknown.
func (v *Values) Forget(m Metric) {
	v.Set(m, 0)
	v.known &^= 1 << m
}

func (v *Values) setWide(m Metric, value int64) {
	if !slices.Contains(v.narrow[:], inWide) {
		v.wide = ""
		return
	}
	wide := make([]byte, 8*metricCount)
	copy(wide, v.wide)
	binary.BigEndian.PutUint64(wide[8*m:], uint64(value))
	v.wide = string(wide)
}

// SetMark makes a metric with the role [Mark] known.
func (v *Values) SetMark(m Metric, marked bool) {
	if marked {
		v.Set(m, 1)
	} else {
		v.Set(m, 0)
	}
}

// Marked reports whether a metric with the role [Mark] is known to be true.
func (v Values) Marked(m Metric) bool { return v.narrow[m] != 0 }
