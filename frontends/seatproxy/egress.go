package seatproxy

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// tunnel answers CONNECT.
func tunnel(w http.ResponseWriter, r *http.Request, invoker capability.Invoker) {
	far, err := egress.Open(r.Context(), invoker, egress.Destination(r.URL))
	if err != nil {
		refuse(w, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		refuse(w, err)
		return
	}
	defer near.Close()
	defer context.AfterFunc(r.Context(), func() { _, _ = near.Close(), far.Close() })()
	_, _ = io.WriteString(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	_, _ = io.CopyN(far, buffered, int64(buffered.Reader.Buffered()))
	socket.Splice(near, far)
}

// forward answers a proxy's request for a whole URL.
func (p Proxy) forward(w http.ResponseWriter, r *http.Request, invoker capability.Invoker) {
	conn, err := egress.Open(r.Context(), invoker, egress.Destination(r.URL))
	if err != nil {
		refuse(w, err)
		return
	}
	p.over(conn, w, r, &httputil.ReverseProxy{Rewrite: keepQuery})
}

// keepQuery restores the parameters that ReverseProxy drops because Go cannot parse them.
func keepQuery(pr *httputil.ProxyRequest) { pr.Out.URL.RawQuery = pr.In.URL.RawQuery }

// over sends r on conn and on no other connection, and then closes it.
func (p Proxy) over(conn net.Conn, w http.ResponseWriter, r *http.Request, proxy *httputil.ReverseProxy) {
	defer conn.Close()
	proxy.Transport = &http.Transport{
		DialContext:     func(context.Context, string, string) (net.Conn, error) { return conn, nil },
		TLSClientConfig: p.TLS.Clone(), DisableKeepAlives: true, DisableCompression: true,
	}
	proxy.FlushInterval, proxy.ErrorLog = -1, log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		if envelope.StatusOf(err) == "" { // Go's own text may quote the server
			err = envelope.Unavailable.New("egress.no_reply", "no usable reply came from the server; check its address and its certificate")
		}
		refuse(w, err)
	}
	_ = http.NewResponseController(w).EnableFullDuplex()
	proxy.ServeHTTP(w, r)
}

// model answers a request for <api>/<path>.
func (p Proxy) model(w http.ResponseWriter, r *http.Request, invoker capability.Invoker) {
	api, path, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, seat.ModelPath), "/")
	line, err := egress.OpenModel(r.Context(), invoker, egress.ModelInput{API: api, Path: "/" + path, Method: r.Method})
	if err != nil {
		refuse(w, err)
		return
	}
	if strings.HasSuffix(path, "/") && !strings.HasSuffix(line.URL.Path, "/") {
		line.URL = line.URL.JoinPath("/") // policy ignores the slash, but the server may not
	}
	p.over(line.Conn, finalOnly{w}, r, &httputil.ReverseProxy{
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL, pr.Out.Host = line.URL, ""
			keepQuery(pr)
			addKey(pr.Out.Header, line.Key)
			// The reply must be whole and plain, to be searched for the key.
			pr.Out.Header.Set("Accept-Encoding", "identity")
			for _, name := range []string{"Upgrade", "Connection", "Range", "Te"} {
				pr.Out.Header.Del(name)
			}
		},
		ModifyResponse: func(res *http.Response) error { return hideKey(res, line.Key) },
	})
}

// addKey puts the key where the program put its placeholder, or else in Authorization.
func addKey(header http.Header, key redact.Secret) {
	names := []string{"X-Api-Key", "X-Goog-Api-Key", "Api-Key"}
	used := slices.IndexFunc(names, func(name string) bool { return header.Get(name) != "" })
	for _, name := range append(names, "Authorization") {
		header.Del(name)
	}
	if used >= 0 {
		header.Set(names[used], key.Reveal())
	} else {
		header.Set("Authorization", "Bearer "+key.Reveal())
	}
}

// hideKey masks the key in a reply, since some servers repeat it in their errors.
func hideKey(res *http.Response, key redact.Secret) error {
	if encoding := res.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return envelope.Unavailable.New("egress.encoded", "the API compressed its reply although asked not to, so it cannot be checked for the key")
	}
	for _, values := range res.Header {
		for i := range values {
			values[i] = strings.ReplaceAll(values[i], key.Reveal(), redact.Mask)
		}
	}
	res.Header.Del("Content-Length")
	res.ContentLength = -1
	res.Trailer = nil
	res.Body = &masked{ReadCloser: noTrailers{res.Body, res}, key: []byte(key)}
	return nil
}
