package window

import (
	"fmt"
	"testing"
	"time"
)

func members(s Set) string {
	var list []int
	for i := range 24 {
		if s.Has(i) {
			list = append(list, i)
		}
	}
	return fmt.Sprint(list)
}

func TestGrammar(t *testing.T) {
	for text, want := range map[string]string{
		"Monday": "[1]", "mon, TUE": "[1 2]", "weekdays": "[1 2 3 4 5]", "weekends,wed": "[0 3 6]",
		"fri - mon": "[0 1 5 6]", "mon-mon": "[0 1 2 3 4 5 6]",
		"tues": "", "1": "", "mon tue": "", "weekdays-sat": "", "mon,": "", "": "",
	} {
		if got, err := Days(text); (err != nil) != (want == "") || err == nil && members(got) != want {
			t.Errorf("Days(%q) = %s, %v; want %s", text, members(got), err, want)
		}
	}
	for text, want := range map[string]string{
		"9": "[9]", "04": "[4]", "9 - 12, 14": "[9 10 11 14]", "22-2": "[0 1 22 23]", "21-0": "[21 22 23]", "9-9": members(Always.Hours),
		"24": "", "9:30": "", "9-12-15": "", "9 17": "", "-1": "", "+9": "",
	} {
		if got, err := Hours(text); (err != nil) != (want == "") || err == nil && members(got) != want {
			t.Errorf("Hours(%q) = %s, %v; want %s", text, members(got), err, want)
		}
	}
}

func TestZones(t *testing.T) {
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	for id, want := range map[string]string{
		"Europe/Oslo": "13:00", "UTC": "12:00", "Z": "12:00", "+02:00": "14:00", "-0530": "06:30", "GMT+2": "14:00",
		"Local": "", "Oslo": "", "+19:00": "", "+02:10": "",
	} {
		if zone, err := Zone(id); (err != nil) != (want == "") || err == nil && noon.In(zone).Format("15:04") != want {
			t.Errorf("Zone(%q) = %v, %v; want %s at noon", id, zone, err, want)
		}
	}
}

func TestNightsOnWhichTheClocksChange(t *testing.T) {
	oslo, err := Zone("Europe/Oslo")
	if err != nil {
		t.Fatal(err)
	}
	const stamp = "01-02 15:04" // in UTC
	for _, c := range []struct{ hours, at, start, next string }{
		// On 29 March there is no two o'clock.
		{hours: "2", at: "03-29 00:30", next: "04-05 00:00"},
		{hours: "2-4", at: "03-29 00:59", next: "03-29 01:00"},
		{hours: "2-4", at: "03-29 01:59", start: "03-29 01:00"},
		{hours: "2-4", at: "03-29 02:00", next: "04-05 00:00"},
		// On 25 October there are two, and they are one window.
		{hours: "2", at: "10-24 23:59", next: "10-25 00:00"},
		{hours: "2", at: "10-25 00:30", start: "10-25 00:00"},
		{hours: "2", at: "10-25 01:59", start: "10-25 00:00"},
		{hours: "2", at: "10-25 02:00", next: "11-01 01:00"},
	} {
		hours, _ := Hours(c.hours)
		s := Schedule{oslo, []Window{{Days: 1 << time.Sunday, Hours: hours}}}
		at, _ := time.Parse("2006-"+stamp, "2026-"+c.at)
		got := c
		if start, open := s.Open(at); open {
			got.start, got.next = start.UTC().Format(stamp), ""
		} else {
			got.start, got.next = "", s.Next(at, func(time.Time) bool { return true }).Format(stamp)
		}
		if got != c {
			t.Errorf("got %+v, want %+v", got, c)
		}
	}
}
