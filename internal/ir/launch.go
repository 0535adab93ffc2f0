package ir

import (
	"regexp"
	"strconv"
	"strings"
)

// IsEntryPoint reports whether the function is a kernel or a shader, which is launched and not called.
func (f *Function) IsEntryPoint() bool {
	called := f.CallingConv == "" || strings.HasPrefix(f.CallingConv, "amdgpu_gfx") || strings.HasPrefix(f.CallingConv, "amdgpu_cs_chain")
	return !called
}

// part returns the text of a function, variable or metadata node, by its [Key].
func (m *Module) part(name string) string {
	m.split.Do(func() {
		m.parts = map[string]string{}
		for _, part := range Parts(m.text) {
			m.parts[part.Name] = part.Text
		}
	})
	return m.parts[name]
}

var (
	ldsPointer = regexp.MustCompile(`addrspace\s*\(\s*3\s*\)`)
	emptyLDS   = regexp.MustCompile(`addrspace\s*\(\s*3\s*\)\s*(externally_initialized\s+)?global\s*(\[\s*\d+\s+x\s*)*(\[\s*0\s+x|\{\s*\})`)
)

// UsesDynamicLDS reports whether an entry point uses LDS whose size is chosen at launch.
//
// OpenCL passes such LDS to a kernel as a pointer argument. HIP and Triton declare a variable
// of size zero, which counts if the kernel or anything that it may call names it.
func (m *Module) UsesDynamicLDS(f *Function) bool {
	if strings.HasSuffix(f.CallingConv, "_kernel") && ldsPointer.MatchString(f.header) {
		return true
	}
	if !strings.Contains(m.text, "0 x") && !strings.Contains(m.text, "global {") {
		return false // without splitting the module
	}
	reached := map[string]bool{}
	for worklist := []string{Key(f.Symbol)}; len(worklist) > 0; worklist = worklist[1:] {
		name := worklist[0]
		if reached[name] || name[0] != '@' {
			continue
		}
		reached[name] = true
		text := m.part(name)
		isVariable := strings.HasPrefix(strings.TrimSpace(text), "@")
		if isVariable && emptyLDS.MatchString(text) {
			return true
		}
		mentioned, indirectCall := Mentions(text)
		worklist = append(worklist, mentioned...)
		if indirectCall {
			worklist = append(worklist, m.callable()...)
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
