package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"chainguard/internal/base/words"
	"chainguard/internal/evidence/endpoint"
	"chainguard/internal/project/shell"
	"chainguard/internal/task"
	"chainguard/internal/task/history"
	"chainguard/internal/tools/checkpoint"
	"chainguard/internal/tools/health"
	"chainguard/internal/tools/research"
	"chainguard/internal/tools/wordcount"
)

func modeTools() []tool {
	return []tool{
		define("chainguard_word_count", reads, "Count the words of a file or folder, or of the task's texts.", wordCount),
		define("chainguard_track_chapter", adds, "Set a chapter's status; shows progress.", trackChapter),
		define("chainguard_log_command", adds, "Log a command that no hook saw. Runs nothing, and is no evidence.", logCommand),
		define("chainguard_checkpoint", destroys, "Save files under a name, or diff or restore them.", useCheckpoint),
		define("chainguard_health_check", adds,
			"Check that endpoints answer and services run. For evidence, call chainguard_test_endpoint.", checkHealth),
		define("chainguard_add_source", adds, "Save a research source.", addSource),
		define("chainguard_sources", reads, "List the research sources.", listSources),
		define("chainguard_index_fact", adds, "Save a research fact; source is an id or URL.", indexFact),
		define("chainguard_facts", reads, "List the research facts.", listFacts),
	}
}

func wordCount(c *call, p struct {
	File string `json:"file"`
}) (string, error) {
	named := []string{p.File}
	of := ""
	if p.File == "" {
		named, of = c.textsAtHand()
	}
	counts, total, err := wordcount.CountAll(c.ctx, c.Session, named)
	if err != nil {
		return "", err
	}
	text, err := table("files", counts, "name a folder")
	if err != nil {
		return "", err
	}
	text = fmt.Sprintf("%s in %s%s.\n%s", words.Count(total, "word"), words.Count(len(counts), "file"), of, text)
	chapters, err := wordcount.Chapters(c.Session)
	if p.File == "" && len(chapters) > 0 {
		text += "\n" + wordcount.Progress(chapters)
	}
	return text, err
}

// textsAtHand returns the texts that the task has changed, or else the whole project.
func (c *call) textsAtHand() (named []string, of string) {
	if t, _ := task.Current(c.Session); t != nil {
		for _, file := range t.ChangedFiles() {
			if _, content := c.Session.Project.Tree.Read(file); content != nil && wordcount.IsText(file) {
				named = append(named, c.Session.Project.Tree.Abs(file))
			}
		}
	}
	if len(named) == 0 {
		return []string{c.Session.Project.Tree.Root}, " of the project"
	}
	return named, " that the task changed"
}

func trackChapter(c *call, p struct {
	Chapter   string `json:"chapter" need:"true"`
	Status    string `json:"status" need:"true" oneof:"draft review done"`
	WordCount *int   `json:"word_count" range:"0 100000000"`
	File      string `json:"file"`
}) (string, error) {
	if err := wordcount.Track(c.Session, p.Chapter, p.Status, p.File, p.WordCount); err != nil {
		return "", err
	}
	chapters, err := wordcount.Chapters(c.Session)
	if err != nil {
		return "", err
	}
	text, err := table("chapters", chapters, "`chainguard words --chapters` lists all")
	return wordcount.Progress(chapters) + "\n" + text, err
}

func logCommand(c *call, p struct {
	Command string `json:"command" need:"true"`
	Result  string `json:"result" oneof:"success failed"`
	Output  string `json:"output"`
}) (string, error) {
	answer := "Logged as your statement; it is not evidence."
	if t, _ := task.Current(c.Session); c.watched() && task.ModeOf(c.Session, t).LogsCommands {
		answer += " Shell commands are logged without this."
	}
	command := shell.Parse(p.Command, c.Session.Project.Start).Outline(p.Command)
	outcome := "the agent says: " + cmp.Or(p.Result, "it ran")
	return answer, c.Session.Write(history.AddCommand(c.Session, command.Text, outcome, command.Withheld.Hide(p.Output)))
}

func useCheckpoint(c *call, order checkpoint.Order) (string, error) {
	plan, err := checkpoint.Prepare(c.ctx, c.Session, order, false)
	if err != nil {
		return "", err
	}
	if err := c.approveOr(append([]string{"checkpoint", order.Action, order.Name}, order.Files...), plan.Requests...); err != nil {
		return "", err
	}
	return plan.Run()
}

func checkHealth(c *call, targets endpoint.Health) (string, error) {
	if err := health.Validate(c.Session, targets); err != nil {
		return "", err
	}
	if err := c.approve(endpoint.RequestsFor(c.Session, targets.Endpoints...)...); err != nil {
		return "", err
	}
	results, err := health.Check(c.ctx, c.Session, targets)
	if err != nil {
		return "", err
	}
	text, err := table("checks", results, "give fewer")
	return health.Summary(results) + ".\n" + text, err
}

func addSource(c *call, p struct {
	URL       string `json:"url" need:"true"`
	Title     string `json:"title"`
	Relevance string `json:"relevance" oneof:"high medium low"`
}) (string, error) {
	source, err := research.AddSource(c.Session, p.URL, p.Title, p.Relevance)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Kept as source %s (%s relevance).", source.ID, source.Relevance), nil
}

func indexFact(c *call, p struct {
	Fact       string `json:"fact" need:"true"`
	Source     string `json:"source"`
	Confidence string `json:"confidence" oneof:"verified likely uncertain"`
}) (string, error) {
	fact, err := research.AddFact(c.Session, p.Fact, p.Source, p.Confidence)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Kept as fact %s (%s; %s).", fact.ID, fact.Confidence, cmp.Or(strings.Join(fact.Sources, ", "), "no source")), nil
}

const moreResearch = "`chainguard research` prints all"

func listSources(c *call, _ none) (string, error) {
	notes, err := research.Load(c.Session)
	if err != nil {
		return "", err
	}
	type row struct {
		ID        string `json:"id"`
		Relevance string `json:"relevance"`
		Title     string `json:"title"`
		URL       string `json:"url"`
		Facts     string `json:"facts"`
	}
	var rows []row
	for _, source := range slices.Backward(notes.Sources) {
		rows = append(rows, row{source.ID, source.Relevance, source.Title, source.URL, strings.Join(source.Facts, " ")})
	}
	return table("sources", rows, moreResearch)
}

func listFacts(c *call, _ none) (string, error) {
	notes, err := research.Load(c.Session)
	if err != nil {
		return "", err
	}
	type row struct {
		ID         string `json:"id"`
		Confidence string `json:"confidence"`
		Fact       string `json:"fact"`
		Sources    string `json:"sources"`
	}
	var rows []row
	for _, fact := range slices.Backward(notes.Facts) {
		rows = append(rows, row{fact.ID, fact.Confidence, fact.Text, strings.Join(fact.Sources, " ")})
	}
	return table("facts", rows, moreResearch)
}
