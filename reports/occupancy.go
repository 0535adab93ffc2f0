package reports

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/targets"
)

var resourceWords = map[targets.Resource]string{
	targets.VGPRs:           "VGPRs",
	targets.AGPRs:           "AGPRs",
	targets.VectorRegisters: "VGPRs and AGPRs together",
	targets.SGPRs:           "SGPRs",
	targets.LDS:             "bytes of LDS",
	targets.Workgroup:       "work-items in a workgroup",
}

// ResourceName is what a sentence calls an amount of a resource, such as "bytes of LDS".
func ResourceName(r targets.Resource) string { return resourceWords[r] }

// DescribeLimit says how much a function has of what limits it, such as "65 VGPRs".
func DescribeLimit(limit targets.Limit) string {
	switch limit.Resource {
	case WavesPerEU:
		return fmt.Sprintf("a maximum of %d in %s", limit.Have, WavesPerEU)
	case targets.Workgroup:
		return fmt.Sprintf("workgroups of %d work-items", limit.Have)
	}
	return fmt.Sprintf("%d %s", limit.Have, resourceWords[limit.Resource])
}

type occupancyReport struct {
	Target       string      `json:"target"`
	Wave         int         `json:"wave"`
	Occupancy    int         `json:"occupancy"`
	MaxOccupancy int         `json:"max_occupancy"`
	LimitedBy    []string    `json:"limited_by"`
	NextWave     []limitJSON `json:"next_wave"`
}

type limitJSON struct {
	Resource targets.Resource `json:"resource"`
	Have     int              `json:"have"`
	Need     int              `json:"need"`
	AtLaunch int              `json:"at_launch,omitempty"`
}

// WriteOccupancy prints a kernel's occupancy, what limits it, and what one more wave takes.
func WriteOccupancy(w io.Writer, f Format, t targets.Target, u targets.Usage) error {
	r := occupancyReport{t.Name(), t.Wave(), t.Occupancy(u), t.MaxWaves(), []string{}, []limitJSON{}}
	for _, limit := range t.Limits(u) {
		r.LimitedBy = append(r.LimitedBy, string(limit.Resource))
		r.NextWave = append(r.NextWave, limitJSON(limit))
	}
	switch f {
	case JSON:
		return writeJSON(w, r)
	case CSV:
		return r.writeCSV(w)
	}
	p := newPage(f)
	p.heading("Occupancy on %s (wave%d): %d of %d waves per SIMD", r.Target, r.Wave, r.Occupancy, r.MaxOccupancy)
	if len(r.NextWave) == 0 {
		p.line("Nothing limits it: every wave slot is taken.")
	}
	for _, limit := range r.NextWave {
		need := fmt.Sprintf("at most %d (%d fewer)", limit.Need, limit.Have-limit.Need)
		if limit.Resource == targets.Workgroup {
			need = fmt.Sprintf("another size, such as %d", limit.Need)
		}
		p.line("Limited by %d %s: one more wave takes %s.", limit.Have, resourceWords[limit.Resource], need)
	}
	if len(r.NextWave) > 1 {
		p.line("Reaching %s takes all of these changes.", text.Count(r.Occupancy+1, "wave"))
	}
	return p.writeTo(w)
}

func (r occupancyReport) writeCSV(w io.Writer) error {
	var needs []string
	for _, limit := range r.NextWave {
		needs = append(needs, fmt.Sprintf("%s=%d", limit.Resource, limit.Need))
	}
	t := table{columns: textColumns("target", "wave", "occupancy", "max_occupancy", "limited_by", "next_wave")}
	t.add(r.Target, strconv.Itoa(r.Wave), strconv.Itoa(r.Occupancy), strconv.Itoa(r.MaxOccupancy), strings.Join(r.LimitedBy, " "), strings.Join(needs, " "))
	return t.writeCSV(w)
}
