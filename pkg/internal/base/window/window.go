// Package window reads Keel's grammar of weekdays and hours, and says when a
// window is open.
package window

import (
	"fmt"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // the images have no zone files
)

// Set holds weekdays (0 is Sunday) or hours, one bit each.
type Set uint32

// Has reports whether the weekday or hour is in the set.
func (s Set) Has(i int) bool { return s&(1<<i) != 0 }

// Days reads a list such as "mon-thu, saturday". A range includes its end.
func Days(text string) (Set, error) {
	return parse(text, 7, func(item string) (first, last int, ok bool) {
		switch item {
		case "weekdays":
			return 1, 5, true
		case "weekends":
			return 6, 0, true
		}
		first, last, isRange, ok := span(item, weekday)
		if isRange && first == last {
			last = (first + 6) % 7 // mon-mon is the whole week
		}
		return first, last, ok
	}, "names such as mon or Monday, ranges such as mon-fri, weekdays and weekends")
}

// Hours reads a list such as "9-12, 14". A range leaves out its end.
func Hours(text string) (Set, error) {
	return parse(text, 24, func(item string) (first, last int, ok bool) {
		first, last, isRange, ok := span(item, func(word string) (int, bool) {
			hour, err := strconv.ParseUint(word, 10, 8)
			return int(hour), err == nil && hour < 24
		})
		if isRange {
			last = (last + 23) % 24
		}
		return first, last, ok
	}, "whole hours from 0 to 23, and ranges such as 9-17 or 18-0")
}

func parse(text string, size int, read func(item string) (first, last int, ok bool), forms string) (Set, error) {
	var set Set
	for item := range strings.SplitSeq(text, ",") {
		item = strings.ToLower(strings.TrimSpace(item))
		first, last, ok := read(item)
		if !ok {
			return 0, fmt.Errorf("cannot read %q; write %s, separated by commas", item, forms)
		}
		for i := first; i != last; i = (i + 1) % size {
			set |= 1 << i
		}
		set |= 1 << last
	}
	return set, nil
}

func span(item string, read func(word string) (int, bool)) (first, last int, isRange, ok bool) {
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		to = from
	}
	first, okFirst := read(strings.TrimSpace(from))
	last, okLast := read(strings.TrimSpace(to))
	return first, last, isRange, okFirst && okLast
}

func weekday(word string) (int, bool) {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if name := strings.ToLower(day.String()); word == name || word == name[:3] {
			return int(day), true
		}
	}
	return 0, false
}

// DefaultZone is Keel's, whatever its comments say.
const DefaultZone = "America/Los_Angeles"

// An offset is a whole number of steps, or windows would open late.
var offset = regexp.MustCompile(`^(?:UTC|GMT|UT)?([+-])(\d\d?)(?::?(00|15|30|45))?$`)

// Zone reads a Java zone id: a region, or an offset such as +02:00 or UTC+2.
func Zone(id string) (*time.Location, error) {
	if parts := offset.FindStringSubmatch(id); parts != nil {
		hours, _ := strconv.Atoi(parts[2])
		minutes, _ := strconv.Atoi(parts[3]) // 0 if left out
		if seconds := (hours*60 + minutes) * 60; seconds <= 18*3600 {
			return time.FixedZone(id, map[string]int{"+": seconds, "-": -seconds}[parts[1]]), nil
		}
	}
	switch id {
	case "Z", "UT":
		return time.UTC, nil
	case "", "Local", "localtime": // these would differ from one machine to the next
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

// Open reports whether t is in a window. If so, start is when that window first
// opened on that local day, from which Keel counts deployments.
func (s Schedule) Open(t time.Time) (start time.Time, open bool) {
	local := t.In(s.Zone)
	for _, w := range s.Windows {
		if !w.Days.Has(int(local.Weekday())) || !w.Hours.Has(local.Hour()) {
			continue
		}
		// Walking back, unlike time.Date, is right when that hour is skipped or repeated.
		firstHour := bits.TrailingZeros32(uint32(w.Hours))
		for start = t.Truncate(step); ; start = start.Add(-step) {
			if before := start.Add(-step).In(s.Zone); before.Day() != local.Day() || before.Hour() < firstHour {
				return start, true
			}
		}
	}
	return time.Time{}, false
}

// Every zone in use is a whole number of quarters from UTC.
const step = 15 * time.Minute

// Next returns the first time after t at which the schedule is open, and its
// start passes accept. It is zero if there is none.
func (s Schedule) Next(t time.Time, accept func(start time.Time) bool) time.Time {
	// Two weeks, since a change of the clocks can take a window's only hour.
	for next := t.Truncate(step).Add(step); next.Sub(t) < 15*24*time.Hour; next = next.Add(step) {
		if start, open := s.Open(next); open && accept(start) {
			return next.UTC()
		}
	}
	return time.Time{}
}
