package built

import (
	"fmt"
	"strings"

	"github.com/occubench/occubench/engine/internal/expression"
	"github.com/occubench/occubench/internal/ir"
)

// module is the outline of one module of assembly. It may be a compiler's, with or without comments, or written by hand.
type module struct {
	text      string
	triple    string
	target    string // empty if it names none
	isHSA     bool
	isAMDGPU  bool // it has a directive of that target
	symbols   map[string]string
	functions map[string]*function
	order     []*function
	metadata  []metadataBlock
	figures   expression.Resolver
	err       error
}

type metadataBlock struct {
	text string
	line int
}

type function struct {
	name         string
	start, end   int               // of its code in the text; 0 if it has none
	descriptor   map[string]string // the operand of each .amdhsa_ directive
	comments     map[string]string // the figures after its code
	config       map[string]string // Mesa's
	isEntryPoint bool              // by its comments
}

// scanner finds the outline.
type scanner struct {
	*module
	line, start, end int // the current line's number, and its place in the text

	open       *function // whose code goes on
	last       *function // whose code came last
	described  *function // whose descriptor goes on
	config     []string  // Mesa's keys and values, for the next function
	inMetadata *metadataBlock
	blockStart int
	inComments bool
	inConfig   bool
	inUserAsm  bool
}

func scanModule(text string, firstLine int) *module {
	s := scanner{module: &module{text: text, symbols: map[string]string{}, functions: map[string]*function{}}, line: firstLine}
	// In hand-written code, a kernel's label may come before all that declares it.
	for line := range strings.Lines(text) {
		s.declare(strings.TrimSpace(line))
	}
	for line := range strings.Lines(text) {
		s.start, s.end = s.end, s.end+len(line)
		s.read(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")))
		s.line++
	}
	s.start = len(text)
	s.closeCode()
	return s.module
}

func cutWord(line string) (word, rest string) {
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}

// cutName splits off a symbol, without its quotes.
func cutName(text string) (name, rest string) {
	name, rest = expression.CutSymbol(text)
	if len(name) > 1 && name[0] == '"' {
		name = ir.Unquote(name)
	}
	return name, rest
}

func (s *scanner) declare(line string) {
	directive, operands := cutWord(line)
	var name string
	switch {
	case directive == ".amdhsa_kernel":
		name = describedName(operands)
	case directive == ".type" && strings.Contains(operands, "@function"):
		name, _ = cutName(operands)
	}
	if name != "" && s.functions[name] == nil {
		s.functions[name] = &function{name: name}
		s.order = append(s.order, s.functions[name])
	}
}

// describedName reads the operand of .amdhsa_kernel, which LLVM prints without quotes whatever is in it.
func describedName(operand string) string {
	if strings.HasPrefix(operand, `"`) {
		name, _ := cutName(operand)
		return name
	}
	return strings.TrimSpace(withoutComment(operand))
}

func (s *scanner) read(line string) {
	s.inComments = s.inComments && strings.HasPrefix(line, "; ")
	s.inConfig = s.inConfig && strings.HasPrefix(line, ".long")
	switch {
	case s.inMetadata != nil:
		if strings.HasPrefix(line, ".end_amdgpu_metadata") {
			s.inMetadata.text = s.text[s.blockStart:s.start]
			s.metadata, s.inMetadata = append(s.metadata, *s.inMetadata), nil
		}
	case line == ";;#ASMSTART" || line == ";;#ASMEND":
		s.inUserAsm = line == ";;#ASMSTART"
	case s.inUserAsm, line == "": // inline assembly can hold anything, even what looks like figures
	case s.inComments:
		if key, value, found := strings.Cut(strings.Replace(line[2:], " = ", ": ", 1), ": "); found {
			s.last.comments[key] = strings.TrimSuffix(value, " bytes/workgroup (compile time only)")
		}
	case s.inConfig:
		s.config = append(s.config, strings.TrimSpace(line[len(".long"):]))
	case s.last != nil && (line == "; Kernel info:" || line == "; Function info:"):
		s.last.comments, s.last.isEntryPoint = map[string]string{}, line == "; Kernel info:"
		s.inComments, s.isAMDGPU = true, true
	case line[0] == ';':
	case strings.Contains(line, ":") && s.readLabel(line):
	case line[0] == '.':
		s.readDirective(line)
	}
}

// readLabel reports whether the line starts or ends a function's code.
func (s *scanner) readLabel(line string) bool {
	name, rest := cutName(line)
	f := s.functions[name]
	switch {
	case !strings.HasPrefix(rest, ":"):
		return false
	case strings.HasPrefix(name, ".Lfunc_end"):
		s.closeCode()
	case f != nil && f.start == 0:
		s.closeCode()
		f.start, s.open, s.last = s.end, f, f
		for ; len(s.config) >= 2; s.config = s.config[2:] {
			if f.config == nil {
				f.config = map[string]string{}
			}
			f.config[s.config[0]] = s.config[1]
		}
	default:
		return false
	}
	return true
}

func (s *scanner) closeCode() {
	if s.open != nil {
		s.open.end, s.open = s.start, nil
	}
}

func (s *scanner) readDirective(line string) {
	directive, operands := cutWord(line)
	switch directive {
	case ".amdgcn_target", ".amd_amdgpu_isa":
		s.readTarget(operands)
	case ".hsa_code_object_version":
		s.err = errVersion2
	case ".set":
		name, definition := expression.CutSymbol(operands)
		s.symbols[name] = strings.TrimPrefix(withoutComment(definition), ",")
	case ".section", ".rodata", ".data":
		s.closeCode()
		s.inConfig = strings.HasPrefix(operands, ".AMDGPU.config")
		s.isAMDGPU = s.isAMDGPU || s.inConfig
	case ".amdhsa_kernel":
		s.described, s.isAMDGPU = s.functions[describedName(operands)], true
		if s.described != nil {
			s.described.descriptor = map[string]string{}
		}
	case ".end_amdhsa_kernel":
		s.described = nil
	case ".amdgpu_metadata":
		s.closeCode()
		s.inMetadata, s.blockStart, s.isAMDGPU = &metadataBlock{line: s.line + 1}, s.end, true
	default:
		if s.described != nil {
			s.described.descriptor[directive] = withoutComment(operands)
		}
	}
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(text, ";")
	text, _, _ = strings.Cut(text, "//")
	return text
}

func (s *scanner) readTarget(operands string) {
	if s.err != nil {
		return
	}
	if strings.Count(operands, `"`) < 2 {
		s.err = fmt.Errorf("line %d: it is cut short, or its target lacks its quotes", s.line)
		return
	}
	s.triple, _ = cutName(operands)
	target, err := targetOf(s.triple)
	if err != nil {
		s.err = fmt.Errorf("line %d: %w", s.line, err)
	}
	s.target, s.isHSA = target, strings.Contains(s.triple, "-amdhsa")
}
