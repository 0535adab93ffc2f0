// Package web serves a read-only page on what the database holds. Each view has a
// stable URL, and gives its data as JSON when format=json is added to the query.
package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/occubench/occubench/internal/verdict"
	"github.com/occubench/occubench/store"
)

// DefaultAddress can be reached only from this machine.
const DefaultAddress = "127.0.0.1:8906"

const (
	requestTimeout  = 2 * time.Minute
	shutdownTimeout = 2 * time.Second
	contentPolicy   = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Config holds the page's settings.
type Config struct {
	Judging verdict.Options // the rules and the coverage that comparisons are held to
	Log     func(string)    // is told of each request that fails through no fault of its own
	// OwnerOnly turns away the machine's other users, and so every other machine.
	OwnerOnly bool
}

type server struct {
	Config
	db    *store.Store
	cache *cache
}

// Listen opens HOST:PORT, or a bare port on loopback.
func Listen(address string) (net.Listener, error) {
	if IsBarePort(address) {
		address = "127.0.0.1:" + address
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("%q is not an address; write --listen HOST:PORT, such as %s", address, DefaultAddress)
	}
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use; choose another port with --listen, or 0 for any that is free", address)
	}
	return listener, err
}

// IsBarePort reports whether an address for [Listen] names no host.
func IsBarePort(address string) bool {
	_, err := strconv.Atoi(address)
	return err == nil
}

// IsLoopback reports whether only this machine can reach an address.
func IsLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

// URL is where a browser on this machine finds the page.
func URL(address net.Addr) string {
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("http://localhost:%d/", tcp.Port)
	}
	return "http://" + address.String() + "/"
}

// Serve answers requests until ctx ends, which is no error.
func Serve(ctx context.Context, listener net.Listener, db *store.Store, config Config) error {
	readOnly, err := db.ReadOnly(ctx)
	if err != nil {
		return err
	}
	defer readOnly.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{Config: config, db: readOnly, cache: newCache()}
	front := &http.Server{
		Handler:           guard(s.routes(), IsLoopback(listener.Addr())),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		WriteTimeout:      requestTimeout + time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10, // a URL can hold a very long symbol
	}
	if config.OwnerOnly {
		front.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, strangerKey{}, !isOwners(conn))
		}
	}
	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if front.Shutdown(grace) != nil {
		return front.Close()
	}
	return nil
}

// strangerKey is for a request's context, whose value is true if its user is to be turned away.
type strangerKey struct{}

func guard(next http.Handler, loopback bool) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		isStranger, _ := r.Context().Value(strangerKey{}).(bool)
		switch {
		case isStranger:
			http.Error(w, "This page shows a private database, and answers only the user who serves it. "+
				"With --listen HOST:PORT, such as "+DefaultAddress+", it answers everyone who can connect.", http.StatusForbidden)
		case loopback && !namesLoopback(r.Host):
			// Otherwise any site could read the page, by pointing a name of its own at 127.0.0.1.
			http.Error(w, "On a loopback address, bench serve answers only to localhost, 127.0.0.1 and [::1].", http.StatusForbidden)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			header.Set("Allow", "GET, HEAD")
			http.Error(w, "This page is read-only.", http.StatusMethodNotAllowed)
		default:
			ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
			defer cancel()
			next.ServeHTTP(w, r.WithContext(ctx))
		}
	})
}

func namesLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || err == nil && ip.IsLoopback()
}
