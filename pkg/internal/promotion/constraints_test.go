package promotion_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"testing"

	"github.com/keelson-fn/keelson/internal/testbed/schematest"
	"github.com/keelson-fn/keelson/pkg/api"
	"github.com/keelson-fn/keelson/pkg/internal/promotion"
)

// holding has, for each type, constraints of prod that keep the second release out of it.
// A type that is missing here fails the test, so a new type cannot come without a gate that closes.
var holding = map[string]string{
	api.DependsOn:       `{type: depends-on, environment: staging}`,
	api.ManualJudgement: `{type: manual-judgement}`,
	api.AllowedTimes:    `{type: allowed-times, tz: UTC, windows: [{days: sunday}]}`,
	api.Freeze:          `{type: freeze, reason: audit}`,
	api.MinAge:          `{type: min-age, duration: 1h}`,
	api.MinStay:         `{type: min-stay, duration: 1h}`,
	api.Signed:          fmt.Sprintf(`{type: signed, publicKey: %q}`, publicKey()),
}

func publicKey() []byte {
	der, _ := x509.MarshalPKIXPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize)) // any ed25519 key can be marshalled
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der})
}

// secondRelease lets 1.0.0 reach prod and be healthy there, then gives prod the config's constraints, and finds 1.1.0.
func secondRelease(t *testing.T, config *api.DeliveryConfig) *promotion.Outcome {
	w := newWorld(t, parseConfig(t, "", nil))
	for _, reference := range references {
		w.find(reference, version("1.0.0", reference))
	}
	w.must(nil, "", "")
	w.must(recording(api.Healthy), "prod", "")
	w.find("web", version("1.1.0", "new"))
	return promotion.Decide(config, w.lock, w.now)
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
			if holding[name] == "" {
				t.Fatal("add a constraint of this type to holding")
			}
			config := parseConfig(t, "", map[string]string{"prod": "constraints: [" + holding[name] + "],"})
			wantHeldBy(t, secondRelease(t, config), name)
			if text := promotion.DescribeConstraint(config.Environment("prod").Constraints[0]); text == "" || text == name {
				t.Errorf("it is described as %q; is it in constraintTypes?", text)
			}
		})
	}
}

func TestAConstraintThatIsNotInTheTableHoldsEveryVersion(t *testing.T) {
	config := parseConfig(t, "", nil)
	config.Environment("prod").Constraints = []*api.Constraint{{Type: "new"}}
	wantHeldBy(t, secondRelease(t, config), "new")
}
