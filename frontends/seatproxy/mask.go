package seatproxy

import (
	"bytes"
	"io"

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
