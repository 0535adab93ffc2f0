package remat

import "slices"

// chunkPoints is how many points a profile sums up together.
const chunkPoints = 64

// profile is the pressure in one file at each point. Adding to a long run of points
// costs a step for each chunk.
type profile struct {
	at      []int16
	added   []int16 // to all points of a chunk
	highest []int16 // of a chunk, without what is added
}

func newProfile(at []int16) profile {
	chunks := (len(at) + chunkPoints - 1) / chunkPoints
	p := profile{at, make([]int16, chunks), make([]int16, chunks)}
	for chunk := range p.highest {
		p.highest[chunk] = slices.Max(p.chunk(int32(chunk)))
	}
	return p
}

func (p profile) clone() profile {
	return profile{slices.Clone(p.at), slices.Clone(p.added), slices.Clone(p.highest)}
}

func (p profile) chunk(chunk int32) []int16 {
	return p.at[chunk*chunkPoints : min(len(p.at), int(chunk+1)*chunkPoints)]
}

func (p profile) value(point int32) int32 { return int32(p.at[point] + p.added[point/chunkPoints]) }

func (p profile) peakOf(chunk int32) int32 { return int32(p.highest[chunk] + p.added[chunk]) }

func (p profile) peak() (peak int32) {
	for chunk := range int32(len(p.highest)) {
		peak = max(peak, p.peakOf(chunk))
	}
	return peak
}

// worstOf returns the first point of a chunk at which its pressure is highest.
func (p profile) worstOf(chunk int32) int32 {
	return chunk*chunkPoints + int32(slices.Index(p.chunk(chunk), p.highest[chunk]))
}

func (p profile) add(from, end int32, amount int16) {
	for from < end {
		chunk := from / chunkPoints
		stop := min(end, (chunk+1)*chunkPoints)
		if stop-from == chunkPoints {
			p.added[chunk] += amount
		} else {
			for point := from; point < stop; point++ {
				p.at[point] += amount
			}
			p.highest[chunk] = slices.Max(p.chunk(chunk))
		}
		from = stop
	}
}

// firstAbove returns the first of the points whose pressure exceeds a ceiling, or end.
func (p profile) firstAbove(from, end, ceiling int32) int32 {
	for from < end {
		if chunk := from / chunkPoints; p.peakOf(chunk) <= ceiling {
			from = (chunk + 1) * chunkPoints
		} else if p.value(from) > ceiling {
			return from
		} else {
			from++
		}
	}
	return end
}

// countAbove counts the points whose pressure exceeds a ceiling. Of a whole chunk it
// takes all or none.
func (p profile) countAbove(from, end, ceiling int32) (count int32) {
	for from < end {
		chunk := from / chunkPoints
		stop := min(end, (chunk+1)*chunkPoints)
		switch {
		case p.peakOf(chunk) <= ceiling:
		case stop-from == chunkPoints:
			count += chunkPoints
		default:
			for point := from; point < stop; point++ {
				if p.value(point) > ceiling {
					count++
				}
			}
		}
		from = stop
	}
	return count
}
