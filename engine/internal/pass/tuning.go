package pass

// Tuning changes how hard, and in which direction, the passes try. The zero value is the
// default effort. Every tuning gives a schedule that verifies and repeats.
type Tuning struct {
	Name string
	// Search multiplies the steps that searches may take, by one more than itself.
	Search int
	// Margin is how many vector registers to leave unused below each limit.
	Margin int
	// Minimal keeps the orders of lowest pressure, and hides no latency.
	Minimal bool
	// ExtraWork is the share of instructions, in percent, that rematerialization may
	// add for a wave beyond its default.
	ExtraWork int
	// MostWaves is the most that rematerialization aims for, or 0 for as many as can be had.
	MostWaves int
	// NoHints leaves the register allocator to itself.
	NoHints bool
}

// Variants are the tunings worth trying besides the default, the most promising first.
var Variants = []Tuning{
	{Name: "longer search", Search: 7},
	{Name: "more remat", Search: 3, ExtraWork: 20},
	{Name: "margin 2", Search: 3, Margin: 2, ExtraWork: 20},
	{Name: "no hints", Search: 3, Margin: 1, NoHints: true},
	{Name: "margin 4", Search: 3, Margin: 4, ExtraWork: 20},
	{Name: "minimal pressure", Search: 7, Minimal: true, ExtraWork: 20},
}
