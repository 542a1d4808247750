package fleetcomms

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/comms"
)

// The top folders of the repository. Below each is a folder for each site.
const (
	messagesDir = "sites"
	acksDir     = "acks"
	seatsDir    = "seats"
)

const stampLayout = "20060102T150405Z"

// name is what a message's path says. Its addresses have their sites.
type name struct {
	sentAt   time.Time
	to, from comms.Address
	id       string
}

// nameOf names a message that was written at site.
func nameOf(m comms.Message, site string) name {
	return name{m.SentAt, m.To.At(site), m.From.At(site), m.ID}
}

// String returns the path below a top folder. The site in it is the recipient's.
func (n name) String() string {
	return fmt.Sprintf("%s/%s__to-%s__from-%s.%s__%s.md", n.to.Site(), n.sentAt.UTC().Format(stampLayout), n.to.Seat(), n.from.Site(), n.from.Seat(), n.id)
}

var errName = errors.New("is not named like 20260827T004509Z__to-SEAT__from-SITE.SEAT__ID.md")

// parseName reads a file's name in the folder of a site. Only seats keep their letter case.
func parseName(site, file string) (n name, err error) {
	parts := strings.Split(file, "__")
	if len(parts) != 4 {
		return name{}, errName
	}
	to, hasTo := cutLabel(parts[1], "to-")
	from, hasFrom := cutLabel(parts[2], "from-")
	fromSite, fromSeat, _ := strings.Cut(from, ".")
	var isMarkdown, validTo, validFrom bool
	n.id, isMarkdown = strings.CutSuffix(strings.ToLower(parts[3]), ".md")
	n.to, validTo = comms.ParseAddress(to + "@" + site)
	n.from, validFrom = comms.ParseAddress(fromSeat + "@" + fromSite)
	n.sentAt, err = time.Parse(stampLayout, strings.ToUpper(parts[0]))
	if err != nil || !hasTo || !hasFrom || !validTo || !validFrom || !isMarkdown || !comms.ValidID(n.id) {
		return name{}, errName
	}
	return n, nil
}

func cutLabel(part, label string) (string, bool) {
	if len(part) < len(label) || !strings.EqualFold(part[:len(label)], label) {
		return "", false
	}
	return part[len(label):], true
}
