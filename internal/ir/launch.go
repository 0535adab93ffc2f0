package ir

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// IsEntryPoint reports whether the function is a kernel or a shader, which is launched and not called.
func (f *Function) IsEntryPoint() bool {
	called := f.CallingConv == "" || strings.HasPrefix(f.CallingConv, "amdgpu_gfx") || strings.HasPrefix(f.CallingConv, "amdgpu_cs_chain")
	return !called
}

// part returns the text of a function, variable or metadata node, by its [Key].
func (m *Module) part(name string) string { return m.namedParts()[name] }

func (m *Module) namedParts() map[string]string {
	m.split.Do(func() {
		m.parts = map[string]string{}
		for _, part := range Parts(m.text) {
			m.parts[part.Name] = part.Text
		}
	})
	return m.parts
}

var (
	ldsPointer  = regexp.MustCompile(`addrspace\s*\(\s*3\s*\)`)
	ldsVariable = regexp.MustCompile(`^\s*@("[^"]*"|[^="]*)\s*=[^"\[{]*addrspace\s*\(\s*3\s*\)\s*(externally_initialized\s+)?(global|constant)\b`)
)

// UsesDynamicLDS reports whether an entry point uses LDS whose size is chosen at launch.
//
// OpenCL passes such LDS to a kernel as a pointer argument. HIP and Triton declare a variable
// of size zero, which counts if the kernel or anything that it may call names it.
func (m *Module) UsesDynamicLDS(f *Function) bool {
	if strings.HasSuffix(f.CallingConv, "_kernel") && ldsPointer.MatchString(f.header) {
		return true
	}
	m.findEmptyLDS.Do(m.listEmptyLDS)
	if len(m.emptyLDS) == 0 {
		return false
	}
	reached := map[string]bool{}
	for worklist := []string{Key(f.Symbol)}; len(worklist) > 0; worklist = worklist[1:] {
		name := worklist[0]
		if reached[name] || name[0] != '@' {
			continue
		}
		reached[name] = true
		if m.emptyLDS[name] {
			return true
		}
		mentioned, indirectCall := Mentions(m.part(name))
		worklist = append(worklist, mentioned...)
		if indirectCall {
			worklist = append(worklist, m.callable()...)
		}
	}
	return false
}

// NamesDynamicLDS reports whether a function's own code names an LDS variable of size zero.
func (m *Module) NamesDynamicLDS(f *Function) bool {
	m.findEmptyLDS.Do(m.listEmptyLDS)
	if len(m.emptyLDS) == 0 {
		return false
	}
	mentioned, _ := Mentions(f.Body)
	return slices.ContainsFunc(mentioned, func(name string) bool { return m.emptyLDS[name] })
}

// DynamicLDSName is that of the variable by which llc knows that a kernel uses dynamic LDS.
func DynamicLDSName(kernel string) string { return "llvm.amdgcn." + kernel + ".dynlds" }

func (m *Module) listEmptyLDS() {
	m.emptyLDS = map[string]bool{}
	if !mayHaveEmptyType(m.text) {
		return
	}
	for name, text := range m.namedParts() {
		if !strings.HasPrefix(strings.TrimSpace(text), "@") {
			continue
		}
		header := ldsVariable.FindString(text)
		if header != "" && m.isEmptyType(&scanner{text: text[len(header):]}, map[string]bool{}, 0) {
			m.emptyLDS[name] = true
		}
	}
}

// mayHaveEmptyType saves splitting the many modules that have neither "[0" nor "{}".
func mayHaveEmptyType(text string) bool {
	for _, marks := range [...]string{"[0", "{}"} {
		for rest := text; ; {
			at := strings.IndexByte(rest, marks[0])
			if at < 0 {
				break
			}
			isMetadata := strings.HasSuffix(rest[:at], "!")
			rest = rest[at+1:]
			if ahead := (scanner{text: rest}); !isMetadata && ahead.next() == marks[1:] {
				return true
			}
		}
	}
	return false
}

// deepestType bounds the search in a type. One that nests deeper is taken to have a size.
const deepestType = 64

// isEmptyType reads a type, and reports whether its size is zero. If it is not, the scanner
// may be left within the type. empty holds the named types that were found to be.
func (m *Module) isEmptyType(s *scanner, empty map[string]bool, depth int) bool {
	token := s.next()
	switch {
	case depth > deepestType:
		return false
	case token == "<": // a packed struct; a vector is never empty
		return m.isEmptyType(s, empty, depth+1) && s.next() == ">"
	case token == "[":
		if s.next() == "0" {
			return skipArray(s)
		}
		return s.next() == "x" && m.isEmptyType(s, empty, depth+1) && s.next() == "]"
	case token == "{":
		return m.hasEmptyFields(s, empty, depth+1)
	case strings.HasPrefix(token, "%"):
		name := Key(token)
		if !empty[name] {
			definition := scanner{text: m.part(name)}
			isType := definition.next() != "" && definition.next() == "=" && definition.next() == "type"
			empty[name] = isType && m.isEmptyType(&definition, empty, depth+1)
		}
		return empty[name]
	}
	return false
}

// skipArray moves past the end of the array type that the scanner is in, and reports whether it has one.
func skipArray(s *scanner) bool {
	for depth := 1; depth > 0; {
		switch s.next() {
		case "[":
			depth++
		case "]":
			depth--
		case "":
			return false
		}
	}
	return true
}

// hasEmptyFields reads a struct from after its opening brace.
func (m *Module) hasEmptyFields(s *scanner, empty map[string]bool, depth int) bool {
	if ahead := *s; ahead.next() == "}" {
		*s = ahead
		return true
	}
	for m.isEmptyType(s, empty, depth) {
		if separator := s.next(); separator != "," {
			return separator == "}"
		}
	}
	return false
}

// callable lists the functions that a call through a pointer may reach.
func (m *Module) callable() (names []string) {
	for _, f := range m.Functions {
		if !f.IsEntryPoint() {
			names = append(names, Key(f.Symbol))
		}
	}
	return names
}

var (
	requiredSize = regexp.MustCompile(`!reqd_work_group_size\s+(!\d+)`)
	dimensions   = regexp.MustCompile(`\{\s*i\d+ (\d{1,4}),\s*i\d+ (\d{1,4}),\s*i\d+ (\d{1,4})\s*\}`)
)

// RequiredWorkgroup returns the work-items that a function's reqd_work_group_size demands, or 0.
func (m *Module) RequiredWorkgroup(f *Function) int {
	node := requiredSize.FindStringSubmatch(f.header)
	if node == nil {
		return 0
	}
	sizes := dimensions.FindStringSubmatch(m.part(node[1]))
	if sizes == nil {
		return 0
	}
	items := 1
	for _, size := range sizes[1:] {
		n, _ := strconv.Atoi(size) // it is a few digits
		items *= n
	}
	return items
}
