package reduce

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/experiment"
	"github.com/occubench/occubench/internal/verdict"
)

// loss is what a smaller input must still show.
type loss struct {
	// metrics must all be worse in the head. The first is the loss itself. A second is a figure that
	// llc prints, and that shows the loss to someone who has only llc.
	metrics []engine.Metric
	// failure is the head's result, if the loss is that it fails. There are no metrics then.
	failure *engine.Function
	// entryPoint must stay as it is, since the figures of an ordinary function mean something else.
	entryPoint bool
	maxWaves   int64 // 0 if that is not known
}

// witnesses lists, best first, the printed figures that can show a loss in a metric.
var witnesses = map[engine.Metric][]engine.Metric{
	// llc's own figure is not ours, and may even rise from one version to the next while a wave is lost.
	engine.Occupancy: {engine.ReportedOccupancy, engine.VGPRs, engine.AGPRs, engine.SGPRs, engine.LDSBytes},
}

// lossOf takes the name of a metric, or none for the main loss.
func lossOf(s *experiment.Subject, metric string) (loss, error) {
	base, head := s.Base.Result, s.Head.Result
	target := s.Head.Options.Target
	l := loss{entryPoint: isEntryPoint(base), maxWaves: int64(target.MaxWaves())}
	if head.Status != engine.OK {
		l.failure = &head
		return l, nil
	}
	change, found := experiment.MainLoss(target.Name(), base.Values, head.Values)
	if m, named := engine.MetricNamed(metric); named {
		change, _ = experiment.ChangeOf(m, base.Values, head.Values)
		found = isWorse(m, base, head)
	}
	if !found {
		return l, fmt.Errorf("there is no loss to reduce: the head is no worse in %s; to reduce a gain, swap the runs", cmp.Or(metric, "any figure"))
	}
	l.metrics = []engine.Metric{change.Metric}
	printed := witnesses[change.Metric]
	at := slices.IndexFunc(printed, func(m engine.Metric) bool { return isWorse(m, base, head) })
	if at >= 0 && s.Head.Options.Depth == engine.Full {
		l.metrics = append(l.metrics, printed[at])
	}
	return l, nil
}

// ParseMetric checks the name of a metric that a loss can be in.
func ParseMetric(name string) (string, error) {
	m, known := engine.MetricNamed(name)
	hasWorse := m.Info().Direction != engine.Neutral || m == engine.ReportedOccupancy
	if !known || m.Info().Noisy || !hasWorse {
		return "", errors.New("give a figure of a function that can get worse, such as occupancy, vgprs or vgpr_spills")
	}
	return name, nil
}

func isEntryPoint(f engine.Function) bool {
	return f.Values.Knows(engine.Occupancy) || f.Values.Knows(engine.ReportedOccupancy)
}

func isWorse(m engine.Metric, base, head engine.Function) bool {
	change, changed := experiment.ChangeOf(m, base.Values, head.Values)
	return changed && change.IsLoss()
}

func (l loss) name() string {
	if l.failure != nil {
		return verdict.StatusMetric
	}
	return l.metrics[0].String()
}

// admits reports whether the head's result can be part of the loss. Most cannot, which spares running the base.
func (l loss) admits(head engine.Function) bool {
	if l.failure != nil {
		return head.Status == l.failure.Status && gist(head.Reason) == gist(l.failure.Reason)
	}
	figure, _ := head.Values.Get(l.metrics[0])
	unbeatable := figure == 0 || l.metrics[0] == engine.Occupancy && figure == l.maxWaves
	return head.Status == engine.OK && isEntryPoint(head) == l.entryPoint && !unbeatable
}

// shownBy takes a head's result that the loss admits.
func (l loss) shownBy(base, head engine.Function) bool {
	return base.Status == engine.OK && !slices.ContainsFunc(l.metrics, func(m engine.Metric) bool { return !isWorse(m, base, head) })
}

var numbers = regexp.MustCompile(`0x[0-9a-f]+|\d+`)

// gist leaves out of an error the numbers of lines, values and registers, which change as the input shrinks.
func gist(reason string) string { return numbers.ReplaceAllString(reason, "N") }
