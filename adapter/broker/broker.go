// Package broker carries calls to mosaicd. It never falls back to local mode, and it
// passes on no reply that it cannot tie to the request.
package broker

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// grace is how much longer than its handler a call may take: for the ledger, a
// read-back and the trail.
const grace = 30 * time.Second

// Config says where mosaicd is.
type Config struct {
	Socket string
	// URL, if set, replaces Socket. Token then says who is calling.
	URL   string
	Token func(context.Context) (redact.Secret, error)
	// Catalog tells reads from writes. A capability that it lacks counts as a write.
	Catalog capability.Catalog
	// PendingDir, if set, remembers generated keys until their reply arrives.
	PendingDir string
}

// Invoker is the capability.Invoker of broker mode.
type Invoker struct {
	config Config
	http   *httpx.Client
}

// New returns an invoker. It does not connect yet.
func New(config Config) *Invoker {
	var options httpx.Options
	if config.URL == "" {
		options.Dial = socket.Dialer(config.Socket)
	}
	return &Invoker{config, httpx.New(options)}
}

// place returns where mosaicd is.
func (b *Invoker) place() string { return cmp.Or(b.config.URL, b.config.Socket) }

// Close drops the idle connections.
func (b *Invoker) Close() { b.http.Close() }

// Invoke sends the call once.
func (b *Invoker) Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	spec := capability.Spec{Effect: capability.BoundedMutation, Timeout: 10 * time.Minute}
	if d := b.config.Catalog.Lookup(req.CapabilityID); d != nil {
		spec = d.Spec
		spec.Timeout = d.Deadline(req)
	}
	ctx, cancel := context.WithTimeout(ctx, spec.Timeout+grace)
	defer cancel()
	if req.CorrelationID == "" {
		req.CorrelationID = envelope.NewID()
	}
	var res envelope.Raw
	if spec.Mutates() {
		res = b.write(ctx, spec, req, input)
	} else {
		res, _ = b.exchange(ctx, spec, req, input)
	}
	b.settled(req, res)
	return res
}

// exchange returns mosaicd's answer or, with the reason, our own verdict on its absence.
func (b *Invoker) exchange(ctx context.Context, spec capability.Spec, req envelope.Request, input envelope.Input) (envelope.Raw, error) {
	res, err := b.post(ctx, spec, req, input)
	if err == nil {
		return res, nil
	}
	res = envelope.Refuse(req, err)
	res.ExecutionMode = envelope.Mosaicd
	if res.Status == envelope.Uncertain {
		res.IdempotencyKey = req.IdempotencyKey
		res.Diagnostics = append(res.Diagnostics, envelope.Diagnostic{
			Code:    "operation.uncertain",
			Message: "the write may have landed; to learn the result, run the same command with --idempotency-key " + req.IdempotencyKey,
		})
	}
	return res, err
}

func (b *Invoker) post(ctx context.Context, spec capability.Spec, req envelope.Request, input envelope.Input) (envelope.Raw, error) {
	body, err := json.Marshal(envelope.Invocation{Request: req, Input: input})
	if err != nil {
		return envelope.Raw{}, envelope.Invalid.New("input.invalid", "the request holds text that is not valid UTF-8; convert it first")
	}
	header := http.Header{"Content-Type": {"application/json"}, "Accept-Encoding": {"identity"}}
	if capability.ProgressOf(ctx) != nil {
		header.Set("Accept", envelope.StreamType)
	}
	if b.config.URL != "" {
		token, err := b.config.Token(ctx)
		if err != nil {
			return envelope.Raw{}, err
		}
		header.Set("Authorization", "Bearer "+token.Reveal())
	}
	reply, err := b.http.Stream(ctx, httpx.Request{Method: http.MethodPost, URL: cmp.Or(b.config.URL, "http://mosaicd") + "/v1/invoke", Header: header, Body: body}, !spec.Mutates())
	if envelope.StatusOf(err) == envelope.Unavailable && b.config.URL != "" {
		return envelope.Raw{}, envelope.Unavailable.New("broker.unreachable", "the topology requires a broker, and %s", envelope.Classify(err, "").Message).Retry()
	}
	if envelope.StatusOf(err) == envelope.Unavailable {
		return envelope.Raw{}, envelope.Unavailable.New("broker.unreachable",
			"the topology requires a broker, and none answers at %s; start mosaicd, or check that you may use its socket", b.config.Socket).Retry()
	}
	var res envelope.Raw
	if err == nil {
		defer reply.Body.Close()
		res, err = receive(ctx, reply)
	}
	if errors.Is(err, errTooLarge) {
		return res, spec.Unreadable("broker.too_large", err.Error())
	}
	if err != nil {
		lost := spec.Unreadable("broker.no_reply", "no whole reply came from mosaicd")
		if errors.Is(ctx.Err(), context.Canceled) {
			lost = spec.Unreadable("call.cancelled", "the call was interrupted")
		} else if ctx.Err() != nil {
			lost = spec.Unreadable("call.timeout", "the call ran out of time before mosaicd had answered")
		}
		lost.Retryable = !spec.Mutates()
		return res, lost
	}
	if problem := distrust(req, res, reply); problem != "" {
		return res, spec.Unreadable("broker.untrusted_reply", "the broker's reply was rejected: "+problem)
	}
	return res, nil
}
