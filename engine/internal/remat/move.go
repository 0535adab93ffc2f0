package remat

import (
	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

// extension is where a lane of an input has to live beyond its present range.
type extension struct {
	reg   program.Reg
	lane  int32
	spans []live.Span
}

// extensions lists what a chain's inputs need so that it can run anywhere in a range.
func (p *plan) extensions(c *chain, def *definition, needed []live.Span, list []extension) []extension {
	for _, input := range def.inputs {
		if inner := c.find(input.Reg); inner != nil {
			between := needed
			for lane := range live.EachLane(input.Lanes) {
				between = live.Union(between, p.originalRange(input.Reg, lane))
			}
			list = p.extensions(c, inner, between, list)
			continue
		}
		for lane := range live.EachLane(input.Lanes) {
			list = append(list, extension{input.Reg, lane, needed})
		}
	}
	return list
}

// move gives the readers of a chain's result their own copies of it. It refuses if that
// leaves the point as it is, or does harm elsewhere.
func (p *plan) move(c *chain, point int32) bool {
	def := c.links[0]
	groups, kept := p.clusters(def, point)
	if live.Contains(kept, point) {
		return false
	}
	v := p.value(def.reg)
	var needed []live.Span
	for _, spans := range v.through {
		needed = live.Union(needed, spans)
	}
	for _, group := range groups {
		needed = live.Union(needed, []live.Span{{Start: group[0].point, End: group[0].point + 1}})
	}
	extensions := p.extensions(c, def, needed, nil)
	if !p.isWorthwhile(c, extensions, kept) {
		return false
	}
	for _, e := range extensions {
		input := p.value(e.reg)
		p.count(e.reg, live.Without(e.spans, input.through[e.lane]), 1)
		input.through[e.lane] = live.Union(input.through[e.lane], e.spans)
		if def := p.definition(e.reg); def != nil && def.movable && !input.extended {
			input.extended, p.extended = true, append(p.extended, e.reg)
		}
	}
	p.keepOnly(def.reg, kept)
	v.moved = true
	for _, group := range groups {
		made := p.instantiate(c, def, group[0].point)
		for _, u := range group {
			u.source, made.readers = made, made.readers+1
		}
	}
	for _, group := range groups {
		for range group {
			p.loseReader(def.reg)
		}
	}
	return true
}

// isWorthwhile reports whether a move keeps other files under their ceilings. In a plan
// that may stop short, it must also relieve clearly more points than it burdens.
func (p *plan) isWorthwhile(c *chain, extensions []extension, kept []live.Span) bool {
	reg := c.links[0].reg
	hot := func(file live.File, spans []live.Span, ceiling int32) (count int32) {
		for _, s := range spans {
			count += p.pressure[file].countAbove(s.Start, s.End, ceiling)
		}
		return count
	}
	var relieved, burdened int32
	for _, e := range extensions {
		file, longer := p.fileOf(e.reg), live.Without(e.spans, p.value(e.reg).through[e.lane])
		if file == p.fileOf(reg) {
			burdened += hot(file, longer, p.ceiling[file])
		} else if hot(file, longer, p.ceiling[file]-int32(len(extensions))) > 0 {
			return false
		}
	}
	for _, spans := range p.value(reg).through {
		relieved += hot(p.fileOf(reg), live.Without(spans, kept), p.ceiling[p.fileOf(reg)])
	}
	return !p.partial || 4*burdened <= 3*relieved*int32(max(1, c.sharers))
}

func (p *plan) instantiate(c *chain, def *definition, point int32) *instance {
	made := &instance{def: def, point: point}
	p.copies, p.added = append(p.copies, made), p.added+def.cost*p.frequency(point)
	for _, input := range def.inputs {
		u := &use{reg: input.Reg, point: point}
		if inner := c.find(input.Reg); inner != nil {
			u.source = p.instantiate(c, inner, point)
			u.source.readers++
		} else {
			v := p.value(input.Reg)
			v.uses, v.readers = append(v.uses, u), v.readers+1
		}
		made.inputs = append(made.inputs, u)
	}
	return made
}

// loseReader removes an original definition with its last reader.
func (p *plan) loseReader(r program.Reg) {
	v, def := p.value(r), p.definition(r)
	v.readers--
	if v.readers > 0 || def == nil {
		return
	}
	if !v.moved {
		v.moved = true
		p.keepOnly(r, nil)
	}
	p.added -= def.cost * p.Flow().Frequency(def.place.Block)
	for _, input := range def.inputs {
		for _, u := range p.value(input.Reg).uses {
			if u.node == def.node {
				p.release(u)
			}
		}
	}
}

func (p *plan) release(u *use) {
	u.gone = true
	if u.source == nil {
		p.loseReader(u.reg)
	} else if u.source.readers--; u.source.readers == 0 {
		p.added -= u.source.def.cost * p.frequency(u.source.point)
		for _, input := range u.source.inputs {
			p.release(input)
		}
	}
}
