// Package webfetch gets web pages as text, over connections that policy has allowed.
package webfetch

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// Browser implements egress.Browser for one caller.
type Browser struct {
	// Invoker calls as that caller.
	Invoker capability.Invoker
	TLS     *tls.Config
}

// Get implements egress.Browser.
func (b Browser) Get(ctx context.Context, address *url.URL) (egress.Page, error) {
	conn, err := egress.Open(ctx, b.Invoker, egress.Destination(address))
	if err != nil {
		return egress.Page{}, err
	}
	defer conn.Close()
	// No policy binds an admin, but a page that their agent has read must not lead it into their network.
	if peer, _ := netip.ParseAddrPort(conn.RemoteAddr().String()); capability.Current(ctx).Actor.Administers() && !egress.Public(peer.Addr()) {
		return egress.Page{}, envelope.Denied.New("egress.private", "%s is not on the internet; only a grant with the permit private-address reaches it, and admins have no grants", address.Hostname())
	}
	transport := &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }, DisableKeepAlives: true, TLSClientConfig: b.TLS.Clone(),
	}
	res, err := transport.RoundTrip((&http.Request{Method: http.MethodGet, URL: address, Header: http.Header{"User-Agent": {"mosaicd"}}}).WithContext(ctx))
	if err != nil {
		return egress.Page{}, envelope.Unavailable.New("egress.no_reply", "%s gave no answer", address.Hostname()).Quoting(err.Error()).Retry()
	}
	defer res.Body.Close()
	return read(res)
}

func read(res *http.Response) (egress.Page, error) {
	page := egress.Page{Status: res.StatusCode, ContentType: strings.ToValidUTF8(res.Header.Get("Content-Type"), "")}
	if location, err := res.Location(); err == nil {
		page.Location = strings.ToValidUTF8(location.String(), "")
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, egress.MaxPage+1))
	if err != nil {
		return page, envelope.Unavailable.New("egress.no_reply", "the page broke off").Retry()
	}
	switch page.Text, page.Truncated = decode(textfile.Start(body, egress.MaxPage), page.ContentType), len(body) > egress.MaxPage; {
	case strings.ContainsRune(page.Text, 0):
		return page, envelope.Failed.New("egress.not_text", "that is no text, but %.60q", page.ContentType)
	case strings.Contains(page.ContentType, "html"):
		page.Text = textOf(page.Text)
	}
	return page, nil
}

// decode returns a body as UTF-8. The library guesses Windows-1252 for whatever starts with 1 KiB of ASCII.
func decode(body []byte, contentType string) string {
	if encoding, name, certain := charset.DetermineEncoding(body, contentType); certain || name != "windows-1252" || !utf8.Valid(body) {
		body, _ = encoding.NewDecoder().Bytes(body) // it replaces what it cannot read
	}
	return strings.ToValidUTF8(string(body), "\uFFFD")
}

// textOf returns what a reader sees of a page, a line for each block.
func textOf(page string) string {
	var text strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(page))
	for hidden := false; tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.TextToken && !hidden {
			text.WriteString(token.Data)
		}
		if token.DataAtom != 0 && slices.Contains(blocks, token.Data) {
			text.WriteByte('\n')
		}
		hidden = token.Type == html.StartTagToken && (token.Data == "script" || token.Data == "style")
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

var blocks = strings.Fields("p div br li tr td th pre title h1 h2 h3 h4 h5 h6")
