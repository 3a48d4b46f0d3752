package tmpl

import "fmt"

const (
	// maxSteps bounds the work. A step is roughly one statement or operand that is evaluated.
	maxSteps = 200_000
	// maxDepth bounds how deeply templates call each other.
	maxDepth = 100
	// maxSize bounds the output and each value. Kubernetes stores no larger object.
	maxSize = 2 << 20
	// maxTraffic bounds the total size of all arguments, results and output.
	maxTraffic = 32 << 20
	// maxNesting bounds the levels of maps and lists within a value.
	maxNesting = 64

	// entrySize is the number of bytes that every value counts as, on top of its text.
	entrySize = 32
	// bytesPerStep is how much text can be read or compared for the cost of one step.
	bytesPerStep = 1024
	// setupSteps is the fixed cost of starting an execution, compiling a pattern or calling a slow function.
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

// Budget counts how much of the limits an execution has used, together with the executions
// nested in it. It is not safe for concurrent use.
type Budget struct{ steps, traffic, depth int }

// NewBudget returns an unused budget.
func NewBudget() *Budget { return &Budget{} }

func (b *Budget) spendSteps(n int) error {
	b.steps += n
	if b.steps > maxSteps {
		return errSteps
	}
	return nil
}

func (b *Budget) spendBytes(size int) error {
	b.traffic += size
	if b.traffic > maxTraffic {
		return errTraffic
	}
	return nil
}

// spendValue measures a value and spends its size. It refuses a value that is too large or too deep.
func (b *Budget) spendValue(value any) (measurement, error) {
	var m measurement
	if err := m.add(value, 0); err != nil {
		return m, err
	}
	return m, b.spendBytes(m.size)
}

// measurement describes a value, with everything nested in it.
type measurement struct {
	size    int
	hasNull bool
}

// add measures a value. A map or list that occurs several times counts each time, as it would when printed.
func (m *measurement) add(value any, depth int) error {
	if depth > maxNesting {
		return errNesting
	}
	m.size += entrySize
	switch v := normalize(value).(type) {
	case nil:
		m.hasNull = true
	case string:
		m.size += len(v) * (1 + depth/8) // nested text grows by its indentation when it is printed
	case []any:
		for _, item := range v {
			if err := m.add(item, depth+1); err != nil {
				return err
			}
		}
	case map[string]any:
		for key, item := range v {
			m.size += len(key)
			if err := m.add(item, depth+1); err != nil {
				return err
			}
		}
	}
	if m.size > maxSize {
		return errSize
	}
	return nil
}
