package record

// SameEngine reports whether two runs are known to have been measured by one build with the same flags.
// A wrapper can change behind its fingerprint, and an imported run has none.
func SameEngine(a, b Run) bool {
	if a.ID != 0 && a.ID == b.ID {
		return true
	}
	known := a.Engine.Fingerprint != "" && !a.Engine.Opaque && !b.Engine.Opaque
	return known && a.Engine.Fingerprint == b.Engine.Fingerprint
}
