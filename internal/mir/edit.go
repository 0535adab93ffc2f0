package mir

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Renamed returns a virtual register operand's text with another register in it.
func (o *Operand) Renamed(name, class string) string {
	if index := o.SubReg(); index != "" {
		name += "." + index
	}
	if o.Is(Def) {
		name += ":" + class
	}
	if i := strings.IndexByte(o.Text, '('); i >= 0 {
		name += o.Text[i:]
	}
	return name
}

var occupancyKey = regexp.MustCompile(`\boccupancy: *\d+`)

// SetOccupancy updates the estimate that later passes of llc go by, if there is one.
func (h *Header) SetOccupancy(waves int) {
	if field := h.Field("machineFunctionInfo"); field != nil {
		field.Text = occupancyKey.ReplaceAllStringFunc(field.Text, func(old string) string {
			return strings.TrimRight(old, "0123456789") + strconv.Itoa(waves)
		})
	}
}

// SpillSlot is a stack object for a spilled register.
type SpillSlot struct {
	Bytes  int
	Scalar bool
}

// NextStackID returns the number that the next stack object will get.
func (h *Header) NextStackID() (int, error) {
	objects, err := decode[[]struct{ ID int }](h.Field("stack"))
	next := 0
	for _, object := range objects {
		next = max(next, object.ID+1)
	}
	return next, err
}

// AddSpillSlots declares stack objects, numbered from [Header.NextStackID], and tells
// llc that the function spills.
func (h *Header) AddSpillSlots(slots []SpillSlot) error {
	id, err := h.NextStackID()
	if err != nil {
		return err
	}
	var stack strings.Builder
	info := map[string]bool{}
	for i, slot := range slots {
		stackID, flag := "default", "hasSpilledVGPRs"
		if slot.Scalar {
			stackID, flag = "sgpr-spill", "hasSpilledSGPRs"
		}
		info[flag] = true
		fmt.Fprintf(&stack, "- { id: %d, type: spill-slot, size: %d, alignment: 4, stack-id: %s }\n", id+i, slot.Bytes, stackID)
	}
	flags, err := yaml.Marshal(info)
	if err != nil {
		return err
	}
	if err := h.addStackObjects(stack.String()); err != nil {
		return err
	}
	return h.setInfo(string(flags))
}

// setInfo sets keys of machineFunctionInfo, one on each line. It keeps llc's layout, which
// other readers of the header go by.
func (h *Header) setInfo(lines string) error {
	const opening = "machineFunctionInfo:\n"
	field := h.ensureField("machineFunctionInfo")
	entries, isBlock := strings.CutPrefix(field.Text, opening)
	if !isBlock || indentOf(entries) != 2 || !wordBytes[entries[2]] {
		return h.merge("machineFunctionInfo", lines)
	}
	for line := range strings.Lines(lines) {
		key, _, _ := strings.Cut(line, ":")
		entries = regexp.MustCompile(`(?m)^  `+key+`:.*\n`).ReplaceAllString(entries, "") + "  " + line
	}
	field.Text = opening + entries
	return nil
}

// addStackObjects appends to a list in llc's layout as text, since YAML is slow to rewrite.
func (h *Header) addStackObjects(items string) error {
	field := h.ensureField("stack")
	isEmpty := slices.Contains([]string{"stack:", "stack:[]"}, strings.Join(strings.Fields(field.Text), ""))
	if indentOf(h.Field("name").Text) > 0 || !isEmpty && !strings.HasPrefix(field.Text, "stack:\n  - ") {
		return h.merge("stack", items)
	}
	if isEmpty {
		field.Text = "stack:\n"
	}
	field.Text += strings.TrimSuffix(strings.ReplaceAll("  "+items, "\n", "\n  "), "  ")
	return nil
}

func (h *Header) ensureField(key string) *Field {
	if h.Field(key) == nil {
		at := slices.IndexFunc(h.Fields, func(f Field) bool { return f.Key == "body" })
		h.Fields = slices.Insert(h.Fields, max(at, 0), Field{Key: key, Text: key + ":\n"})
	}
	return h.Field(key)
}

// SetPreloadedSGPRs declares that some SGPRs, from the first on, hold preloaded arguments.
func (h *Header) SetPreloadedSGPRs(first, count int) error {
	var register, number yaml.Node
	if err := register.Encode(map[string]string{"reg": fmt.Sprint("$sgpr", first)}); err != nil {
		return err
	}
	if err := number.Encode(count); err != nil {
		return err
	}
	register.Style = yaml.FlowStyle
	return h.editField("machineFunctionInfo", func(info *yaml.Node) {
		arguments := removeKey(info, "argumentInfo")
		setKey(arguments, "firstKernArgPreloadReg", &register)
		setKey(info, "numKernargPreloadSGPRs", &number)
		setKey(info, "argumentInfo", arguments)
	})
}

