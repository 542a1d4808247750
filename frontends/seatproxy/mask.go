package seatproxy

import (
	"bytes"
	"io"
	"net/http"

	"github.com/mosaicstack/mosaic/capability/redact"
)

// masked is a body in which a key is replaced. It holds back only what could be the
// key's start, so that streamed events arrive at once.
type masked struct {
	io.ReadCloser
	key         []byte
	ready, held []byte
	err         error
}

func (m *masked) Read(p []byte) (n int, _ error) {
	for len(m.ready) == 0 && m.err == nil && len(p) > 0 {
		n, m.err = m.ReadCloser.Read(p)
		text := bytes.ReplaceAll(append(m.held, p[:n]...), m.key, []byte(redact.Mask))
		end := len(text)
		if m.err == nil {
			for end = max(end-len(m.key), 0); !bytes.HasPrefix(m.key, text[end:]); {
				end++
			}
		}
		m.ready, m.held = text[:end], text[end:]
	}
	n = copy(p, m.ready)
	if m.ready = m.ready[n:]; len(m.ready) > 0 {
		return n, nil
	}
	return n, m.err
}

// noTrailers is the body of a reply whose trailers, which could hold the key, are dropped.
// They arrive with the body's end, and ReverseProxy passes them on after Close.
type noTrailers struct {
	io.ReadCloser
	res *http.Response
}

func (b noTrailers) Close() error {
	err := b.ReadCloser.Close()
	b.res.Trailer = nil
	return err
}

// finalOnly drops 1xx replies, which ReverseProxy passes on without showing them to ModifyResponse.
type finalOnly struct{ http.ResponseWriter }

func (w finalOnly) WriteHeader(status int) {
	if status >= http.StatusOK {
		w.ResponseWriter.WriteHeader(status)
	}
}

// Unwrap lets an [http.ResponseController] flush.
func (w finalOnly) Unwrap() http.ResponseWriter { return w.ResponseWriter }
