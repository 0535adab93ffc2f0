package web

// A private database admits only its owner, but any account on the machine can connect to a loopback port.
// TCP carries no credentials, so we look the client's socket up in the kernel's table, which has its owner.
// A line of /proc/net/tcp, for a client on port 0xA1B2 of user 1000:
//
//	sl  local_address rem_address   st tx_queue:rx_queue tr:tm->when retrnsmt   uid  timeout inode
//	 3: 0100007F:A1B2 0100007F:22CA 01 00000000:00000000 00:00000000 00000000  1000        0 51234 ...

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// isOwners reports whether a connection comes from this user, or from root, who can read the database anyway.
func isOwners(conn net.Conn) bool {
	client, clientErr := netip.ParseAddrPort(conn.RemoteAddr().String())
	server, serverErr := netip.ParseAddrPort(conn.LocalAddr().String())
	if clientErr != nil || serverErr != nil {
		return false
	}
	// The table is read in pieces, and a line can slip between them while other sockets come and go.
	const attempts = 3
	for range attempts {
		if user, found := findOwner(client, server); found {
			return user == os.Geteuid() || user == 0
		}
	}
	return false
}

func findOwner(client, server netip.AddrPort) (user int, found bool) {
	table, _ := os.ReadFile("/proc/net/tcp")
	user, found = ownerIn(string(table), client, server)
	if found {
		return user, true
	}
	// An IPv6 socket can connect to an IPv4 address too, as Java's do.
	asIPv6 := func(a netip.AddrPort) netip.AddrPort {
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr().As16()), a.Port())
	}
	table, _ = os.ReadFile("/proc/net/tcp6")
	return ownerIn(string(table), asIPv6(client), asIPv6(server))
}

func ownerIn(table string, client, server netip.AddrPort) (user int, found bool) {
	const local, remote, uid, inode = 1, 2, 7, 9
	from, to := tableForm(client), tableForm(server)
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		// A socket that has been closed has no inode, and is listed as root's.
		if len(fields) > inode && fields[local] == from && fields[remote] == to && fields[inode] != "0" {
			user, err := strconv.Atoi(fields[uid])
			return user, err == nil
		}
	}
	return 0, false
}

// tableForm writes an address as the kernel does: each four bytes as a number of this machine.
func tableForm(address netip.AddrPort) string {
	var text strings.Builder
	for rest := address.Addr().AsSlice(); len(rest) > 0; rest = rest[4:] {
		fmt.Fprintf(&text, "%08X", binary.NativeEndian.Uint32(rest))
	}
	return fmt.Sprintf("%s:%04X", &text, address.Port())
}
