// Package window reads weekdays and hours as Keel's allowed-times constraint writes them, and
// says when a time window is open.
package window

import (
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Keelson's container images have no time zone files
)

// Set holds weekdays (0 is Sunday) or hours, one bit each.
type Set uint32

// Has reports whether the weekday or hour is in the set.
func (s Set) Has(i int) bool { return s&(1<<i) != 0 }

// Days reads a list such as "mon-thu, saturday". A range includes its end.
func Days(text string) (Set, error) {
	return parseList(text, 7, func(item string) (first, last int, ok bool) {
		switch item {
		case "weekdays":
			return 1, 5, true
		case "weekends":
			return 6, 0, true
		}
		first, last, isRange, ok := parseRange(item, parseWeekday)
		if isRange && first == last {
			last = (first + 6) % 7 // mon-mon is the whole week
		}
		return first, last, ok
	}, "names such as mon or Monday, ranges such as mon-fri, weekdays and weekends")
}

// Hours reads a list such as "9-12, 14". A range leaves out its end.
func Hours(text string) (Set, error) {
	return parseList(text, 24, func(item string) (first, last int, ok bool) {
		first, last, isRange, ok := parseRange(item, func(word string) (int, bool) {
			hour, err := strconv.ParseUint(word, 10, 8)
			return int(hour), err == nil && hour < 24
		})
		if isRange {
			last = (last + 23) % 24
		}
		return first, last, ok
	}, "whole hours from 0 to 23, and ranges such as 9-17 or 18-0")
}

// parseList reads comma-separated items. parseItem returns an item's first and last value,
// both included. A range wraps around at size, as in fri-mon.
func parseList(text string, size int, parseItem func(item string) (first, last int, ok bool), validForms string) (Set, error) {
	var set Set
	for item := range strings.SplitSeq(text, ",") {
		item = strings.ToLower(strings.TrimSpace(item))
		first, last, ok := parseItem(item)
		if !ok {
			return 0, fmt.Errorf("cannot read %q; write %s, separated by commas", item, validForms)
		}
		for i := first; i != last; i = (i + 1) % size {
			set |= 1 << i
		}
		set |= 1 << last
	}
	return set, nil
}

// parseRange reads "a-b", or a single value, which is then both first and last.
func parseRange(item string, parseEnd func(word string) (int, bool)) (first, last int, isRange, ok bool) {
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		to = from
	}
	first, okFirst := parseEnd(strings.TrimSpace(from))
	last, okLast := parseEnd(strings.TrimSpace(to))
	return first, last, isRange, okFirst && okLast
}

func parseWeekday(word string) (int, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := strings.ToLower(day.String()); word == name || word == name[:3] {
			return int(day), true
		}
	}
	return 0, false
}

// DefaultZone is the zone that Keel uses when a constraint names none, although Keel's own
// comments say UTC.
const DefaultZone = "America/Los_Angeles"

// offsetSyntax allows only whole quarters of an hour, because Open and Next search in steps of that size.
var offsetSyntax = regexp.MustCompile(`^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(00|15|30|45))?$`)

// Zone reads a Java zone id: a region, or an offset such as +02:00 or UTC+2.
func Zone(id string) (*time.Location, error) {
	if parts := offsetSyntax.FindStringSubmatch(id); parts != nil {
		hours, _ := strconv.Atoi(parts[2])
		minutes, _ := strconv.Atoi(parts[3]) // 0 if left out
		if seconds := (hours*60 + minutes) * 60; seconds <= 18*3600 {
			if parts[1] == "-" {
				seconds = -seconds
			}
			return time.FixedZone(id, seconds), nil
		}
	}
	switch id {
	case "Z", "UT":
		return time.UTC, nil
	case "", "Local", "localtime": // refused: a zone must be named, and be the same on every machine
	default:
		if zone, err := time.LoadLocation(id); err == nil {
			return zone, nil
		}
	}
	return nil, fmt.Errorf("unknown time zone %q; write one such as Europe/Oslo, UTC or +02:00 (in whole quarters of an hour)", id)
}

// Window is open when both the local weekday and the local hour are in it.
type Window struct{ Days, Hours Set }

// Always is the window of every weekday and hour.
var Always = Window{1<<7 - 1, 1<<24 - 1}

// Schedule is open when one of its windows is.
type Schedule struct {
	Zone    *time.Location
	Windows []Window
}

// Open reports whether t is in a window. If so, start is when that window first opened on the
// same local day. Keel counts the deployments for maxDeploysPerWindow from that time.
func (s Schedule) Open(t time.Time) (start time.Time, open bool) {
	local := t.In(s.Zone)
	for _, w := range s.Windows {
		if !w.Days.Has(int(local.Weekday())) || !w.Hours.Has(local.Hour()) {
			continue
		}
		// Step back to the first hour. time.Date could be wrong on a day when the clocks skip or repeat it.
		firstHour := bits.TrailingZeros32(uint32(w.Hours))
		for start = t.Truncate(quarterHour); ; start = start.Add(-quarterHour) {
			if before := start.Add(-quarterHour).In(s.Zone); before.Day() != local.Day() || before.Hour() < firstHour {
				return start, true
			}
		}
	}
	return time.Time{}, false
}

// quarterHour is the step by which Open and Next search. Every time zone in use is a whole
// number of quarter hours from UTC, so no window opens between two steps.
const quarterHour = 15 * time.Minute

// Next returns the first time after t at which a window is open and accept allows that
// window's start, as Open returns it. The result is zero if there is no such time.
func (s Schedule) Next(t time.Time, accept func(start time.Time) bool) time.Time {
	// Search more than two weeks, since a change of the clocks can skip a weekly window's only hour.
	for next := t.Truncate(quarterHour).Add(quarterHour); next.Sub(t) < 15*24*time.Hour; next = next.Add(quarterHour) {
		if start, open := s.Open(next); open && accept(start) {
			return next.UTC()
		}
	}
	return time.Time{}
}
