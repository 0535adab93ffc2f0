package llc

import (
	"crypto/sha256"
	"hash"
	"regexp"
	"strconv"
	"strings"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/engine/internal/expression"
	"github.com/occubench/occubench/engine/internal/kernel"
	"github.com/occubench/occubench/engine/internal/machinecode"
	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/targets"
)

// assembly is what llc's output says about a module.
type assembly struct {
	triple    string // empty if it does not say
	processor string // likewise
	functions []*asmFunction
	symbols   map[string]string // the expression of each .set
}

type asmFunction struct {
	symbol     string            // in IR, such as @f or @0
	label      string            // in the assembly
	entryPoint bool              // a kernel or a shader
	figures    map[string]string // from the comment block after the code
	features   string            // the modes that the kernel descriptor states
	config     []string          // Mesa's words, as key and value in turn
	codeHash   string
	counted    engine.Values // what its instructions show
	loopSpills machinecode.LoopSpills
	text       string // its instructions and labels, if they are kept

	raw          string   // from its label to its last directive, as llc printed it
	stackSymbols []string // those that say whether its stack is dynamic
}

// asmReader goes through the assembly line by line. For each function llc writes
// Mesa's configuration, the code and the comments, in that order.
type asmReader struct {
	assembly
	current   *asmFunction
	code      hash.Hash             // nil outside a function's code
	counter   *machinecode.Function // of the current function; nil without a target
	target    *targets.Target
	config    []string
	inConfig  bool
	inFigures bool
	inUserAsm bool
	keepText  bool
	text      []byte // of the current function
	line      []byte // reused, to hash a line without allocating

	depth, keptDepth string // of loops: here, and as the text last said
}

func parseAssembly(text string) assembly { return parseAssemblyFor(nil, text, false) }

// parseAssemblyFor counts instructions and estimates cycles too, unless the target is nil.
func parseAssemblyFor(target *targets.Target, text string, keepText bool) assembly {
	r := asmReader{assembly: assembly{symbols: map[string]string{}}, target: target, keepText: keepText, depth: "0", keptDepth: "0"}
	start, end := 0, 0 // of the current function
	for line := range strings.Lines(text) {
		previous := r.current
		r.read(strings.TrimSpace(line))
		end += len(line)
		if r.current != previous {
			start = end
		}
		if r.current != nil && len(r.current.figures) == 0 {
			r.current.raw = text[start:end]
		}
	}
	return r.assembly
}

func (r *asmReader) read(line string) {
	r.inFigures = r.inFigures && strings.HasPrefix(line, "; ")
	r.inConfig = r.inConfig && strings.HasPrefix(line, ".long")
	switch {
	case line == ";;#ASMSTART" || line == ";;#ASMEND":
		r.inUserAsm = line == ";;#ASMSTART"
	case r.inUserAsm: // it can hold anything, even what looks like our figures
		r.addInstruction(line)
	case r.code != nil:
		r.readCode(line)
	case r.inFigures:
		if key, value, ok := strings.Cut(strings.Replace(line[2:], " = ", ": ", 1), ": "); ok {
			r.current.figures[key] = strings.TrimSuffix(value, " bytes/workgroup (compile time only)")
		}
	case r.inConfig:
		r.config = append(r.config, strings.TrimSpace(line[len(".long"):]))
	case r.current != nil && (line == "; Kernel info:" || line == "; Function info:"):
		r.inFigures, r.current.entryPoint = true, line == "; Kernel info:"
	case strings.Contains(line, "; -- Begin function") && !strings.HasPrefix(line, ".asci"):
		r.current = &asmFunction{figures: map[string]string{}, config: r.config}
		r.functions, r.code, r.config = append(r.functions, r.current), sha256.New(), nil
		if r.target != nil {
			r.counter = machinecode.NewFunction(*r.target)
		}
	default:
		r.readDirective(line)
	}
}

