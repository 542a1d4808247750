package llm

import (
	"io"
	"net/http"
)

// forgetful lets go of each request's body once it is sent. A reply streams for minutes,
// and would keep its whole conversation and every tool's schema in memory a second time.
type forgetful struct{ next http.RoundTripper }

func (f forgetful) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body == nil {
		return f.next.RoundTrip(r)
	}
	light := *r
	light.Body, light.GetBody = &once{r.Body}, nil // the SDKs retry by themselves
	return f.next.RoundTrip(&light)
}

// once drops a body in memory when it has been read to its end.
type once struct{ rest io.Reader }

func (o *once) Read(p []byte) (int, error) {
	n, err := o.rest.Read(p)
	if err != nil {
		o.rest = http.NoBody
	}
	return n, err
}

func (*once) Close() error { return nil }
