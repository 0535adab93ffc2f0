package explain

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/corpus"
	"github.com/occubench/occubench/internal/record"
)

// restate brings a side that was stored under an earlier model to the other side's, so that
// the change of model is not explained as a change of the code.
func (s *side) restate(target string, other engine.Values, note func(string, ...any)) {
	values := &s.Result.Values
	if _, current := values.Get(engine.Conditions); current {
		return
	}
	m, known := values.ModelUnder(target, other)
	if !known {
		return
	}
	if !s.modelled {
		s.target, s.Attributes, s.modelled = m.Target, m.Attributes, true
	}
	s.Attributes.Launch = m.Attributes.Launch
	stored, _ := values.Get(engine.Occupancy)
	values.SetOccupancy(m)
	if m.Attributes.Launch.UnknownLDS {
		values.SetMark(engine.OccupancyIsCeiling, true)
	}
	if now, _ := values.Get(engine.Occupancy); now != stored {
		note("The %s was stored with an occupancy of %d, under an earlier model. Here it has the %d that its registers and LDS get under today's, launched as the other side is.",
			s.name, stored, now)
	}
}

// noteLaunches says if the sides were launched differently.
func noteLaunches(rows Pair, note func(string, ...any)) {
	_, baseLaunched := rows.Base.Values.Get(engine.OccupancyIsCeiling)
	_, headLaunched := rows.Head.Values.Get(engine.OccupancyIsCeiling)
	if baseLaunched && headLaunched && rows.Base.Values.Launch() != rows.Head.Values.Launch() {
		note("The launch differs between the runs, so a change of occupancy may not be the engine's.")
	}
}

// WriteLaunch has a file in dir, which holds a row's function, launched as that was. The launch
// file of the row's input goes beside it where that says it all. A launch that came from
// bench.toml goes into a file for --config, whose name it returns.
func WriteLaunch(dir, file string, row record.Row, launches []engine.Launch) (config string, err error) {
	launch := row.Values.Launch()
	l, found := engine.LaunchFile(launches)
	if found && l.Function == row.Name && l.Workgroup == launch.Workgroup && l.LDS == launch.LDS {
		return "", corpus.WriteLaunchFile(filepath.Join(dir, file), launches, row.Target)
	}
	if err := corpus.WriteLaunchFile(filepath.Join(dir, file), nil, row.Target); err != nil {
		return "", err
	}
	m, known := row.Values.ModelUnder(row.Target, row.Values)
	addsSize := launch.Workgroup > 0 && !m.Attributes.Workgroup.IsExact()
	if !known || !addsSize && launch.LDS == 0 {
		return "", nil
	}
	name, _ := json.Marshal(row.Name) // TOML reads such a string too
	text := fmt.Sprintf("[[launch]]\nfunction = %s\n", name)
	if addsSize {
		text += fmt.Sprintf("workgroup = %d\n", launch.Workgroup)
	}
	if !launch.UnknownLDS {
		text += fmt.Sprintf("lds = %d\n", launch.LDS)
	}
	config = file + ".toml"
	return config, os.WriteFile(filepath.Join(dir, config), []byte(text), 0o666)
}

// ConfigFlag is the flag, after a space, for a file that [WriteLaunch] named. It takes the
// folder as a shell is to read it.
func ConfigFlag(dir, config string) string {
	if config == "" {
		return ""
	}
	return " --config " + dir + "/" + config
}
