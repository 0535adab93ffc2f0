package process

import (
	"os"
	"slices"
	"strings"
	"sync"
)

// secrets lists those of this process. Its commands run code that others wrote, and so inherit none of them.
type secrets struct {
	sync.Mutex
	names, values []string
	startup       *startup // nil until [Conceal]
}

var withheld secrets

// Withhold keeps environment variables from every later command, and any other that has the value of one of them.
func Withhold(names ...string) {
	withheld.Lock()
	defer withheld.Unlock()
	withheld.names = append(withheld.names, names...)
	withheld.erase()
}

// WithholdValue is [Withhold] for secrets that came another way, and that some variable may hold too.
func WithholdValue(values ...string) {
	withheld.Lock()
	defer withheld.Unlock()
	withheld.values = append(withheld.values, values...)
	withheld.erase()
}

// shortestTelling is the length from which a secret is known by its value. A password such as "bench" must not take USER with it.
const shortestTelling = 12

func (s *secrets) isSecret(name, value string) bool {
	holdsValue := func(secretName string) bool { return os.Getenv(secretName) == value }
	isCopy := len(value) >= shortestTelling && (slices.Contains(s.values, value) || slices.ContainsFunc(s.names, holdsValue))
	return isCopy || slices.Contains(s.names, name)
}

func withoutSecrets(environment []string) []string {
	withheld.Lock()
	defer withheld.Unlock()
	return slices.DeleteFunc(environment, func(setting string) bool {
		name, value, _ := strings.Cut(setting, "=")
		return withheld.isSecret(name, value)
	})
}
