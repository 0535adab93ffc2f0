package input

import (
	"cmp"
	"errors"
	"strings"
	"sync"

	"github.com/occubench/occubench/internal/ir"
	"github.com/occubench/occubench/internal/mir"
	"github.com/occubench/occubench/targets"
)

// ReadMIR parses MIR for a target, and refuses a file that was cut short.
func ReadMIR(text string, target targets.Target, retarget bool) (*mir.File, error) {
	r := OpenMIR(text, target, retarget)
	return r.File.Fill(r)
}

// MIRReader is [ReadMIR] one function at a time. An error concerns the whole file, and so
// the functions that came before it too.
type MIRReader struct {
	File *mir.File // without functions

	reader    *mir.Reader
	text      string
	functions int // read so far
	// The first of these refuses the file, unless its text has a fault further on.
	foreign, undefined, pinned error
	declared                   func() map[string]bool
}

// OpenMIR reads a file up to its first function.
func OpenMIR(text string, target targets.Target, retarget bool) *MIRReader {
	reader := mir.NewReader("", text)
	file := reader.File
	r := &MIRReader{File: file, reader: reader, text: text, foreign: CheckTriple(file.IR.Triple), pinned: CheckPin(file.IR, target)}
	if r.pinned != nil && retarget {
		file.EditIR(Unpin)
		r.pinned = nil
	}
	r.declared = sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, part := range ir.Parts(file.Preamble) {
			names[part.Name] = part.Keyword == "declare"
		}
		return names
	})
	return r
}

// More reports whether there is another function, or an error.
func (r *MIRReader) More() bool { return r.reader.More() || r.functions == 0 }

// Next returns a function, or why the file is refused.
func (r *MIRReader) Next() (*mir.Function, error) {
	for r.reader.More() {
		f, err := r.reader.Next()
		if syntax, ok := errors.AsType[*mir.Error](err); ok {
			return nil, Failure("line %d, column %d: %s", syntax.Line, syntax.Column, syntax.Cause)
		}
		r.functions++
		if !r.reader.More() && r.isCutShort(f) {
			return nil, Failure("line %d: the file is cut short: it ends inside a function", strings.Count(strings.TrimRight(r.text, "\n"), "\n")+1)
		}
		r.undefined = cmp.Or(r.undefined, r.checkDefined(f))
		if r.refusal() == nil {
			return f, nil
		}
	}
	if r.functions == 0 {
		return nil, Failure("the file defines no machine function")
	}
	return nil, r.refusal()
}

func (r *MIRReader) refusal() error { return cmp.Or(r.foreign, r.undefined, r.pinned) }

// checkDefined refuses a function that the file's IR lacks, as llc does. Its attributes, and
// so its budget, would be unknown. A declaration is enough for llc, and without any IR it
// makes the functions up.
func (r *MIRReader) checkDefined(f *mir.Function) error {
	if r.File.EmbedsIR && f.Name != "" && r.File.IR.Function(f.Name) == nil && !r.declared()["@"+f.Name] {
		return Failure("line %d: the function %.100q is not defined in the file's IR; correct its name, or define it there", f.Line, f.Name)
	}
	return nil
}

// WrittenByLLC tells llc's output from MIR that a person wrote.
func WrittenByLLC(file *mir.File) bool { return strings.Contains(file.Preamble, "\n  ; ModuleID = ") }

// isCutShort tells a truncated file from one whose closing "..." was edited away. It judges
// only llc's output, since a person may well leave a function without a terminator.
func (r *MIRReader) isCutShort(last *mir.Function) bool {
	if isClosed(r.text) || !WrittenByLLC(r.File) {
		return false
	}
	return r.functions < len(r.File.IR.Functions) || !endsInTerminator(last)
}

// MayBeCutShort reports whether nothing shows that the text of a file is whole.
func MayBeCutShort(text string, file *mir.File) bool {
	return !isClosed(text) && !endsInTerminator(file.Functions[len(file.Functions)-1])
}

// isClosed looks for the marker that ends the last YAML document, which comments may follow.
func isClosed(text string) bool {
	end := strings.LastIndex(text, "\n...")
	return end >= 0 && !strings.Contains(text[end:], "\nname:")
}

func endsInTerminator(f *mir.Function) bool {
	if len(f.Blocks) == 0 {
		return false
	}
	instrs := f.Blocks[len(f.Blocks)-1].Instrs
	return len(instrs) > 0 && instrs[len(instrs)-1].Has(mir.Terminator)
}
