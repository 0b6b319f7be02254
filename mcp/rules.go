package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/tidwall/gjson"

	"chainguard/internal/base/nesting"
	"chainguard/internal/base/words"
	"chainguard/internal/hook/claudecode"
	"chainguard/internal/hook/lookback"
	"chainguard/internal/project/worktree"
	"chainguard/internal/rules"
	"chainguard/internal/rules/activity"
	"chainguard/internal/rules/bridge"
	"chainguard/internal/rules/corrections"
	"chainguard/internal/task/approval"
	"chainguard/internal/task/session"
	"chainguard/mcp/toon"
	"chainguard/skills"
)

func rulesTools() []tool {
	tools := []tool{
		define("get_tool_context", reads, "All notes on a tool, such as git:commit: pitfalls, practices and syntax.", contextPart("@this")),
		define("get_syntax_rules", reads, "Only the syntax rules of get_tool_context.", contextPart("syntax_rules")),
		define("list_available_contexts", reads, "List the tools that have notes (contexts).", listContexts),
		define("apply_auto_corrections", reads, "Convert text to a tool's syntax.", applyCorrections),
		define("build_injection", reads, "The notes and rules that hooks would give for a call.", buildInjection),
		define("list_instincts", reads, "List learned rules and, with hooks, this session's corrections.", listInstincts),
		define("store_instinct", adds, "Store a rule, inactive until approved.", storeInstinct),
		define("approve_instinct", adds, "Ask the user to approve a rule.", changeRules[rules.Approval]),
		define("reject_instinct", adds, "Switch a rule off.", changeRules[rules.Rejection]),
		define("record_outcome", adds, "Add delta to a rule's confidence.", changeRules[rules.Outcome]),
	}
	for i := range tools {
		tools[i] = tools[i].forPerson()
	}
	return tools
}

func (h *host) addInstillPrompt() {
	h.addPrompt(protocol.NewPrompt("instill", protocol.WithPromptDescription("Turn this conversation's corrections into rules"),
		protocol.WithArgument("topic", protocol.ArgumentDescription("What to look for"))),
		func(arguments map[string]string) string { return skills.Instill(arguments["topic"]) })
}

// library reads the rules, and warns the user once about any that are invalid.
func (c *call) library() *rules.Library {
	library := rules.Load(c.Session)
	if len(library.Problems) > 0 {
		c.Session.Warn(words.Some(library.Problems, 3, "\n"))
	}
	return library
}

type toolName struct {
	ToolName string `json:"tool_name" need:"true"`
}

func contextPart(path string) func(*call, toolName) (string, error) {
	return func(c *call, p toolName) (string, error) {
		var parts []string
		for _, context := range c.library().ContextsFor(activity.Described(p.ToolName, "").View().Names...) {
			if part := context.Document.Get(path + "|@ugly"); part.Exists() {
				parts = append(parts, string(gjson.AppendJSONString(nil, context.Category))+":"+part.Raw)
			}
		}
		if len(parts) == 0 {
			return "No context has this for " + words.Line(p.ToolName, 100) + "; list_available_contexts shows what there is.", nil
		}
		return "{" + strings.Join(parts, ",\n") + "}", nil
	}
}

func listContexts(c *call, _ none) (string, error) {
	type row struct {
		Category    string `json:"tool_category"`
		Description string `json:"description"`
		AppliesTo   string `json:"applies_to_tools"`
		Priority    string `json:"priority"`
		Source      string `json:"source"`
	}
	var rows []row
	for _, context := range c.library().Contexts() {
		rows = append(rows, row{context.Category, words.Line(context.Description, 120), strings.Join(context.AppliesTo, " "), context.Priority,
			context.Source})
	}
	return table("contexts", rows, "get_tool_context finds any of them by its category")
}

func applyCorrections(c *call, p struct {
	Text     string `json:"text" need:"true"`
	ToolName string `json:"tool_name" need:"true"`
}) (string, error) {
	result := struct {
		Text     string   `json:"corrected_text"`
		Applied  []string `json:"corrections_applied"`
		Problems []string `json:"problems,omitempty"`
	}{Text: p.Text, Applied: []string{}}
	for _, context := range c.library().ContextsFor(activity.Described(p.ToolName, "").View().Names...) {
		text, applied, problems := context.Correct(result.Text)
		result.Text = text
		result.Applied = append(result.Applied, applied...)
		result.Problems = append(result.Problems, problems...)
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return "", err
	}
	// Refuse instead of truncating: the model would paste a truncated text as if it were whole.
	if room := maxResult * 3 / 4; words.Clip(encoded.String(), room) != encoded.String() {
		return "", fmt.Errorf("the corrected text would pass %d characters; send it in parts", room)
	}
	return strings.TrimSpace(encoded.String()), nil
}

