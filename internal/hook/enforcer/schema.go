package enforcer

import (
	"chainguard/internal/enforce/guard"
	"chainguard/internal/enforce/schemagate"
	"chainguard/internal/project/shell"
)

// holdForSchema adds the schema gate's refusal to a verdict that has none.
func (e *enforcer) holdForSchema(verdict *guard.Verdict, writes []shell.Write) {
	if verdict.Refusal != "" {
		return
	}
	verdict.Refusal = schemagate.Hold(e.Session, writes, func() (text string) {
		for _, field := range []string{"content", "new_string", "old_string", "command"} {
			text += e.event.Input(field).Str + "\n"
		}
		for _, edit := range e.event.Input("edits").Array() {
			text += edit.Get("new_string").Str + "\n"
		}
		return text
	})
}

func (e *enforcer) noticeMigration(script shell.Script) error {
	news, err := schemagate.AfterCommand(e.Session, script, e.event.Input("command").Str)
	e.reply.Inform(prefixed(news))
	return err
}
