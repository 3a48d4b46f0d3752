package health

import (
	"github.com/keelson-fn/keelson/pkg/internal/model/record"
	"github.com/keelson-fn/keelson/pkg/krm"
)

// Expectation is what one environment should have in one account.
type Expectation struct {
	// Tree is the name of the source tree whose render made the Kustomizations.
	Tree   string
	Stages map[krm.Stage]*Stage
}

// Stage is one Flux Kustomization that an account should have, with the Jobs that must pass in it.
type Stage struct {
	Kustomization Key
	// Record has the place and the versions that the Kustomization should say it deploys.
	Record record.Record
	// CheckTypes has the types of the environment's checks that belong to this stage, each once.
	CheckTypes []string
	Jobs       []Key
}
