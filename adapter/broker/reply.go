package broker

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// maxReply bounds the result, and each report before it.
const maxReply = 256 << 20

var errTooLarge = errors.New("mosaicd's result is larger than 256 MiB; ask for less, with a filter or --limit")

// receive reads the result, and passes on the progress that comes before it.
func receive(ctx context.Context, reply *http.Response) (envelope.Raw, error) {
	body := &io.LimitedReader{R: reply.Body}
	dec := jsontext.NewDecoder(body)
	for {
		var line struct {
			envelope.Raw
			Progress *envelope.Progress `json:"progress"`
		}
		body.N = maxReply
		if err := json.UnmarshalDecode(dec, &line); err != nil && body.N == 0 {
			return envelope.Raw{}, errTooLarge
		} else if err != nil {
			return envelope.Raw{}, err
		}
		if line.Progress == nil {
			_, _ = io.CopyN(io.Discard, body, 512) // reaching the end frees the connection for reuse
			return line.Raw, nil
		}
		if listener := capability.ProgressOf(ctx); listener != nil {
			if err := listener(*line.Progress); err != nil {
				return envelope.Raw{}, err
			}
		}
	}
}

// distrust returns why res cannot be mosaicd's answer to req, or "".
func distrust(req envelope.Request, res envelope.Raw, reply *http.Response) string {
	streamed := reply.Header.Get("Content-Type") == envelope.StreamType
	// A request too large or slow to read is refused before its ids are known.
	unread := res.CapabilityID == "" && (res.Status == envelope.Invalid || res.Status == envelope.Denied || res.Status == envelope.Unavailable)
	switch {
	case res.SchemaVersion != envelope.SchemaVersion || !res.Status.Known():
		return "it is no result of version 1"
	case !streamed && reply.StatusCode != res.HTTPStatus():
		return "its verdict and its HTTP status disagree"
	case !unread && (res.CapabilityID != req.CapabilityID || envelope.ValidID(req.CorrelationID) && res.CorrelationID != req.CorrelationID):
		return "it answers another request"
	case res.ExecutionMode != envelope.Mosaicd:
		return "it does not come from a broker"
	case res.Audit.Recorded && (res.Audit.EventID == "" || res.Audit != envelope.Recorded(res.Audit.EventID)):
		return "it claims to be recorded, but has no event id from mosaicd"
	case res.Status == envelope.Succeeded && (!res.Audit.Recorded || res.IdentityTrust != envelope.RuntimeVerified):
		return "it claims success without a verified identity and a record in the trail"
	}
	return ""
}
