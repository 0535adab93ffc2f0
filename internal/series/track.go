package series

import (
	"iter"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/record"
	"github.com/occubench/occubench/internal/verdict"
)

// Track is one function's past in a line.
type Track struct {
	ID                 int // within the line
	Target, File, Name string
	Observations       []Observation // each differs from the one before

	movedFrom *record.FunctionKey // for the next observation
}

// Observation is what a function was like from one run on.
type Observation struct {
	Position int
	Status   engine.Status // may also be FileAbsent or FunctionAbsent
	Reason   string        // of a failure
	Input    verdict.Input
	Values   engine.Values // exact ones, if the status is OK
	// Edited is set if the input is another than before, and the function is judged across that.
	Edited bool
	// MovedFrom is the file and name that it had until this run, if they were others.
	MovedFrom *record.FunctionKey
}

// These statuses occur only in an [Observation].
const (
	FileAbsent     engine.Status = "file_absent"
	FunctionAbsent engine.Status = "function_absent" // from a file that is there
)

// Present reports whether the run had the function, measured or not.
func (o Observation) Present() bool {
	return o.Status != "" && o.Status != FileAbsent && o.Status != FunctionAbsent
}

// Transition is an observation with what was known before it.
type Transition struct {
	Observation
	Previous Observation // zero for the first
	// Version numbers the distinct inputs of the track from 0. A file that is edited and then
	// reverted is back at its earlier version. An edit that is judged continues its version.
	Version int
	// Remodelled is set if the occupancy of Earlier or Values was worked out again, so that they can be compared.
	Remodelled bool
	NewInput   bool // the version is not that of the previous observation
	// Earlier and After hold the last known value of each metric on this version, without and with
	// the observation. They outlast a failure or an absence. Before is the previous transition's After.
	Earlier, After, Before engine.Values
}

// Key names the function.
func (t *Track) Key() record.FunctionKey {
	return record.FunctionKey{Target: t.Target, File: t.File, Name: t.Name}
}

// KeyAt names the function as the run at a position did.
func (t *Track) KeyAt(position int) record.FunctionKey {
	for _, o := range t.Observations {
		if o.Position > position && o.MovedFrom != nil {
			return *o.MovedFrom
		}
	}
	return t.Key()
}

// keys lists every name that the function has had.
func (t *Track) keys() []record.FunctionKey {
	keys := []record.FunctionKey{t.Key()}
	for _, o := range t.Observations {
		if o.MovedFrom != nil && !slices.Contains(keys, *o.MovedFrom) {
			keys = append(keys, *o.MovedFrom)
		}
	}
	return keys
}

// Move gives the function another file or name, before it is observed in the run that has it there.
func (t *Track) Move(to record.FunctionKey) {
	t.movedFrom = new(t.Key())
	t.File, t.Name = to.File, to.Name
}

// isEditedTo reports whether an input is another than the last that the function is known to have had.
func (t *Track) isEditedTo(input verdict.Input) bool {
	for _, o := range slices.Backward(t.Observations) {
		if o.Input != 0 {
			return !o.Input.Same(input)
		}
	}
	return false
}

// At returns the observation that holds at a position. It is zero before the first.
func (t *Track) At(position int) Observation {
	for _, o := range slices.Backward(t.Observations) {
		if o.Position <= position {
			return o
		}
	}
	return Observation{}
}

// Last returns the newest observation.
func (t *Track) Last() Observation { return t.Observations[len(t.Observations)-1] }

// version is one input of a track, and the last values that it had.
type version struct {
	input  verdict.Input
	values engine.Values
}

// remember keeps the figures that an observation lacks. What describes a launch or a bound holds only for its own figures.
func (v *version) remember(o Observation) {
	if o.Status != engine.OK {
		return
	}
	for _, m := range observedMetrics {
		value, known := o.Values.Get(m)
		if known {
			v.values.Set(m, value)
		} else if m.Info().Role != engine.Figure || m == engine.Workgroup || m == engine.DynamicLDSBytes {
			v.values.Forget(m)
		}
	}
}

// Transitions yields the observations in order, each with its index. What it yields is valid until the next.
func (t *Track) Transitions() iter.Seq2[int, *Transition] {
	return func(yield func(int, *Transition) bool) {
		var step Transition
		versions := make([]version, 1, 2)
		for i, o := range t.Observations {
			step.Previous = step.Observation
			step.Observation = o
			step.Before = step.After
			step.NewInput = !o.Edited && !versions[step.Version].input.Same(o.Input)
			if step.NewInput {
				step.Version = slices.IndexFunc(versions, func(v version) bool { return v.input != 0 && v.input.Same(o.Input) })
			}
			if step.Version < 0 {
				step.Version = len(versions)
				versions = append(versions, version{})
			}
			current := &versions[step.Version]
			// Figures of an unknown input pair with those of any input, as they do in a comparison.
			if o.Input != 0 || o.Status == engine.OK {
				current.input = o.Input
			}
			step.Earlier, step.Values, step.Remodelled = verdict.UnderOneModel(t.Target, current.values, o.Values, o.Edited)
			current.remember(o)
			step.After = current.values
			if !yield(i, &step) {
				return
			}
		}
	}
}

// Absent is how either kind of absence is reported.
const Absent engine.Status = "absent"

func (o Observation) reportedStatus() engine.Status {
	if !o.Present() {
		return Absent
	}
	return o.Status
}
