package engine

import (
	"math"
	"testing"
)

func TestValuesHoldAnyNumber(t *testing.T) {
	numbers := []int64{0, -1, math.MaxInt32, math.MaxInt32 + 1, math.MinInt32, math.MaxInt64, math.MinInt64}
	for _, first := range numbers {
		for _, second := range numbers {
			var overwritten, direct Values
			overwritten.Set(Conditions, first)
			overwritten.Set(Occupancy, first)
			overwritten.Set(Occupancy, second)
			direct.Set(Occupancy, second)
			direct.Set(Conditions, first)
			occupancy, known := overwritten.Get(Occupancy)
			conditions, _ := overwritten.Get(Conditions)
			if _, other := direct.Get(VGPRs); occupancy != second || conditions != first || !known || other || overwritten != direct {
				t.Errorf("%d, then %d: got %+v and %+v", first, second, overwritten, direct)
			}
		}
	}
}
