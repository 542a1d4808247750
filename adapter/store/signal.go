package store

// Watch returns a channel that is closed at the topic's next signal, from any replica.
// Take it before you look, so that no change falls in between. It may close for nothing.
func (db *DB) Watch(topic string) <-chan struct{} {
	signal, ok := db.watched.Load(topic)
	if !ok {
		signal, _ = db.watched.LoadOrStore(topic, make(chan struct{}))
	}
	return signal.(chan struct{})
}

// Signal wakes the topic's watchers once the job's writes are durable.
func (tx *Tx) Signal(topic string) {
	tx.OnCommit(func() { tx.db.wake(topic) })
	if tx.db.Shared() {
		tx.last = append(tx.last, func() error {
			_, err := tx.Exec(`SELECT pg_notify($1, $2)`, tx.db.cluster.channel, topic)
			return err
		})
	}
}

func (db *DB) wake(topic string) {
	if signal, watched := db.watched.LoadAndDelete(topic); watched {
		close(signal.(chan struct{}))
	}
}

// wakeAll is for when signals may have been missed.
func (db *DB) wakeAll() {
	for topic := range db.watched.Range {
		db.wake(topic.(string))
	}
}
