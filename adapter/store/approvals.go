package store

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// approvalVersion is the version of a stored request.
const approvalVersion = 1

const approvalsTopic = "approvals"

// Approvals implements approval.Gate and approval.Docket.
type Approvals struct {
	db   *DB
	aead cipher.AEAD
}

// Approvals returns the requests for approval, whose private input aead seals.
func (db *DB) Approvals(aead cipher.AEAD) *Approvals {
	return &Approvals{db: db, aead: aead}
}

// storedRequest scans a request, as it stands now.
type storedRequest struct{ into *approval.Request }

func (s storedRequest) Scan(value any) error {
	text, _ := value.(string)
	err := json.Unmarshal([]byte(text), s.into)
	*s.into = s.into.At(now())
	return err
}

// Present implements approval.Gate.
func (a *Approvals) Present(ctx context.Context, petition approval.Detail, use bool) (approval.Request, bool, error) {
	inputs, err := json.Marshal(petition.Inputs)
	if err != nil {
		return approval.Request{}, false, err
	}
	box := sealVersion + base64.StdEncoding.EncodeToString(a.aead.Seal(nil, nil, inputs, inputsBinding(petition.Request)))
	var r approval.Request
	var admitted bool
	err = a.db.Write(ctx, func(tx *Tx) error {
		err := tx.Scan(`SELECT request FROM approvals WHERE requester = $1 AND expires_at > $2 AND digest = $3 ORDER BY created_at DESC LIMIT 1`,
			[]any{petition.Requester, now().UnixMicro(), petition.Digest}, storedRequest{&r})
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if admitted = r.Admits(petition.Key, now()); admitted && use {
			r.State, r.Key = approval.Used, petition.Key
			return a.update(tx, r)
		}
		if admitted || r.State == approval.Pending || r.State == approval.Rejected {
			return nil
		}
		r = petition.Request
		r.Key = ""
		return fileRequest(tx, r, box)
	})
	if err != nil {
		return approval.Request{}, false, err
	}
	return r, admitted, nil
}

// inputsBinding keeps an edit of the table from showing one request's text for another.
func inputsBinding(r approval.Request) []byte { return []byte("approval " + r.ID + " " + r.Digest) }

func fileRequest(tx *Tx, r approval.Request, box string) error {
	var pending int
	if err := tx.Scan(`SELECT count(*) FROM approvals WHERE requester = $1 AND expires_at > $2 AND state = 'pending'`, []any{r.Requester, now().UnixMicro()}, &pending); err != nil {
		return err
	}
	if pending >= approval.MaxPending {
		return envelope.Denied.New("approval.too_many", "you have %d unanswered requests for approval; wait until some are answered or expire", pending).Retry()
	}
	text, err := json.Marshal(r)
	if err == nil {
		_, err = tx.Exec(`UPDATE approvals SET inputs = '' WHERE inputs <> '' AND expires_at <= $1`, now().UnixMicro())
	}
	if err == nil {
		_, err = tx.Exec(`INSERT INTO approvals (id, requester, digest, state, created_at, expires_at, version, request, inputs) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			r.ID, r.Requester, r.Digest, string(r.State), r.CreatedAt.UnixMicro(), r.ExpiresAt.UnixMicro(), approvalVersion, string(text), box)
	}
	return err
}

func (a *Approvals) update(tx *Tx, r approval.Request) error {
	tx.Signal(approvalsTopic)
	text, err := json.Marshal(r)
	if err == nil {
		_, err = tx.Exec(`UPDATE approvals SET state = $1, request = $2 WHERE id = $3`, string(r.State), string(text), r.ID)
	}
	return err
}

// Changed implements approval.Docket.
func (a *Approvals) Changed() <-chan struct{} { return a.db.Watch(approvalsTopic) }

// Change implements approval.Docket.
func (a *Approvals) Change(ctx context.Context, id string, change func(*approval.Request) error) (approval.Request, error) {
	var r approval.Request
	err := a.db.Write(ctx, func(tx *Tx) error {
		err := tx.Scan(`SELECT request FROM approvals WHERE id = $1`, []any{id}, storedRequest{&r})
		if errors.Is(err, sql.ErrNoRows) {
			return approval.Unknown()
		}
		if err == nil {
			err = change(&r)
		}
		if err == nil {
			err = a.update(tx, r)
		}
		return err
	})
	if err != nil {
		return approval.Request{}, err
	}
	return r, nil
}

// Requests implements approval.Docket.
func (a *Approvals) Requests(ctx context.Context, filter approval.Filter) ([]approval.Request, error) {
	return query(ctx, a.db, bounded(func(rows *sql.Rows) (r approval.Request, err error) {
		err = rows.Scan(storedRequest{&r})
		return r, err
	}), `SELECT request FROM approvals WHERE $1 IN ('', requester)
		AND $2 IN ('', CASE WHEN state IN ('pending', 'approved') AND expires_at <= $3 THEN 'expired' ELSE state END)
		ORDER BY created_at DESC LIMIT $4`, filter.Requester, string(filter.State), now().UnixMicro(), filter.Limit)
}

// Request implements approval.Docket.
func (a *Approvals) Request(ctx context.Context, id string) (approval.Detail, error) {
	found, err := query(ctx, a.db, a.scanDetail, `SELECT request, inputs FROM approvals WHERE id = $1`, id)
	if err != nil {
		return approval.Detail{}, err
	}
	if len(found) == 0 {
		return approval.Detail{}, approval.Unknown()
	}
	return found[0], nil
}

func (a *Approvals) scanDetail(rows *sql.Rows) (d approval.Detail, err error) {
	var text string
	if err := rows.Scan(storedRequest{&d.Request}, &text); err != nil || !now().Before(d.ExpiresAt) {
		return d, err
	}
	box, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(text, sealVersion)) // Open refuses what is damaged
	inputs, err := a.aead.Open(nil, nil, box, inputsBinding(d.Request))
	if err == nil {
		err = json.Unmarshal(inputs, &d.Inputs)
	}
	return d, err
}
