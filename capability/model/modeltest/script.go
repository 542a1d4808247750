// Package modeltest has a scripted model, and the contract of every model.Client.
package modeltest

import (
	"context"
	"hash/fnv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// ModelID names the one model that a script offers.
const ModelID = "scripted"

// Answer is what a scripted model does in one turn.
type Answer struct {
	// Text is streamed a word at a time, with Pause before each.
	Text  string
	Pause time.Duration
	Calls []model.Call
	// Status, if set, is an HTTP status with which the request is refused instead.
	Status int
	// TooLong refuses the request as more than the window.
	TooLong bool
	// Hang waits after the text until the caller gives up, and Drop cuts the stream there.
	Hang, Drop bool
}

// Words returns the pieces in which Text is streamed.
func (a Answer) Words() []string {
	if a.Text == "" {
		return nil
	}
	return strings.SplitAfter(a.Text, " ")
}

// Script decides each turn.
type Script func(model.Request) Answer

// Echo says the last message back. To "call NAME ARGUMENTS" it calls that tool, and then says its result.
func Echo(req model.Request) Answer {
	last := req.Messages[len(req.Messages)-1]
	if words := strings.SplitN(last.Content, " ", 3); last.Role == model.User && len(words) == 3 && words[0] == "call" {
		return Answer{Calls: []model.Call{{ID: "call_1", Name: words[1], Arguments: words[2]}}}
	}
	return Answer{Text: last.Content}
}

// Vector embeds a text as a bag of its words' first four letters, so that texts which share words lie close.
func Vector(text string) []float32 {
	vector := make([]float32, model.Dimensions)
	for _, word := range strings.Fields(strings.ToLower(text)) {
		h := fnv.New32a()
		h.Write([]byte(word[:min(len(word), 4)]))
		vector[h.Sum32()%model.Dimensions]++
	}
	return vector
}

// Connect is a model.Connector whose every client follows the script.
func (s Script) Connect(provider model.Provider, _ redact.Secret) model.Client {
	return fake{s, provider.ID}
}

type fake struct {
	script   Script
	provider string
}

func (f fake) Models(context.Context) ([]model.Model, error) {
	return []model.Model{{Provider: f.provider, ID: ModelID}}, nil
}

func (fake) Embed(_ context.Context, _ string, texts []string) (vectors [][]float32, _ error) {
	for _, text := range texts {
		vectors = append(vectors, Vector(text))
	}
	return vectors, nil
}

func (f fake) Stream(ctx context.Context, req model.Request, token func(string)) (model.Turn, error) {
	a := f.script(req)
	if a.Status == 429 {
		a = f.script(req)
	}
	switch {
	case a.TooLong:
		return model.Turn{}, envelope.Failed.New(model.CodeTooLong, "the conversation is too long")
	case a.Status == 404:
		return model.Turn{}, envelope.Failed.New(model.CodeRefused, "the provider knows no such model")
	case a.Status != 0:
		return model.Turn{}, envelope.Unavailable.New("provider.unavailable", "the provider answered %d", a.Status)
	}
	for _, word := range a.Words() {
		time.Sleep(a.Pause)
		token(word)
	}
	if a.Hang {
		<-ctx.Done()
	}
	if a.Drop || ctx.Err() != nil {
		return model.Turn{}, envelope.Unavailable.New("provider.no_reply", "the stream was cut")
	}
	return model.Turn{
		Message: model.Message{Role: model.Assistant, Content: a.Text, Calls: a.Calls}, Usage: model.Usage{Input: int64(len(req.Messages)), Output: int64(len(a.Words()))},
	}, nil
}
