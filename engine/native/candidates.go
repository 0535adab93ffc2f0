package native

import (
	"cmp"
	"slices"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/input"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/pass"
	"github.com/occubench/occubench/engine/internal/program"
	"github.com/occubench/occubench/internal/mir"
)

// only is the input with all of its IR, and the machine functions of some searches.
func (s *search) only(open []*functionSearch) []byte {
	if len(open) == len(s.functions) {
		return s.in.Content
	}
	some := splitFile{preamble: s.file.preamble, ends: slices.Repeat([]string{"...\n---\n"}, len(open))}
	some.ends[len(open)-1] = "...\n"
	return some.with(func(i int) string { return s.file.bodies[slices.Index(s.functions, open[i])] })
}

// nativeCandidates runs and verifies the passes under a tuning.
func (s *search) nativeCandidates(tuning pass.Tuning, open []*functionSearch) (map[*functionSearch]candidate, error) {
	d := s.driver
	d.tuning = tuning
	if tuning.Name != defaultSetting {
		d.trace = nil
	}
	out, err := d.run(s.ctx, string(s.only(open)))
	if err != nil {
		return nil, err
	}
	s.noteTimeouts(out.functions...)
	file, err := mir.Parse("", string(out.text))
	if err != nil {
		return nil, input.Failure("%v", err)
	}
	candidates := map[*functionSearch]candidate{}
	for i, body := range split(file).bodies {
		c := candidate{body: body, setting: tuning.Name, passes: out.functions[i]}
		if c.passes.Status == engine.OK {
			c.peak = tightPeak(file.Functions[i])
		}
		candidates[open[i]] = c
	}
	return candidates, nil
}

// llvmCandidates runs llc's scheduler with some flags.
func (s *search) llvmCandidates(open []*functionSearch, flags ...string) (map[*functionSearch]candidate, error) {
	in := engine.Input{Name: s.in.Name, Format: engine.MIR, Content: s.only(open)}
	if !slices.Contains(flags, schedulerOff) {
		out, err := s.llc.WithScheduler(flags...).Schedule(s.ctx, in, s.opts)
		s.noteTimeouts(engine.Function{Status: out.Status})
		if err := cmp.Or(err, out.Err()); err != nil {
			return nil, err
		}
		in.Content = out.MIR
	}
	file, err := mir.Parse("", string(in.Content))
	if err != nil {
		return nil, input.Failure("%v", err)
	}
	from := split(file)
	fits := s.file.canTake(from)
	candidates := map[*functionSearch]candidate{}
	for _, c := range open {
		i := slices.Index(from.names, c.name)
		if i < 0 || !fits(from.bodies[i]) {
			continue
		}
		passes := engine.Function{Name: c.name, Status: engine.OK}
		if c.best.passes.Status != engine.OK {
			passes.Reason = "our passes failed: " + c.best.passes.Reason
		} else if c.best.llvm {
			passes.Reason = c.best.passes.Reason
		}
		if s.opts.Remats {
			before := placements(kernel.Body(c.source))
			passes.Values.Set(engine.Remats, int64(len(placements(kernel.Body(file.Functions[i])).ArrivalsSince(before))))
		}
		candidates[c] = candidate{
			body: from.bodies[i], setting: cmp.Or(strings.Join(flags, " "), defaultSetting), llvm: true,
			peak: tightPeak(file.Functions[i]), passes: passes,
		}
	}
	return candidates, nil
}

func tightPeak(f *mir.Function) live.Pressure {
	return live.Analyse(program.Build(f)).Peaks().Tight
}
