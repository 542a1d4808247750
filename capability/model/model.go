// Package model is the port to language models, and the capabilities that show which
// of them mosaicd can use.
package model

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/redact"
)

// Role says who a message is from.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	// ToolResult answers one of the calls in the assistant's message before it.
	ToolResult Role = "tool"
)

// Message is one message, as a model sees it.
type Message struct {
	Role    Role   `json:"role" view:"column"`
	Content string `json:"content" view:"flex"`
	Calls   []Call `json:"toolCalls,omitzero"`
	// CallID and Verdict belong to a ToolResult.
	CallID  string `json:"toolCallId,omitzero"`
	Verdict string `json:"verdict,omitzero"`
	// Native is an assistant's message in its provider's own form, which that provider
	// wants back within the same reply. It is not stored.
	Native jsontext.Value `json:"-"`
}

// Call is a model's request to use a tool.
type Call struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is meant to be a JSON object, but is whatever the model wrote.
	Arguments string `json:"arguments"`
}

// Tool is offered to a model.
type Tool struct {
	Name        string         `json:"name" view:"column"`
	Description string         `json:"description" view:"flex"`
	Schema      jsontext.Value `json:"inputSchema"`
}

// Request asks for one turn.
type Request struct {
	Model    Model
	System   string
	Messages []Message
	Tools    []Tool
}

// Usage counts tokens, as the provider reported them.
type Usage struct {
	Input  int64 `json:"inputTokens"`
	Output int64 `json:"outputTokens"`
}

// Turn is a model's answer.
type Turn struct {
	Message
	Usage Usage
	// Ending says why the answer is not a whole one, such as a limit or a refusal.
	Ending string
}

// Model is one that a provider offers.
type Model struct {
	Provider string `json:"provider" view:"column"`
	ID       string `json:"id" view:"column"`
	// Window and MaxOutput are in tokens, and 0 where the provider does not say.
	Window    int `json:"contextWindow,omitzero"`
	MaxOutput int `json:"maxOutput,omitzero"`
}

// Dimensions is the length of every embedding.
const Dimensions = 1536

// CodeTooLong is the code of a provider's refusal of more than the model's window.
const CodeTooLong = "model.too_long"

// CodeRefused is the code of a refusal that has no better one, such as of an unknown model.
const CodeRefused = "provider.refused"

// Client talks to one provider.
type Client interface {
	// Models returns those that can chat, the best guess for a default first.
	Models(ctx context.Context) ([]Model, error)
	// Stream gets one turn, and passes its text to token as it comes. A stream that is cut
	// short is an error.
	Stream(ctx context.Context, req Request, token func(string)) (Turn, error)
	// Embed returns a vector of Dimensions numbers for each text.
	Embed(ctx context.Context, model string, texts []string) ([][]float32, error)
}

// Connector makes the client for a provider. It opens nothing yet.
type Connector func(provider Provider, key redact.Secret) Client
