package runline

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// flag is one of llc's, however it was spelled.
type flag struct {
	name, value string
	hasValue    bool
}

func (f flag) String() string {
	if f.hasValue {
		return "-" + f.name + "=" + f.value
	}
	return "-" + f.name
}

// Name returns that of a flag such as -mattr=+xnack.
func Name(word string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
	return name
}

// cutFlag takes the first flag. llc has one input, and that is gone by now, so a word without a dash is the value of the flag before it.
func cutFlag(words []string) (f flag, rest []string, err error) {
	if !strings.HasPrefix(words[0], "-") {
		return f, nil, fmt.Errorf("its llc is given %.40q, besides the test", words[0])
	}
	f.name, f.value, f.hasValue = strings.Cut(strings.TrimLeft(words[0], "-"), "=")
	rest = words[1:]
	takesDashes := f.name == "o" || f.name == "mattr"
	if !f.hasValue && len(rest) > 0 && (takesDashes || !strings.HasPrefix(rest[0], "-")) {
		f.value, f.hasValue, rest = rest[0], true, rest[1:]
	}
	return f, rest, nil
}

var (
	// bench chooses the passes and the output itself, and diagnostics change no code.
	setByBench = regexp.MustCompile(`^(|o|x|filetype|run-pass|passes|(start|stop)-(before|after)|simplify-mir|asm-verbose|show-mc-encoding|` +
		`verify-.*|debug.*|print-.*|stats|time-passes|pass-remarks.*|.*-print-.*|.*-dump-.*)$`)

	// A test can come from anyone, and llc has flags that load code, start programs and write files. So a flag may have
	// no value or a number, and only those that are known to choose among words may have a word.
	touchesTheMachine = regexp.MustCompile(`load-pass|^load$|plugin|exec-on|output|file|path|dir(ectory)?$|-log$|channel|view-|dot-|viewer|script|sections$|^time-trace|^save-`)
	plainName         = regexp.MustCompile(`^\w[\w.-]*$`)
	plainValue        = regexp.MustCompile(`(?i)^(-?\d+|0x[0-9a-f]+|true|false)$`)
	plainWords        = regexp.MustCompile(`^[\w.,+:-]*$`)
	takesWords        = regexp.MustCompile(`^(mattr|mtriple|amdgpu-.*|amdgcn-.*|denormal-fp-math.*|fp-contract|.*regalloc|misched.*|pre-RA-sched|` +
		`relocation-model|code-model|frame-pointer|split-spill-mode|float-abi|exception-model)$`)
)

func (f flag) isBenchs() bool { return setByBench.MatchString(f.name) }

func (f flag) checkHarmless() error {
	isPlain := !f.hasValue || plainValue.MatchString(f.value) || takesWords.MatchString(f.name) && plainWords.MatchString(f.value)
	if !isPlain || !plainName.MatchString(f.name) || touchesTheMachine.MatchString(f.name) {
		return fmt.Errorf("its flag %.60q is not known to do nothing but choose code", f)
	}
	return nil
}

// CheckHarmless fails unless each of an llc's flags is known to do nothing but choose code.
func CheckHarmless(words []string) error {
	for len(words) > 0 {
		f, rest, err := cutFlag(words)
		if err != nil {
			return err
		}
		if err := f.checkHarmless(); err != nil {
			return err
		}
		words = rest
	}
	return nil
}

// The flags of a command travel with their test as its last line. So they are part of the input's
// hash, and reach the cache, workers and reproducers with it, and no line of the test changes its number.
const trailer = "\n; The flags that bench took from a RUN line:"

// WithFlags returns a test as the input of one of its commands.
func WithFlags(text []byte, flags []string) []byte {
	return slices.Concat(text, []byte(trailer+" "+strings.Join(flags, " ")+"\n"))
}

// CutFlags undoes [WithFlags]. It checks the flags again, since any file can end in such a line.
func CutFlags(input []byte) (text []byte, flags []string, err error) {
	lastLine := bytes.LastIndexByte(bytes.TrimSuffix(input, []byte("\n")), '\n')
	if lastLine < 0 || !bytes.HasPrefix(input[lastLine:], []byte(trailer)) {
		return input, nil, nil
	}
	var c Command
	for word := range strings.FieldsSeq(string(input[lastLine+len(trailer):])) {
		f, _, err := cutFlag([]string{word})
		if err == nil {
			err = c.add(f)
		}
		if err != nil {
			return input, nil, fmt.Errorf("its last line: %w", err)
		}
	}
	return input[:lastLine], c.Flags, nil
}
