package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"chainguard/internal/lang/code/tree"
	"chainguard/internal/lang/parsers"
	"chainguard/internal/memory/indexer"
	"chainguard/internal/project"
	"chainguard/internal/project/worktree"
	"chainguard/test/play"
)

const prompt = "The discount of an order is wrong when the customer has one item, please check the price total"

func (l *lab) cli() string { return filepath.Join(l.checkout, "build", "chainguard") }

func (l *lab) build() error {
	peak := "?"
	err := compare("lexical index / bare parse", 3, func(int) error {
		if err := os.RemoveAll(filepath.Join(l.scratch, "state")); err != nil {
			return err
		}
		cmd := l.command(l.cli(), "memory", "init", "--lexical")
		if err := cmd.Start(); err != nil {
			return err
		}
		done := make(chan error)
		go func() { done <- cmd.Wait() }()
		for {
			select {
			case err := <-done:
				return err
			case <-time.After(20 * time.Millisecond):
				if now := resident(cmd.Process.Pid, "VmHWM"); now != "" {
					peak = now
				}
			}
		}
	}, l.parse)
	fmt.Println("  peak while indexing:", peak)
	return err
}

// parse reads every file into a syntax tree, on all cores.
func (l *lab) parse(int) error {
	files, err := worktree.Files(l.ctx, l.root)
	errs := make([]error, runtime.GOMAXPROCS(0))
	var running sync.WaitGroup
	for worker := range errs {
		running.Go(func() {
			for i := worker; i < len(files) && errs[worker] == nil; i += len(errs) {
				var content []byte
				if content, errs[worker] = os.ReadFile(filepath.Join(l.root, files[i])); errs[worker] == nil {
					_, errs[worker] = tree.Parse(l.ctx, parsers.For(files[i]).Grammar(files[i]), files[i], string(content))
				}
			}
		})
	}
	running.Wait()
	return errors.Join(append(errs, err)...)
}

// refresh takes the start of the command line off, which the server does not pay.
func (l *lab) refresh() error {
	for _, variable := range l.env {
		name, value, _ := strings.Cut(variable, "=")
		if name == "CHAINGUARD_HOME" {
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}
	}
	p, err := project.Find(l.root)
	if err != nil {
		return err
	}
	status := l.running("git", "status")
	return errors.Join(compare("refresh with no change / git status", l.rounds, func(int) error { return indexer.Refresh(l.ctx, p, indexer.Options{}) }, status),
		compare("the same as `memory init` / git status", l.rounds, l.running(l.cli(), "memory", "init", "--lexical"), status))
}

func (l *lab) hook() error {
	return compare("memory-inject, common words / empty Go program", l.rounds, func(round int) error {
		cmd := l.command(filepath.Join(l.checkout, "hooks", "launch"), "memory-inject")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": "UserPromptSubmit", "session_id": "s%d", "cwd": %q, "prompt": %q}`, round, l.root, prompt))
		output, err := cmd.Output()
		if err == nil && !strings.Contains(string(output), "src/area") {
			return fmt.Errorf("the hook showed no file: %s", output)
		}
		return err
	}, l.running(filepath.Join(l.scratch, "empty")))
}

func (l *lab) server(embeddings string) error {
	client := &play.Client{Plugin: l.checkout, Project: l.root, Session: "bench", Env: l.env}
	defer client.Close()
	server, err := client.Connect(l.ctx, play.Connection{})
	if err != nil {
		return err
	}
	// Each round asks something new, so that no answer comes from the cache.
	query := func(round int) error {
		var request mcp.CallToolRequest
		request.Params.Name = "chainguard_memory_query"
		request.Params.Arguments = map[string]string{"query": fmt.Sprint("discount of a customer order ", round)}
		result, err := server.CallTool(l.ctx, request)
		if err == nil && !strings.Contains(fmt.Sprint(result.Content), "src/area") {
			return fmt.Errorf("the query found no file: %v", result.Content)
		}
		return err
	}
	ripgrep := l.running("rg", "--count", "discount", ".")
	time.Sleep(2 * time.Second)
	fmt.Println("  server, idle:", resident(client.ServerID(), "VmRSS"))
	if err := compare("warm query, lexical / ripgrep", l.rounds, query, ripgrep); err != nil || embeddings == "" {
		return err
	}
	if err := errors.Join(os.Symlink(embeddings, filepath.Join(l.scratch, "state", "embeddings")), l.running(l.cli(), "memory", "init")(0)); err != nil {
		return err
	}
	err = compare("warm query with the model / ripgrep", l.rounds, query, ripgrep)
	fmt.Println("  server with the model:", resident(client.ServerID(), "VmRSS"), "peak", resident(client.ServerID(), "VmHWM"))
	return err
}

// resident returns a field of a process's status, or "" if it has ended.
func resident(process int, field string) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	_, rest, _ := strings.Cut(string(status), field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}
