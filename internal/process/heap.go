package process

import (
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// ExpectHeap tells the system that this process is about to use so many bytes of heap.
//
// A command that runs for a tenth of a second spends a fifth of that on page faults. Linux
// can hand out memory 512 pages at a time instead, but often only where it is asked to, and
// Go does not ask. So we allocate the room without touching it, ask for that range, and free
// it for the heap to grow into. Only what is then used counts as memory.
func ExpectHeap(bytes int) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))      // or the allocation would start a collection of its own
	unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // without huge pages it fails, and nothing changes
	runtime.GC()
}
