package main

import (
	"fmt"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// postOffice starts a daemon, and returns a shell for each of the seats orch and vision.
func (b *bench) postOffice() (d *launch.Daemon, orch, vision shell) {
	d = b.startDaemon("https://forge.invalid", "a-token-for-the-benchmark", policy.Packaged(), []string{"orch", "vision"})
	seat := func(name string) shell {
		host, err := d.SeatHost(name)
		b.Must(err)
		return shell{bench: b, home: host.Home, env: host.Environ}
	}
	return d, seat("orch"), seat("vision")
}

// library returns a client with the shell's home.
func (s shell) library() *mosaic.Client {
	client := launch.Client(s.ctx, registry.HostFrom(s.env))
	s.Cleanup(client.Close)
	return client
}

// nativeSend times a message from the start of its send until a waiting reader has it.
func nativeSend(b *bench) {
	_, orch, vision := b.postOffice()
	sender, reader := orch.library(), vision.library()
	measure := func(how string, rounds int, wait, send, read func()) {
		var sends, reads []time.Duration
		for range rounds {
			woken := make(chan time.Time)
			go func() { wait(); woken <- time.Now() }()
			time.Sleep(30 * time.Millisecond) // for the reader to settle
			start := time.Now()
			send()
			sends = append(sends, (<-woken).Sub(start))

			got, err := comms.MessageWait.Call(b.ctx, reader, comms.WaitInput{})
			b.Must(err)
			_, err = comms.MessageAck.Call(b.ctx, reader, comms.IDInput{ID: got.Data.ID})
			b.Must(err)
			time.Sleep(30 * time.Millisecond) // so that the read starts from rest too
			start = time.Now()
			read()
			reads = append(reads, time.Since(start))
		}
		report(fmt.Sprint("native send to a waiting reader, ", how), ms(median(sends)), "an audited read", ms(median(reads)), atMost(3))
	}
	measure("as commands", 41, vision.job("mosaic comms message wait"), func() { orch.deliver("vision") }, orch.job("mosaic identity whoami"))
	measure("through the library", 41,
		func() { _, err := comms.MessageWait.Call(b.ctx, reader, comms.WaitInput{}); b.Must(err) },
		func() {
			_, err := comms.MessageSend.Call(b.ctx, sender, comms.SendInput{Address: "vision", Body: messageText})
			b.Must(err)
		},
		func() { _, err := identity.Whoami.Call(b.ctx, sender, capability.None{}); b.Must(err) })
}
