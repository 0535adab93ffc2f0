package mir

// Append appends the file's text to out.
func (file *File) Append(out []byte) []byte {
	out = append(out, file.Preamble...)
	for _, f := range file.Functions {
		out = f.Append(out)
	}
	return out
}

// Append appends the function's text, up to where the next function would start.
func (f *Function) Append(out []byte) []byte {
	for _, field := range f.Fields {
		out = append(out, field.Text...)
		if field.Key == "body" {
			out = f.appendBody(out)
		}
	}
	return append(out, f.trailer...)
}

func (f *Function) appendBody(out []byte) []byte {
	indent := f.indent + "  "
	for _, block := range f.Blocks {
		out = append(out, block.head...)
		for _, in := range block.Instrs {
			out = in.appendLines(out, indent)
		}
	}
	return append(out, f.tail...)
}

func (in *Instr) appendLines(out []byte, indent string) []byte {
	extra := in.extra
	if extra == nil {
		return append(in.Append(append(out, indent...)), '\n')
	}
	out = in.Append(append(append(out, extra.before...), indent...))
	if extra.bundled != nil {
		out = append(out, " {"...)
	}
	out = append(append(out, extra.comment...), '\n')
	if extra.bundled != nil {
		for _, inner := range extra.bundled {
			out = inner.appendLines(out, indent+"  ")
		}
		out = append(append(append(out, extra.beforeBrace...), indent...), "}\n"...)
	}
	return out
}

// String returns the instruction without its comments and bundle.
func (in *Instr) String() string { return string(in.Append(nil)) }

// Append appends what String returns.
func (in *Instr) Append(out []byte) []byte {
	for i, op := range in.Operands[:in.Results] {
		if i > 0 {
			out = append(out, ", "...)
		}
		if !op.Is(Implicit) {
			op.Flags &^= Def // standing left of "=" says it
		}
		out = op.append(out)
	}
	if in.Results > 0 {
		out = append(out, " = "...)
	}
	if in.Flags != "" {
		out = append(append(out, in.Flags...), ' ')
	}
	out = append(out, in.Opcode...)
	for i := int(in.Results); i < len(in.Operands); i++ {
		if i > int(in.Results) {
			out = append(out, ',')
		}
		if op := &in.Operands[i]; op.Flags == 0 {
			out = append(append(out, ' '), op.Text...)
		} else {
			out = op.append(append(out, ' '))
		}
	}
	if in.Memory != "" {
		out = append(append(out, " :: "...), in.Memory...)
	}
	return out
}

func (o Operand) append(out []byte) []byte {
	if o.Flags == Implicit {
		return append(append(out, "implicit "...), o.Text...)
	}
	for i := 0; o.Flags != 0; i++ {
		if f := &flagWords[i]; o.Flags&f.flags == f.flags {
			out = append(append(out, f.word...), ' ')
			o.Flags &^= f.flags
		}
	}
	return append(out, o.Text...)
}
