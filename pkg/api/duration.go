package api

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Duration is a length of time, written in ISO 8601 (PT30M, P5D) or in short form (30m, 1h30m, 2d).
type Duration time.Duration

const decimalGroup = `(\d+(?:\.\d+)?)`

var (
	isoDuration   = regexp.MustCompile(`(?i)^P(?:` + decimalGroup + `W)?(?:` + decimalGroup + `D)?(?:T(?:` + decimalGroup + `H)?(?:` + decimalGroup + `M)?(?:` + decimalGroup + `S)?)?$`)
	shortDuration = regexp.MustCompile(`^(?:` + decimalGroup + `w)?(?:` + decimalGroup + `d)?(?:` + decimalGroup + `h)?(?:` + decimalGroup + `m)?(?:` + decimalGroup + `s)?$`)
	// durationUnits has the unit of each capture group, in both expressions.
	durationUnits = []time.Duration{7 * 24 * time.Hour, 24 * time.Hour, time.Hour, time.Minute, time.Second}
)

// UnmarshalText reads either spelling.
func (d *Duration) UnmarshalText(text []byte) error {
	parts := isoDuration.FindStringSubmatch(string(text))
	if parts == nil {
		parts = shortDuration.FindStringSubmatch(string(text))
	}
	if parts == nil || strings.Join(parts[1:], "") == "" {
		return fmt.Errorf("%q is not a duration; write it like 30m, 1h30m, 2d or PT30M (months and years have no fixed length)", text)
	}
	var total float64
	for i, part := range parts[1:] {
		count, _ := strconv.ParseFloat(part, 64) // 0 for a part that is left out
		total += count * float64(durationUnits[i])
	}
	if total >= math.MaxInt64 {
		return fmt.Errorf("%q is too long a duration", text)
	}
	*d = Duration(math.Round(total))
	return nil
}

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// String spells the duration as Flux reads it, without parts that are zero.
func (d Duration) String() string {
	s := time.Duration(d).Round(time.Second).String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}
