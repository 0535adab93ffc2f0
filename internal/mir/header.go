package mir

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// maxFields bounds the keys of one function. LLVM 22 has about 40.
const maxFields = 256

// Header is the YAML around a function's body.
type Header struct {
	Fields []Field // in order, with the line that opens the body

	info     Info // as decoded from infoText
	infoText string
}

// Field is a top-level key of a function's header, kept as YAML text because most
// are never looked at.
type Field struct {
	Key  string
	Text string // whole lines, the key included
	Line int
}

// Field returns the header field with the given key, or nil.
func (h *Header) Field(key string) *Field {
	for i := range h.Fields {
		if h.Fields[i].Key == key {
			return &h.Fields[i]
		}
	}
	return nil
}

// Info holds the keys of machineFunctionInfo that bear on registers and occupancy.
type Info struct {
	IsEntryFunction bool   `yaml:"isEntryFunction"`
	MemoryBound     bool   `yaml:"memoryBound"`
	WaveLimiter     bool   `yaml:"waveLimiter"`
	Occupancy       int    `yaml:"occupancy"` // 0 if not given
	LDSSize         int    `yaml:"ldsSize"`
	StackPointer    string `yaml:"stackPtrOffsetReg"`
	FramePointer    string `yaml:"frameOffsetReg"`
	ScratchResource string `yaml:"scratchRSrcReg"`
	ExecCopy        string `yaml:"sgprForEXECCopy"`
	LongBranch      string `yaml:"longBranchReservedReg"`
	AGPRCopy        string `yaml:"vgprForAGPRCopy"`
}

// Reserved counts the registers among the first of a file that are kept from the
// allocator, for the stack and the like.
func (info Info) Reserved(file Unit, first int) int {
	names := []string{info.StackPointer, info.FramePointer, info.ScratchResource, info.ExecCopy, info.LongBranch, info.AGPRCopy}
	reserved := map[Unit]bool{}
	for _, name := range names {
		for u := UnitsOf(name); u.First < u.End; u.First++ {
			if file <= u.First && u.First < file+Unit(first) {
				reserved[u.First] = true
			}
		}
	}
	return len(reserved)
}

// Info decodes the function's machineFunctionInfo.
func (h *Header) Info() (Info, error) {
	field := h.Field("machineFunctionInfo")
	if field != nil && field.Text == h.infoText {
		return h.info, nil
	}
	info, err := decode[Info](withOnly(field, infoKeys()))
	if field != nil && err == nil {
		h.info, h.infoText = info, field.Text
	}
	return info, err
}

// Arguments holds the keys of machineFunctionInfo that say which registers a function starts with.
type Arguments struct {
	ByName    map[string]struct{ Reg string } `yaml:"argumentInfo"`
	Preloaded *int                            `yaml:"numKernargPreloadSGPRs"` // nil if not given
}

// Arguments decodes them. They are apart from [Header.Info], since few callers need them.
func (h *Header) Arguments() (Arguments, error) {
	return decode[Arguments](withOnly(h.Field("machineFunctionInfo"), []string{"argumentInfo", "numKernargPreloadSGPRs"}))
}

var infoKeys = sync.OnceValue(func() (keys []string) {
	for field := range reflect.TypeFor[Info]().Fields() {
		keys = append(keys, field.Tag.Get("yaml"))
	}
	return keys
})

// withOnly cuts a mapping in llc's layout down to some keys, since YAML is slow to decode.
// A field in any other layout is returned whole.
func withOnly(field *Field, keys []string) *Field {
	if field == nil {
		return nil
	}
	entries, ok := strings.CutPrefix(field.Text, field.Key+":\n")
	kept, keeping := []byte(field.Key+":\n"), true
	for line := range strings.Lines(entries) {
		indent := indentOf(line)
		key, value, isEntry := strings.Cut(line[indent:], ":")
		ok = ok && isEntry && indent >= 2 && spanOf(key, 0, &wordBytes) == len(key) && isWholeValue(strings.TrimSpace(value))
		if indent == 2 {
			keeping = slices.Contains(keys, key)
		}
		if keeping {
			kept = append(kept, line...)
		}
	}
	if !ok {
		return field
	}
	return &Field{Key: field.Key, Text: string(kept)}
}

// isWholeValue reports whether a YAML value plainly does not go on in the next line.
func isWholeValue(value string) bool {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") || value == "[]" {
		value = value[1 : len(value)-1]
	}
	return strings.Count(value, "'")%2 == 0 && spanOf(value, 0, &plainValueBytes) == len(value)
}

var plainValueBytes = byteSet(alphanumerics + "_-$':, ")

// decode reads a field's value. A missing field has the zero value.
func decode[T any](field *Field) (value T, err error) {
	if field == nil {
		return value, nil
	}
	var mapping map[string]T
	if err := yaml.Unmarshal([]byte(field.Text), &mapping); err != nil {
		// The library counts lines from the start of the field, which would mislead.
		cause := err.Error()
		if strings.Contains(field.Text, "\n\t") {
			cause = ": it is indented with tabs, and YAML takes only spaces"
		}
		return value, fmt.Errorf("'%s' is malformed: %s", field.Key, cause[strings.LastIndex(cause, ": ")+2:])
	}
	return mapping[field.Key], nil
}

// interpret takes from a field what the rest of the parser needs.
func (p *parser) interpret(field *Field) (err error) {
	switch field.Key {
	case "name":
		if name := strings.TrimSpace(strings.TrimPrefix(field.Text, "name: ")); isPlainName(name) {
			p.fn.Name = strings.Clone(name) // results keep it, and must not keep the file
		} else {
			p.fn.Name, err = decode[string](field)
		}
	case "registers":
		err = p.declareRegisters(field)
		if len(p.fn.Blocks) == 0 {
			p.fn.Declared = len(p.fn.Regs)
		}
	case "body":
		var body string
		body, err = decode[string](field)
		if body != "" {
			err = errors.New("the body must be a literal block: 'body: |'")
		}
	}
	return err
}

// isPlainName reports whether YAML would read a word as the string that it is.
func isPlainName(word string) bool {
	return len(word) > len("false") && spanOf(word, 0, &registerBytes) == len(word) && word[0] >= 'A'
}

type registerEntry struct {
	ID    string `yaml:"id"`
	Class string `yaml:"class"`
}

func (p *parser) declareRegisters(field *Field) error {
	declare := func(id, class string) { p.classify(p.register(id), class) }
	p.fn.Regs = slices.Grow(p.fn.Regs, strings.Count(field.Text, "\n"))
	p.fn.plainRegisters = eachRegisterEntry(field.Text, declare)
	if p.fn.plainRegisters {
		return nil
	}
	entries, err := decode[[]registerEntry](field)
	for _, entry := range entries {
		if _, ok := leadingNumber(entry.ID); !ok {
			return fmt.Errorf("the register id %q is not a number", entry.ID)
		}
		declare(entry.ID, entry.Class)
	}
	return err
}
