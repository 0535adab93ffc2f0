package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manPage returns a command's help in the macros of man(7). It has no date, so that packages are reproducible.
func manPage(cmd *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"occubench %s\"\n", strings.ToUpper(pageName(cmd)), releaseNumber)
	page.WriteString(".nh\n.ad l\n") // a hyphen put into a flag or a path would be copied with it
	fmt.Fprintf(&page, ".SH NAME\n%s\n", roffText(pageName(cmd)+" - "+cmd.Short))
	fmt.Fprintf(&page, ".SH SYNOPSIS\n%s\n", roffText(synopsis(cmd)))
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\n", roffText(cmp.Or(cmd.Long, cmd.Short+".")))
	if cmd.HasAvailableSubCommands() {
		page.WriteString(".SH COMMANDS\n")
	}
	for _, sub := range subcommands(cmd) {
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR(1)\n%s\n", roffText(pageName(sub)), roffText(sub.Short))
	}
	page.WriteString(".SH OPTIONS\n")
	addOption := func(flag *pflag.Flag) {
		name, meaning := flagHelp(flag)
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n%s\n", roffText(name), roffText(meaning))
	}
	cmd.LocalFlags().VisitAll(addOption)
	cmd.InheritedFlags().VisitAll(addOption)
	if cmd.HasExample() {
		fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roffText(cmd.Example))
	}
	page.WriteString(".SH SEE ALSO\n")
	if cmd.HasParent() {
		fmt.Fprintf(&page, "\\fB%s\\fR(1).\n", roffText(pageName(cmd.Parent())))
	}
	page.WriteString("The manual is in share/doc/occubench, under /usr or where the tarball was unpacked.\n")
	return page.String()
}

// flagHelp returns the two columns of a flag's line in --help, so that pflag alone decides how defaults are shown.
func flagHelp(flag *pflag.Flag) (name, meaning string) {
	var alone pflag.FlagSet
	alone.AddFlag(flag)
	name, meaning, _ = strings.Cut(strings.TrimSpace(alone.FlagUsages()), "   ")
	return name, meaning
}

// roffEscapes keep ASCII as it is. roff would make hyphens and quotes typographic, which a shell does not take.
var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)

// roffText escapes text, including a full stop at the start of a line, which would make the line a request.
func roffText(text string) string {
	lines := strings.Split(roffEscapes.Replace(text), "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, ".") {
			lines[i] = `\&` + line
		}
	}
	return strings.Join(lines, "\n")
}
