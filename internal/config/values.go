package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/occubench/occubench/engine"
	"github.com/occubench/occubench/internal/verdict"
)

// These read values that are written the same way in the file and in flags.

// AppendTargets adds the targets of a comma-separated list that are not among names yet.
func AppendTargets(names []string, list string) ([]string, error) {
	for name := range strings.SplitSeq(list, ",") {
		target, err := engine.TargetNamed(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(names, target.ID()) {
			names = append(names, target.ID())
		}
	}
	return names, nil
}

// ParseDepth reads full or sched.
func ParseDepth(text string) (engine.Depth, error) {
	if depth := engine.Depth(strings.ToLower(text)); depth == engine.Full || depth == engine.Sched {
		return depth, nil
	}
	return "", errors.New("the depth is full or sched")
}

// ParsePositive reads a whole number from 1 up.
func ParsePositive(text string) (int, error) {
	if n, err := strconv.ParseInt(text, 10, 32); err == nil && n > 0 {
		return int(n), nil
	}
	return 0, errors.New("it must be a whole number from 1 up")
}

// ParseTimeout reads a time with its unit.
func ParseTimeout(text string) (time.Duration, error) {
	if timeout, err := time.ParseDuration(text); err == nil && timeout >= 0 {
		return timeout, nil
	}
	return 0, errors.New("give a time with its unit, such as 90s or 5m")
}

// ParseMemory reads a size with its unit.
func ParseMemory(text string) (int64, error) {
	const least = 64 << 20 // below this it is surely a number without its unit
	if bytes, err := humanize.ParseBytes(text); err == nil && (bytes == 0 || least <= bytes && bytes <= math.MaxInt64) {
		return int64(bytes), nil
	}
	return 0, errors.New("give at least 64MiB, with the unit, such as 4GiB")
}

// ParseCoverage reads a percentage, or a fraction of at most 1.
func ParseCoverage(text string) (float64, error) {
	number, percent := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(number, 64)
	if percent || value > 1 {
		value /= 100
	}
	if err != nil || !(0 <= value && value <= 1) {
		return 0, errors.New("give a percentage such as 90%, or a fraction such as 0.9")
	}
	return value, nil
}

func parseThreshold(text string) (verdict.Threshold, error) {
	if strings.EqualFold(text, "off") || text == "false" {
		return verdict.Threshold{Off: true}, nil
	}
	number, percent := strings.CutSuffix(text, "%")
	amount, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(amount >= 0) || math.IsInf(amount, 0) {
		return verdict.Threshold{}, errors.New(`give a number such as 2, a percentage such as "5%", or "off"`)
	}
	if percent {
		amount /= 100
	}
	return verdict.Threshold{Amount: amount, Relative: percent}, nil
}
