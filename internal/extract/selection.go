package extract

import (
	"regexp"
	"slices"
	"strings"

	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// selection is the parts of a module that are to stay. Names are as [ir.Key] spells them.
type selection struct {
	outline     *ir.Module
	parts       []ir.Part
	byName      map[string]ir.Part
	machineCode map[string]*mir.Function
	kept        map[string]bool

	unknownCallee bool
	sharedLDS     bool
}

func newSelection(text string) *selection {
	s := &selection{
		outline: ir.Scan(text), parts: ir.Parts(text),
		byName: map[string]ir.Part{}, machineCode: map[string]*mir.Function{}, kept: map[string]bool{},
	}
	for _, part := range s.parts {
		s.byName[part.Name] = part
	}
	return s
}

var (
	localDefinition = regexp.MustCompile(`^\s*define\s+(internal|private)\s`)
	ldsVariable     = regexp.MustCompile(`addrspace\(3\)\s+(externally_initialized\s+)?(global|constant)\s`)
)

func (s *selection) choose(function string) {
	s.keepWithCallers(function)
	for _, part := range s.parts {
		// llc insists that numbers leave no gaps.
		if isNumbered(part.Name) && (part.Name[0] == '@' || part.Name[0] == '%') {
			s.keep(part.Name)
		}
	}
	if s.unknownCallee { // llc assumes the worst of the module's functions
		for _, f := range s.outline.Functions {
			if f.CallingConv == "" || f.CallingConv == "amdgpu_gfx" {
				s.keepWithCallers(ir.Key(f.Symbol))
			}
		}
	}
	if s.sharedLDS {
		for _, f := range s.outline.Functions {
			s.keep(ir.Key(f.Symbol))
		}
	}
	for i, part := range s.parts {
		if strings.HasPrefix(part.Name, "!") && !isNumbered(part.Name) {
			s.keepNamedMetadata(&s.parts[i])
		}
	}
}

func isNumbered(name string) bool { return len(name) > 1 && strings.Trim(name[1:], "0123456789") == "" }

// keepWithCallers follows the users of a local function up to some that llc must emit.
func (s *selection) keepWithCallers(function string) {
	seen := map[string]bool{function: true}
	for work := []string{function}; len(work) > 0; work = work[1:] {
		s.keep(work[0])
		if part := s.byName[work[0]]; part.Keyword == "define" && localDefinition.MatchString(part.Text) {
			for _, user := range s.parts {
				if !seen[user.Name] && strings.HasPrefix(user.Name, "@") && uses(user, work[0]) {
					seen[user.Name], work = true, append(work, user.Name)
				}
			}
		}
	}
}

func uses(part ir.Part, name string) bool {
	if !strings.Contains(part.Text, name[1:]) && !strings.Contains(part.Text, `@"`) {
		return false
	}
	names, _ := ir.Mentions(part.Text)
	return slices.Contains(names, name)
}

// keep adds a part and all that it leads to.
func (s *selection) keep(name string) {
	for work := []string{name}; len(work) > 0; {
		name, work = work[len(work)-1], work[:len(work)-1]
		if !s.kept[name] {
			s.kept[name] = true
			work = append(work, s.needs(name)...)
		}
	}
}

func (s *selection) needs(name string) []string {
	part := s.byName[name]
	names, indirectCall := ir.Mentions(part.Text)
	if name[0] != '@' {
		return names
	}
	s.unknownCallee = s.unknownCallee || indirectCall || part.Keyword == "declare" && !strings.HasPrefix(name, "@llvm.")
	if f := s.outline.Function(name[1:]); f != nil && f.CallingConv == "" {
		s.sharedLDS = s.sharedLDS || slices.ContainsFunc(names, s.isLDS)
	}
	if f := s.machineCode[name]; f != nil {
		more, _ := ir.Mentions(string(f.Append(nil)))
		names = append(names, more...)
	}
	if part.Keyword == "define" {
		names = append(names, "@"+ir.DynamicLDSName(name[1:]))
	}
	return append(names, "$"+name[1:]) // a bare "comdat" means that of the same name
}

func (s *selection) isLDS(name string) bool {
	part := s.byName[name]
	return name[0] == '@' && part.Keyword == "" && ldsVariable.MatchString(part.Text)
}

// keepNamedMetadata keeps a list such as !llvm.module.flags, without its entries on
// functions that go.
func (s *selection) keepNamedMetadata(list *ir.Part) {
	s.kept[list.Name] = true
	head, entries, _ := strings.Cut(list.Text, "{")
	all, _ := ir.Mentions(entries)
	staying := slices.DeleteFunc(slices.Clone(all), func(node string) bool {
		names, _ := ir.Mentions(s.byName[node].Text)
		return slices.ContainsFunc(names, func(name string) bool { return s.byName[name].Keyword == "define" && !s.kept[name] })
	})
	if len(staying) < len(all) {
		list.Text = head + "{" + strings.Join(staying, ", ") + "}"
	}
	for _, node := range staying {
		s.keep(node)
	}
}

func (s *selection) text() string {
	var out strings.Builder
	for _, part := range s.parts {
		switch {
		case part.Keyword == "define" && s.kept[part.Name]:
			out.WriteString("\n" + part.Text + "\n\n")
		case part.Keyword == "target", part.Keyword == "source_filename", part.Keyword == "module", part.Name != "" && s.kept[part.Name]:
			out.WriteString(part.Text + "\n")
		}
	}
	return out.String()
}
