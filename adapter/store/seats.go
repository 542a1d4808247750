package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
)

// Seats implements identity.Office, but for opening sockets.
type Seats struct {
	db       *DB
	socketOf func(seat string) string
	seats    mirror[identity.Seat]
	changing sync.Mutex
}

// Seats loads the seats. socketOf says where each one's socket is. Call it once.
func (db *DB) Seats(ctx context.Context, socketOf func(seat string) string) (*Seats, error) {
	s := &Seats{db: db, socketOf: socketOf}
	seats, err := query(ctx, db, func(rows *sql.Rows) (seat identity.Seat, err error) {
		err = rows.Scan(&seat.Name, &seat.Lane, &seat.Disabled, &seat.User, micros{&seat.CreatedAt})
		return seat, err
	}, `SELECT name, lane, disabled, system_name, created_at FROM seats`)
	for _, seat := range seats {
		seat.Socket = socketOf(seat.Name)
		s.seats.put(seat.Name, seat)
	}
	return s, err
}

// Seat implements identity.Roster.
func (s *Seats) Seat(name string) (identity.Seat, bool) { return s.seats.get(name) }

// Seats implements identity.Roster.
func (s *Seats) Seats() []identity.Seat { return s.seats.sorted() }

// Create implements identity.Office.
func (s *Seats) Create(ctx context.Context, seat identity.Seat) (identity.Seat, error) {
	seat.Socket = s.socketOf(seat.Name)
	return seat, s.db.Write(ctx, func(tx *Tx) error {
		tx.OnCommit(func() { s.seats.put(seat.Name, seat) })
		added, err := tx.Exec(`INSERT INTO seats (name, lane, disabled, system_name, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			seat.Name, seat.Lane, seat.Disabled, seat.User, seat.CreatedAt.UnixMicro())
		if err == nil && added == 0 {
			return envelope.Failed.New("seat.exists", "there is already a seat named %s; see `mosaic identity seat view %[1]s`", seat.Name).At("seat")
		}
		return err
	})
}

// Change implements identity.Office.
func (s *Seats) Change(ctx context.Context, name string, change func(*identity.Seat)) (identity.Seat, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	seat, err := identity.Find(s, name)
	if err != nil {
		return seat, err
	}
	change(&seat)
	return seat, s.db.Write(ctx, func(tx *Tx) error {
		tx.OnCommit(func() { s.seats.put(name, seat) })
		_, err := tx.Exec(`UPDATE seats SET lane = $1, disabled = $2 WHERE name = $3`, seat.Lane, seat.Disabled, name)
		return err
	})
}
