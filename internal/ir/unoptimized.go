package ir

// clang's front end gives each parameter a slot on the stack, and stores it there:
//
//	%x.addr = alloca i32, align 4, addrspace(5)
//	%x.addr.ascast = addrspacecast ptr addrspace(5) %x.addr to ptr
//	store i32 %x, ptr %x.addr.ascast
//
// The first thing that the optimizer does is to remove each such slot that is only loaded and stored. So
// one that is still there shows that the optimizer has not run. It was going to, unless the function is
// optnone, as at -O0. IR that clang did not write may have such slots on purpose, and is left alone.

import (
	"regexp"
	"slices"
	"strings"
)

var (
	clangIdent = regexp.MustCompile(`(?m)^\s*!\d+ = !\{!"[^"\n]*clang version`)
	localValue = regexp.MustCompile(`%[\w.$-]+`)
	plainStore = regexp.MustCompile(`^store [^%,]*(%[\w.$-]+), [^%]*(%[\w.$-]+)`)
)

// AwaitsOptimizer reports whether the module is clang's output from before optimization, as the .bc of -save-temps is.
func (m *Module) AwaitsOptimizer() bool {
	return strings.Contains(m.text, "clang version") && slices.ContainsFunc(m.Functions, (*Function).keepsParameterOnStack) && clangIdent.MatchString(m.text)
}

func (f *Function) keepsParameterOnStack() bool {
	if _, isFinal := f.Attribute("optnone"); isFinal || !strings.Contains(f.Body, " = alloca ") {
		return false
	}
	parameters := localValue.FindAllString(f.header, -1)
	slotOf := map[string]string{} // the alloca that a pointer is, or is a cast of
	holdsParameter, escapes := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(f.Body) {
		line = strings.TrimSpace(line)
		values := localValue.FindAllString(line, -1)
		store := plainStore.FindStringSubmatch(line)
		switch {
		case len(values) == 0, strings.Contains(line, "dbg_declare"), strings.Contains(line, "llvm.dbg."), strings.Contains(line, "dbg_assign"):
		case strings.Contains(line, " = alloca "):
			slotOf[values[0]] = values[0]
		case strings.Contains(line, " = addrspacecast ") && len(values) == 2:
			slotOf[values[0]] = slotOf[values[1]]
		case strings.Contains(line, " = load ") && !strings.Contains(line, " = load volatile "):
		case store != nil && !strings.HasPrefix(line, "store volatile"):
			escapes[slotOf[store[1]]] = true
			holdsParameter[slotOf[store[2]]] = holdsParameter[slotOf[store[2]]] || slices.Contains(parameters, store[1])
		default:
			for _, value := range values {
				escapes[slotOf[value]] = true
			}
		}
	}
	for slot, holds := range holdsParameter {
		if slot != "" && holds && !escapes[slot] {
			return true
		}
	}
	return false
}
