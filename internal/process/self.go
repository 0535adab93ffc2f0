package process

import (
	"crypto/sha256"
	"io"
	"os"
	"sync"
)

// SelfDigest hashes the executable, which stands for all code that measures or schedules.
// /proc/self/exe stays the running program even when a rebuild replaces its file.
var SelfDigest = sync.OnceValues(func() ([]byte, error) {
	executable, err := os.Open("/proc/self/exe")
	if err != nil {
		return nil, err
	}
	defer executable.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, executable)
	return hash.Sum(nil), err
})
