package program

import "github.com/occubench/occubench/internal/mir"

// SetClasses gives registers other classes of the same size. It reports false, and changes
// nothing, if the function's header cannot say so.
func (f *Func) SetClasses(classes map[Reg]string) bool {
	bySource := make(map[mir.Reg]string, len(classes))
	for r, class := range classes {
		bySource[f.Regs[r].source] = class
	}
	if !f.source.SetClasses(bySource) {
		return false
	}
	for r := range classes {
		f.Regs[r].Class = f.source.Regs[f.Regs[r].source].Facts
	}
	for _, block := range f.Blocks {
		for _, node := range block.Nodes {
			for i := range node.Refs {
				if ref := &node.Refs[i]; classes[ref.Reg] != "" {
					ref.Bank = f.Regs[ref.Reg].Bank
					ref.Operand.Text = ref.Operand.Renamed(f.Name(ref.Reg), classes[ref.Reg])
				}
			}
		}
	}
	return true
}
