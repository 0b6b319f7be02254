// Weakenbench measures false alarms of the weakened-proof check on real commits.
//
//	go run ./test/weakenbench -repos FOLDER [-v] test/weakenbench/held-out.tsv
//
// A row of the list is a repository's name, a commit and a label: "weakened",
// "sound", or "-" for a commit that nobody has read. FOLDER holds a clone
// under each name.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"chainguard/internal/check/weaken"
	"chainguard/internal/project/worktree"
)

func main() {
	repos := flag.String("repos", "", "the folder of clones")
	verbose := flag.Bool("v", false, "print every finding")
	flag.Parse()
	list, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	total := map[bool]int{}
	flagged := map[bool]int{}
	for line := range strings.Lines(string(list)) {
		row := strings.Split(strings.TrimSpace(line), "\t")
		if len(row) < 3 || strings.HasPrefix(line, "#") {
			continue
		}
		findings, err := judge(filepath.Join(*repos, row[0]), row[1])
		if err != nil {
			log.Fatalf("%s %s: %v", row[0], row[1], err)
		}
		weakened := row[2] == "weakened"
		if total[weakened]++; len(findings) > 0 {
			flagged[weakened]++
		}
		for _, finding := range findings {
			if *verbose || !weakened {
				fmt.Println(row[0], row[1], row[2], finding)
			}
		}
	}
	fmt.Printf("flagged %d of %d commits labelled weakened, and %d of the %d others\n", flagged[true], total[true], flagged[false], total[false])
}

func judge(repo, commit string) ([]weaken.Finding, error) {
	changed, err := git(repo, "diff-tree", "-r", "-z", "--no-commit-id", "--no-renames", commit)
	if err != nil {
		return nil, err
	}
	var files []weaken.File
	records := strings.Split(string(changed), "\x00")
	for i := 0; i+1 < len(records); i += 2 {
		entry := strings.Fields(records[i]) // two modes, two objects, a status
		file := weaken.File{Path: records[i+1]}
		for side, content := range []*[]byte{&file.Before, &file.After} {
			if !strings.Contains(entry[side], "100") {
				continue // absent, a link or a submodule
			}
			if *content, err = git(repo, "cat-file", "blob", entry[2+side]); err != nil {
				return nil, err
			}
		}
		if (file.Before == nil || worktree.Checkable(file.Before)) && (file.After == nil || worktree.Checkable(file.After)) {
			files = append(files, file)
		}
	}
	return weaken.Compare(context.Background(), files, nil)
}

func git(repo string, args ...string) ([]byte, error) {
	return exec.Command("git", append([]string{"-C", repo}, args...)...).Output()
}
