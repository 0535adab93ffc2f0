package built

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// These are the limits that docs/limits.md states. Each is checked before anything of that size is allocated or unpacked.
const (
	maxCodeObject    = 1 << 30
	maxAssembly      = 512 << 20
	maxMetadata      = 256 << 20 // the notes of a code object
	maxYAML          = 64 << 20  // the metadata in assembly
	maxUnpacked      = 16 << 30  // of one compressed bundle, which is streamed
	maxWindow        = 1 << 30   // of zstd
	maxBundleEntries = 1024
	maxID            = 1024 // bytes in the id of a bundle's entry
	maxName          = 64 << 10
	maxSections      = 1 << 20
	maxNesting       = 4  // of archives, host files and bundles in one another
	maxMetadataDepth = 32 // of lists and maps
	maxFigure        = 1<<31 - 1
)

func pastLimit(what string, size uint64, limit uint64) error {
	return fmt.Errorf("%s has %s, which is past the limit of %s", what, humanize.IBytes(size), humanize.IBytes(limit))
}

// checkWithin fails unless a range that a header states lies inside the bytes that there are.
func checkWithin(what string, offset, size uint64, total int64) error {
	if offset > uint64(total) || size > uint64(total)-offset {
		return fmt.Errorf("it is cut short or corrupt: %s takes %d bytes from byte %d, but there are only %d", what, size, offset, total)
	}
	return nil
}
