package remat

import (
	"cmp"
	"slices"

	"github.com/occubench/occubench/engine/internal/live"
	"github.com/occubench/occubench/engine/internal/program"
)

// plan is a set of moves, worked out on the side with the pressure that would follow.
type plan struct {
	*analysis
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
		s = live.Span{Start: s.Start / 2, End: s.End / 2}
		if s.Start < s.End {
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
