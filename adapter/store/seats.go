package store

import (
	"cmp"
	"context"
	"database/sql"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
)

const (
	seatsTable  = "seats"
	selectSeats = `SELECT name, lane, disabled, system_name, created_at FROM seats`
)

// Seats implements identity.Office, but for opening sockets.
type Seats struct {
	db       *DB
	socketOf func(seat string) string
	seats    mirror[identity.Seat]
}

// Seats loads the seats. socketOf says where each one's socket is. Call it once.
func (db *DB) Seats(ctx context.Context, socketOf func(seat string) string) (*Seats, error) {
	s := &Seats{db: db, socketOf: socketOf}
	return s, db.mirror(ctx, seatsTable, func(ctx context.Context) error {
		seats, err := query(ctx, db, s.scan, selectSeats)
		if err == nil {
			s.seats.replace(seats, func(seat identity.Seat) string { return seat.Name })
		}
		return err
	})
}

func (s *Seats) scan(rows *sql.Rows) (seat identity.Seat, err error) {
	err = rows.Scan(&seat.Name, &seat.Lane, &seat.Disabled, &seat.User, micros{&seat.CreatedAt})
	seat.Socket = s.socketOf(seat.Name)
	return seat, err
}

// Changed returns a channel that is closed when any replica changes a seat.
func (s *Seats) Changed() <-chan struct{} { return s.db.Watch(seatsTable) }

// Seat implements identity.Roster.
func (s *Seats) Seat(name string) (identity.Seat, bool) { return s.seats.get(name) }

// Seats implements identity.Roster.
func (s *Seats) Seats() []identity.Seat { return s.seats.sorted() }

// Create implements identity.Office.
func (s *Seats) Create(ctx context.Context, seat identity.Seat) (identity.Seat, error) {
	seat.Socket = s.socketOf(seat.Name)
	return seat, s.db.Write(ctx, func(tx *Tx) error {
		added, err := tx.Exec(`INSERT INTO seats (name, lane, disabled, system_name, created_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`,
			seat.Name, seat.Lane, seat.Disabled, seat.User, seat.CreatedAt.UnixMicro())
		if err == nil && added == 0 {
			return envelope.Failed.New("seat.exists", "there is already a seat named %s; see `mosaic identity seat view %[1]s`", seat.Name).At("seat")
		}
		return cmp.Or(err, tx.changed(seatsTable, func() { s.seats.put(seat.Name, seat) }))
	})
}

// Change implements identity.Office.
func (s *Seats) Change(ctx context.Context, name string, change func(*identity.Seat)) (identity.Seat, error) {
	if _, err := identity.Find(s, name); err != nil {
		return identity.Seat{}, err
	}
	var seat identity.Seat
	err := s.db.Write(ctx, func(tx *Tx) error {
		found, err := Rows(tx, s.scan, selectSeats+` WHERE name = $1`, name)
		if err != nil || len(found) == 0 {
			return cmp.Or(err, sql.ErrNoRows)
		}
		seat = found[0]
		change(&seat)
		_, err = tx.Exec(`UPDATE seats SET lane = $1, disabled = $2 WHERE name = $3`, seat.Lane, seat.Disabled, name)
		return cmp.Or(err, tx.changed(seatsTable, func() { s.seats.put(name, seat) }))
	})
	if err != nil {
		return identity.Seat{}, err
	}
	return seat, nil
}
