// Package testproxy stands between a process and a test's own PostgreSQL server, so that
// the test can watch what passes, and cut the connections at a moment of its choice.
package testproxy

import (
	"net"
	"path/filepath"
	"sync"
)

const socketName = ".s.PGSQL.5432"

// Watcher is shown each piece of one connection's two streams before it passes. Either may be nil.
type Watcher struct{ Request, Reply func(piece []byte) }

// Proxy relays the connections to one folder's socket to that of another.
type Proxy struct {
	listener net.Listener
	relays   sync.WaitGroup

	mutex sync.Mutex
	conns []net.Conn
}

// Start listens in dir. It calls watch for each connection, with its two ends.
func Start(dir, serverDir string, watch func(client, server net.Conn) Watcher) (*Proxy, error) {
	listener, err := net.Listen("unix", filepath.Join(dir, socketName))
	if err != nil {
		return nil, err
	}
	p := &Proxy{listener: listener}
	p.relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.relays.Go(func() { p.relay(client, filepath.Join(serverDir, socketName), watch) })
		}
	})
	return p, nil
}

func (p *Proxy) relay(client net.Conn, socket string, watch func(client, server net.Conn) Watcher) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	p.mutex.Lock()
	p.conns = append(p.conns, client, server)
	p.mutex.Unlock()

	watcher := watch(client, server)
	p.relays.Go(func() {
		defer client.Close()
		forward(client, server, watcher.Reply)
	})
	forward(server, client, watcher.Request)
}

// forward copies until either side closes.
func forward(to, from net.Conn, show func([]byte)) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if show != nil {
			show(buffer[:n])
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// Cut closes all connections, in whatever state they are.
func (p *Proxy) Cut() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, conn := range p.conns {
		conn.Close()
	}
	p.conns = nil
}

// Stop takes no more connections, and leaves those that there are.
func (p *Proxy) Stop() { p.listener.Close() }

// Wait returns once the proxy is stopped and its clients have gone.
func (p *Proxy) Wait() { p.relays.Wait() }
