package process

import (
	"strings"

	"github.com/kballard/go-shellquote"
)

// Quote joins words so that a shell reads each as it is.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		// The library leaves a # alone, even where it would start a comment.
		quoted[i] = shellquote.Join(word)
		if quoted[i][0] == '#' {
			quoted[i] = `\` + quoted[i]
		}
	}
	return strings.Join(quoted, " ")
}
