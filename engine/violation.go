package engine

// Violation is one function in which an engine breaks a rule of scheduling.
type Violation struct {
	Rule       string
	Target     string
	File       string
	Function   string
	Detail     string
	Reproducer string // the folder that holds one; empty if none was written
}
