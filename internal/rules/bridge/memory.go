package bridge

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"chainguard/internal/rules/instinct"
)

const (
	instinctTag = "instinct"
	idTag       = "instinct-id:"
)

// A memory is one instinct as the service stores it.
type memory struct {
	id, hash, content string
	tags              []string
	metadata          metadata
}

// metadata always has every key, because the service merges an update into what it has.
type metadata struct {
	ID            string   `json:"instinct_id"`
	Rule          string   `json:"rule"`
	Domain        string   `json:"domain"`
	Tags          []string `json:"instinct_tags"`
	Triggers      []string `json:"trigger_patterns"`
	Action        string   `json:"action"`
	Tools         []string `json:"tools"`
	InComments    bool     `json:"in_comments"`
	MustMatch     []string `json:"must_match"`
	MustNotMatch  []string `json:"must_not_match"`
	Confidence    float64  `json:"confidence"`
	MinConfidence float64  `json:"min_confidence"`
	ApprovedBy    string   `json:"approved_by"`
	Active        bool     `json:"active"`

	// Project is only the folder's name, because its path would differ on another machine.
	Project string `json:"project"`

	// Origin names the installation that wrote the copy.
	Origin string `json:"origin"`
}

// memoryOf converts a rule to a memory. The content includes the id, because the service
// treats memories with equal content as the same memory.
func memoryOf(rule *instinct.Instinct, origin string) memory {
	m := memory{id: rule.ID, content: rule.Rule + "\n\n(instinct " + rule.ID + ")", tags: []string{instinctTag, idTag + rule.ID},
		metadata: metadata{ID: rule.ID, Rule: rule.Rule, Domain: rule.Domain, Tags: rule.Tags, Triggers: rule.Triggers, Action: rule.Action,
			Tools: append([]string{}, rule.Tools...), MustMatch: append([]string{}, rule.Examples.Match...),
			MustNotMatch: append([]string{}, rule.Examples.NoMatch...),
			Confidence:   rule.Confidence, MinConfidence: rule.MinConfidence, ApprovedBy: rule.ApprovedBy,
			Active: rule.Active, InComments: rule.InComments, Origin: origin}}
	if rule.Project != "" {
		m.metadata.Project = filepath.Base(rule.Project)
	}
	return m
}

func readMemory(item gjson.Result) memory {
	m := memory{hash: item.Get("content_hash").Str, content: item.Get("content").Str,
		metadata: metadata{Confidence: instinct.DefaultThreshold, MinConfidence: instinct.DefaultThreshold, Active: true}}
	// A key of the wrong type keeps its default value. Instinct.Check later reports what is missing.
	_ = json.Unmarshal([]byte(item.Get("metadata").Raw), &m.metadata)
	for _, tag := range item.Get("tags").Array() {
		if id, ok := strings.CutPrefix(tag.Str, idTag); ok {
			m.id = id
		} else if tag.Str != instinctTag {
			m.tags = append(m.tags, tag.Str)
		}
	}
	return m
}

// rule converts a memory to an unapproved rule. It also accepts memories written by MCP Context Provider.
func (m memory) rule() *instinct.Instinct {
	data := m.metadata
	rule := &instinct.Instinct{ID: m.id, Rule: strings.TrimSpace(cmp.Or(data.Rule, m.content)),
		Domain: cmp.Or(data.Domain, "general"), Tags: data.Tags,
		Triggers: data.Triggers, Action: cmp.Or(data.Action, instinct.Advise), Tools: data.Tools, ApprovedBy: instinct.Auto,
		Examples:   instinct.Examples{Match: data.MustMatch, NoMatch: data.MustNotMatch},
		InComments: data.InComments, Confidence: data.Confidence, MinConfidence: data.MinConfidence}
	if len(rule.Tags) == 0 {
		rule.Tags = slices.Compact(append([]string{rule.Domain}, m.tags...))
	}
	return rule
}
