// Package comms defines messages between agents, whatever carries them.
//
// An [Office] routes each [Address] to a [Transport]. The rules that callers see live
// here, so they do not change with the route; commstest holds the contract that every
// transport passes.
package comms

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"comms":         "Exchange messages with other agents",
		"comms message": "Send and read messages",
		"comms peer":    "See whom messages can reach",
		"comms inbox":   "Read a seat's messages, as an operator",
	},
	Capabilities: []capability.Entry{MessageSend, MessageList, MessageView, MessageAck, MessageStatus, MessageWait, PeerList, InboxView},
}
