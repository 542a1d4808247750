package main

import (
	"encoding/pem"
	"net"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/policy"
)

const roundTrip = 30 * time.Millisecond

// distantView times a view and a comment on a Gitea that is behind TLS and a slow link.
func distantView(b *bench) {
	server := b.realGitea()
	repo, token := server.NewRepo(b), server.Tokens[giteatest.Alice]
	repo.AddIssue(gittest.Issue{Title: "Far away"})
	upstream, _ := url.Parse(server.URL)
	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(upstream))
	front.EnableHTTP2 = true
	front.StartTLS()
	b.Cleanup(front.Close)
	certificate := filepath.Join(b.TempDir(), "ca.pem")
	b.Must(os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}), 0o600))
	trust := []string{"SSL_CERT_FILE=" + certificate, "SSL_CERT_DIR=" + b.TempDir()}
	distant := "https://" + b.slowLink(front.Listener.Addr().String())

	tea := b.newShell()
	tea.env = append(append(tea.env, trust...), "GITEA_SERVER_TOKEN="+token.Reveal())
	tea.run("tea", "login", "add", "--name", "home", "--url", distant)
	host, err := b.startDaemon(distant, token, policy.Packaged(), []string{"dev"}, trust...).SeatHost("dev")
	b.Must(err)
	seat := shell{bench: b, home: host.Home, env: host.Environ}
	t := medians(25, seat.job("mosaic git issue view 1 --repo %s --format json", repo.FullName()), tea.job("tea issues -l home -r %s -o json 1", repo.FullName()))
	report("CLI view through the broker, with TLS and a 30 ms round trip", ms(t[0]), "tea", ms(t[1]), atMost(0.33))

	near := b.newShell().piping("Seen")
	near.env = append(near.env, append(trust, "BARE_API="+distant+"/api/v1", "BARE_TOKEN="+token.Reveal())...)
	near.piping(token.Reveal()).run("mosaic", "init", "--url", distant)
	t = medians(11, near.job("mosaic git issue comment 1 --repo %s --input - --format json", repo.FullName()), tea.job("tea comment -l home -r %s 1 Seen", repo.FullName()),
		near.piping(`{"body":"Seen"}`).job("bare GET /repos/%s/issues/1 POST /repos/%[1]s/issues/1/comments", repo.FullName()))
	report("a comment in local mode, over the same link", ms(t[0]), "tea", ms(t[1]), target{})
	report("a comment in local mode, over the same link", ms(t[0]), "its two bare requests", ms(t[2]), atMost(1.15))
}

// slowLink returns an address that leads to target with roundTrip added.
func (b *bench) slowLink(target string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.Must(err)
	b.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go func(near net.Conn) {
				time.Sleep(roundTrip) // TCP's own handshake
				if far, err := net.Dial("tcp", target); err == nil {
					go delay(near, far)
					delay(far, near)
				}
			}(near)
		}
	}()
	return listener.Addr().String()
}

// delay passes each piece on half a round trip after it came.
func delay(to, from net.Conn) {
	type piece struct {
		data []byte
		due  time.Time
	}
	pieces := make(chan piece, 256)
	go func() {
		defer close(pieces)
		for {
			data := make([]byte, 32<<10)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			pieces <- piece{data[:n], time.Now().Add(roundTrip / 2)}
		}
	}()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.data) // a closed peer ends the reader too
	}
	_ = to.Close()
}
