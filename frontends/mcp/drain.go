package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// drainTimeout bounds how long open requests may go on once the input has ended.
const drainTimeout = 30 * time.Second

// Draining returns t, changed so that requests under way are answered before the end of
// the input ends the session. The SDK would cancel them, and leave a write uncertain.
func Draining(t sdk.Transport) sdk.Transport { return drainingTransport{t} }

type drainingTransport struct{ sdk.Transport }

func (t drainingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &drainingConnection{Connection: conn, answered: make(chan struct{}, 1), closed: make(chan struct{})}, err
}

type drainingConnection struct {
	sdk.Connection
	open     sync.Map // the ids of requests without an answer
	answered chan struct{}
	closed   chan struct{}
	closing  sync.Once
}

func (c *drainingConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.open.Store(request.ID, nil)
	}
	if err != nil {
		c.drain()
	}
	return message, err
}

func (c *drainingConnection) drain() {
	deadline := time.After(drainTimeout)
	for c.busy() {
		select {
		case <-c.answered:
		case <-c.closed:
			return
		case <-deadline:
			return
		}
	}
}

func (c *drainingConnection) busy() bool {
	for range c.open.Range {
		return true
	}
	return false
}

func (c *drainingConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		c.open.Delete(response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *drainingConnection) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return c.Connection.Close()
}
