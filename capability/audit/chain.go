package audit

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"sync"
)

// Link is a record's place in the chain. The zero value stands before the first record.
type Link struct {
	Seq  int64
	Hash string
}

// Next returns the link of the record that follows l. Its hash covers l's, the new
// position and the record's stored bytes, under a key that the database does not hold.
func (l Link) Next(key, record []byte) Link {
	mac := hmac.New(sha256.New, key)
	mac.Write(binary.BigEndian.AppendUint64([]byte(l.Hash), uint64(l.Seq+1)))
	mac.Write(record)
	return Link{l.Seq + 1, hex.EncodeToString(mac.Sum(nil))}
}

// EventID returns the id of the record at l. It holds a part of the hash, so that it is a
// receipt for that record and for all before it.
func (l Link) EventID() string {
	return "evt_" + strconv.FormatInt(l.Seq, 10) + "_" + l.Hash[:min(len(l.Hash), 20)]
}

var eventIDs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bevt_([1-9]\d{0,17})_[0-9a-f]{20}\b`) })

// position returns the Seq in an event id, or 0 if it is none.
func position(id string) int64 {
	match := eventIDs().FindStringSubmatch(id)
	if match == nil || match[0] != id {
		return 0
	}
	seq, _ := strconv.ParseInt(match[1], 10, 64)
	return seq
}
