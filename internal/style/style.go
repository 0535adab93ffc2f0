// Package style holds the look that all of bench's HTML shares.
package style

import _ "embed"

// CSS is a stylesheet for light and dark screens. It loads nothing else.
//
//go:embed style.css
var CSS string
