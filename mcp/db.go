package mcp

import (
	"errors"
	"fmt"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/tools/database"
	"chainguard/internal/tools/database/target"
)

func dbTools() []tool {
	return []tool{
		define("chainguard_db_connect", adds, "Connect read-only; by default the saved connection or .env.", dbConnect),
		define("chainguard_db_schema", reads, "List the database's tables and columns.", dbSchema),
		define("chainguard_db_table", reads, "A table's columns, keys and indexes.", dbTable),
		define("chainguard_db_disconnect", adds, "Disconnect from the database; a saved connection stays.", dbDisconnect),
		define("chainguard_db_forget", destroys, "Delete the saved connection and schema.", dbForget),
	}
}

// A dbChoice is what this server was told about a project's database, where
// that differs from using the saved connection.
type dbChoice struct {
	unsaved      target.Target
	disconnected bool
}

func (c *call) dbInspector() (*database.Inspector, error) {
	stored, chosen := c.host.databases.Load(c.Session.Project.Tree.StateDir)
	choice, _ := stored.(dbChoice)
	if choice.disconnected {
		return nil, errors.New("disconnected; call chainguard_db_connect")
	}
	t, err := choice.unsaved, error(nil)
	if !chosen {
		t, err = target.Choice{}.Resolve(c.Session.Project)
	}
	if err != nil {
		return nil, err
	}
	return &database.Inspector{Session: c.Session, Target: t}, c.approve(t.Requests()...)
}

func dbConnect(c *call, choice target.Choice) (string, error) {
	t, err := choice.Resolve(c.Session.Project)
	if err != nil {
		return "", err
	}
	inspector := &database.Inspector{Session: c.Session, Target: t}
	if err := c.approveOr(inspector.ConnectArguments(), t.Requests()...); err != nil {
		return "", err
	}
	text, err := inspector.Connect(c.ctx, choice.Remember)
	if err != nil {
		return "", err
	}
	if c.host.databases.Delete(c.Session.Project.Tree.StateDir); !choice.Remember {
		c.host.databases.Store(c.Session.Project.Tree.StateDir, dbChoice{unsaved: inspector.Target})
	}
	return text, nil
}

func dbSchema(c *call, p struct {
	Refresh bool   `json:"refresh"`
	Filter  string `json:"filter"`
	Page    int    `json:"page"`
}) (string, error) {
	inspector, err := c.dbInspector()
	if err != nil {
		return "", err
	}
	snapshot, err := inspector.Schema(c.ctx, p.Refresh)
	if err != nil {
		return "", err
	}
	heading, lines := snapshot.Overview(p.Filter)
	return pageOfLines(heading, lines, p.Page)
}

func dbTable(c *call, p struct {
	Table   string `json:"table" need:"true"`
	Sample  bool   `json:"sample" doc:"5 rows"`
	Refresh bool   `json:"refresh"`
	Page    int    `json:"page"`
}) (string, error) {
	inspector, err := c.dbInspector()
	if err != nil {
		return "", err
	}
	details, err := inspector.Table(c.ctx, p.Table, p.Sample, p.Refresh)
	if err != nil {
		return "", err
	}
	return pageOfLines(details.Lines[0], details.Lines[1:], p.Page)
}

func dbDisconnect(c *call, _ none) (string, error) {
	c.host.databases.Store(c.Session.Project.Tree.StateDir, dbChoice{disconnected: true})
	return "Disconnected. A saved connection and the schema snapshot stay; chainguard_db_forget removes them.", nil
}

func dbForget(c *call, _ none) (string, error) {
	c.host.databases.Delete(c.Session.Project.Tree.StateDir)
	return database.Forget(c.ctx, c.Session)
}

// pageOfLines returns one page, counted from 1, of as many lines as fit a result.
func pageOfLines(heading string, lines []string, page int) (string, error) {
	const room = maxResult - 1500
	pages := [][]string{{heading}}
	size := len(heading)
	for _, line := range lines {
		line = words.Clip(line, room/2)
		if size += len(line) + 1; size > room {
			pages = append(pages, []string{heading})
			size = len(heading) + len(line)
		}
		pages[len(pages)-1] = append(pages[len(pages)-1], line)
	}
	if page < 0 || page > len(pages) {
		return "", fmt.Errorf("page must be between 1 and %d", len(pages))
	}
	page = max(page, 1)
	text := strings.Join(pages[page-1], "\n")
	if len(pages) > 1 {
		text += fmt.Sprintf("\nPage %d of %d; pass page for another.", page, len(pages))
	}
	return text, nil
}
