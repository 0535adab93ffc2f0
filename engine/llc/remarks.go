package llc

import (
	"strconv"
	"strings"
)

// resourceRemark is what -pass-remarks-analysis=kernel-resource-usage says of an entry point.
type resourceRemark struct {
	sgprSpills, vgprSpills int64
	dynamicStack           string // True or False; empty before LLVM 17
	whole                  bool
}

// resourceRemarks lists the remarks under each name, in order: only unnamed functions share one.
type resourceRemarks map[string][]resourceRemark

func readRemarks(stderr string) resourceRemarks {
	byName := resourceRemarks{}
	var name string
	var current resourceRemark
	for line := range strings.Lines(stderr) {
		if !strings.HasPrefix(line, "remark: ") {
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		if _, rest, ok := strings.Cut(line, ": Function Name: "); ok {
			name, current = rest, resourceRemark{}
		} else if _, rest, ok := strings.Cut(line, "  Dynamic Stack: "); ok {
			current.dynamicStack = rest
		} else if _, rest, ok := strings.Cut(line, "  SGPRs Spill: "); ok {
			current.sgprSpills, _ = strconv.ParseInt(rest, 10, 64)
		} else if _, rest, ok := strings.Cut(line, "  VGPRs Spill: "); ok {
			current.vgprSpills, _ = strconv.ParseInt(rest, 10, 64)
			current.whole = true
			byName[name] = append(byName[name], current)
		}
	}
	return byName
}

// take removes and returns the next remark on an entry point. The zeros that llc 15 and 16
// remark for an ordinary function mean nothing.
func (r resourceRemarks) take(name string, code *asmFunction) resourceRemark {
	name, _, _ = strings.Cut(name, "\n") // as far as a remark's line goes
	if !code.entryPoint || len(r[name]) == 0 {
		return resourceRemark{}
	}
	next := r[name][0]
	r[name] = r[name][1:]
	return next
}
