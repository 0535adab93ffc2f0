package llc

import "strings"

// trusted drops from the features that llc's output states those that mean nothing. On gfx13,
// a kernel descriptor has workgroup_processor_mode 0 in either mode.
func (j *job) trusted(features string) string {
	if strings.HasPrefix(j.opts.Target.Name(), "gfx13") {
		return strings.ReplaceAll(features, ",+cumode", "")
	}
	return features
}
