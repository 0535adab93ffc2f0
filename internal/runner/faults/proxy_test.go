package faults

import (
	"bytes"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/occubench/occubench/store"
)

const socketName = ".s.PGSQL.5432"

// proxy stands between one process and the test's own database server.
type proxy struct {
	database store.Config
	trap     atomic.Pointer[trap]

	mutex sync.Mutex
	conns []net.Conn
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
	listener := must(net.Listen("unix", filepath.Join(dir, socketName)))
	t.Cleanup(func() {
		listener.Close()
		p.cut()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client, filepath.Join(serverDir, socketName))
		}
	}()
	return p
}

func (p *proxy) relay(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	p.mutex.Lock()
	p.conns = append(p.conns, client, server)
	p.mutex.Unlock()
	go func() {
		io.Copy(client, server)
		client.Close()
	}()
	buffer := make([]byte, 64<<10)
	for armed := false; ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if trap := p.trap.Load(); trap != nil {
			armed = armed || bytes.Contains(buffer[:n], []byte(trap.statement))
			if armed && bytes.Contains(buffer[:n], []byte("commit\x00")) && p.trap.CompareAndSwap(trap, nil) {
				trap.spring(client, server)
			}
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// cut closes all connections, in whatever state they are.
func (p *proxy) cut() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
}
