package window

import (
	"testing"
	"time"
)

// Whatever is accepted opens at some time, and Next and Open agree with a clock
// that is read minute by minute.
func FuzzSchedule(f *testing.F) {
	const years = 60 * 365 * 24 * 60 * 60
	epoch := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, zone := range []string{"Europe/Oslo", "Australia/Lord_Howe", "America/Havana", "America/Santiago", "America/Nuuk", "Asia/Kathmandu", "-0530", "UTC+2"} {
		for _, day := range []string{"2026-03-28", "2026-04-04", "2026-10-24", "2026-10-31"} {
			at, _ := time.Parse(time.DateOnly, day)
			f.Add("sat-sun, Wednesday", "23-3, 14", zone, uint32(at.Sub(epoch).Seconds()))
		}
	}
	f.Fuzz(func(t *testing.T, daysText, hoursText, zoneID string, seconds uint32) {
		days, daysErr := Days(daysText)
		hours, hoursErr := Hours(hoursText)
		zone, zoneErr := Zone(zoneID)
		if daysErr != nil || hoursErr != nil || zoneErr != nil {
			return
		}
		if days == 0 || hours == 0 || days&^Always.Days != 0 || hours&^Always.Hours != 0 {
			t.Fatalf("read the days %b and the hours %b", days, hours)
		}
		inside := func(at time.Time) bool {
			return days.Has(int(at.In(zone).Weekday())) && hours.Has(at.In(zone).Hour())
		}
		s, now := Schedule{zone, []Window{{days, hours}}}, epoch.Add(time.Duration(seconds%years)*time.Second)

		start, open := s.Open(now)
		if open != inside(now) || open && (start.After(now) || !inside(start) || now.Sub(start) > 26*time.Hour) {
			t.Fatalf("at %v: open is %v, since %v", now.In(zone), open, start.In(zone))
		}
		if again, _ := s.Open(start); open && !again.Equal(start) {
			t.Fatalf("the window of %v starts at %v, and also at %v", now.In(zone), start.In(zone), again.In(zone))
		}

		next := s.Next(now, func(time.Time) bool { return true })
		if !next.After(now) || !inside(next) {
			t.Fatalf("after %v it is said to open at %v", now.In(zone), next.In(zone))
		}
		for at := now; !open && at.Before(next); at = at.Truncate(time.Minute).Add(time.Minute) {
			if inside(at) {
				t.Fatalf("it is said to open at %v, and is open at %v", next.In(zone), at.In(zone))
			}
		}
	})
}