func (r *asmReader) readDirective(line string) {
	switch directive, operands := cutWord(line); directive {
	case ".set":
		name, definition := expression.CutSymbol(operands)
		r.symbols[name] = strings.TrimPrefix(definition, ",")
		if r.current != nil && isStackSymbol(name) {
			r.current.stackSymbols = append(r.current.stackSymbols, name)
		}
	case ".amdhsa_wavefront_size32", ".amdhsa_workgroup_processor_mode": // LLVM 23 ends the code before the descriptor
		if r.current != nil {
			r.current.features += descriptorFeatures[line]
		}
	case ".section":
		r.inConfig = strings.HasPrefix(operands, ".AMDGPU.config")
	case ".amdgcn_target", ".amd_amdgpu_isa":
		if parts := strings.SplitN(ir.Unquote(operands), "-", 5); len(parts) == 5 {
			r.triple = strings.Join(parts[:4], "-")
			r.processor, _, _ = strings.Cut(strings.ReplaceAll(parts[4], "+", ":"), ":")
		}
	}
}

func (r *asmReader) readCode(line string) {
	f := r.current
	if r.keepText {
		r.followLoops(line)
	}
	switch {
	case f.symbol == "":
		if label, symbol, ok := strings.Cut(line, " ; @"); ok {
			f.label, _ = expression.CutSymbol(label)
			f.symbol = "@" + symbol
		}
	case strings.HasPrefix(line, ".Lfunc_end"):
		f.codeHash, r.code = kernel.CodeHash(r.code), nil
		f.text, r.text, r.keptDepth = string(r.text), r.text[:0], "0"
		if r.counter != nil {
			f.counted = r.counter.Figures()
			f.loopSpills = r.counter.LoopSpills()
		}
	case strings.HasPrefix(line, ".amdhsa_"):
		f.features += descriptorFeatures[line]
	case !strings.HasPrefix(line, ".") || strings.HasPrefix(line, ".LBB"):
		if strings.HasPrefix(line, "enable_w") {
			f.features += descriptorFeatures[line]
		}
		r.addInstruction(line)
	}
}

// localLabel matches the part of a label that depends on the other functions in the file.
var localLabel = regexp.MustCompile(`(\.L[A-Za-z_]+)\d+`)

func (r *asmReader) addInstruction(line string) {
	line, comment, _ := strings.Cut(line, ";")
	line = strings.TrimSpace(line)
	if r.code != nil && r.counter != nil {
		r.counter.Add(line, comment)
	}
	if r.keepText && r.code != nil && line == "" && strings.HasSuffix(comment, machinecode.LaneHostComment) {
		r.text = append(r.text, ";"+comment+"\n"...)
	}
	if line == "" || r.code == nil || strings.HasSuffix(line, "$local:") {
		return
	}
	if r.keepText {
		r.keep(line, comment)
	}
	if strings.Contains(line, ".L") {
		line = localLabel.ReplaceAllString(line, "$1")
	}
	r.line = append(append(r.line[:0], line...), '\n')
	r.code.Write(r.line)
}

// followLoops reads the comments at the start of a block, the last of which is on its own loop.
func (r *asmReader) followLoops(line string) {
	if !strings.HasPrefix(line, ";") && !strings.HasPrefix(line, ".LBB") {
		return
	}
	if _, depth, inLoop := strings.Cut(line, " Depth="); inLoop {
		r.depth = depth
	} else if strings.HasPrefix(line, ".LBB") || strings.HasPrefix(line, "; %bb.") {
		r.depth = "0"
	}
}

func (r *asmReader) keep(line, comment string) {
	if r.depth != r.keptDepth && !strings.HasSuffix(line, ":") {
		r.text, r.keptDepth = append(r.text, engine.LoopDepthComment+r.depth+"\n"...), r.depth
	}
	r.text = append(r.text, line...)
	if strings.Contains(comment, "Spill") || strings.Contains(comment, "Reload") {
		r.text = append(append(r.text, " ;"...), comment...)
	}
	r.text = append(r.text, '\n')
}

// configValue returns what Mesa's configuration holds under a key.
func (f *asmFunction) configValue(key string) (int64, bool) {
	for i := 0; i+1 < len(f.config); i += 2 {
		if f.config[i] == key {
			value, err := strconv.ParseInt(f.config[i+1], 10, 64)
			return value, err == nil
		}
	}
	return 0, false
}

func cutWord(line string) (word, rest string) {
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}
