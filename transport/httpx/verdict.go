package httpx

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Refusal gives the verdict for a reply that is not 2xx, by what its status means in
// HTTP. An adapter handles its provider's special cases first, and may add a quote.
func (r Reply) Refusal(write bool) *envelope.Error {
	status := fmt.Sprintf("%d %s", r.Status, http.StatusText(r.Status))
	switch refused := r.Status/100 == 4 && r.Status != http.StatusRequestTimeout && r.Status != 499; {
	case !refused && write:
		return envelope.Uncertain.New("provider.error", "the provider answered the write with %s", status)
	case r.Status/100 == 3:
		return envelope.Failed.New("provider.redirect", "the provider redirected the request (%s), and mosaic follows no redirect; check the instance's URL", status)
	case !refused:
		return envelope.Unavailable.New("provider.error", "the provider answered %s; try again later", status).Retry()
	case r.Status == http.StatusTooManyRequests && write:
		return envelope.Failed.New("provider.rate_limited", "the provider refused the write as one too many; %s", r.wait()).Doubt()
	case r.Status == http.StatusTooManyRequests:
		return envelope.Unavailable.New("provider.rate_limited", "the provider limits the rate of requests; %s", r.wait()).Retry()
	case r.Status == http.StatusUnauthorized:
		return envelope.Unavailable.New("credential.rejected", "the provider rejected the token; replace it with a valid one")
	case r.Status == http.StatusForbidden:
		return envelope.Failed.New("provider.forbidden", "the provider does not let this token do that; check its scopes and its user's access")
	case r.Status == http.StatusNotFound:
		return envelope.Failed.New("provider.not_found", "the provider has no such thing, or this token cannot see it")
	case r.Status == http.StatusConflict:
		return envelope.Failed.New("provider.conflict", "the provider refused, because of a conflict with what is there")
	}
	return envelope.Failed.New("provider.refused", "the provider refused with %s", status)
}

func (r Reply) wait() string {
	if seconds, err := strconv.Atoi(r.Header.Get("Retry-After")); err == nil {
		return fmt.Sprintf("wait %d s", seconds)
	}
	return "wait a while"
}

// Malformed gives the verdict for a 2xx reply that lacks the expected shape.
func Malformed(write bool) *envelope.Error {
	if write {
		return envelope.Uncertain.New("provider.malformed", "the provider's reply to the write has the wrong shape")
	}
	return envelope.Unavailable.New("provider.malformed", "the provider's reply has the wrong shape; check the instance's URL, and any proxy in front of it").Retry()
}

func badRequest() error {
	return envelope.Invalid.New("request.invalid", "no HTTP request can be made of this; check the provider's URL")
}

// describe words a transport error. Go's own text may quote the URL or the reply.
func describe(ctx context.Context, err error) (code, what string) {
	if errors.Is(ctx.Err(), context.Canceled) {
		return "call.cancelled", "the call was interrupted"
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() || ctx.Err() != nil {
		return "provider.timeout", "it did not answer in time"
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "provider.untrusted", certificate.Err.Error()
	}
	what = "it did not speak HTTP as expected"
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		what = errno.Error()
	} else if dns, ok := errors.AsType[*net.DNSError](err); ok {
		what = dns.Err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		what = "the connection was closed"
	} else if errors.Is(err, errTooLarge) {
		what = errTooLarge.Error()
	}
	return "provider.unreachable", what
}
