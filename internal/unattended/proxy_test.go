package unattended

import (
	"bytes"
	"net"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
)

const socketName = ".s.PGSQL.5432"

// proxy stands between one command and the test's own server, and makes moments of what passes.
type proxy struct {
	listener net.Listener
	reach    func(moment)
	relays   sync.WaitGroup

	mutex sync.Mutex
	conns []net.Conn
}

func newProxy(dir, serverDir string, reach func(moment)) *proxy {
	p := &proxy{listener: must(net.Listen("unix", filepath.Join(dir, socketName))), reach: reach}
	p.relays.Go(func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			p.relays.Go(func() { p.relay(client, filepath.Join(serverDir, socketName)) })
		}
	})
	return p
}

var (
	// The driver sends a statement's text once, and from then on only this name.
	preparedName = regexp.MustCompile(`stmtcache_\w+`)
	commitWord   = regexp.MustCompile(`(?i)\x00.commit;?\x00`)
)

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

	var committing atomic.Bool
	p.relays.Go(func() {
		defer client.Close()
		forward(client, server, func([]byte) {
			if committing.Swap(false) {
				p.reach(moment{at: atCommit})
			}
		})
	})
	prepared := map[string]string{}
	forward(server, client, func(request []byte) {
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
		p.reach(moment{at: atStatement, text: text})
		committing.Store(commitWord.Match(request))
	})
}

// forward copies until either side closes, and shows each piece before it passes.
func forward(to, from net.Conn, show func([]byte)) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		show(buffer[:n])
		if _, err := to.Write(buffer[:n]); err != nil {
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

// close waits until the clients have gone, also those that outlive a killed bench.
func (p *proxy) close() {
	p.listener.Close()
	p.relays.Wait()
}
