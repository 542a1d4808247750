package httpapi

import (
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// The headers that stand for a request's own fields on a REST route.
const (
	keyHeader         = "Idempotency-Key"
	correlationHeader = "X-Correlation-Id"
)

// decoder turns a request and its body into a call.
type decoder func(r *http.Request, body []byte) (envelope.Invocation, error)

func decodeInvocation(_ *http.Request, body []byte) (call envelope.Invocation, _ error) {
	if err := textfile.JSON(body, &call); err != nil {
		return envelope.Invocation{}, envelope.Invalid.New("request.malformed", `the body must be {"request": ..., "input": ...}: %w`, err)
	}
	return call, nil
}

// pathFields returns the names in a route's braces.
func pathFields(route string) (names []string) {
	for segment := range strings.SplitSeq(route, "/") {
		if name, ok := strings.CutPrefix(segment, "{"); ok {
			names = append(names, strings.TrimSuffix(name, "}"))
		}
	}
	return names
}

// decodeRoute reads d's fields from a flat JSON body, the query and the path.
func decodeRoute(d *capability.Definition) decoder {
	inPath := pathFields(d.Route)
	return func(r *http.Request, body []byte) (call envelope.Invocation, err error) {
		req := &call.Request
		*req = envelope.NewRequest(d.ID)
		if req.IdempotencyKey = r.Header.Get(keyHeader); r.Header.Get(correlationHeader) != "" {
			req.CorrelationID = r.Header.Get(correlationHeader)
		}
		if call.Input, err = d.Flat(bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF"))), req); err != nil {
			return call, err
		}
		given, err := url.ParseQuery(r.URL.RawQuery)
		if err != nil {
			return call, envelope.Invalid.New("request.malformed", "the query is malformed; percent-encode its values")
		}
		for _, name := range inPath {
			given[name] = []string{r.PathValue(name)}
		}
		for _, name := range slices.Sorted(maps.Keys(given)) {
			if f, _ := d.Field(name); f.Kind == capability.Secret {
				return call, f.Invalid("belongs in the body, since URLs are logged")
			}
			if err := d.PutText(req, call.Input, name, given[name]...); err != nil {
				return call, err
			}
		}
		return call, nil
	}
}

// noRoute answers below /api/ in the same form as the routes do.
func noRoute(w http.ResponseWriter, _ *http.Request) {
	res := envelope.Refuse(envelope.Request{}, envelope.Failed.New("route.not_found", "there is no such route for this method; see /openapi.json"))
	res.ExecutionMode = envelope.Mosaicd
	(&reply{w: w}).result(res)
}
