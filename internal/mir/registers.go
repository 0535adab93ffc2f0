package mir

import (
	"slices"
	"strings"
)

// Preference asks the allocator to put a virtual register in a physical one.
type Preference struct {
	Reg      Reg
	Physical string // such as "$vgpr4_vgpr5"
}

// Prefer writes preferences to the header's list of registers. That can hold only
// numbered ones, and is left alone unless it is in the layout that llc writes.
func (f *Function) Prefer(preferences []Preference) {
	if len(preferences) == 0 {
		return
	}
	indent := strings.Repeat(" ", indentOf(f.Field("name").Text))
	if f.Field("registers") == nil && indent == "" {
		at := slices.IndexFunc(f.Fields, func(f Field) bool { return f.Key == "body" })
		f.Fields = slices.Insert(f.Fields, max(at, 0), Field{Key: "registers", Text: "registers:\n"})
	}
	field := f.Field("registers")
	if field == nil || !f.plainRegisters && !eachRegisterEntry(field.Text, func(id, class string) {}) {
		return
	}
	wanted := make([]string, len(f.Regs))
	for _, p := range preferences {
		wanted[p.Reg] = p.Physical
	}

	const key = ", preferred-register: '"
	text := make([]byte, 0, len(field.Text)+len(preferences)*(len(key)+16))
	next := Reg(0) // registers are numbered as they are met, and the list comes first
	for line := range strings.Lines(field.Text) {
		id, rest, isEntry := cutRegisterEntry(line)
		if !isEntry || int(next) == len(f.Regs) || f.Regs[next].Name != id {
			text = append(text, line...)
			continue
		}
		if physical := wanted[next]; physical != "" {
			rest = rest[spanOf(rest, 0, &registerBytes):]
			text = append(append(append(append(text, line[:len(line)-len(rest)]...), key...), physical...), '\'')
			if old, had := strings.CutPrefix(rest, key); had {
				_, rest, _ = strings.Cut(old, "'")
			}
			line = rest
		}
		text, next = append(text, line...), next+1
	}
	if int(next) != strings.Count(field.Text, entryStart) {
		return
	}
	for _, p := range preferences {
		if reg := f.Regs[p.Reg]; p.Reg >= next && spanOf(reg.Name, 0, &digitBytes) == len(reg.Name) {
			text = append(text, entryStart+reg.Name+", class: "+reg.Class+key+p.Physical+"' }\n"...)
		}
	}
	field.Text = string(text)
}

const entryStart = "  - { id: "

// cutRegisterEntry splits a line of the list, as llc writes it, at the start of the class.
func cutRegisterEntry(line string) (id, rest string, ok bool) {
	line, ok = strings.CutPrefix(line, entryStart)
	if !ok {
		return "", "", false
	}
	id = line[:spanOf(line, 0, &digitBytes)]
	rest, ok = strings.CutPrefix(line[len(id):], ", class: ")
	return id, rest, ok && id != "" && len(id) < 10
}

// eachRegisterEntry reads the list in the layout that llc writes, or reports that it is
// in another. It can be a third of a file, and a general YAML parser is some fifty times slower.
func eachRegisterEntry(text string, visit func(id, class string)) bool {
	entries, ok := strings.CutPrefix(text, "registers:\n")
	if !ok {
		return false
	}
	started := false
	for line := range strings.Lines(entries) {
		id, rest, isEntry := cutRegisterEntry(line)
		if !isEntry && started && strings.HasPrefix(line, "      flags: [") {
			continue // llc wraps long entries
		}
		class := rest[:spanOf(rest, 0, &registerBytes)]
		if !isEntry || class == "" {
			return false
		}
		started = true
		visit(id, class)
	}
	return true
}
