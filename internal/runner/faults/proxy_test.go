package faults

import (
	"bytes"
	"net"
	"os"
	"sync/atomic"
	"testing"

	"github.com/occubench/occubench/internal/testenv/testproxy"
	"github.com/occubench/occubench/store"
)

// proxy stands between one process and the test's own database server.
type proxy struct {
	*testproxy.Proxy
	database store.Config
	trap     atomic.Pointer[trap]
}

// trap springs once, when the commit of a transaction with some statement is on its way to the server.
type trap struct {
	statement string
	spring    func(client, server net.Conn)
}

// shortDir returns a folder in which a socket's path stays within its limit.
func shortDir(t testing.TB) string {
	dir := must(os.MkdirTemp("", "faults"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func newProxy(t testing.TB, serverDir string) *proxy {
	dir := shortDir(t)
	p := &proxy{database: store.Config{URL: "host='" + dir + "' port=5432 user=bench dbname=postgres sslmode=disable"}}
	p.Proxy = must(testproxy.Start(dir, serverDir, p.watchForTrap))
	t.Cleanup(func() {
		p.Stop()
		p.Cut()
	})
	return p
}

func (p *proxy) watchForTrap(client, server net.Conn) testproxy.Watcher {
	armed := false
	return testproxy.Watcher{Request: func(request []byte) {
		trap := p.trap.Load()
		if trap == nil {
			return
		}
		armed = armed || bytes.Contains(request, []byte(trap.statement))
		if armed && bytes.Contains(request, []byte("commit\x00")) && p.trap.CompareAndSwap(trap, nil) {
			trap.spring(client, server)
		}
	}}
}
