// Package llm talks to model providers through their official SDKs. Those are slow to
// compile and large, so nothing but the mosaicd program imports this package.
package llm

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// Connector returns a model.Connector whose clients use client. They take nothing from
// the environment, where a key for one provider could reach another.
func Connector(client *http.Client) model.Connector {
	client = new(*client)
	client.Transport = forgetful{client.Transport}
	return func(provider model.Provider, key redact.Secret) model.Client {
		if provider.Wire == model.Anthropic {
			return newAnthropic(client, provider, key)
		}
		return newOpenAI(client, provider, key)
	}
}

// endingOf words either wire's reason to stop, or returns "" for a whole answer.
func endingOf(reason string) string {
	switch reason {
	case "max_tokens", "length":
		return "it reached the model's limit on output"
	case "model_context_window_exceeded":
		return "it filled the model's window"
	case "refusal", "content_filter", "sensitive":
		return "the provider's filter stopped it"
	case "pause_turn", "network_error", "error":
		return "the provider broke it off"
	}
	return ""
}

// refusal gives a provider's error status its verdict.
func refusal(provider string, status int, words string) error {
	var e *envelope.Error
	says := func(part string) bool { return strings.Contains(strings.ToLower(words), part) }
	switch {
	case status == http.StatusUnauthorized: // its words may repeat a part of the key
		return envelope.Unavailable.New("credential.rejected", "%s refused mosaicd's key; an admin should replace it", provider)
	case status == http.StatusForbidden:
		return envelope.Unavailable.New("provider.forbidden", "%s does not let mosaicd's key do this; choose another model, or have an admin check the key", provider)
	case status == http.StatusPaymentRequired, says("insufficient_quota"), says("credit balance"): // waiting does not help, though it may come as a 429
		e = envelope.Unavailable.New("provider.no_credit", "mosaicd's account with %s has no credit left; an admin should add some", provider)
	case status == http.StatusTooManyRequests && !says("request too large"): // more than a whole minute's tokens
		e = envelope.Unavailable.New("provider.rate_limited", "%s is limiting requests; try again in a while", provider).Retry()
	case status >= http.StatusInternalServerError || status < http.StatusBadRequest: // the second came inside a stream
		e = envelope.Unavailable.New("provider.unavailable", "%s is overloaded or down; try again in a while", provider).Retry()
	case status == http.StatusRequestEntityTooLarge, says("too large"), says("too long"), says("context"), says("max length"):
		e = envelope.Failed.New(model.CodeTooLong, "this is more than the model can take; send less, or choose another model")
	default:
		e = envelope.Failed.New(model.CodeRefused, "%s refused the request with status %d; check the model's name, and its URL, which for OpenAI's API mostly ends in /v1", provider, status)
	}
	return e.Quoting(words)
}

// noReply leaves the cause out: the SDKs put parts of bodies in their errors.
func noReply(ctx context.Context, provider string) error {
	if ctx.Err() != nil {
		return envelope.Unavailable.New("provider.no_reply", "%s did not finish in time", provider).Retry()
	}
	return envelope.Unavailable.New("provider.no_reply", "%s cannot be reached, or its answer broke off or was not a model server's; try again, or check its URL in `mosaic agent provider list`", provider).Retry()
}

// object returns a call's arguments as the object that providers insist on.
func object(call model.Call) jsontext.Value {
	if raw := jsontext.Value(call.Arguments); raw.IsValid() && raw.Kind() == '{' {
		return raw
	}
	return jsontext.Value("{}")
}
