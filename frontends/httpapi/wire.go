package httpapi

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/semaphore"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	// MaxRequest is the most bytes in a request: room for capability.MaxFiles in base64.
	// It is also the most that one actor's large requests may hold at once.
	MaxRequest = 48 << 20
	// smallRequest is the size up to which a request does not count against that.
	smallRequest = 64 << 10
	// patience is how long a request may take to arrive, and a reply to be taken, plus a
	// second for each MiB.
	patience = 10 * time.Second
)

func allowance(size int64) time.Duration { return patience + time.Duration(size>>20)*time.Second }

func deadline(size int64) time.Time { return time.Now().Add(allowance(size)) }

// read returns the body of r. The caller must call release when the call has ended.
func (a *API) read(w http.ResponseWriter, r *http.Request, actor policy.Actor) (_ []byte, release func(), err error) {
	release = func() {}
	control, size := http.NewResponseController(w), r.ContentLength
	if size > MaxRequest {
		return nil, release, tooLarge()
	}
	// The reply's time starts when it is written. A test's recorder has no deadlines.
	_, _ = control.SetReadDeadline(deadline(0)), control.SetWriteDeadline(time.Time{})
	allowed := allowance(0)
	source := http.MaxBytesReader(w, r.Body, MaxRequest)
	body := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), smallRequest)+bytes.MinRead))
	if _, err = body.ReadFrom(io.LimitReader(source, smallRequest+1)); err == nil && body.Len() > smallRequest {
		if size < 0 { // chunked, so it may be of any size
			size = MaxRequest
		}
		budget, busy := a.reserve(r.Context(), actor, size)
		allowed = allowance(size)
		if _ = control.SetReadDeadline(deadline(size)); busy != nil {
			_, _ = io.Copy(io.Discard, source) // or the caller, still sending, would meet a reset and no verdict
			return nil, release, busy
		}
		body.Grow(int(max(r.ContentLength, 0)))
		_, err = body.ReadFrom(source)
		held := min(size, int64(body.Len()))
		budget.Release(size - held)
		release = func() { budget.Release(held) }
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, release, tooLarge()
	}
	if err != nil {
		return nil, release, envelope.Invalid.New("request.incomplete", "the request did not arrive whole within %s; send it in one go", allowed)
	}
	_ = control.SetReadDeadline(time.Time{}) // a wait may now last as long as it likes
	return body.Bytes(), release, nil
}

func tooLarge() error {
	return envelope.Invalid.New("request.too_large", "the request is larger than %d MiB; send less at a time", MaxRequest>>20)
}

// reserve takes room for a request from the actor's own budget, so that one seat's
// large requests neither exhaust memory nor hold up another's.
func (a *API) reserve(ctx context.Context, actor policy.Actor, size int64) (*semaphore.Weighted, error) {
	stored, _ := a.budgets.LoadOrStore(actor.String(), semaphore.NewWeighted(MaxRequest))
	budget := stored.(*semaphore.Weighted)
	ctx, cancel := context.WithTimeout(ctx, patience/2)
	defer cancel()
	if budget.Acquire(ctx, size) != nil {
		return nil, envelope.Unavailable.New("request.busy", "you have too many large requests under way; let some finish").Retry()
	}
	return budget, nil
}

// reply writes a result, and turns into a stream if progress comes first.
type reply struct {
	w         http.ResponseWriter
	streaming bool
}

func (r *reply) progress(p envelope.Progress) error {
	if !r.streaming {
		r.streaming = true
		r.header(envelope.StreamType, http.StatusOK)
	}
	if err := r.line(struct {
		Progress envelope.Progress `json:"progress"`
	}{p}); err != nil {
		return envelope.Unavailable.New("call.cancelled", "the caller stopped listening")
	}
	return nil
}

func (r *reply) result(res envelope.Raw) {
	if !r.streaming {
		r.header("application/json", res.HTTPStatus())
	}
	_ = r.line(res) // a caller that has left can ask again with its key
}

func (r *reply) header(contentType string, status int) {
	header := r.w.Header()
	header["Content-Type"], header["Cache-Control"] = []string{contentType}, []string{"no-store"}
	if status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	r.w.WriteHeader(status)
}

func (r *reply) line(value any) error {
	text, err := json.Marshal(value, capability.OutputOptions)
	if err != nil {
		return err
	}
	if r.streaming {
		_, err = paced{r.w}.Write(append(text, '\n'))
		return err
	}
	_ = http.NewResponseController(r.w).SetWriteDeadline(deadline(int64(len(text))))
	_, err = r.w.Write(append(text, '\n'))
	return err
}

// paced sends each write at once, within its own time. It leaves no deadline between two,
// since HTTP/2 would end the stream at it.
type paced struct{ http.ResponseWriter }

func (p paced) Write(data []byte) (int, error) {
	control := http.NewResponseController(p.ResponseWriter)
	_ = control.SetWriteDeadline(deadline(int64(len(data))))
	n, err := p.ResponseWriter.Write(data)
	if err == nil {
		err = control.Flush()
	}
	if err == nil {
		_ = control.SetWriteDeadline(time.Time{})
	}
	return n, err
}

// Unwrap is for http.ResponseController.
func (p paced) Unwrap() http.ResponseWriter { return p.ResponseWriter }
