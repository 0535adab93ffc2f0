package remat

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

// plan is a set of moves, worked out on the side with the pressure that would follow.
type plan struct {
	*survey
	ceiling   live.Pressure
	pressure  [live.Files]profile
	values    []*value      // by register; nil for one that the plan has not looked at
	extended  []program.Reg // inputs that now live longer
	copies    []*instance   // in the order of their making
	added     int64         // instructions, weighted by loop depth
	mostAdded int64
	partial   bool
	steps     int
}

// value is what has become of a register.
type value struct {
	// through holds, for each lane, the points after which it is live.
	through  [][]live.Span
	uses     []*use
	readers  int   // of the original definition
	moved    bool  // its readers have copies, or it has none
	extended bool  // it is in plan.extended
	traffic  int64 // how often its copies would run, as first estimated; 0 if not yet
	coverage int32 // how many points above the ceiling it then lived across
}

// instance is a copy of a definition.
type instance struct {
	def     *definition
	point   int32 // before which it stands
	inputs  []*use
	readers int
	name    program.Reg
}

// use is the reading of a register by a node of the function, or else by an instance.
type use struct {
	reg    program.Reg
	point  int32
	node   *program.Node
	source *instance // nil for the original definition
	gone   bool
}

func (p *plan) value(r program.Reg) *value {
	if p.values[r] == nil {
		reads := p.mentions[r].Reads
		v := &value{through: make([][]live.Span, p.ranges.Lanes(r)), readers: len(reads)}
		for lane := range v.through {
			v.through[lane] = p.originalRange(r, int32(lane))
		}
		if p.definition(r) != nil {
			uses := make([]use, len(reads))
			v.uses = make([]*use, len(reads))
			for i, read := range reads {
				uses[i], v.uses[i] = use{reg: r, point: p.ranges.Point(read), node: read.Node()}, &uses[i]
			}
		}
		p.values[r] = v
	}
	return p.values[r]
}

func (p *plan) originalRange(r program.Reg, lane int32) []live.Span {
	spans := p.ranges.Lane(r, lane)
	points := make([]live.Span, 0, len(spans))
	for _, s := range spans {
		if s = (live.Span{Start: s.Start / 2, End: s.End / 2}); s.Start < s.End {
			points = append(points, s)
		}
	}
	return points
}

func (p *plan) isLive(r program.Reg, lane, point int32) bool {
	if v := p.values[r]; v != nil {
		return live.Contains(v.through[lane], point)
	}
	return live.Contains(p.ranges.Lane(r, lane), 2*point+1)
}

func (p *plan) isMoved(r program.Reg) bool { return p.values[r] != nil && p.values[r].moved }

func (p *plan) fileOf(r program.Reg) live.File { return live.FileOf(p.Regs[r]) }

func (p *plan) count(r program.Reg, spans []live.Span, amount int16) {
	for _, s := range spans {
		p.pressure[p.fileOf(r)].add(s.Start, s.End, amount)
	}
}

// keepOnly cuts a register's range down to some points.
func (p *plan) keepOnly(r program.Reg, kept []live.Span) {
	v := p.value(r)
	for lane, spans := range v.through {
		freed := live.Without(spans, kept)
		p.count(r, freed, -1)
		v.through[lane] = live.Without(spans, freed)
	}
}

// nearby is the distance up to which two readers share a copy, even where pressure is high.
const nearby = 8

// clusters sorts a register's readers into those that keep the original, because
// pressure is low all the way from it, and groups that share a copy. The register then
// lives only across the points kept, which avoid the one that is to be relieved.
func (p *plan) clusters(def *definition, relieved int32) (groups [][]*use, kept []live.Span) {
	v, pressure, ceiling := p.value(def.reg), p.pressure[p.fileOf(def.reg)], p.ceiling[p.fileOf(def.reg)]
	start, firstHot := p.ranges.Point(def.place), int32(len(p.blockAt))
	for _, spans := range v.through {
		for _, s := range spans {
			if end := min(s.End, firstHot); s.End > start {
				if hot := pressure.firstAbove(max(s.Start, start), end, ceiling); hot < end {
					firstHot = hot
				}
			}
		}
	}
	slices.SortStableFunc(v.uses, func(a, b *use) int { return cmp.Compare(a.point, b.point) })
	original := live.Span{Start: start, End: start}
	for _, u := range v.uses {
		if u.gone {
			continue
		}
		if end := p.lastNeed(def, u.point); u.point > start && end <= firstHot {
			original.End = max(original.End, min(end+1, firstHot))
			continue
		}
		if n := len(groups) - 1; n >= 0 {
			last := kept[n].End - 1
			near := u.point-last <= nearby && (relieved < last || relieved >= u.point)
			if p.regionAt[last] == p.regionAt[u.point] && (near || pressure.firstAbove(last+1, u.point, ceiling) >= u.point) {
				groups[n], kept[n].End = append(groups[n], u), u.point+1
				continue
			}
		}
		groups, kept = append(groups, []*use{u}), append(kept, live.Span{Start: u.point, End: u.point + 1})
	}
	if original.End > start {
		kept = live.Union(kept, []live.Span{original})
	}
	return groups, kept
}

// lastNeed is the point up to which a reader keeps a definition live: its own, or the end
// of a loop that the definition is outside.
func (p *plan) lastNeed(def *definition, point int32) int32 {
	graph, end := p.Flow(), point
	for loop := graph.Loop(p.Blocks[p.blockAt[point]]); loop != nil && !graph.Contains(loop, def.place.Block); loop = loop.Parent {
		end = max(end, p.loopEnd[loop])
	}
	return end
}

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
	if v.readers--; v.readers > 0 || def == nil {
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
