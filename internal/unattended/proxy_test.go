package unattended

import (
	"bytes"
	"net"
	"regexp"
	"sync/atomic"

	"github.com/occubench/occubench/internal/testenv/testproxy"
)

var (
	// The driver sends a statement's text once, and from then on only this name.
	preparedName = regexp.MustCompile(`stmtcache_\w+`)
	commitWord   = regexp.MustCompile(`(?i)\x00.commit;?\x00`)
)

// newProxy stands between one command and the test's own server, and makes moments of what passes.
func newProxy(dir, serverDir string, reach func(moment)) *testproxy.Proxy {
	return must(testproxy.Start(dir, serverDir, func(_, _ net.Conn) testproxy.Watcher { return watchMoments(reach) }))
}

func watchMoments(reach func(moment)) testproxy.Watcher {
	var committing atomic.Bool
	prepared := map[string]string{}
	return testproxy.Watcher{
		Request: func(request []byte) {
			if bytes.Equal(request, []byte("X\x00\x00\x00\x04")) {
				return // to say goodbye is no work
			}
			text := string(request)
			if name := preparedName.FindString(text); name != "" {
				if prepared[name] == "" {
					prepared[name] = text
				}
				text += prepared[name]
			}
			reach(moment{at: atStatement, text: text})
			committing.Store(commitWord.Match(request))
		},
		Reply: func([]byte) {
			if committing.Swap(false) {
				reach(moment{at: atCommit})
			}
		},
	}
}
