package comms

import (
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

// Address is "seat" for a seat at this site, or "seat@site".
type Address string

// SeatRule describes what ValidSeat accepts.
const SeatRule = "up to 64 letters, digits, hyphens and single underscores"

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// ValidSeat reports whether name can be the seat of an address. Such a name means the
// same to tmux, in a file's name and to a shell.
func ValidSeat(name string) bool {
	return isWord(name) && !strings.Contains(name, "__") && !strings.HasSuffix(name, "_")
}

// ValidID reports whether id can be that of a message.
func ValidID(id string) bool { return isWord(id) && !strings.Contains(id, "_") }

func isWord(s string) bool {
	return s != "" && len(s) <= 64 && s[0] != '-' && s[0] != '_' && strings.Trim(s, alphanumerics+"-_") == ""
}

// ParseAddress returns text in its canonical spelling. A seat's letter case is kept,
// and a site's is not.
func ParseAddress(text string) (Address, bool) {
	seat, site, hasSite := strings.Cut(strings.TrimSpace(text), "@")
	site = strings.ToLower(site)
	if !ValidSeat(seat) || hasSite && (!registry.ValidInstanceName(site) || len(site) > 64) {
		return "", false
	}
	return Address(seat).At(site), true
}

// Seat returns the part before any @.
func (a Address) Seat() string {
	seat, _, _ := strings.Cut(string(a), "@")
	return seat
}

// Site returns the part after the @, or "" for a seat at this site.
func (a Address) Site() string {
	_, site, _ := strings.Cut(string(a), "@")
	return site
}

// At returns a as other sites write it, if it was written at site.
func (a Address) At(site string) Address {
	if a.Site() != "" || site == "" {
		return a
	}
	return a + "@" + Address(site)
}

// Within returns a as it is written at site.
func (a Address) Within(site string) Address {
	if a.Site() == site {
		return Address(a.Seat())
	}
	return a
}

// canonicalAddress brings an input field, if it is set, into its one spelling.
func canonicalAddress(field string, a *Address) error {
	parsed, ok := ParseAddress(string(*a))
	if !ok && *a != "" {
		return envelope.Invalid.New("address.invalid", "%s must be seat or seat@site, where a seat is %s; see `mosaic comms peer list`", field, SeatRule).At(field)
	}
	*a = parsed
	return nil
}

// canonicalID does the same for the id of a message.
func canonicalID(field string, id *string) error {
	if *id = strings.ToLower(strings.TrimSpace(*id)); *id != "" && !ValidID(*id) {
		return envelope.Invalid.New("input.invalid", "%s must be the id of a message; see `mosaic comms message list`", field).At(field)
	}
	return nil
}
