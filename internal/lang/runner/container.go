package runner

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/base/yamlfile"
	"chainguard/internal/project/languages"
	"chainguard/internal/project/shell"
)

// A container is what is known of the one that a command runs in.
type container struct {
	mounts  []mount
	workdir string

	// context is the folder from which its image is built, if that is known.
	context string
}

// A mount is an absolute folder of this machine, and where a container sees it.
type mount struct{ source, target string }

// inContainer lists the runs in a container. They count only if it has the project's present code.
func (f *finder) inContainer(outer shell.Step, launch shell.Launch) []run {
	isDocker := !listed("sail ddev lando", outer.Program())
	if isDocker && slices.ContainsFunc(launch.Options, func(option shell.Argument) bool { return option.Is("-d --detach") }) {
		return nil
	}
	inner := launch.Inner
	present := true
	if isDocker {
		c := containerOf(outer, launch)
		m, dir := c.projectMount(f.root)
		// A container that is already running has the image from before the build.
		if dir == "" && f.builtImage && len(c.mounts) == 0 && !slices.Contains(outer.Args[:len(outer.Args)-len(inner.Args)], "exec") {
			dir = cmp.Or(c.context, outer.Dir)
		}
		present = dir != ""
		inner.Dir = cmp.Or(dir, outer.Dir)
		inner.Args = m.onHost(inner.Args)
	} else if inner.Args[0] == "test" && outer.Program() == "sail" {
		inner.Args = append([]string{"artisan"}, inner.Args...)
	}
	runs := slices.DeleteFunc(f.inStep(inner), func(r run) bool { return r.tentative })
	for i := range runs {
		if !present && !f.isConfigured(f.outermost) {
			runs[i].doubt = reasonContainer
			runs[i].Dir = outer.Dir
		}
	}
	return runs
}

// buildsImage reports whether a step builds an image, which then holds the code as it is now.
func buildsImage(step shell.Step) bool {
	return listed("docker podman docker-compose", step.Program()) &&
		slices.ContainsFunc(step.Args, func(arg string) bool { return arg == "build" || arg == "--build" })
}

func containerOf(step shell.Step, launch shell.Launch) container {
	var c container
	_, isPlainRun := step.Runs(step.Program() + " run")
	if !isPlainRun || step.Program() == "docker-compose" {
		for _, file := range composeFiles(step.Dir, launch.Options) {
			c.addService(file, launch.Target)
		}
	}
	for _, option := range launch.Options {
		switch {
		case option.Is("-H --host --context"):
			return container{} // another machine has other files
		case option.Is("-w --workdir"):
			c.workdir = option.Value
		case option.Is("-v --volume"):
			c.addVolume(step.Dir, option.Value)
		case option.Is("--mount"):
			fields := map[string]string{}
			for field := range strings.SplitSeq(option.Value, ",") {
				name, value, _ := strings.Cut(field, "=")
				fields[name] = value
			}
			c.addVolume(step.Dir, cmp.Or(fields["source"], fields["src"])+":"+cmp.Or(fields["target"], fields["dst"],
				fields["destination"]))
		}
	}
	return c
}

// composeFiles returns the files that the options name, or else those that Compose finds from dir upwards.
func composeFiles(dir string, options []shell.Argument) (files []string) {
	for _, option := range options {
		if option.Is("-f --file") {
			files = append(files, from(dir, option.Value))
		}
	}
	for ; len(files) == 0 && dir != "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if name := firstExisting(dir, "compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"); name != "" {
			stem := filepath.Join(dir, strings.TrimSuffix(name, filepath.Ext(name)))
			files = []string{filepath.Join(dir, name), stem + ".override.yml", stem + ".override.yaml"}
		}
	}
	return files
}

// addService adds what a Compose file says of a service, which `docker exec` calls by its container's name.
func (c *container) addService(file, name string) {
	var compose struct {
		Services map[string]struct {
			ContainerName string `yaml:"container_name"`
			WorkingDir    string `yaml:"working_dir"`
			Build         any
			Volumes       []any
		}
	}
	dir := filepath.Dir(file)
	if !decodeYAML(readText(dir, file), &compose) {
		return
	}
	for key, service := range compose.Services {
		if key != name && service.ContainerName != name && name != strings.ToLower(filepath.Base(dir))+"-"+key+"-1" {
			continue
		}
		c.workdir = cmp.Or(service.WorkingDir, c.workdir)
		if context := textOr(service.Build, "context"); context != "" {
			c.context = from(dir, context)
		}
		for _, volume := range service.Volumes {
			c.addVolume(dir, textOr(volume, "source")+":"+textOr(volume, "target"))
		}
	}
}

func decodeYAML(text string, into any) bool {
	node, err := yamlfile.Parse([]byte(text))
	return err == nil && node != nil && yamlfile.Decode(node, into) == nil
}

// textOr returns a decoded value if it is text, or else that field of it.
func textOr(value any, field string) string {
	if fields, ok := value.(map[string]any); ok {
		value = fields[field]
	}
	text, _ := value.(string)
	return text
}

// addVolume reads "source:target". A source that is not a path names a volume, which holds none of the project.
func (c *container) addVolume(dir, volume string) {
	source, rest, _ := strings.Cut(strings.NewReplacer("${PWD}", ".", "$PWD", ".").Replace(volume), ":/")
	target, _, _ := strings.Cut(rest, ":")
	if full := from(dir, source); (strings.HasPrefix(source, ".") || filepath.IsAbs(source)) && textfile.IsDir(full) {
		c.mounts = append(c.mounts, mount{full, path.Clean("/" + target)})
	}
}

// projectMount returns the mount that holds the project's code, and the folder of this machine in which the command runs.
func (c container) projectMount(root string) (found mount, dir string) {
	for _, m := range c.mounts {
		_, holdsRoot := within(m.source, root)
		if _, inside := within(root, m.source); !holdsRoot && (!inside || !holdsManifest(m.source)) {
			continue
		}
		if c.workdir == "" {
			return m, m.source
		}
		if rest, below := strings.CutPrefix(path.Clean(c.workdir)+"/", m.target+"/"); below {
			return m, filepath.Join(m.source, rest)
		}
	}
	return mount{}, ""
}

func holdsManifest(dir string) bool {
	return slices.ContainsFunc(namesIn(dir, "*"), func(name string) bool {
		manifest, _ := languages.ManifestFor(name)
		return manifest != nil
	})
}

// onHost rewrites the container's paths in a command's arguments.
func (m mount) onHost(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args) && m.target != ""; i++ {
		source := filepath.ToSlash(m.source)
		args[i] = strings.TrimSpace(strings.NewReplacer(" "+m.target+"/", " "+source+"/", " "+m.target+" ",
			" "+source+" ").Replace(" " + args[i] + " "))
	}
	return args
}
