package record

import "github.com/occubench/occubench/engine"

// Violation is one function in which an engine breaks a rule of scheduling.
type Violation struct {
	Rule       string
	Target     string
	File       string
	Function   string
	Detail     string
	Pass       string // the one to blame, such as machine-sink; empty if it is not known
	Reproducer string // the folder that holds one; empty if none was written
}

// Unchecked is a function to which a rule could not be applied.
type Unchecked struct {
	Rule     string
	Target   string
	File     string
	Function string // empty for a file whose functions are not known
	Reason   string
}

// RuleTally counts functions under one rule, once for each target.
type RuleTally struct {
	Rule      string
	Passed    int
	Violated  int // without those that are InBase
	InBase    int // violations that the base engine has too
	Unchecked int
}

// CheckResult is how an engine fared against the rules on a corpus.
type CheckResult struct {
	Engine  engine.Identity
	Base    engine.Identity // zero unless the violations are only those that it does not have
	Checked int             // the functions, once for each target, that at least one rule judged
	Partly  int             // those of them that some rule could not judge
	Skipped int             // the functions that no rule judged; a file that cannot be read counts as one
	// Shortfalls has a sentence for each target or rule under which too little was judged for a pass.
	Shortfalls []string
	Rules      []RuleTally
	Violations []Violation
	Unchecked  []Unchecked
}
