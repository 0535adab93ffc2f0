package web

import (
	"net"
	"net/netip"
	"os"
	"strings"
	"testing"
)

func TestTheOwnerOfAConnectionIsFoundWhileItIsOpen(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			t.Logf("this machine has no %s: %v", address, err)
			continue
		}
		defer listener.Close()
		client, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		from, to := netip.MustParseAddrPort(client.LocalAddr().String()), netip.MustParseAddrPort(client.RemoteAddr().String())
		if user, found := findOwner(from, to); !found || user != os.Geteuid() {
			t.Errorf("on %s, the owner is %d, %t", address, user, found)
		}
		client.Close()
		if user, found := findOwner(from, to); found {
			t.Errorf("on %s, a closed socket passes for one of user %d", address, user)
		}
	}
}

func FuzzOwnerIn(f *testing.F) {
	client, server := netip.MustParseAddrPort("127.0.0.1:41394"), netip.MustParseAddrPort("127.0.0.1:8906")
	f.Add("3: " + tableForm(client) + " " + tableForm(server) + " 01 0:0 0:0 0 1000 0 51234\n")
	f.Fuzz(func(t *testing.T, table string) {
		if _, found := ownerIn(table, client, server); found && !strings.Contains(table, ":A1B2") {
			t.Error("found a socket that is not in the table")
		}
	})
}
