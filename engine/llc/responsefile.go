package llc

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A response file is an argument "@PATH", which LLVM replaces with the arguments in that
// file. We do that ourselves, once, and give llc the result. So the flags that are checked
// and fingerprinted are the flags that llc gets, however the files change afterwards.
//
// The rules are those of cl::ExpandResponseFiles as llc calls it:
//   - A response file may name others. A relative path leads from the working folder, not
//     from the file that holds it.
//   - The text is UTF-8, or UTF-16 if it starts with a byte order mark.
//   - An argument whose file cannot be found stays as it is.

// readResponseFiles replaces the response files among the flags with what they hold.
func (e *Engine) readResponseFiles() error {
	flags, err := expandResponseFiles(e.flags, nil)
	if err != nil {
		return err
	}
	e.flags, e.features = flags, ""
	return e.readFlags()
}

// expandResponseFiles expands args, which came from the chain of files in parents.
func expandResponseFiles(args []string, parents []os.FileInfo) ([]string, error) {
	var expanded []string
	for _, arg := range args {
		path, isResponseFile := strings.CutPrefix(arg, "@")
		if !isResponseFile {
			expanded = append(expanded, arg)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			expanded = append(expanded, arg)
			continue
		}
		if !info.Mode().IsRegular() {
			return nil, fmt.Errorf("the response file %s is not a regular file, so it cannot be read more than once", path)
		}
		// llc 22 only warns of a cycle, and goes on without any of its flags.
		if slices.ContainsFunc(parents, func(parent os.FileInfo) bool { return os.SameFile(parent, info) }) {
			return nil, fmt.Errorf("the response file %s includes itself", path)
		}
		text, err := readText(path)
		if err != nil {
			return nil, fmt.Errorf("reading a response file: %w", err)
		}
		inner, err := expandResponseFiles(splitResponseFile(text), append(slices.Clip(parents), info))
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, inner...)
	}
	return expanded, nil
}

// readText decodes a file as its byte order mark says, and leaves one without a mark alone.
func readText(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return string(content), err
}

// splitResponseFile splits text into arguments as LLVM's GNU tokenizer does. It is not a
// shell's rule: a backslash escapes any character, even inside single quotes; a quote that
// is never closed runs to the end; there are no comments; and empty arguments are dropped.
func splitResponseFile(text string) []string {
	var args []string
	var arg []byte
	endArg := func() {
		if len(arg) > 0 {
			beforeNUL, _, _ := strings.Cut(string(arg), "\x00") // llc sees a C string
			args = append(args, beforeNUL)
		}
		arg = arg[:0]
	}
	var quote byte // the one that is open, or 0
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\\' && i+1 < len(text):
			i++
			arg = append(arg, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			arg = append(arg, c)
		case c == '"' || c == '\'':
			quote = c
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			endArg()
		default:
			arg = append(arg, c)
		}
	}
	endArg()
	return args
}
