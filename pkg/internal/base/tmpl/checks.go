package tmpl

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
)

// checkSize refuses a result by its estimated size, before the function allocates it. Sizes
// are floats so that multiplying them cannot overflow.
func checkSize(size float64) error {
	if size > maxSize {
		return errSize
	}
	return nil
}

func product(a, b int) float64 { return float64(a) * float64(b) }

func checkRepeat(_ *Budget, args []any) error {
	return checkSize(product(args[0].(int), len(args[1].(string))))
}

func checkIndent(_ *Budget, args []any) error {
	return checkSize(product(args[0].(int), 1+strings.Count(args[1].(string), "\n")))
}

func checkReplace(_ *Budget, args []any) error {
	return checkSize(product(strings.Count(args[2].(string), args[0].(string)), len(args[1].(string))))
}

func checkWrap(_ *Budget, args []any) error {
	return checkSize(product(len(args[2].(string))/max(1, args[0].(int)), len(args[1].(string))))
}

func checkSplit(_ *Budget, args []any) error {
	return checkSize(product(strings.Count(args[len(args)-1].(string), args[0].(string)), entrySize))
}

func checkJoin(_ *Budget, args []any) error {
	list, _ := args[1].([]any)
	return checkSize(product(len(list), len(args[0].(string))))
}

func checkChunk(_ *Budget, args []any) error {
	if args[0].(int) < 1 {
		return errors.New("the size must be at least 1")
	}
	return nil
}

// checkUniq spends the steps for comparing every item with every other.
func checkUniq(b *Budget, args []any) error {
	list, _ := args[0].([]any)
	measured, err := b.spendValue(list)
	if err != nil {
		return err
	}
	return b.spendSteps(int(product(len(list), measured.size) / bytesPerStep))
}

func checkUntil(_ *Budget, args []any) error {
	if len(args) == 1 {
		return checkCount(0, args[0].(int), 1)
	}
	return checkCount(args[0].(int), args[1].(int), args[2].(int))
}

func checkSeq(_ *Budget, args []any) error {
	switch len(args) {
	case 1:
		return checkCount(1, args[0].(int), 1)
	case 2:
		return checkCount(args[0].(int), args[1].(int), 1)
	case 3:
		return checkCount(args[0].(int), args[2].(int), args[1].(int))
	}
	return errors.New("needs one to three arguments")
}

// checkCount refuses a sequence of numbers that would be too long.
func checkCount(start, stop, step int) error {
	from, to, by := float64(start), float64(stop), math.Abs(float64(step))
	if max(math.Abs(from), math.Abs(to), by) > 1<<53 {
		return errSize // Sprig's counter could overflow, and never stop
	}
	return checkSize(math.Abs(to-from) / max(1, by) * entrySize)
}

var (
	// printfVerb captures a verb's flags and widths, and then its letter.
	printfVerb = regexp.MustCompile(`%([-+# 0-9.*\[\]]*)(.?)`)
	digits     = regexp.MustCompile(`[0-9]+`)
)

func checkPrintf(b *Budget, args []any) error {
	format := args[0].(string)
	if err := b.spendSteps(strings.Count(format, "%")); err != nil {
		return err
	}
	values, err := b.spendValue(args[1:])
	if err != nil {
		return err
	}
	// A width applies to each item of a list or map.
	items := 1
	for _, arg := range args[1:] {
		switch arg.(type) {
		case []any, map[string]any:
			items = 2 * values.size / entrySize
		}
	}
	var size float64
	for _, m := range printfVerb.FindAllStringSubmatch(format, -1) {
		if m[2] == "p" {
			return errors.New("%p is not allowed: an address differs on every run")
		}
		if strings.Contains(m[1], "[") {
			size += float64(values.size) // an index such as %[1]s can print an argument again
		}
		widths := digits.FindAllString(m[1], -1)
		if strings.Contains(m[1], "*") {
			for _, arg := range args[1:] {
				if width, ok := asInteger(arg); ok {
					widths = append(widths, strconv.Itoa(width))
				}
			}
		}
		for _, text := range widths {
			width, _ := strconv.ParseFloat(text, 64) // a number that is out of range becomes an infinity
			size += math.Abs(width) * float64(items)
		}
	}
	return checkSize(size)
}

// checkRegex spends the steps for a match, whose worst case is the size of the pattern times
// the length of the text. For a replacement it also checks the size of the result.
func checkRegex(b *Budget, args []any) error {
	pattern, text := args[0].(string), args[1].(string)
	if err := b.spendSteps(setupSteps + len(pattern)); err != nil {
		return err
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return err
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return err
	}
	const instructionsPerStep = 64
	if err := b.spendSteps(len(program.Inst) * (len(text) + instructionsPerStep) / instructionsPerStep); err != nil {
		return err
	}
	if replacement, ok := args[len(args)-1].(string); ok && len(args) == 3 {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return err
		}
		matches := 0
		compiled.ReplaceAllStringFunc(text, func(string) string {
			matches++
			return ""
		})
		return checkSize(product(matches, len(replacement)) + product(strings.Count(replacement, "$"), len(text)))
	}
	return nil
}

// checkSet refuses to make a map contain itself. It stores the value ahead of Sprig's set,
// because measuring the value finds the cycle only once it exists.
func checkSet(b *Budget, args []any) error {
	args[0].(map[string]any)[args[1].(string)] = args[2]
	_, err := b.spendValue(args[1:])
	return err
}

// separateMaps copies the maps that a merge will read or change, so that the merge reaches
// none of them twice. Otherwise it could build a cycle, or its result could depend on map
// order.
func separateMaps(_ *Budget, args []any) error {
	for i, source := range args[1:] {
		args[i+1] = clone(source)
	}
	target := args[0].(map[string]any)
	for key, value := range target {
		target[key] = clone(value)
	}
	return nil
}

// checkIntegers refuses arguments that Sprig would silently misread, and parses strings as integers.
func checkIntegers(b *Budget, args []any) error {
	for i, arg := range args {
		_, tooLarge := arg.(uint64)
		if text, ok := arg.(string); ok {
			// Parse in base 10 here, because Sprig would read "010" as 8.
			n, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return fmt.Errorf("argument %d is a string that holds no integer", i+1)
			}
			args[i] = n
		} else if tooLarge {
			return fmt.Errorf("argument %d is too large", i+1)
		}
	}
	return checkNumbers(b, args)
}

// checkNumbers refuses arguments that are not numbers, which Sprig would silently take as 0.
func checkNumbers(_ *Budget, args []any) error {
	for i, arg := range args {
		switch v := arg.(type) {
		case bool, int, int64, uint64, float64:
		case string:
			if _, err := strconv.ParseFloat(v, 64); err != nil {
				return fmt.Errorf("argument %d is a string that holds no number", i+1)
			}
		default:
			return fmt.Errorf("argument %d must be a number, not %s", i+1, describe(arg))
		}
	}
	return nil
}
