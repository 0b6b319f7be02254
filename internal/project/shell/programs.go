package shell

// A program is a row of [programs]. Its lists are separated by spaces.
type program struct {
	names string

	// options are in the form of [Syntax.Options]. A wrapper lists all that it may be
	// given; other programs need only those that take a value.
	options    string
	noClusters bool

	// runs lists, with "|" between them, the subcommands after which the program runs
	// its operands as a command. The entry [directly] needs no subcommand and goes last.
	// If runs is empty, the program launches nothing and the row only names its global options.
	runs string

	skip        int    // operands before the command, such as timeout's duration
	starts      string // options whose value is the command's first word, as in python -m
	afterDashes bool   // the command is what follows "--"
	only        string // text that the command's first word must contain
	chdir       string // options that name the folder in which the command runs
	inert       string // options with which no command runs, besides --help and --version
	assigns     bool   // NAME=value words may come before the command

	// wrapper is set for a system program that changes neither what the command means nor any
	// file. [Parse] removes it from Step.Args. Other launchers stay, and [Step.Launch] looks inside.
	wrapper bool

	container     bool // see [Launch.InContainer]
	tasks         bool // see [Launch.MayBeTask]
	filtersOutput bool // see [Launch.FiltersOutput]
	hidesStatus   bool // it may exit 0 although the command failed
}

const directly = "."

const (
	uvOptions = `-p= --python= -w= --with= --with-editable= --with-requirements= --from= --extra= --no-extra= --group=
		--no-group= --only-group= --env-file= --package= --project= --directory= --config-file= --cache-dir= --color=
		--python-platform= --index= --default-index= -i= --index-url= --extra-index-url= -f= --find-links= --index-strategy=
		--keyring-provider= -P= --upgrade-package= --resolution= --prerelease= --fork-strategy= --exclude-newer=
		--reinstall-package= --refresh-package= --link-mode= -C= --config-setting= -c= --constraints= --overrides=
		--allow-insecure-host=`

	dockerOptions = `-H= --host= -c= --context= --config= -l= --log-level= --label= -f= --file= -p= --project-name= --publish= --profile=
		--project-directory= --env-file= -e= --env= -u= --user= -w= --workdir= -v= --volume= --mount= --name= --network= --platform=
		--entrypoint= --index= --pull= -m= --memory= --cpus= --gpus= --add-host= --cap-add= --shm-size= --hostname= --tmpfs= --security-opt= --ulimit= --net= --link=`
)

