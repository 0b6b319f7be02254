package schemagate

import (
	"context"
	"path"
	"slices"
	"strings"

	"chainguard/internal/check/column/current"
	"chainguard/internal/lang/dbschema"
	"chainguard/internal/lang/runner"
	"chainguard/internal/project/shell"
	"chainguard/internal/task/session"
)

// AfterCommand has the schema read again if a command may have changed it, and returns what to tell the agent.
// A failed migration may be half done. One that is still running is left to the next check.
func AfterCommand(ctx context.Context, s *session.Session, script shell.Script, command string, running bool) (string, error) {
	tree := s.Project.Tree
	if script.ReadOnly() || !dbschema.Exists(tree.StateDir) || !migrates(script, command) {
		return "", nil
	}
	before, _ := dbschema.Load(tree.StateDir, func(string) bool { return false })
	running = running || slices.ContainsFunc(script.Steps, func(step shell.Step) bool { return step.Background })
	if err := dbschema.MarkStale(tree.StateDir); err != nil || !s.Project.Config.Database.CheckColumns {
		return "", err
	}
	if running && dbschema.HasConnection(tree.StateDir) {
		return "", nil
	}
	failure := current.Reread(ctx, tree.Root, tree.StateDir)
	if failure == nil || before == nil || before.Stale {
		return "", nil
	}
	return "The schema snapshot is now stale (" + failure.Error() + "), so SQL goes unchecked until you call chainguard_db_schema.", nil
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
