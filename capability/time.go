package capability

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// timeLayouts are the spellings that can mean only one day. Without a zone a time is
// UTC, since the caller and mosaicd may be in different ones.
var timeLayouts = []string{
	"2006-1-2T15:04:05Z07:00", "2006-1-2T15:04:05Z0700", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05", "2006-1-2T15:04",
	"2006-1-2 15:04:05Z07:00", "2006-1-2 15:04:05 Z07:00", "2006-1-2 15:04:05 Z0700", "2006-1-2 15:04:05", "2006-1-2 15:04",
	"2006-1-2", "2006/1/2", "20060102", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006",
}

// parseTime reads a date, a date and time, or an age such as "24h".
func parseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.ToUpper(text)); err == nil && t.UTC().Year() >= 0 && t.UTC().Year() <= 9999 { // as RFC 3339 can spell it
			return t.UTC(), nil
		}
	}
	if age, err := parseDuration(text); err == nil && age > 0 {
		return now.Add(-age).UTC().Truncate(time.Second), nil
	}
	return time.Time{}, errors.New("must be a date that starts with the year (2027-01-31 or 2027-01-31T09:30:00Z) or an age (24h, 7d)")
}

// parseDuration reads Go's durations, and whole days such as "7d".
func parseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, errors.New("must be a length of time with its unit, such as 90s, 10m, 2h or 7d")
	}
	return d, nil
}
