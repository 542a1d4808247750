// Package chat is the gateway's agent: stored conversations, and a loop in which a model
// answers and calls capabilities as the person who asked.
package chat

import (
	"context"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/policy"
)

// Conversation belongs to one actor, and not even an admin can read another's.
type Conversation struct {
	ID    string `json:"id" view:"column"`
	Title string `json:"title" view:"flex"`
	// Provider and Model are those of the last reply.
	Provider string `json:"provider"`
	Model    string `json:"modelId" view:"column"`
	model.Usage
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt" view:"column"`
}

// Message is a stored message.
type Message struct {
	Seq int64 `json:"seq"`
	model.Message
	Usage model.Usage `json:"usage,omitzero"`
	// Ending says why a reply ended here before the model had finished.
	Ending    string    `json:"ending,omitzero"`
	CreatedAt time.Time `json:"createdAt" view:"column"`
}

// Store keeps conversations. Another owner's conversation is NotFound.
type Store interface {
	Conversation(ctx context.Context, owner, id string) (Conversation, error)
	// Conversations returns up to limit, the most recently used first.
	Conversations(ctx context.Context, owner string, limit int) ([]Conversation, error)
	// Messages returns the last messages up to limit, oldest first. It stops with the one that passes so many bytes.
	Messages(ctx context.Context, id string, limit, bytes int) ([]Message, error)
	// Add appends a message, and saves c with it. It returns the message's Seq. c is new if
	// it has no UpdatedAt; any other that has been deleted meanwhile is NotFound.
	Add(ctx context.Context, owner string, c Conversation, m Message) (int64, error)
	Delete(ctx context.Context, id string) error

	// Occupy takes a conversation for one reply, among all replicas. release is nil if it is taken.
	Occupy(ctx context.Context, id string) (release func(), err error)
	// Stop tells whoever occupies a conversation to stop, and OnStop calls stop if that happens before ctx ends.
	Stop(ctx context.Context, id string) error
	OnStop(ctx context.Context, id string, stop func())
}

// NotFound is the error for a conversation that is missing or is another's.
func NotFound() error {
	return envelope.Failed.New("conversation.not_found", "you have no such conversation; see `mosaic conversation list`").At("id")
}

// Desk is what the handlers need. Use one for the daemon's life.
type Desk struct {
	Store     Store
	Providers *model.Providers
	Catalog   capability.Catalog
	Policy    func() *policy.Policy
	// As returns an Invoker that calls as an actor, with the rights that it has at each call.
	As func(policy.Actor) capability.Invoker
	// Attend returns a context that ends as soon as an actor is shut out or demoted.
	Attend func(context.Context, policy.Actor) (context.Context, context.CancelFunc)
	// Open ends when the daemon stops. Replies then end, and are stored as far as they got.
	Open context.Context

	replies replies
	tools   sync.Map // a model.Tool for each *capability.Definition
	kits    sync.Map // the latest *kit of each policy.Actor
}

func owner(ctx context.Context) string { return capability.Current(ctx).Actor.String() }

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"conversation": "Chat with the gateway's agent"},
	Capabilities: []capability.Entry{Send, Follow, Stop, List, View, Messages, Delete},
}

// spec describes a command of the group conversation. None is a tool: the agent does not talk to itself.
func spec(id, verb, route, summary, example string) capability.Spec {
	return capability.Spec{
		ID: id, Path: "conversation " + verb, Route: route, Summary: summary, Examples: []string{"mosaic conversation " + verb + example},
		Effect: capability.Read, Access: policy.Users, Place: capability.InStore, NotATool: true,
	}
}

const exampleID = " 19b5c0e2a7f3d41c8e90ab12"

// Ref names a conversation.
type Ref struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=64" help:"The conversation's id"`
}

// List lists the caller's conversations.
var List = capability.Define(spec("chat.conversation.list", "list", "GET /api/chat/conversations", "List your conversations, the latest first", ""),
	func(ctx context.Context, d *Desk, in capability.Page) (capability.List[Conversation], error) {
		found, err := d.Store.Conversations(ctx, owner(ctx), in.Max()+1)
		return capability.Peeked(found, in), err
	})

// View shows one conversation.
var View = capability.Define(spec("chat.conversation.view", "view", "GET /api/chat/conversations/{id}", "Show a conversation's model and use of tokens", exampleID),
	func(ctx context.Context, d *Desk, in Ref) (Conversation, error) {
		return d.Store.Conversation(ctx, owner(ctx), in.ID)
	})

// MessagesInput asks for the end of a conversation.
type MessagesInput struct {
	Ref
	capability.Page
}

// Messages lists a conversation's messages.
var Messages = capability.Define(spec("chat.message.list", "messages", "GET /api/chat/conversations/{id}/messages", "List a conversation's last messages, oldest first", exampleID+" --all"),
	func(ctx context.Context, d *Desk, in MessagesInput) (list capability.List[Message], err error) {
		if _, err := d.Store.Conversation(ctx, owner(ctx), in.ID); err != nil {
			return list, err
		}
		if list.Items, err = d.Store.Messages(ctx, in.ID, min(in.Max(), capability.MaxItems), capability.MaxListBytes); len(list.Items) > 0 {
			list.Total, list.Truncated = new(int(list.Items[len(list.Items)-1].Seq)), list.Items[0].Seq > 1
		}
		return list, err
	})

// Delete removes a conversation.
var Delete = capability.Define(func() capability.Spec {
	s := spec("chat.conversation.delete", "delete", "DELETE /api/chat/conversations/{id}", "Delete a conversation", exampleID)
	s.Effect, s.Idempotency, s.Destructive = capability.BoundedMutation, capability.ProviderNative, true
	return s
}(), func(ctx context.Context, d *Desk, in Ref) (Ref, error) {
	if _, err := d.Store.Conversation(ctx, owner(ctx), in.ID); err != nil {
		return Ref{}, err
	}
	release, err := d.occupy(ctx, in.ID)
	if err != nil {
		return Ref{}, err
	}
	defer release()
	return in, d.Store.Delete(ctx, in.ID)
})

func (d *Desk) occupy(ctx context.Context, id string) (func(), error) {
	release, err := d.Store.Occupy(ctx, id)
	if release == nil && err == nil {
		err = envelope.Unavailable.New("conversation.busy", "a reply is being written in this conversation; wait for it, or stop it").Retry()
	}
	return release, err
}