// programs is the one table of wrappers, launchers and global options. Of several rows
// for a name, the first that finds a command is used.
var programs = []program{
	// Wrappers.
	{names: "env", wrapper: true, runs: directly, assigns: true, chdir: "-C --chdir",
		options: "-i -u= --unset= -C= --chdir= --ignore-environment"},
	{names: "sudo", wrapper: true, runs: directly, assigns: true, options: "-E -H -n -u= -g= --user= --preserve-env --non-interactive"},
	{names: "doas", wrapper: true, runs: directly, options: "-n -u="},
	{names: "timeout gtimeout", wrapper: true, runs: directly, skip: 1,
		options: "-k= -s= -v --kill-after= --signal= --foreground --preserve-status --verbose"},
	{names: "nice", wrapper: true, runs: directly, options: "-n= --adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"},
	{names: "ionice", wrapper: true, runs: directly, options: "-c= -n= -t"},
	{names: "stdbuf", wrapper: true, runs: directly, options: "-i= -o= -e="},
	{names: "time", wrapper: true, runs: directly, options: "-p -v -l -f= --format= --verbose"},
	{names: "command", wrapper: true, runs: directly, options: "-p"},
	{names: "setsid", wrapper: true, runs: directly, options: "-f"},
	{names: "nohup exec builtin", wrapper: true, runs: directly},

	// JavaScript.
	{names: "npx bunx pnpx", runs: directly, options: "-p= --package= -c= --call= --registry= --prefix=", chdir: "--prefix"},
	{names: "npm", runs: "exec|x", chdir: "--prefix -C",
		options: "--prefix= -C= -w= --workspace= -ws --package= --registry= --loglevel= --cache="},
	{names: "pnpm", runs: "exec|dlx", chdir: "-C --dir --prefix", options: "-C= --dir= --prefix= -F= --filter= --package= --reporter="},
	{names: "yarn", runs: "exec|dlx|workspace * exec|workspaces foreach exec", options: "--cwd= -p= --package=", chdir: "--cwd"},
	{names: "bun", runs: "x", options: "--cwd= -F= --filter= -p= --package=", chdir: "--cwd"},
	{names: "corepack", runs: directly},
	{names: "node", runs: directly, only: "node_modules/", noClusters: true, inert: "-e --eval -p --print -c --check",
		options: "-r= --require= --import= --loader="},
	{names: "cross-env", runs: directly, assigns: true},
	{names: "c8 nyc", runs: directly,
		options: "-e= -r= --reporter= -x= --exclude= -n= --include= --require= --lines= --branches= --functions= --statements="},

	// Python.
	{names: "python", runs: directly, starts: "-m", only: "manage.py", options: "-m= -c= -W= -X=", inert: "-c -V"},
	{names: "uv", runs: "run|tool run", options: uvOptions, chdir: "--directory"},
	{names: "uvx", runs: directly, options: uvOptions, chdir: "--directory"},
	{names: "poetry", runs: "run", options: "-C= --directory= -P= --project=", chdir: "-C --directory"},
	{names: "pdm", runs: "run", tasks: true, chdir: "--working-dir", inert: "-l --list -j --json",
		options: "-p= --project= -c= --config= -k= --skip= --venv= --env= --env-file= --working-dir="},
	{names: "hatch", runs: "run|env run", tasks: true,
		options: "+ -e= --env= -p= --project= --data-dir= --cache-dir= --config= -i= --include= -x= --exclude= -f= --filter="},
	{names: "pipenv rye", runs: "run", tasks: true, options: "--python= --pyproject="},
	{names: "pixi", runs: "run", tasks: true, options: "-e= --environment= -m= --manifest-path= -w= --workspace=", inert: "-n --dry-run"},
	{names: "conda mamba micromamba", runs: "run", chdir: "--cwd", inert: "-d --detach",
		options: "-n= --name= -p= --prefix= -r= --root-prefix= -e= --env= --cwd="},
	{names: "coverage", runs: "run", options: "--source= --rcfile= --omit= --include= --data-file= --context= --concurrency="},

	// PHP and Ruby.
	{names: "php", runs: directly, options: "-d= -c=", inert: "-l -r -s -w"},
	{names: "composer", runs: "exec", options: "-d= --working-dir=", chdir: "-d --working-dir"},
	{names: "symfony herd", runs: "run|" + directly},
	{names: "bundle bundler", runs: "exec", options: "--gemfile= -r= --retry="},

	// Programs that prepare an environment.
	{names: "mise", runs: "exec|x", afterDashes: true, options: "-C= --cd= -E= --env= -j= --jobs= -c= --command=", chdir: "-C --cd"},
	{names: "direnv", runs: "exec", skip: 1}, // its folder names the .envrc; the command does not move there
	{names: "nix", runs: "develop|shell", starts: "-c --command", options: "-c= --command="},
	{names: "doppler", runs: "run",
		options: "-p= --project= -c= --config= -t= --token= --scope= --command= --fallback= --mount= --only-secrets= --name-transformer="},
	{names: "dotenv dotenvx", runs: "run|" + directly, options: "-e= -f= --file= --env-file= -c= -v=", inert: "-p"},
	{names: "op infisical aws-vault", runs: "run|exec", afterDashes: true},
	{names: "asdf rbenv pyenv nodenv fnm volta devbox", runs: "exec|run", options: "--using= --node= --npm= -c= --config="},
	{names: "rustup", runs: "run", skip: 1},
	{names: "flock", runs: directly, skip: 1, options: "-w= --timeout= -E= -c= --command=", inert: "-c --command"},
	{names: "caffeinate unbuffer xcrun spring", runs: directly, options: "-t= -w= --sdk="},
	{names: "xvfb-run", runs: directly,
		options: "-n= --server-num= -s= --server-args= -e= --error-file= -f= --auth-file= -p= --xauth-protocol= -w= --wait="},

	// rtk shortens a command's output.
	{names: "rtk", runs: "test|err|summary", filtersOutput: true, hidesStatus: true},
	{names: "rtk", runs: "proxy"},
	{names: "rtk", runs: directly, filtersOutput: true},

	// Containers.
	{names: "docker podman", runs: "exec|run|compose exec|compose run", skip: 1, container: true, options: dockerOptions},
	{names: "docker-compose", runs: "exec|run", skip: 1, container: true, options: dockerOptions},
	{names: "sail ddev lando", runs: "exec|" + directly, container: true, options: "-s= --service= -d= --dir="},

	// Programs that launch nothing.
	{names: "git", options: "-C= -c= --git-dir= --work-tree= --namespace= --config-env="},
	{names: "kubectl helm", options: "-n= --namespace= --context= --kube-context= --kubeconfig="},
	{names: "make gmake", options: "-C= --directory= -f= --file= --makefile= -I= -o= -W= -E= --eval= -j? -l? -O?"},
	{names: "go", options: "-C=", noClusters: true},
	{names: "cargo", options: "+ -C= -Z= --config= --color="},
	{names: "dotnet pwsh", noClusters: true},
	{names: "sh bash zsh dash", options: "-o= -O="},
	{names: "tsx", options: "-r= --require= --import= --tsconfig=", noClusters: true},
	{names: "ruby", options: "-r= -I= -C="},
}

func (p *program) syntax() Syntax {
	return Syntax{Options: p.options, NoClusters: p.noClusters, strict: p.wrapper}
}

// SyntaxOf returns the global options of a [Program]. For an unknown one, no option takes a value.
func SyntaxOf(name string) Syntax {
	for i := range programs {
		if row := &programs[i]; among(name, row.names) {
			return Syntax{Options: row.options, NoClusters: row.noClusters}
		}
	}
	return Syntax{}
}
