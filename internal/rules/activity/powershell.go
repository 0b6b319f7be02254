package activity

import (
	"strings"

	"chainguard/internal/project/shell"
	"chainguard/internal/project/shell/pwsh"
)

// addPowerShellSource adds the line as it was written, and each of its pipelines.
func (v *View) addPowerShellSource(line string, steps []shell.Step) {
	statements, _ := pwsh.Parse(line) // it parsed once already, to give the steps
	for _, statement := range statements {
		for _, pipeline := range statement.Chain {
			v.addText(Text{Body: pipeline.Source, mentions: mentionsIn(pipeline.Source, steps)})
		}
	}
	v.addText(Text{Body: line, Chain: true, mentions: mentionsIn(line, steps)})
}

// mentionsIn finds the steps' messages and search terms, if they appear just once.
func mentionsIn(source string, steps []shell.Step) (mentions [][2]int) {
	for _, step := range steps {
		for i, arg := range step.Args {
			if !isMention(step.Args, i, step.Piped) {
				continue
			}
			if at := strings.Index(source, arg); at >= 0 && at == strings.LastIndex(source, arg) {
				mentions = append(mentions, [2]int{at, at + len(arg)})
			}
		}
	}
	return joinNeighbours(mentions)
}
