package transcript

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"chainguard/internal/base/event"
)

func prompt(text string) string {
	return fmt.Sprintf(`{"type":"user","sessionId":"s","cwd":"/app","message":{"content":%q}}`, text)
}

func says(text string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":%q}]}}`, text)
}

func calls(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`, id, tool, input)
}

func runs(id, command string) string {
	return calls(id, "Bash", fmt.Sprintf(`{"command":%q}`, command))
}

func answers(id, result string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"content":"shown"}]},`+
		`"toolUseResult":%s}`, id, result)
}

func fails(id, message string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,"is_error":true,"content":%q}]}}`,
		id, message)
}

// with adds fields to a record.
func with(fields, record string) string { return "{" + fields + "," + record[1:] }

func wrapped(record string) string {
	return `{"type":"progress","data":{"type":"agent_progress","agentId":"a1","message":` + record + `}}`
}

func describe(e Entry) string {
	var text string
	switch e.Kind {
	case event.SessionStart:
		text = map[event.Start]string{event.Fresh: "start", event.Compacted: "compacted"}[e.Start]
	case event.UserPrompt:
		text = fmt.Sprintf("prompt %.20s", e.Prompt.Text)
	case event.BeforeCall:
		text = "before " + e.Call.Command + e.Call.Path
	case event.AfterCall:
		text = "after " + e.Result.Output
		if e.Result.ExitKnown {
			text += fmt.Sprint(" exit ", e.Result.Exit)
		}
		text += e.FileContent.String()
	default:
		text = "stop " + e.Stop.LastMessage
		for _, job := range e.Stop.Jobs {
			text += " job " + job.ID
		}
	}
	if e.Stop.Continued {
		text += " again"
	}
	if e.HiddenEdits {
		text += "hidden edits"
	}
	return strings.TrimSpace(e.Agent + " " + text)
}

func TestRead(t *testing.T) {
	const editingAgent = `{"agentId":"a1","toolStats":{"editFileCount":2}}`
	for name, c := range map[string]struct {
		records []string
		want    string
		skipped Skipped
	}{
		"a turn": {
			records: []string{prompt("fix it"), says("Let me see."), runs("1", "make"), answers("1", `{"stdout":"ok"}`),
				says("Done."), says("Bye.")},
			want: "prompt fix it|before make|after ok exit 0|stop Done.\nBye.",
		},
		"parallel calls are paired by id": {
			records: []string{runs("1", "a"), runs("2", "b"), fails("2", "Exit code 3\nboom"), answers("1", `{"stdout":"ok"}`)},
			want:    "before b|after boom exit 3|before a|after ok exit 0",
		},
		"calls that did not run": {
			records: []string{runs("1", "a"), fails("1", "The user doesn't want to proceed"), runs("2", "b"), fails("2", "<tool_use_error>no")},
			want:    "before a",
		},
		"an interrupted turn has no stop": {
			records: []string{prompt("one"), says("I will"), prompt("[Request interrupted by user]"), prompt("two")},
			want:    "prompt one|prompt two",
		},
		"a continued turn": {
			records: []string{says("Done."), with(`"isMeta":true`, prompt("Stop hook feedback: no")), says("Now done.")},
			want:    "stop Done.|stop Now done. again",
		},
		"a summary is no prompt": {
			records: []string{prompt("one"), `{"type":"system","subtype":"compact_boundary"}`, with(`"isCompactSummary":true`, prompt("So far"))},
			want:    "prompt one|compacted",
		},
		"a job runs until its notification": {
			records: []string{runs("1", "a"), answers("1", `{"backgroundTaskId":"j"}`), says("Waiting."),
				prompt("<task-notification><task-id>j</task-id>"), says("Done.")},
			want: "before a|after|stop Waiting. job j|prompt <task-notification><|stop Done.",
		},
		"only a whole file is known": {
			records: []string{
				calls("1", "Read", `{"file_path":"f"}`), answers("1", `{"file":{"content":"all","startLine":1,"numLines":2,"totalLines":2}}`),
				calls("2", "Read", `{"file_path":"f"}`), answers("2", `{"file":{"content":"part","startLine":1,"numLines":1,"totalLines":2}}`)},
			want: "before f|after all|before f|after",
		},
		"a sub-agent makes calls, but no turns": {
			records: []string{calls("1", "Agent", "{}"), wrapped(prompt("look")), wrapped(runs("2", "a")), wrapped(answers("2", "null")),
				with(`"isSidechain":true,"agentId":"a1"`, says("Found it.")), answers("1", editingAgent)},
			want: "a1 before a|a1 after shown exit 0|before|after",
		},
		"a sub-agent's records are missing": {
			records: []string{calls("1", "Agent", "{}"), answers("1", editingAgent)},
			want:    "before|after hidden edits",
		},
		"bad records are counted": {
			records: []string{"\xef\xbb\xbf" + with(`"uuid":"u"`, prompt("one")) + "\r", with(`"uuid":"u"`, prompt("one")), "", "[1]",
				`{"type":"new"}`, `{"type":"summary"}`, prompt(strings.Repeat("x", MaxRecordSize)), answers("0", "{}"), prompt("two"),
				runs("1", "a"), answers("1", `{"stdout":"ok"}`)[:90]},
			want:    "prompt one|prompt two",
			skipped: Skipped{Malformed: 2, TooLarge: 1, Unknown: 1, Repeated: 1, Unpaired: 2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			skipped, err := Read(strings.NewReader(strings.Join(c.records, "\n")), func(e Entry) { got = append(got, describe(e)) })
			if want := strings.Split("start|"+c.want, "|"); err != nil || !slices.Equal(got, want) || skipped != c.skipped {
				t.Errorf("got %q, %+v, %v\nwant %q, %+v", got, skipped, err, want, c.skipped)
			}
		})
	}
}

func TestACommandKeepsTheFolderItStartedIn(t *testing.T) {
	var last Entry
	text := with(`"cwd":"/app"`, runs("1", "cd web")) + "\n" + with(`"cwd":"/app/web"`, answers("1", "{}"))
	if _, err := Read(strings.NewReader(text), func(e Entry) { last = e }); err != nil || last.StartDir != "/app" || last.Dir != "/app/web" {
		t.Errorf("started in %q and ended in %q, %v", last.StartDir, last.Dir, err)
	}
}

func TestReadReportsAFailingInput(t *testing.T) {
	_, err := Read(io.MultiReader(strings.NewReader(prompt("one")), iotest.ErrReader(io.ErrClosedPipe)), func(Entry) {})
	if !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v, want the input's error", err)
	}
}
