package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseRepeatedFlags makes it an error to give two values to a flag that holds one, in any
// command under root. pflag would keep the last, so "--head A --head B" would pass without
// ever running A. Lists add up, and are left alone.
func refuseRepeatedFlags(root *cobra.Command) {
	eachFlag(root, func(flag *pflag.Flag) {
		if !isList(flag.Value) {
			flag.Value = &singleValue{Value: flag.Value, name: flag.Name}
		}
	})
	explain := root.FlagErrorFunc()
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// pflag's own message quotes the value, which for --db may hold a password.
		if repeated, ok := errors.AsType[repeatedFlagError](err); ok {
			err = repeated
		}
		return explain(cmd, err)
	})
}

// eachFlag visits the flags of cmd and of the commands below it, each where it is declared.
func eachFlag(cmd *cobra.Command, visit func(*pflag.Flag)) {
	cmd.LocalFlags().VisitAll(visit)
	for _, sub := range cmd.Commands() {
		eachFlag(sub, visit)
	}
}

func isList(value pflag.Value) bool {
	switch value := value.(type) {
	case pflag.SliceValue:
		return true
	case interface{ holdsList() bool }:
		return value.holdsList()
	}
	return false
}

// singleValue is a flag's value that can be set once, or again to the same text.
type singleValue struct {
	pflag.Value
	name  string
	first *string // nil until it is set
}

func (v *singleValue) Set(text string) error {
	if v.first != nil && *v.first != text {
		return repeatedFlagError(v.name)
	}
	v.first = &text
	return v.Value.Set(text)
}

// repeatedFlagError is the name of a flag that was given two values.
type repeatedFlagError string

func (name repeatedFlagError) Error() string {
	return fmt.Sprintf("--%s is given twice, and takes one value", string(name))
}
