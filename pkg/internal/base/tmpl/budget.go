package tmpl

import "fmt"

const (
	maxSteps = 200_000
	maxDepth = 100
	// maxSize bounds the output and each value. Kubernetes stores no larger object.
	maxSize = 2 << 20
	// maxTraffic bounds the sum of all that functions take and give.
	maxTraffic = 32 << 20
	maxNesting = 64

	// entrySize is what a value counts for, besides its text.
	entrySize = 32
	// Long text costs steps where it is only read or compared.
	bytesPerStep = 1024
	// setupSteps is the price of starting an execution or compiling a pattern.
	setupSteps = 20
)

type limitError string

func (e limitError) Error() string { return string(e) }

var (
	errSteps   = limitError(fmt.Sprintf("the template exceeds the limit of %d steps; shorten its loops", maxSteps))
	errDepth   = limitError(fmt.Sprintf("templates exceed the limit of %d nested calls; end the recursion", maxDepth))
	errSize    = limitError(fmt.Sprintf("the template exceeds the size limit of %d MiB for a value or its output", maxSize>>20))
	errTraffic = limitError(fmt.Sprintf("the template exceeds the size limit of %d MiB for all its values together; shorten its loops", maxTraffic>>20))
	errNesting = limitError(fmt.Sprintf("a value exceeds the limit of %d levels; does a map contain itself?", maxNesting))
)

// Budget is what one execution, with those nested in it, has spent of the
// limits. It is not safe for concurrent use.
type Budget struct{ steps, traffic, depth int }

// NewBudget returns a budget of which nothing is spent.
func NewBudget() *Budget { return &Budget{} }

func (b *Budget) step(n int) error {
	if b.steps += n; b.steps > maxSteps {
		return errSteps
	}
	return nil
}

func (b *Budget) spend(size int) error {
	if b.traffic += size; b.traffic > maxTraffic {
		return errTraffic
	}
	return nil
}

// charge spends the size of a value, and refuses one that is too large.
func (b *Budget) charge(value any) (extent, error) {
	var e extent
	if err := e.add(value, 0); err != nil {
		return e, err
	}
	return e, b.spend(e.size)
}

// extent is what a walk over a value found.
type extent struct {
	size    int
	hasNull bool
}

// add counts a shared part each time it occurs, as printing would.
func (e *extent) add(value any, depth int) error {
	if depth > maxNesting {
		return errNesting
	}
	e.size += entrySize
	switch v := normal(value).(type) {
	case nil:
		e.hasNull = true
	case string:
		e.size += len(v) * (1 + depth/8) // deep text grows by its indentation
	case []any:
		for _, item := range v {
			if err := e.add(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, item := range v {
			e.size += len(key)
			if err := e.add(item, depth+1); err != nil {
				return err
			}
		}
	}
	if e.size > maxSize {
		return errSize
	}
	return nil
}
