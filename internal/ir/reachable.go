package ir

import "strings"

// Reachable returns the symbols, as [Key] spells them, that code outside the module can
// reach: the functions that are not local, the variables and aliases, and all that those
// mention, directly or not. Metadata keeps nothing alive.
func Reachable(text string) map[string]bool {
	var worklist []string
	for _, f := range Scan(text).Functions {
		if f.Linkage != Local {
			worklist = append(worklist, Key(f.Symbol))
		}
	}
	texts := map[string]string{}
	for _, part := range Parts(text) {
		if !strings.HasPrefix(part.Name, "@") {
			continue
		}
		texts[part.Name] = part.Text
		if part.Keyword == "" {
			worklist = append(worklist, part.Name)
		}
	}
	reached := map[string]bool{}
	for ; len(worklist) > 0; worklist = worklist[1:] {
		if name := worklist[0]; !reached[name] {
			reached[name] = true
			mentioned, _ := Mentions(texts[name])
			worklist = append(worklist, mentioned...)
		}
	}
	return reached
}
