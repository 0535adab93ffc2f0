package debuginfo

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
)

// Count is the number of debug instructions in a function.
func Count(f *mir.Function) (count int) {
	for _, block := range f.Blocks {
		for _, in := range block.Instrs {
			if in.IsDebug() {
				count++
			}
		}
	}
	return count
}

// IsComplete reports whether each DBG_VALUE of a file has a variable and a location.
func IsComplete(file *mir.File) bool {
	isMetadata := func(op mir.Operand) bool { return strings.HasPrefix(op.Text, "!") }
	isLocation := func(op mir.Operand) bool { return strings.HasPrefix(op.Text, "debug-location") }
	for _, f := range file.Functions {
		for _, block := range f.Blocks {
			for _, in := range block.Instrs {
				if strings.HasPrefix(in.Opcode, "DBG_VALUE") && !(slices.ContainsFunc(in.Operands, isMetadata) && slices.ContainsFunc(in.Operands, isLocation)) {
					return false
				}
			}
		}
	}
	return true
}

// StripMIR removes debug instructions and locations. The embedded IR stays as it is,
// since headers may refer to its metadata.
func StripMIR(file *mir.File) {
	for _, f := range file.Functions {
		for _, block := range f.Blocks {
			block.Instrs = slices.DeleteFunc(block.Instrs, (*mir.Instr).IsDebug)
			for _, head := range block.Instrs {
				for _, in := range append([]*mir.Instr{head}, head.Bundled()...) {
					in.Operands = slices.DeleteFunc(in.Operands, func(op mir.Operand) bool {
						return op.Kind == mir.Annotation && strings.HasPrefix(op.Text, "debug-")
					})
				}
			}
		}
	}
}

var subprogram = regexp.MustCompile(`!dbg !(\d+)`)

var metadataID = regexp.MustCompile(`(?m)^\s*!(\d+) =`)

// AddToMIR replaces the debug information of a file with a location on each instruction,
// and a DBG_VALUE after each result and at the start of each block.
func AddToMIR(file *mir.File) {
	StripMIR(file)
	if !strings.Contains(file.Preamble, "define ") {
		declareFunctions(file)
	}
	file.EditIR(func(module string) string {
		indent := module[:len(module)-len(strings.TrimLeft(module, " \n"))]
		indent = indent[strings.LastIndexByte(indent, '\n')+1:]
		unit := 0
		for _, m := range metadataID.FindAllStringSubmatch(module, -1) {
			id, _ := strconv.Atoi(m[1])
			unit = max(unit, id+1)
		}
		source, signature, integer, flag, next := unit+1, unit+2, unit+3, unit+4, unit+5
		var nodes strings.Builder
		add := func(format string, args ...any) { fmt.Fprintf(&nodes, indent+format+"\n", args...) }
		add("!llvm.dbg.cu = !{!%d}", unit) // LLVM joins lists of one name
		add("!%d = distinct !DICompileUnit(language: DW_LANG_C, file: !%d, isOptimized: true, emissionKind: FullDebug)", unit, source)
		add(`!%d = !DIFile(filename: "added", directory: "/")`, source)
		add("!%d = !DISubroutineType(types: !{})", signature)
		add(`!%d = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_unsigned)`, integer)
		if !strings.Contains(module, `"Debug Info Version"`) {
			add("!llvm.module.flags = !{!%d}", flag)
			add(`!%d = !{i32 2, !"Debug Info Version", i32 3}`, flag)
		}
		for _, f := range file.Functions {
			scope, variable := 0, next+1
			module, scope = attach(module, file.IR.Function(f.Name), next)
			if scope < 0 {
				continue
			}
			if scope == next {
				add(`!%d = distinct !DISubprogram(name: "f", file: !%d, line: 1, type: !%d, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !%d)`,
					scope, source, signature, unit)
			}
			add(`!%d = !DILocalVariable(name: "v", scope: !%d, file: !%d, line: 1, type: !%d)`, variable, scope, source, integer)
			add("!added.variables = !{!%d}", variable) // llc prints only what the module refers to
			describe(f, scope, variable)
			next += 2
		}
		return Enable(module) + nodes.String()
	})
}

// declareFunctions writes the IR that llc would make up for a file that has none.
func declareFunctions(file *mir.File) {
	var module strings.Builder
	for _, f := range file.Functions {
		module.WriteString(`  define void @"`)
		for _, c := range []byte(f.Name) {
			if c < ' ' || c > '~' || c == '"' || c == '\\' {
				fmt.Fprintf(&module, `\%02X`, c)
			} else {
				module.WriteByte(c)
			}
		}
		module.WriteString("\"() {\n  entry:\n    unreachable\n  }\n")
	}
	file.Preamble = "--- |\n" + module.String() + "...\n---\n"
	file.IR = ir.Scan(module.String())
}

// attach returns the number of a definition's subprogram, which is fresh if it had none,
// or -1 if there is no such definition.
func attach(module string, f *ir.Function, fresh int) (_ string, scope int) {
	if f == nil {
		return module, -1
	}
	for at := 0; ; {
		found := strings.Index(module[at:], f.Symbol+"(")
		if found < 0 {
			return module, -1
		}
		at += found + 1
		length := strings.Index(module[at:], "{"+f.Body)
		if length < 0 || !strings.Contains(module[strings.LastIndexByte(module[:at], '\n')+1:at], "define ") {
			continue
		}
		if m := subprogram.FindStringSubmatch(module[at : at+length]); m != nil {
			scope, _ = strconv.Atoi(m[1])
			return module, scope
		}
		return fmt.Sprintf("%s !dbg !%d %s", module[:at+length], fresh, module[at+length:]), fresh
	}
}

// opensBlock is true of what LLVM keeps ahead of any debug instruction.
func opensBlock(in *mir.Instr) bool {
	return strings.HasSuffix(in.Opcode, "PHI") || !in.Has(mir.Terminator) && slices.ContainsFunc(in.Operands, func(op mir.Operand) bool {
		return op.Kind == mir.Physical && op.Is(mir.Def) && op.Units().Overlaps(mir.Exec)
	})
}

func describe(f *mir.Function, scope, variable int) {
	line := 0
	location := func() mir.Operand {
		line++
		return mir.Operand{Kind: mir.Annotation, Text: fmt.Sprintf("debug-location !DILocation(line: %d, scope: !%d)", line, scope)}
	}
	value := func(of string) *mir.Instr {
		return &mir.Instr{Opcode: "DBG_VALUE", Operands: []mir.Operand{
			{Text: of}, {Text: "$noreg"}, {Text: fmt.Sprint("!", variable)}, {Text: "!DIExpression()"}, location(),
		}}
	}
	for _, block := range f.Blocks {
		var instrs []*mir.Instr
		opened, ended := false, false
		for _, in := range block.Instrs {
			if !opened && !opensBlock(in) {
				instrs, opened = append(instrs, value("0")), true
			}
			in.Operands = append(slices.Clip(in.Operands), location())
			instrs, ended = append(instrs, in), ended || in.Has(mir.Terminator)
			if in.Results > 0 && opened && !ended && in.Operands[0].Name() != "_" {
				instrs = append(instrs, value(in.Operands[0].Name()))
			}
		}
		block.Instrs = instrs
	}
}
