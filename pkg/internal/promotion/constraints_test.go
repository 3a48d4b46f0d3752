package promotion_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"testing"
	"time"

	"github.com/keelson-fn/keelson/internal/testbed/schematest"
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// holding has, for each type, constraints of prod that keep the second release out of it.
// A type that is missing here fails the test, so a new type cannot come without a gate that closes.
var holding = map[string]struct {
	constraint string
	// after is how long after it was first seen the release is judged.
	after time.Duration
}{
	api.DependsOn:       {constraint: `{type: depends-on, environment: staging}`},
	api.ManualJudgement: {constraint: `{type: manual-judgement}`},
	api.AllowedTimes:    {constraint: `{type: allowed-times, tz: UTC, windows: [{days: sunday}]}`},
	api.Freeze:          {constraint: `{type: freeze, reason: audit}`},
	api.MinAge:          {constraint: `{type: min-age, duration: 1h}`, after: 59 * time.Minute},
	api.MinStay:         {constraint: `{type: min-stay, duration: 1h}`, after: 59 * time.Minute},
	api.Signed:          {constraint: fmt.Sprintf(`{type: signed, publicKey: %q}`, publicKey())},
}

func publicKey() []byte {
	der, _ := x509.MarshalPKIXPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize)) // any ed25519 key can be marshalled
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// secondRelease lets 1.0.0 reach prod and be healthy there, then gives prod the config's constraints, and finds 1.1.0.
func secondRelease(t *testing.T, config *api.DeliveryConfig, after time.Duration) *promotion.Outcome {
	w := newWorld(t, parseConfig(t, "", nil))
	for _, reference := range references {
		w.find(reference, version("1.0.0", reference))
	}
	w.must(nil, "", "")
	w.must(recording(api.Healthy), "prod", "")
	w.find("web", version("1.1.0", "new"))
	seen := promotion.Begin(config, w.lock, w.now).Lock() // this dates the release
	return promotion.Promote(config, seen, w.now.Add(after))
}

func wantHeldBy(t *testing.T, outcome *promotion.Outcome, gate string) {
	t.Helper()
	if tag := outcome.Lock.Current("prod", "web").Version.Tag; tag != "1.0.0" {
		t.Fatalf("%s has let %s into prod", gate, tag)
	}
	if waits := outcome.Waiting[0].Waits; len(waits) != 1 || waits[0].Gate != gate {
		t.Errorf("it waits on %v, want %s", waits, gate)
	}
}

func TestEveryTypeOfConstraintHoldsAVersion(t *testing.T) {
	for _, name := range schematest.ParsedTypes(t, "Constraint") {
		t.Run(name, func(t *testing.T) {
			if promotion.DescribeConstraint(&api.Constraint{Type: name}) == name {
				t.Fatal("add this type to the table in pkg/internal/promotion/constraints.go")
			}
			row, ok := holding[name]
			if !ok {
				t.Fatal("add a constraint of this type to holding, in this file")
			}
			config := parseConfig(t, "", map[string]string{"prod": "constraints: [" + row.constraint + "],"})
			wantHeldBy(t, secondRelease(t, config, row.after), name)
		})
	}
}

func TestAConstraintThatIsNotInTheTableHoldsEveryVersion(t *testing.T) {
	config := parseConfig(t, "", nil)
	config.Environment("prod").Constraints = []*api.Constraint{{Type: "new"}}
	wantHeldBy(t, secondRelease(t, config, 0), "new")
}
