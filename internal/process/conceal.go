package process

// To leave a secret out of a command's environment is not enough. Linux shows the arguments that we were started
// with to every user, in /proc/PID/cmdline. It shows our first environment and our memory to the user's other
// processes, our commands among them. So we overwrite the secrets in the first two, and shut those processes out.
//
// Root can still read our memory, and anyone may catch the arguments in the moment before they are overwritten.
// What started us, such as a shell, has its own copy.

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// startup is where the kernel put our arguments and our environment.
type startup struct {
	memory                 *os.File
	arguments, environment span
}

// span is a row of strings that each end in a zero byte, as they were at first.
type span struct {
	start int64 // the address
	texts []string
}

// Conceal hides from other processes each secret that is withheld later, and any password in a URL among
// the arguments. It comes first in main, since it replaces os.Args. Where /proc is limited, it does what it can.
func Conceal() {
	// Go's arguments are the very bytes that will be overwritten. Its environment is a copy.
	for i, arg := range os.Args {
		os.Args[i] = strings.Clone(arg)
	}
	withheld.Lock()
	defer withheld.Unlock()
	withheld.startup, _ = openStartup()
	// From here on only root can open our memory, which is why we have opened it before. A command does not inherit this.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
}

func openStartup() (*startup, error) {
	stat, err := os.ReadFile("/proc/self/stat")
	if err != nil {
		return nil, err
	}
	// proc(5) counts from 1, and the second field is a name in brackets that may hold spaces.
	const firstAfterName, argStart = 3, 48
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var addresses [4]int64
	if len(fields) < argStart-firstAfterName+len(addresses) {
		return nil, fmt.Errorf("/proc/self/stat has only %d fields", len(fields))
	}
	for i := range addresses {
		addresses[i], err = strconv.ParseInt(fields[argStart-firstAfterName+i], 10, 64)
		if err != nil {
			return nil, err
		}
	}
	memory, err := os.OpenFile("/proc/self/mem", os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	arguments, err := readSpan(memory, addresses[0], addresses[1])
	environment, otherErr := readSpan(memory, addresses[2], addresses[3])
	if err != nil || otherErr != nil {
		return nil, errors.Join(err, otherErr, memory.Close())
	}
	return &startup{memory, arguments, environment}, nil
}

func readSpan(memory *os.File, start, end int64) (span, error) {
	block := make([]byte, end-start)
	_, err := memory.ReadAt(block, start)
	return span{start, strings.Split(string(block), "\x00")}, err
}

// rewrite replaces each string of a span with one of the same length.
func (s *startup) rewrite(where span, replace func(string) string) {
	texts := make([]string, len(where.texts))
	for i, text := range where.texts {
		texts[i] = replace(text)
	}
	_, _ = s.memory.WriteAt([]byte(strings.Join(texts, "\x00")), where.start)
}

var urlCredentials = regexp.MustCompile(`//[^/\s]*@`)

func stars(text string) string { return strings.Repeat("*", len(text)) }

// erase overwrites the secrets that are known so far, if [Conceal] has been called.
func (s *secrets) erase() {
	if s.startup == nil {
		return
	}
	s.startup.rewrite(s.startup.environment, func(setting string) string {
		name, value, hasValue := strings.Cut(setting, "=")
		if hasValue && s.isSecret(name, value) {
			return name + "=" + stars(value)
		}
		return setting
	})
	s.startup.rewrite(s.startup.arguments, func(arg string) string {
		for _, value := range s.values {
			if len(value) >= shortestTelling && (arg == value || strings.HasSuffix(arg, "="+value)) {
				return strings.TrimSuffix(arg, value) + stars(value)
			}
		}
		return urlCredentials.ReplaceAllStringFunc(arg, stars)
	})
}
