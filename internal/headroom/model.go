package headroom

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/text"
	"github.com/occubench/occubench/reports"
	"github.com/occubench/occubench/store"
	"github.com/occubench/occubench/targets"
)

// modelOf returns all but the registers that a row's occupancy depends on. A row from before
// that was stored has it only in its listing.
func (s *survey) modelOf(ctx context.Context, row record.Row) (m engine.Model, known bool, err error) {
	m, known = row.Values.ModelUnder(row.Target, row.Values)
	if known {
		return m, true, nil
	}
	kept, err := s.db.Listing(ctx, s.run, row)
	if errors.Is(err, store.ErrNotKept) {
		return m, false, nil
	}
	if err != nil {
		return m, false, err
	}
	usual, _ := targets.Lookup(row.Target) // the caller has found it
	mode, err := usual.WithFeatures(kept.Features)
	return engine.Model{Target: mode.WithHSA(kept.Attributes.HSA), Attributes: kept.Attributes, Depth: s.run.Depth}, err == nil, nil
}

// applyModel sets what limits a function, and reports whether fewer registers would give it
// more waves. They would not if LDS, its workgroups or an attribute hold it back anyway.
func (s *survey) applyModel(f *reports.FunctionHeadroom, m engine.Model) (canGainWaves bool) {
	s.restate(f, m)
	u := m.Target.KernelUsage(m.Attributes, figure(f.Values, engine.VGPRs), figure(f.Values, engine.AGPRs), figure(f.Values, engine.SGPRs))
	waves := figure(f.Values, engine.Occupancy)
	canGainWaves = waves < m.Occupancy(0, 0, 0)
	f.Limits = slices.DeleteFunc(m.Target.Limits(u), func(l targets.Limit) bool { return !canGainWaves && l.AtLaunch == 0 })
	f.WholeWorkgroups = m.Target.Occupancy(u) == waves && m.Target.UnroundedOccupancy(u) > waves
	return canGainWaves
}

// restate brings a function's occupancy to today's model, under which a search will measure it.
func (s *survey) restate(f *reports.FunctionHeadroom, m engine.Model) {
	stored := figure(f.Values, engine.Occupancy)
	f.Values.SetOccupancy(m)
	if figure(f.Values, engine.Occupancy) != stored {
		s.restated++
	}
}

// guessLimits is for a row that has only its figures. It takes the first wave size that can explain its occupancy.
func guessLimits(mode targets.Target, v engine.Values) (targets.Target, []targets.Limit) {
	u := targets.Usage{VGPRs: figure(v, engine.VGPRs), AGPRs: figure(v, engine.AGPRs), SGPRs: figure(v, engine.SGPRs), Workgroup: oneWave}
	for _, lanes := range []int{mode.Wave(), 32, 64} {
		other, err := mode.WithWave(lanes)
		if err == nil && other.Occupancy(u) <= figure(v, engine.Occupancy) {
			return other, other.Limits(u)
		}
	}
	return mode, nil
}

// launchedAs returns another run's figures for a function, with the occupancy that they would
// have under the function's own launch.
func launchedAs(f *reports.FunctionHeadroom, v engine.Values) engine.Values {
	if waves, known := v.OccupancyUnder(f.Target, f.Values); known {
		v.Set(engine.Occupancy, waves)
	}
	return v
}

// differInLaunch reports whether two results are known to be of different launches.
func differInLaunch(a, b engine.Values) bool {
	_, aLaunched := a.Get(engine.OccupancyIsCeiling)
	_, bLaunched := b.Get(engine.OccupancyIsCeiling)
	return aLaunched && bLaunched && a.Launch() != b.Launch()
}

// launchNotes name the functions whose waves a launch or a change of model has a say in.
func (s *survey) launchNotes(h reports.Headroom) (notes []string) {
	note := func(format string, is func(reports.FunctionHeadroom) bool) {
		var names []string
		count := 0
		for _, f := range h.Functions {
			if !is(f) {
				continue
			}
			count++
			if name := text.Function(f.Name, 40); len(names) <= namesShown && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if len(names) > namesShown {
			names[namesShown] = "..."
		}
		if count > 0 {
			notes = append(notes, fmt.Sprintf(format, text.Count(count, "function"), strings.Join(names, ", ")))
		}
	}
	note("LDS that is asked for at launch limits the waves of %s (%s), whatever the schedule.", func(f reports.FunctionHeadroom) bool {
		return slices.ContainsFunc(f.Limits, func(l targets.Limit) bool { return l.AtLaunch > 0 })
	})
	note("Workgroups are resident whole, which leaves room for waves unused in %s (%s).", func(f reports.FunctionHeadroom) bool { return f.WholeWorkgroups })
	note("The occupancy is only a ceiling for %s (%s), with LDS that is sized at launch; [[launch]] in bench.toml says how much.", func(f reports.FunctionHeadroom) bool {
		return f.Values.Marked(engine.OccupancyIsCeiling)
	})
	if s.restated > 0 {
		notes = append(notes, fmt.Sprintf("The run was stored under an earlier model of occupancy. Here it is under today's, which changes %s.", text.Count(s.restated, "function")))
	}
	return notes
}

const namesShown = 4