func buildInjection(c *call, p struct {
	Tool  string  `json:"tool" need:"true"`
	Input *string `json:"input" need:"true"` // may be empty
}) (string, error) {
	type row struct {
		Source     string  `json:"source"`
		ID         string  `json:"id"`
		Content    string  `json:"content"`
		Confidence float64 `json:"confidence"`
		MatchedBy  string  `json:"matched_by"`
	}
	result := struct {
		Contexts  []row `json:"context_rules"`
		Instincts []row `json:"instinct_rules"`
		Tokens    int   `json:"estimated_tokens"`
		LeftOut   int   `json:"left_out_for_size,omitempty"`
	}{Contexts: []row{}, Instincts: []row{}}
	const bytesPerToken, maxTokens = 4, 1400
	add := func(rows *[]row, r row) {
		tokens := (len(r.Content) + bytesPerToken - 1) / bytesPerToken
		if result.Tokens+tokens+15*(len(result.Contexts)+len(result.Instincts)) > maxTokens {
			result.LeftOut++
			return
		}
		*rows, result.Tokens = append(*rows, r), result.Tokens+tokens
	}
	described := activity.Described(p.Tool, *p.Input)
	if strings.HasPrefix(*p.Input, "{") && nesting.ValidJSON(*p.Input) {
		described = activity.OfCall(claudecode.DecodeCall("", p.Tool, *p.Input), c.Session.Project.Tree.Root)
	}
	library := c.library()
	view := described.View()
	for _, hit := range library.Hits(view) {
		add(&result.Instincts, row{"instinct", hit.ID, hit.Line(), hit.Confidence, hit.Trigger})
	}
	for _, context := range library.ContextsFor(view.Names...) {
		entry, _ := activity.Fits(context.AppliesTo, view.Names)
		content := words.Clip(strings.Join(append([]string{context.Description}, context.Lines()...), "\n"), 2500)
		add(&result.Contexts, row{"context", context.Category, content, 1, cmp.Or(entry, context.Category)})
	}
	return toon.Encode(result)
}

func listInstincts(c *call, p struct {
	Query string `json:"query"`
}) (string, error) {
	library := rules.Load(c.Session)
	signals, signalsErr := lookback.Signals(c.ctx, c.Session)
	if err := errors.Join(signalsErr, library.CountUses()); err != nil {
		c.Session.Warn(err.Error())
	}
	head, err := toon.Encode(struct {
		Store    rules.Place          `json:"store"`
		Problems string               `json:"problems,omitempty"`
		Signals  []corrections.Signal `json:"signals,omitempty"`
	}{rules.InspectStore(c.Session), words.Some(library.Problems, 3, "\n"), corrections.MostImportant(signals, 8)})
	if err != nil {
		return "", err
	}
	rows, withheld := library.SummariesForModel()
	if withheld > 0 {
		head += "\nNot shown: " + words.Count(withheld, "rule") + " of the repository that the user has not approved."
	}
	rows = slices.DeleteFunc(rows, func(row rules.Summary) bool {
		return !strings.Contains(strings.ToLower(row.ID+" "+row.Domain+" "+row.Rule), strings.ToLower(p.Query))
	})
	list, err := tableWithin(max(maxResult-1500-len(head), 1000), "instincts", rows, "pass a word as query")
	return head + "\n" + list, err
}

// storeInstinct shows, for a dry run, where the rule would have fired.
func storeInstinct(c *call, proposal rules.Proposal) (string, error) {
	const firingsShown, patience = 5, 30 * time.Second
	if !proposal.DryRun {
		return changeRules(c, proposal)
	}
	result, err := rules.Apply(c.Session, proposal, func([]approval.Request) error { return nil }) // nothing is stored
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	trial, err := lookback.Try(ctx, c.Session.Project, *result.Rule)
	if err != nil {
		return result.Message + "\nIt was not tried on the past: " + err.Error(), nil
	}
	return result.Message + "\n" + trial.Text(firingsShown), nil
}

func changeRules[Change rules.Change](c *call, change Change) (string, error) {
	result, err := rules.Apply(c.Session, change, func(requests []approval.Request) error {
		switch change := any(change).(type) {
		case rules.Approval:
			return c.approveOr([]string{"instinct", "approve", change.ID}, requests...)
		case rules.Rejection:
			return c.approveOr([]string{"instinct", "reject", change.ID}, requests...)
		}
		return c.approve(requests...)
	})
	if err != nil {
		return "", err
	}
	return result.Message, nil
}

// bridgeWorker pushes the store whenever it has changed. Pulling is the user's command.
func bridgeWorker() worker {
	pushed := ""
	return worker{name: "memory bridge", every: 10 * time.Second, round: func(ctx context.Context, s *session.Session) error {
		info, err := os.Stat(rules.Store(s).File)
		if !bridge.Configured() || err != nil {
			return nil
		}
		stamp, _ := worktree.TimedStamp(info)
		if stamp == pushed {
			return nil
		}
		report, err := bridge.Sync(ctx, s, bridge.Options{PushOnly: true})
		if err == nil && len(report.Problems) > 0 {
			err = errors.New(strings.Join(report.Problems, "; "))
		}
		if err == nil {
			pushed = stamp
		}
		return err
	}}
}
