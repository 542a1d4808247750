package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model"
)

// growth times each list and search over ten times as many of one user's rows.
func growth(b *bench, engine string, server ...*storetest.Postgres) {
	small, large := b.filled(10_000, server), b.filled(100_000, server)
	for _, c := range [][4]string{
		{"conversations", http.MethodGet, "/api/chat/conversations"},
		{"insights", http.MethodGet, "/api/memory/insights"},
		{"insights with two common words", http.MethodPost, "/api/memory/search", `{"query": "w1 w2"}`},
		{"log entries with a common word", http.MethodGet, "/api/logs?query=w1"},
		{"log entries with a rare word", http.MethodGet, "/api/logs?query=needle"},
		{"a session's errors", http.MethodGet, "/api/logs?sessionId=s3&level=error"},
	} {
		job := func(v visitor) func() { return func() { v.ask(c[1], c[2], c[3], `"createdAt"`) } }
		t := medians(100, job(large), job(small))
		report(engine+": 100,000 "+c[0], ms(t[0]), "10,000", ms(t[1]), atMost(2))
	}
}

// filled returns a visitor whose user has so many rows of each kind.
func (b *bench) filled(rows int, server []*storetest.Postgres) visitor {
	var flags []string
	if len(server) > 0 {
		url, err := storetest.NewSchema(b.ctx, server[0].URL)
		b.Must(err)
		_, err = store.Migrate(b.ctx, url)
		b.Must(err)
		flags = []string{"--database", url}
	}
	g := b.startGateway(flags...)
	owner := operate(g, account.UserList, capability.Page{}).Items[0].Actor().String()
	b.Must(g.Stop())
	database := storetest.Database(append(flags, "", g.State.Database())[1])
	db, err := database.TryOpen(b.ctx)
	b.Must(err)
	b.fill(db, owner, rows)
	b.Must(db.Close())
	if database.Postgres() { // as autovacuum soon would
		b.Must(database.Exec(b.ctx, "VACUUM ANALYZE"))
	}
	restarted := gateway{b, g.Daemon, g.token}
	b.Must(os.Remove(g.LogPath))
	b.Must(restarted.Start(b.ctx, append(flags, "--listen", "127.0.0.1:0")...))
	return b.visitor(restarted.URL(), g.token)
}

func (b *bench) fill(db *store.DB, owner string, rows int) {
	const writers = 100
	conversations := db.Conversations()
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			words := rand.NewZipf(rand.New(rand.NewPCG(uint64(w), 7)), 1.1, 1, 20_000)
			var entries []agentlog.Entry
			for i := range rows / writers {
				var text strings.Builder
				for range 12 {
					fmt.Fprint(&text, "w", words.Uint64(), " ")
				}
				if i == 0 && w%10 == 0 {
					text.WriteString("needle")
				}
				level := []string{"error", "info", "info", "debug"}[i%4]
				entries = append(entries, agentlog.Entry{CreatedAt: time.Now(), Owner: owner, Session: fmt.Sprint("s", w), Tier: agentlog.Hot, Line: agentlog.Line{Level: level, Content: text.String()}})
				b.Must(db.Memory().AddInsight(b.ctx, owner, memory.Insight{ID: envelope.NewID(), Content: text.String(), CreatedAt: time.Now()}))
				_, err := conversations.Add(b.ctx, owner, chat.Conversation{ID: envelope.NewID(), CreatedAt: time.Now()}, chat.Message{Message: model.Message{Role: model.User}})
				b.Must(err)
			}
			b.Must(db.Logs().Append(b.ctx, entries))
		})
	}
	wg.Wait()
}
