package schemagate

import (
	"path"
	"slices"
	"strings"

	"chainguard/internal/lang/dbschema"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/session"
)

// AfterCommand makes the snapshot stale if a command may have changed the
// schema, and returns what to tell the agent. A failed migration may be half done.
func AfterCommand(s *session.Session, script shell.Script, command string) (string, error) {
	if script.ReadOnly() || !dbschema.Exists(s.Project.Tree.StateDir) || !migrates(script, command) {
		return "", nil
	}
	before, _ := dbschema.Load(s.Project.Tree.StateDir, func(string) bool { return false })
	err := dbschema.MarkStale(s.Project.Tree.StateDir)
	if err != nil || before == nil || before.Stale || !s.Project.Config.Database.CheckColumns {
		return "", err
	}
	return "The schema snapshot is now stale, so SQL goes unchecked until you call chainguard_db_schema.", nil
}

func migrates(script shell.Script, command string) bool {
	return slices.ContainsFunc(script.Steps, func(step shell.Step) bool {
		if step.Effect != shell.Unknown || len(step.Args) == 0 {
			return false
		}
		var names []string
		for _, arg := range step.Args {
			names = append(names, strings.ToLower(arg))
		}
		names[0] = path.Base(names[0])
		return runsMigrationTool(names) || feedsClient(names, strings.ToLower(command))
	})
}

func anyOf(args []string, names string) bool {
	return slices.ContainsFunc(strings.Fields(names), func(name string) bool { return slices.Contains(args, name) })
}

func runsMigrationTool(args []string) bool {
	if anyOf(args[:1], "git gh chainguard echo") || runner.MentionedIn(strings.Join(args, " ")) {
		return false
	}
	if anyOf(args, "test --help --dry-run --pretend --plan --create-only --sql status") {
		return false
	}
	for _, tool := range [][2]string{
		{"alembic db", "upgrade downgrade"},
		{"prisma drizzle-kit supabase", "push reset execute"},
		{"goose dbmate sql-migrate", "up down redo reset rollback up-to down-to up-by-one load"},
		{"sqlx diesel", "run revert redo reset setup"},
		{"ef liquibase", "update rollback drop"},
		{"atlas sqitch", "apply deploy revert"},
	} {
		if anyOf(args, tool[0]) && anyOf(args, tool[1]) {
			return true
		}
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		base := path.Base(arg)
		parts := strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune(":-_.", r) })
		if strings.Contains(arg, " ") || anyOf(parts, "status make generate create list show") {
			return false
		}
		namesSchema := anyOf(parts, "db schema migration migrations")
		changes := anyOf(parts, "run up down push reset rollback revert load sync update wipe execute")
		return anyOf(parts, "migrate flywaymigrate") || (namesSchema && changes && !strings.Contains(base, "."))
	})
}

// feedsClient reports whether a database client is given a script or a statement that changes the schema.
func feedsClient(args []string, command string) bool {
	signs := []string{".sql", "alter ", "create ", "drop ", "rename "}
	hasSign := slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(command, sign) })
	return anyOf(args, "psql mysql mariadb sqlite3 pg_restore") && (hasSign || anyOf(args, "pg_restore -f"))
}
