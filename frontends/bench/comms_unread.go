package main

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/registry"
)

// unreadCount is how many messages follow the old ones, and are not acknowledged.
const unreadCount = 5

func unreadLists(b *bench) {
	for _, transport := range []struct {
		name string
		seed func(*bench, int) shell
	}{{"tmux", seedTmux}, {"fleet-comms", seedFleet}, {"native", seedNative}} {
		list := func(old int) func() {
			s := transport.seed(b, old)
			return func() {
				if out := s.run("mosaic", "comms", "message", "list", "--unread", "--format", "ndjson"); strings.Count(string(out), "\n") != unreadCount {
					b.Fatalf("want %d unread messages, got %.500s", unreadCount, out)
				}
			}
		}
		t := medians(31, list(100_000), list(100))
		report("list unread among 100,000 old, "+transport.name, ms(t[0]), "among 100", ms(t[1]), atMost(2))
	}
}

func oldMessage(n int) comms.Message {
	return comms.Message{Body: messageText, Header: comms.Header{
		ID: fmt.Sprintf("%06x", n), From: "orch", To: "vision", SentAt: time.Unix(1_780_000_000+int64(n), 0).UTC(),
	}}
}

func seedTmux(b *bench, old int) shell {
	s := b.newShell().asSeat("vision")
	var batch mailbox.Batch
	for n := range old + unreadCount {
		if batch.Records = append(batch.Records, mailbox.Record{Message: oldMessage(n)}); n < old {
			batch.Acks = append(batch.Acks, mailbox.Ack{ID: oldMessage(n).ID})
		}
	}
	b.Must(mailbox.Store{Dir: filepath.Join(registry.HostFrom(s.env).CommsDir(), registry.Tmux)}.Import(b.ctx, batch))
	return s
}

// seedFleet fills a repository as senders do: a branch for each thousand files.
func seedFleet(b *bench, old int) shell {
	var stream strings.Builder
	for n := range old + unreadCount {
		if n%500 == 0 {
			fmt.Fprintf(&stream, "commit refs/heads/mosaic/homelab/%d\ncommitter a <a@example.test> 0 +0000\ndata 0\n", n)
		}
		m := oldMessage(n)
		name := fmt.Sprintf("usc/%s__to-vision__from-homelab.orch__%s.md", m.SentAt.Format("20060102T150405Z"), m.ID)
		if fmt.Fprintf(&stream, "M 644 inline sites/%s\ndata %d\n%s%s\n", name, len(m.Body+m.ID), m.Body, m.ID); n < old {
			fmt.Fprintf(&stream, "M 644 inline acks/%s\ndata 0\n", name)
		}
	}
	remote := b.TempDir()
	s := b.fleetSite("usc", remote).asSeat("vision")
	s.piping(stream.String()).run("sh", "-c", `git init -q --bare "$0" && git -C "$0" fast-import --quiet`, remote)
	return s
}

func seedNative(b *bench, old int) shell {
	d, _, vision := b.postOffice()
	b.Must(d.Stop())
	db, err := store.Open(b.ctx, d.State.Database(), slog.Default())
	b.Must(err)
	b.Must(db.Write(b.ctx, func(tx *store.Tx) (err error) {
		for n := 0; n < old+unreadCount && err == nil; n++ {
			m := oldMessage(n)
			_, err = tx.Exec(`INSERT INTO messages VALUES ($1, 'orch', 'vision', $2, $3, '', '', '', $4)`, m.ID, m.SentAt.UnixMicro(), n < old, []byte(m.Body))
		}
		return err
	}))
	b.Must(db.Close())
	b.Must(d.Start(b.ctx))
	return vision
}