// RemoveArguments leaves it to llc to work out which registers a function starts with.
func (h *Header) RemoveArguments() error {
	return h.editField("machineFunctionInfo", func(info *yaml.Node) { removeKey(info, "argumentInfo") })
}

// removeKey returns the value that a mapping had for a key, or an empty node.
func removeKey(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			value := mapping.Content[i+1]
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
			return value
		}
	}
	return &yaml.Node{}
}

// setKey makes a key the last of a mapping. It takes an empty value for an empty mapping.
func setKey(mapping *yaml.Node, key string, value *yaml.Node) {
	removeKey(mapping, key)
	*mapping = yaml.Node{Kind: yaml.MappingNode, Content: append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)}
}

// merge adds the items of a YAML sequence, or the keys of a mapping, to a field.
func (h *Header) merge(key, addition string) error {
	var added yaml.Node
	if err := yaml.Unmarshal([]byte(addition), &added); err != nil {
		return err
	}
	items := added.Content[0]
	return h.editField(key, func(value *yaml.Node) {
		if items.Kind == yaml.SequenceNode {
			*value = yaml.Node{Kind: items.Kind, Content: append(value.Content, items.Content...)}
			return
		}
		for pair := range slices.Chunk(items.Content, 2) {
			setKey(value, pair[0].Value, pair[1])
		}
	})
}

// editField changes the value of a field in any layout, and writes the field anew.
func (h *Header) editField(key string, edit func(value *yaml.Node)) error {
	field := h.ensureField(key)
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(field.Text), &document); err != nil {
		return fmt.Errorf("'%s' is malformed: %w", key, err)
	}
	if len(document.Content) == 0 || len(document.Content[0].Content) != 2 {
		return fmt.Errorf("'%s' is malformed: it is not a key with a value", key)
	}
	edit(document.Content[0].Content[1])

	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return err
	}
	indent := strings.Repeat(" ", indentOf(h.Field("name").Text))
	var indented strings.Builder
	for line := range strings.Lines(text.String()) {
		indented.WriteString(indent + line)
	}
	field.Text = indented.String()
	return nil
}

// Copy returns an instruction, which must not be a bundle, with operands of its own. The
// comments go with it only if asked for.
func (in *Instr) Copy(comments bool) *Instr {
	c := *in
	c.Operands = slices.Clone(in.Operands)
	if !comments {
		c.extra = nil
		// The number names one instruction's result to the debug information.
		c.Operands = slices.DeleteFunc(c.Operands, func(op Operand) bool { return strings.HasPrefix(op.Text, "debug-instr-number") })
	}
	return &c
}

// IsCloneOf reports whether a function was made by cloning another, and so has its lines.
func (f *Function) IsCloneOf(source *Function) bool { return f.source == source }

// Clone returns a function that shares nothing with this one that can be changed.
func (f *Function) Clone() *Function {
	c := *f
	c.source = f
	c.Fields, c.Regs, c.Blocks = slices.Clone(f.Fields), slices.Clone(f.Regs), slices.Clone(f.Blocks)
	instrs, operands := 0, 0
	for _, block := range f.Blocks {
		instrs += len(block.Instrs)
		for _, in := range block.Instrs {
			operands += len(in.Operands)
		}
	}
	blocks, pointers := make([]Block, len(f.Blocks)), make([]*Instr, 0, instrs)
	instrSlab, operandSlab := make([]Instr, 0, instrs), make([]Operand, 0, operands)
	for i, block := range f.Blocks {
		for _, in := range block.Instrs {
			instrSlab, operandSlab = append(instrSlab, *in), append(operandSlab, in.Operands...)
			copied, end := &instrSlab[len(instrSlab)-1], len(operandSlab)
			copied.Operands, pointers = operandSlab[end-len(in.Operands):end:end], append(pointers, copied)
			if in.Bundled() != nil {
				extra := *in.extra
				extra.bundled, copied.extra = slices.Clone(extra.bundled), &extra
				for j, inner := range extra.bundled {
					extra.bundled[j] = inner.Copy(true)
				}
			}
		}
		blocks[i], c.Blocks[i] = *block, &blocks[i]
		blocks[i].Instrs = pointers[len(pointers)-len(block.Instrs) : len(pointers) : len(pointers)]
	}
	return &c
}
