package mir

import "strings"

// SetClasses gives registers other classes, in the header's list too. The caller has to respell
// their operands. It reports false, and changes nothing, unless the list is absent or as llc writes it.
func (f *Function) SetClasses(classes map[Reg]string) bool {
	if field := f.Field("registers"); field != nil && f.Declared > 0 {
		if !eachRegisterEntry(field.Text, func(id, class string) {}) {
			return false
		}
		byName := make(map[string]string, len(classes))
		for r, class := range classes {
			byName[f.Regs[r].Name] = class
		}
		var text strings.Builder
		for line := range strings.Lines(field.Text) {
			if id, rest, isEntry := cutRegisterEntry(line); isEntry && byName[id] != "" {
				line = line[:len(line)-len(rest)] + byName[id] + rest[spanOf(rest, 0, &registerBytes):]
			}
			text.WriteString(line)
		}
		field.Text = text.String()
	}
	for r, class := range classes {
		f.Regs[r].RegKind = &RegKind{Class: class, Type: f.Regs[r].Type, Facts: ClassFacts(class)}
	}
	return true
}
