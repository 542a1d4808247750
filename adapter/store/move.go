package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// selectTables lists what holds users' data, each table after those that it refers to.
// River's jobs follow from those tables, and a search index is rebuilt by its engine.
const selectTables = `SELECT s.name FROM sqlite_schema s JOIN pragma_table_list l USING (name)
	WHERE l.type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'goose_*' AND name NOT GLOB 'river_*' ORDER BY s.rowid`

// Move copies every row of an SQLite database, which nothing may be writing, into a
// migrated and empty PostgreSQL database. It copies all or nothing, and returns how many.
func (db *DB) Move(ctx context.Context, to *DB) (rows int64, _ error) {
	tables, err := query(ctx, db, scanValue[string], selectTables)
	if err != nil {
		return 0, err
	}
	conn, err := pgx.ConnectConfig(ctx, to.cluster.config)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: beginSerial}, func(tx pgx.Tx) error {
		for _, table := range tables {
			copied, err := db.copyTable(ctx, tx, table)
			if err != nil {
				return fmt.Errorf("nothing was moved: %s: %w", table, err)
			}
			rows += copied
		}
		return nil
	})
	return rows, err
}

func (db *DB) copyTable(ctx context.Context, tx pgx.Tx, table string) (int64, error) {
	name, used := pgx.Identifier{table}, false
	if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+name.Sanitize()+`)`).Scan(&used); err != nil || used {
		return 0, errors.Join(err, errors.New("the PostgreSQL database is in use already; move into a new one"))
	}
	rows, err := db.pool.QueryContext(ctx, `SELECT * FROM `+name.Sanitize()) //nolint:gosec,sqlclosecheck // the name is the schema's own, and the rows are closed below
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	if err != nil {
		return 0, err
	}
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name()
	}
	return tx.CopyFrom(ctx, name, names, pgx.CopyFromFunc(func() ([]any, error) {
		if !rows.Next() {
			return nil, rows.Err()
		}
		values, into := make([]any, len(columns)), make([]any, len(columns))
		for i := range values {
			into[i] = &values[i]
		}
		err := rows.Scan(into...)
		for i, column := range columns {
			if n, ok := values[i].(int64); ok && strings.EqualFold(column.DatabaseTypeName(), "BOOLEAN") { // SQLite keeps it as a number
				values[i] = n != 0
			}
		}
		return values, err
	}))
}
