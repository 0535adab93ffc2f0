package process

import (
	"slices"
	"strings"
	"sync"
)

// withheld is the secrets of this process. Its commands run code that others wrote, and so inherit none of them.
var withheld struct {
	sync.Mutex
	names, values []string
}

// Withhold keeps environment variables from every later command, and any other that has the value of one of them.
func Withhold(names ...string) {
	withheld.Lock()
	defer withheld.Unlock()
	withheld.names = append(withheld.names, names...)
}

// WithholdValue is [Withhold] for a secret that came another way, and that some variable may hold too.
func WithholdValue(value string) {
	withheld.Lock()
	defer withheld.Unlock()
	withheld.values = append(withheld.values, value)
}

func withoutSecrets(environment []string) []string {
	withheld.Lock()
	defer withheld.Unlock()
	secrets := slices.Clone(withheld.values)
	for _, setting := range environment {
		if name, value, _ := strings.Cut(setting, "="); slices.Contains(withheld.names, name) {
			secrets = append(secrets, value)
		}
	}
	return slices.DeleteFunc(environment, func(setting string) bool {
		// A password such as "bench" must not take USER with it.
		const shortestTelling = 12
		name, value, _ := strings.Cut(setting, "=")
		return slices.Contains(withheld.names, name) || len(value) >= shortestTelling && slices.Contains(secrets, value)
	})
}
