package assign

// replay allocates as llc would with the present hints, and returns what finds no place.
func (m *model) replay() (left []int32) {
	m.file.clear()
	m.file.hold(m.reserved)
	for i := range m.intervals {
		m.intervals[i].at = nowhere
	}
	for _, hinted := range [...]bool{true, false} {
		for i := range int32(len(m.intervals)) {
			if v := &m.intervals[i]; (v.hint != nowhere) == hinted && !v.spilled && !m.takeFirstFree(i) {
				left = append(left, i)
			}
		}
	}
	return left
}

func (m *model) takeFirstFree(i int32) bool {
	v := &m.intervals[i]
	at := int32(nowhere)
	if m.isFree(v, v.hint) {
		at = v.hint
	} else if v.copied {
		for _, p := range m.partners[i] {
			if place := m.intervals[p.interval].at; m.isFree(v, place) {
				at = place
				break
			}
		}
	}
	for from := v.first; at == nowhere; from++ {
		from = m.file.firstFree(from, m.spansOf(v, 0))
		if from+v.width > v.end {
			return false
		}
		if m.isFree(v, from) {
			at = from
		}
	}
	m.move(v, at)
	return true
}

func (m *model) isFree(v *interval, at int32) bool {
	if at < v.first || at%v.align != 0 || at+v.width > v.end {
		return false
	}
	for lane := v.width - 1; lane >= 0; lane-- {
		if !m.file.isFree(at+lane, m.spansOf(v, lane)) {
			return false
		}
	}
	return true
}

// move gives a place to an interval that has none, or with nowhere takes its place away.
func (m *model) move(v *interval, to int32) {
	for lane := range v.width {
		m.file.flip(max(v.at, to)+lane, m.spansOf(v, lane))
	}
	v.at = to
}
