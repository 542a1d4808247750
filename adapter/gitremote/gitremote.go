// Package gitremote implements transfer.Remote on git's smart HTTP protocol.
package gitremote

import (
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/transfer"
	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/smarthttp"
)

// maxReport bounds the reply to a push, with what hooks print.
const maxReport = 4 << 20

// Client is one server, reached with one token. It is cheap to make.
type Client struct {
	http  *httpx.Client
	url   string
	token redact.Secret
}

// New returns a client for the server at baseURL, which has no trailing slash.
func New(http *httpx.Client, baseURL string, token redact.Secret) *Client {
	return &Client{http, baseURL, token}
}

// exchange sends one request, a GET if it has no body, and returns the body of a good reply.
func (c *Client) exchange(ctx context.Context, repo, service string, q transfer.Query) (io.ReadCloser, error) {
	base, wanted := c.url+"/"+repo+".git/", smarthttp.ContentType(service, "advertisement")
	req := httpx.Request{Method: http.MethodGet, URL: base + "info/refs?service=" + service, Header: http.Header{
		"Authorization": {"token " + c.token.Reveal()}, "User-Agent": {"git/2 (mosaic)"}, "Accept-Encoding": {"identity"},
	}}
	if q.Body != nil {
		req.Method, req.URL, wanted = http.MethodPost, base+service, smarthttp.ContentType(service, "result")
		req.Header.Set("Content-Type", smarthttp.ContentType(service, "request"))
	}
	for name, value := range map[string]string{"Git-Protocol": q.Protocol, "Content-Encoding": q.Encoding} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	res, err := c.http.Pipe(ctx, req, q.Body)
	write := service == smarthttp.ReceivePack && q.Body != nil
	switch {
	case envelope.StatusOf(err) == envelope.Uncertain && !write:
		return nil, envelope.Unavailable.New("provider.no_reply", "%s", envelope.Classify(err, "").Message).Retry()
	case err != nil:
		return nil, err
	case res.StatusCode != http.StatusOK:
		err = httpx.Reply{Status: res.StatusCode, Header: res.Header}.Refusal(write)
	case !strings.HasPrefix(res.Header.Get("Content-Type"), wanted):
		err = httpx.Malformed(write)
	default:
		return res.Body, nil
	}
	_ = res.Body.Close()
	return nil, err
}

// Ask implements transfer.Remote.
func (c *Client) Ask(ctx context.Context, repo string, query transfer.Query) (io.ReadCloser, error) {
	service := smarthttp.UploadPack
	if query.Step == transfer.BeforePush {
		service, query.Body = smarthttp.ReceivePack, nil
	}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	body, err := c.exchange(lasting, repo, service, query)
	if err != nil {
		cancel()
		return nil, err
	}
	return reply{body, cancel}, nil
}

// reply is a body whose Close also ends a Read that is blocked.
type reply struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (r reply) Close() error {
	r.cancel()
	return r.ReadCloser.Close()
}

// Lookup implements transfer.Remote.
func (c *Client) Lookup(ctx context.Context, repo, name string) (transfer.Ref, error) {
	ref, err := c.lookup(ctx, repo, name)
	if errors.Is(err, smarthttp.ErrMalformed) { // a server hangs up if asked in the wrong hash
		ref, err = c.lookup(ctx, repo, name, smarthttp.SHA256)
	}
	if errors.Is(err, smarthttp.ErrMalformed) {
		err = httpx.Malformed(false)
	}
	return ref, err
}

func (c *Client) lookup(ctx context.Context, repo, name string, capabilities ...string) (transfer.Ref, error) {
	query := transfer.Query{Protocol: smarthttp.Version2, Body: bytes.NewReader(smarthttp.ListRefs(name, capabilities...))}
	body, err := c.exchange(ctx, repo, smarthttp.UploadPack, query)
	if err != nil {
		return transfer.Ref{}, err
	}
	defer body.Close()
	return smarthttp.ReadRef(body, name)
}

// Receive implements transfer.Remote. It writes the commands itself, so the server sees
// only what policy has seen.
func (c *Client) Receive(ctx context.Context, repo string, updates []transfer.Update, pack transfer.Pack) (transfer.Report, error) {
	commands := smarthttp.Commands{Updates: updates, Shallow: pack.Shallow, Capabilities: []string{smarthttp.ReportStatus, smarthttp.SideBand, "quiet"}}
	if pack.Atomic {
		commands.Capabilities = append(commands.Capabilities, smarthttp.Atomic)
	}
	if len(updates[0].New) == 2*sha256.Size {
		commands.Capabilities = append(commands.Capabilities, smarthttp.SHA256)
	}
	request := io.Reader(bytes.NewReader(commands.Bytes()))
	if slices.ContainsFunc(updates, func(u transfer.Update) bool { return !u.Deletes() }) {
		if pack.Objects == nil {
			pack.Objects = bytes.NewReader(emptyPack(commands.Has(smarthttp.SHA256)))
		}
		request = io.MultiReader(request, pack.Objects)
	}
	body, err := c.exchange(ctx, repo, smarthttp.ReceivePack, transfer.Query{Body: request})
	if err != nil {
		return transfer.Report{}, err
	}
	defer body.Close()
	report, err := smarthttp.ReadReport(io.LimitReader(body, maxReport))
	if err != nil {
		return report, httpx.Malformed(true)
	}
	return report, nil
}

// emptyPack returns a pack of version 2 with no objects, and its checksum.
func emptyPack(sha256Repository bool) []byte {
	header, sum := []byte("PACK\x00\x00\x00\x02\x00\x00\x00\x00"), sha1.New()
	if sha256Repository {
		sum = sha256.New()
	}
	sum.Write(header)
	return sum.Sum(header)
}
