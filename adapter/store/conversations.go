package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/chat"
)

const (
	selectConversations = `SELECT id, title, provider, model, input_tokens, output_tokens, created_at, updated_at FROM conversations WHERE owner = $1`
	// chatMessageVersion is the version of a stored message.
	chatMessageVersion = 1
)

// Conversations implements chat.Store.
type Conversations struct {
	db    *DB
	holds holds
}

// Conversations opens the conversations. Call it once.
func (db *DB) Conversations() *Conversations {
	return &Conversations{db: db, holds: holds{cluster: db.cluster}}
}

func scanConversation(rows *sql.Rows) (c chat.Conversation, err error) {
	err = rows.Scan(&c.ID, &c.Title, &c.Provider, &c.Model, &c.Input, &c.Output, micros{&c.CreatedAt}, micros{&c.UpdatedAt})
	return c, err
}

// Conversation implements chat.Store.
func (cs *Conversations) Conversation(ctx context.Context, owner, id string) (chat.Conversation, error) {
	found, err := query(ctx, cs.db, scanConversation, selectConversations+` AND id = $2`, owner, id)
	return first(found, err, chat.NotFound)
}

// Conversations implements chat.Store.
func (cs *Conversations) Conversations(ctx context.Context, owner string, limit int) ([]chat.Conversation, error) {
	return query(ctx, cs.db, bounded(scanConversation), selectConversations+` ORDER BY updated_at DESC LIMIT $2`, owner, limit)
}

// Messages implements chat.Store.
func (cs *Conversations) Messages(ctx context.Context, id string, limit, bytes int) ([]chat.Message, error) {
	messages, err := query(ctx, cs.db, func(rows *sql.Rows) (m chat.Message, err error) {
		if bytes < 0 {
			return m, errEnough
		}
		var seq int64
		var text sql.RawBytes
		if err = rows.Scan(&seq, &text); err == nil {
			err = json.Unmarshal(text, &m)
		}
		m.Seq, bytes = seq, bytes-len(text)
		return m, err
	}, `SELECT seq, message FROM chat_messages WHERE conversation = $1 ORDER BY seq DESC LIMIT $2`, id, limit)
	slices.Reverse(messages)
	return messages, err
}

// Add implements chat.Store.
func (cs *Conversations) Add(ctx context.Context, owner string, c chat.Conversation, m chat.Message) (int64, error) {
	text, err := json.Marshal(m, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return 0, err
	}
	seq := new(int64)
	err = cs.db.Write(ctx, func(tx *Tx) error {
		err := tx.Scan(`INSERT INTO conversations AS c (id, owner, title, provider, model, input_tokens, output_tokens, length, stops, created_at, updated_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, 1, 0, $8, $9) ON CONFLICT (id) DO UPDATE SET
			provider = $4, model = $5, input_tokens = c.input_tokens + $6, output_tokens = c.output_tokens + $7, length = c.length + 1, updated_at = $9 RETURNING length`,
			[]any{c.ID, owner, c.Title, c.Provider, c.Model, m.Usage.Input, m.Usage.Output, c.CreatedAt.UnixMicro(), now().UnixMicro()}, seq)
		if err == nil && *seq == 1 && !c.UpdatedAt.IsZero() {
			return chat.NotFound()
		}
		if err == nil {
			_, err = tx.Exec(`INSERT INTO chat_messages (conversation, seq, version, message) VALUES ($1, $2, $3, $4)`, c.ID, *seq, chatMessageVersion, string(text))
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return *seq, nil
}

// Delete implements chat.Store.
func (cs *Conversations) Delete(ctx context.Context, id string) error {
	_, err := cs.db.exec(ctx, `DELETE FROM conversations WHERE id = $1`, id)
	return err
}

func conversationTopic(id string) string { return "conversation " + id }

// Occupy implements chat.Store.
func (cs *Conversations) Occupy(ctx context.Context, id string) (func(), error) {
	release, _, err := cs.holds.try(ctx, conversationTopic(id))
	return release, err
}

// Stop implements chat.Store.
func (cs *Conversations) Stop(ctx context.Context, id string) error {
	return cs.db.Write(ctx, func(tx *Tx) error {
		tx.Signal(conversationTopic(id))
		_, err := tx.Exec(`UPDATE conversations SET stops = stops + 1 WHERE id = $1`, id)
		return err
	})
}

// OnStop implements chat.Store. A signal may come for nothing, so it counts the stops.
func (cs *Conversations) OnStop(ctx context.Context, id string, stop func()) {
	count := func() (<-chan struct{}, int64) {
		signal := cs.db.Watch(conversationTopic(id))
		stops, _ := query(ctx, cs.db, scanValue[int64], `SELECT stops FROM conversations WHERE id = $1`, id) // a failure counts as none
		return signal, append(stops, 0)[0]
	}
	signal, before := count()
	go func() {
		defer cs.db.wake(conversationTopic(id)) // which forgets the topic
		for stops := before; stops <= before; signal, stops = count() {
			select {
			case <-signal:
			case <-ctx.Done():
				return
			}
		}
		stop()
	}()
}
