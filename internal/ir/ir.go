// Package ir reads the outline of an LLVM IR module: its triple, and the functions
// that it defines with their attributes. It checks nothing, since llc does that.
package ir

import (
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Module is the outline of IR text.
type Module struct {
	Triple    string
	Functions []*Function
	byName    map[string]*Function

	text  string
	split sync.Once
	parts map[string]string // the text of each named part, once one is asked for

	findEmptyLDS sync.Once
	emptyLDS     map[string]bool // the LDS variables of size zero
}

// Function is a definition.
type Function struct {
	Name        string // unescaped; empty for a numbered function such as @0
	Symbol      string // as written, with the @
	CallingConv string // empty unless it is one of AMDGPU's or spir_kernel
	Linkage     Linkage
	Attributes  []Attribute
	Body        string

	header string // from after "define" to the body
}

// Linkage groups LLVM's linkage types by whether a definition has to be emitted.
type Linkage int

const (
	External            Linkage = iota // weak ones too; always emitted
	LinkOnce                           // may be deleted once it is inlined everywhere
	Local                              // internal or private; left out if nothing uses it
	AvailableExternally                // never emitted
)

// Attribute is a string attribute, "name"="value", or one of the keywords alwaysinline and optnone.
type Attribute struct{ Name, Value string }

// Function returns the definition with the given name, or nil.
func (m *Module) Function(name string) *Function { return m.byName[name] }

// MayDrop reports whether llc may emit no code for a function. It deletes a linkonce function
// only by inlining it, so one that nothing calls, such as a kernel, has to be emitted.
func (m *Module) MayDrop(f *Function) bool {
	if f.Linkage != LinkOnce {
		return f.Linkage != External
	}
	_, inlined := f.Attribute("alwaysinline")
	return inlined || slices.ContainsFunc(m.Functions, func(caller *Function) bool { return caller.Mentions(f) })
}

// Attribute returns the value of a string attribute, and whether it is present.
func (f *Function) Attribute(name string) (string, bool) {
	for _, a := range slices.Backward(f.Attributes) {
		if a.Name == name {
			return a.Value, true
		}
	}
	return "", false
}

// IsReplaceable reports whether the linker may take another module's definition instead.
func (f *Function) IsReplaceable() bool {
	return f.Linkage == LinkOnce || f.Linkage == AvailableExternally || strings.HasPrefix(strings.TrimSpace(f.header), "weak")
}

// IsNoAlias reports whether a parameter, named with its %, has that attribute.
func (f *Function) IsNoAlias(parameter string) bool {
	s, marked := scanner{text: f.header}, false
	for token := s.next(); token != "" && token != parameter; token = s.next() {
		marked = token == "noalias" || marked && token[0] != '%'
	}
	return marked
}

// IsGraphics reports whether the function is a stage of the graphics pipeline.
func (f *Function) IsGraphics() bool {
	switch f.CallingConv {
	case "amdgpu_vs", "amdgpu_ls", "amdgpu_hs", "amdgpu_es", "amdgpu_gs", "amdgpu_ps":
		return true
	}
	return false
}

// IsShader reports whether the function needs a graphics runtime.
func (f *Function) IsShader() bool {
	return f.IsGraphics() || strings.HasPrefix(f.CallingConv, "amdgpu_cs")
}

// Mentions reports whether the body of f names other.
func (f *Function) Mentions(other *Function) bool {
	if !strings.Contains(f.Body, other.Symbol) {
		return false
	}
	s := scanner{text: f.Body}
	for token := s.next(); token != ""; token = s.next() {
		if token == other.Symbol {
			return true
		}
	}
	return false
}

var numberedConventions = map[string]string{
	"76": "spir_kernel", "87": "amdgpu_vs", "88": "amdgpu_gs", "89": "amdgpu_ps", "90": "amdgpu_cs",
	"91": "amdgpu_kernel", "93": "amdgpu_hs", "95": "amdgpu_ls", "96": "amdgpu_es",
}

// Scan reads the outline of IR text.
func Scan(text string) *Module {
	m := &Module{byName: map[string]*Function{}, text: text}
	groups := map[string][]Attribute{}
	groupsOf := map[*Function][]string{}
	s := scanner{text: text}
	for token := s.next(); token != ""; token = s.next() {
		switch token {
		case "target":
			if s.next() == "triple" && s.next() == "=" {
				m.Triple = Unquote(s.next())
			}
		case "attributes":
			if id := s.next(); s.next() == "=" && s.next() == "{" {
				groups[id], _ = s.attributesUntil("}")
			}
		case "define":
			headerStart := s.pos
			f := s.prototype()
			f.Attributes, groupsOf[f] = s.attributesUntil("{")
			start := s.pos
			s.skipNested("{", "}")
			f.header, f.Body = text[headerStart:start], text[start:s.pos]
			m.Functions = append(m.Functions, f)
			m.byName[f.Name] = f
		}
	}
	for f, ids := range groupsOf {
		for _, id := range ids {
			f.Attributes = append(f.Attributes, groups[id]...)
		}
	}
	return m
}

// prototype reads from after "define" to the end of the parameters.
func (s *scanner) prototype() *Function {
	f := &Function{}
	for token := s.next(); token != ""; token = s.next() {
		switch {
		case token[0] == '@':
			f.Symbol, f.Name = token, SymbolName(token)
			s.next()
			s.skipNested("(", ")")
			return f
		case strings.HasPrefix(token, "amdgpu_"), token == "spir_kernel":
			f.CallingConv = token
		case token == "cc":
			f.CallingConv = numberedConventions[s.next()]
		case strings.HasPrefix(token, "cc"):
			f.CallingConv = numberedConventions[token[2:]]
		case token == "internal", token == "private":
			f.Linkage = Local
		case token == "available_externally":
			f.Linkage = AvailableExternally
		case strings.HasPrefix(token, "linkonce"):
			f.Linkage = LinkOnce
		}
	}
	return f
}

// attributesUntil collects string attributes and references to attribute groups.
func (s *scanner) attributesUntil(end string) (attributes []Attribute, groups []string) {
	previous := ""
	for token := s.next(); token != "" && token != end; previous, token = token, s.next() {
		switch {
		case token[0] == '#':
			groups = append(groups, token)
		case token[0] == '"' && previous == "=" && len(attributes) > 0:
			attributes[len(attributes)-1].Value = Unquote(token)
		case token[0] == '"', token == "alwaysinline", token == "optnone":
			attributes = append(attributes, Attribute{Name: Unquote(token)})
		}
	}
	return attributes, groups
}

// WithoutAttributes blanks the named string attributes wherever they stand, so that
// lines and columns stay as they were. A harmless attribute takes their place,
// because LLVM rejects an empty group.
func WithoutAttributes(text string, names ...string) string {
	out := []byte(text)
	s := scanner{text: text}
	for token := s.next(); token != ""; token = s.next() {
		start := s.pos - len(token)
		if token[0] != '"' || !slices.Contains(names, Unquote(token)) || s.next() != "=" {
			continue
		}
		s.next()
		for i := start; i < s.pos; i++ {
			if out[i] != '\n' {
				out[i] = ' '
			}
		}
		copy(out[start:s.pos], `"x"`)
	}
	return string(out)
}

// SymbolName returns the name in a symbol such as @f or @"a b". A numbered symbol has none.
func SymbolName(symbol string) string {
	name := strings.TrimPrefix(symbol, "@")
	if strings.Trim(name, "0123456789") == "" {
		return ""
	}
	return Unquote(name)
}

// Unquote undoes LLVM's quoting. Text that is not quoted is returned as it is.
func Unquote(token string) string {
	if len(token) < 2 || token[0] != '"' {
		return token
	}
	token = token[1 : len(token)-1]
	if !strings.Contains(token, `\`) {
		return token
	}
	var out []byte
	for i := 0; i < len(token); i++ {
		c := token[i]
		if c == '\\' && strings.HasPrefix(token[i+1:], `\`) {
			i++
		} else if c == '\\' && i+2 < len(token) {
			if n, err := strconv.ParseUint(token[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}
