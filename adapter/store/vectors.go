package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/memory"
)

// packed returns a vector in pgvector's binary form: its length in two bytes, two unused
// ones, and then the numbers. So a move to PostgreSQL copies it as it is.
func packed(vector []float32) []byte {
	blob := binary.BigEndian.AppendUint32(nil, uint32(len(vector))<<16)
	blob, _ = binary.Append(blob, binary.BigEndian, vector) // a slice of numbers always fits
	return blob
}

// spelled returns a vector in pgvector's text form, which is JSON.
func spelled(vector []float32) string {
	text, _ := json.Marshal(vector) // providers send JSON too, so every number is finite
	return string(text)
}

// Embed implements memory.Insights.
func (m Memory) Embed(ctx context.Context, embeddings map[string]memory.Embedding) error {
	return m.db.Write(ctx, func(tx *Tx) (err error) {
		for id, e := range embeddings {
			var vector any = packed(e.Vector)
			if m.db.Shared() {
				vector = spelled(e.Vector)
			}
			if _, err = tx.Exec(`UPDATE insights SET model = $1, embedding = $2 WHERE id = $3`, e.Model, vector, id); err != nil {
				break
			}
		}
		return err
	})
}

// Nearest implements memory.Insights: through pgvector's index, or by looking at each.
func (m Memory) Nearest(ctx context.Context, owner string, to memory.Embedding, limit int) ([]memory.Insight, error) {
	const among = ` FROM insights t WHERE owner = $1 AND model = $2`
	if m.db.Shared() {
		return query(ctx, m.db, func(rows *sql.Rows) (i memory.Insight, err error) {
			err = rows.Scan(&i.ID, &i.Category, &i.Content, micros{&i.CreatedAt}, &i.Similarity)
			i.Similarity = finite(i.Similarity)
			return i, err
		}, `SELECT `+insightColumns+`, 1 - (embedding <=> $3)`+among+` ORDER BY embedding <=> $3 LIMIT $4`, owner, to.Model, spelled(to.Vector), limit)
	}
	var best []memory.Insight
	_, err := query(ctx, m.db, func(rows *sql.Rows) (struct{}, error) {
		var i memory.Insight
		var blob sql.RawBytes
		err := rows.Scan(&i.ID, &i.Category, &i.Content, micros{&i.CreatedAt}, &blob)
		i.Similarity = finite(cosine(to.Vector, blob))
		at, _ := slices.BinarySearchFunc(best, i, func(a, b memory.Insight) int { return cmp.Compare(b.Similarity, a.Similarity) })
		best = slices.Insert(best, at, i)
		best = best[:min(len(best), limit)]
		return struct{}{}, err
	}, `SELECT `+insightColumns+`, embedding`+among, owner, to.Model)
	return best, err
}

func cosine(a []float32, packed []byte) float64 {
	if len(packed) != 4+4*len(a) {
		return 0
	}
	var dot, aa, bb float32
	for i, x := range a {
		y := math.Float32frombits(binary.BigEndian.Uint32(packed[4+4*i:]))
		dot, aa, bb = dot+x*y, aa+x*x, bb+y*y
	}
	return float64(dot) / math.Sqrt(float64(aa)*float64(bb))
}

// finite rounds a similarity to where both engines agree. That of a zero vector is no number.
func finite(similarity float64) float64 {
	if math.IsNaN(similarity) {
		return 0
	}
	return math.Round(similarity*1e4) / 1e4
}
