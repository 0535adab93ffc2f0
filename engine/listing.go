package engine

// Listing is the code of one function, kept so that a change can be explained
// after the engine's build is gone.
type Listing struct {
	Function  string
	Scheduled []byte // MIR as the scheduler left it
	Code      []byte // the final assembly; empty at depth sched
}
