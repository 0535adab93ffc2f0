package engine

// FileSamples is the noisy metrics of one file in a run, once per timing.
type FileSamples struct {
	Target, File string
	Samples      []Values
}
