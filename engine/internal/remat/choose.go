package remat

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

// maxChain is the most instructions that are repeated for one value.
const maxChain = 4

// chain is a definition, and those of its inputs that are repeated with it.
type chain struct {
	links []*definition // the result's first
	// needs are the lanes in the result's file that the chain would keep live at the point.
	needs   []lane
	freed   int32
	sharers int     // of those lanes, at most
	price   float64 // of each register saved at each point

	linkRoom [maxChain]*definition
	needRoom [4]lane
}

type lane struct {
	reg  program.Reg
	lane int32
}

func (c *chain) find(r program.Reg) *definition {
	for _, def := range c.links {
		if def.reg == r {
			return def
		}
	}
	return nil
}

// A plan looks at so many candidates at most.
const stepsPerPoint, baseSteps = 8, 20_000

// planFor lowers pressure towards a ceiling, the worst places first, until it has added
// too much. Unless a partial plan will do, it returns nil if the ceiling is not reached.
func (s *analysis) planFor(ceiling live.Pressure, start [live.Files]profile, mostAdded int64, partial bool) *plan {
	p := &plan{analysis: s, ceiling: ceiling, mostAdded: mostAdded, partial: partial, values: make([]*value, len(s.definitions))}
	p.steps = (1 + s.Tuning.Search) * (baseSteps + stepsPerPoint*len(s.blockAt))
	for file := range start {
		p.pressure[file] = start[file].clone()
	}
	// An input that lives longer may raise the pressure at a place that was dealt with.
	const sweeps = 3
	for range sweeps {
		made := len(p.copies)
		for _, file := range [...]live.File{live.AGPRs, live.VGPRs, live.SGPRs} {
			pressure := p.pressure[file]
			for _, chunk := range hotChunks(pressure, ceiling[file]) {
				for pressure.peakOf(chunk) > ceiling[file] && p.relieve(file, pressure.worstOf(chunk)) {
				}
				// What cannot help at the worst point may still do so near it.
				for point := chunk * chunkPoints; partial && point < min((chunk+1)*chunkPoints, int32(len(p.blockAt))); point += nearby {
					for pressure.value(point) > ceiling[file] && p.relieve(file, point) {
					}
				}
				if !partial && (p.added > mostAdded || pressure.peakOf(chunk) > ceiling[file]) {
					return nil
				}
			}
		}
		if len(p.copies) == made {
			break
		}
	}
	if !partial && p.peak().Over(ceiling) > 0 {
		return nil
	}
	return p
}

func (p *plan) peak() (peak live.Pressure) {
	for file := range peak {
		peak[file] = p.pressure[file].peak()
	}
	return peak
}

func hotChunks(pressure profile, ceiling int32) (chunks []int32) {
	for chunk := range int32(len(pressure.highest)) {
		if pressure.peakOf(chunk) > ceiling {
			chunks = append(chunks, chunk)
		}
	}
	slices.SortStableFunc(chunks, func(a, b int32) int { return cmp.Compare(pressure.peakOf(b), pressure.peakOf(a)) })
	return chunks
}

// relieve makes the cheapest moves that help at a point, and reports whether there were any.
func (p *plan) relieve(file live.File, point int32) (moved bool) {
	if p.steps < 0 || p.added > p.mostAdded || p.Context.Err() != nil {
		return false
	}
	for _, offer := range p.offers(file, point) {
		// Earlier moves may have changed what is live.
		c := p.chainAt(offer.links[0], point)
		if c == nil || len(c.needs) > len(offer.needs) {
			continue
		}
		c.sharers = offer.sharers
		if !p.move(c, point) {
			continue
		}
		// An input that is now live makes the others that read it cheaper.
		moved = true
		if len(c.needs) > 0 || p.pressure[file].value(point) <= p.ceiling[file] {
			break
		}
	}
	return moved
}

