package main

import "github.com/spf13/cobra"

// group is a heading in the list of commands.
type group string

const (
	measuringGroup  group = "Measuring:"
	judgingGroup    group = "Judging a change:"
	historyGroup    group = "History:"
	standaloneGroup group = "Without a database:"
	upkeepGroup     group = "Data and upkeep:"
)

var commands = map[group][]func(*app) *cobra.Command{}

// register is called from the file of each command.
func register(g group, build func(*app) *cobra.Command) { commands[g] = append(commands[g], build) }

func (a *app) addCommands(root *cobra.Command) {
	for _, g := range []group{measuringGroup, judgingGroup, historyGroup, standaloneGroup, upkeepGroup} {
		root.AddGroup(&cobra.Group{ID: string(g), Title: string(g)})
		for _, build := range commands[g] {
			cmd := build(a)
			cmd.GroupID = string(g)
			root.AddCommand(cmd)
		}
	}
	refuseRepeatedFlags(root)
}