// offers lists the moves that would help at a point, the cheapest first. An input that
// several chains would keep live is charged to them in equal parts.
func (p *plan) offers(file live.File, point int32) (list []*chain) {
	near := p.near[point/chunkPoints]
	p.steps -= 1 + len(near) + len(p.extended)
	consider := func(r program.Reg) {
		if p.fileOf(r) == file {
			if c := p.chainAt(p.definition(r), point); c != nil {
				list = append(list, c)
			}
		}
	}
	for _, r := range near {
		if p.values[r] == nil || !p.values[r].extended {
			consider(r)
		}
	}
	for _, r := range p.extended {
		consider(r)
	}
	sharers := map[lane]int{}
	for _, c := range list {
		for _, l := range c.needs {
			sharers[l]++
		}
	}
	list = slices.DeleteFunc(list, func(c *chain) bool {
		gain := float64(c.freed)
		for _, l := range c.needs {
			gain -= 1 / float64(sharers[l])
			c.sharers = max(c.sharers, sharers[l])
		}
		if gain < 0.25 {
			return true
		}
		c.price = float64(1+p.costOf(c, point)) / gain / float64(p.value(c.links[0].reg).coverage)
		return false
	})
	slices.SortStableFunc(list, func(a, b *chain) int { return cmp.Compare(a.price, b.price) })
	return list
}

// costOf estimates the instructions that a move adds.
func (p *plan) costOf(c *chain, point int32) (cost int64) {
	def, v := c.links[0], p.value(c.links[0].reg)
	if v.traffic == 0 {
		groups, _ := p.clusters(def, point)
		for _, group := range groups {
			v.traffic += p.frequency(group[0].point)
		}
		file := p.fileOf(def.reg)
		v.coverage = 1
		for _, s := range slices.MaxFunc(v.through, func(a, b []live.Span) int { return len(a) - len(b) }) {
			v.coverage += p.pressure[file].countAbove(s.Start, s.End, p.ceiling[file])
		}
	}
	for _, link := range c.links {
		cost += link.cost * v.traffic
		if len(p.mentions[link.reg].Reads) == 1 {
			cost -= link.cost * p.Flow().Frequency(link.place.Block)
		}
	}
	return max(0, cost)
}

// chainAt returns the best way to do without a register at a point, or nil.
func (p *plan) chainAt(def *definition, point int32) *chain {
	var freed int32
	for l := range live.EachLane(def.lanes) {
		if !p.isMoved(def.reg) && p.isLive(def.reg, l, point) {
			freed++
		}
	}
	if freed == 0 {
		return nil
	}
	c := &chain{freed: freed}
	c.links, c.needs = c.linkRoom[:0], c.needRoom[:0]
	if !p.grow(c, def, point) {
		return nil
	}
	return c
}

// isLighter reports whether it is better to keep some lanes live than those of a register that is
// computed from them. With deep chains, as many are better if more instructions read them: eight
// addresses that are each an offset of an XOR of one base then need only that base.
func (p *plan) isLighter(needs []lane, than program.Reg, lanes int) bool {
	if len(needs) != lanes || !p.deepChains {
		return len(needs) < lanes
	}
	return lanes > 0 && !slices.ContainsFunc(needs, func(l lane) bool { return len(p.mentions[l.reg].Reads) <= len(p.mentions[than].Reads) })
}

// grow adds a definition to a chain, and those of its inputs whose own inputs take fewer
// registers at the point than they would.
func (p *plan) grow(c *chain, def *definition, point int32) bool {
	if len(c.links) == maxChain || len(c.links) > 0 && def.cost == loadCost {
		return false
	}
	c.links = append(c.links, def)
	file := p.fileOf(c.links[0].reg)
	for _, input := range def.inputs {
		if c.find(input.Reg) != nil {
			continue
		}
		links, needs := len(c.links), len(c.needs)
		var missing int
		for l := range live.EachLane(input.Lanes) {
			if !p.isLive(input.Reg, l, point) && !slices.Contains(c.needs, lane{input.Reg, l}) {
				missing++
			}
		}
		inner, moved := p.definition(input.Reg), p.isMoved(input.Reg)
		if inner != nil && (moved || missing > 0) && p.Flow().Precedes(inner.place, def.place) && p.grow(c, inner, point) && (moved || p.isLighter(c.needs[needs:], input.Reg, missing)) {
			continue
		}
		c.links, c.needs = c.links[:links], c.needs[:needs]
		if moved {
			return false
		}
		for l := range live.EachLane(input.Lanes) {
			if p.fileOf(input.Reg) == file && !p.isLive(input.Reg, l, point) && !slices.Contains(c.needs, lane{input.Reg, l}) {
				c.needs = append(c.needs, lane{input.Reg, l})
			}
		}
	}
	return true
}
