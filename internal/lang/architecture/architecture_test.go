package architecture

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// detect takes files as "path" or "path=content".
func detect(ctx context.Context, t *testing.T, entries ...string) Report {
	t.Helper()
	root := t.TempDir()
	var files []string
	for _, entry := range entries {
		file, content, _ := strings.Cut(entry, "=")
		files = append(files, file)
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(root, file), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(files)
	return Detect(ctx, root, files)
}

func TestDetect(t *testing.T) {
	const web = `Web/Web.csproj=<Project Sdk="Microsoft.NET.Sdk.Web"/>`
	for _, c := range []struct {
		name, pattern, frameworks string
		files                     []string
	}{
		{"Laravel", "MVC", "Laravel", []string{`composer.json={"require":{"laravel/framework":"^11"},"require-dev":{"slim/slim":"4"}}`,
			"app/Http/Controllers/A.php", "app/Models/A.php", "resources/views/a.blade.php"}},
		{"Django", "MVT", "Django", []string{"requirements.txt=\ufeffDjango==5\r\n", "shop/models.py", "shop/views.py", "templates/a.html"}},
		{"view models on the web", "MVC", "ASP.NET Core", []string{web, "Web/Controllers/A.cs", "Web/Models/A.cs", "Web/ViewModels/A.cs", "Web/Views/A.cshtml"}},
		{"WPF", "MVVM", "WPF", []string{"A.csproj=<Project><PropertyGroup><UseWPF>true</UseWPF></PropertyGroup></Project>", "ViewModels/A.cs", "Views/A.xaml"}},
		{"projects as layers", "clean", "ASP.NET Core", []string{web, "Shop.Domain/A.cs", "Shop.Application/A.cs", "Shop.Infrastructure/A.cs"}},
		{"ports", "hexagonal", "Echo", []string{"go.mod=module a\nrequire github.com/labstack/echo/v4 v4.0.0\nrequire github.com/gin-gonic/gin v1.0.0 // indirect\n",
			"internal/core/domain/a.go", "internal/core/ports/a.go", "internal/adapters/a.go"}},
		{"suffixes", "layered", "NestJS", []string{`api/package.json={"dependencies":{"@nestjs/core":"10"}}`, "api/a/a.controller.ts", "api/a/a.service.ts", "api/a/a.entity.ts"}},
		{"Java package", "layered", "", []string{"src/main/java/com/example/controller/A.java", "src/main/java/com/example/service/A.java", "src/main/java/com/example/dao/A.java"}},
		{"contract", "API-first", "Axum", []string{"Cargo.toml=[dependencies]\naxum='0.8'\n[dev-dependencies]\nwarp='0.3'", "docs/openapi.yaml"}},
		{"routes", "API-first", "FastAPI", []string{"pyproject.toml=[project]\ndependencies=['FastAPI[all]>=0.1']\n[dependency-groups]\ntest=['flask']", "app/routers/a.py"}},
		{"features", "feature-based", "Vue", []string{`package.json={"devDependencies":{"vue":"3","express":"4"}}`, "src/features/a/a.ts", "src/features/b/b.ts"}},
		{"plugin", Unknown, "WordPress", []string{"shop.php=<?php\n/* Plugin Name: Shop */"}},
		{"one models folder", Unknown, "", []string{"models/a.py"}},
		{"folders far apart", Unknown, "", []string{"a/b/c/models/a.go", "d/e/f/views/a.go", "controllers/a.go"}},
		{"library with examples", Unknown, "", []string{`package.json={"main":"a.js","devDependencies":{"react":"19"}}`,
			`examples/package.json={"dependencies":{"express":"4"}}`, "examples/models/a.js", "examples/views/a.ejs", "examples/controllers/a.js"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			report := detect(t.Context(), t, c.files...)
			var names []string
			for _, framework := range report.Frameworks {
				names = append(names, framework.Name)
			}
			if report.Pattern != c.pattern || strings.Join(names, ",") != c.frameworks {
				t.Errorf("got %+v, want %s with %q", report, c.pattern, c.frameworks)
			}
		})
	}
}

func TestTextNamesTheEvidence(t *testing.T) {
	report := detect(t.Context(), t, `web/package.json={"dependencies":{"express":"4"}}`, "composer.json={", "web/models/a.js", "web/views/a.ejs", "web/controllers/a.js")
	want := "Architecture pattern: MVC (web/controllers/, web/models/, web/views/)\nFrameworks: Express (express in web/package.json)"
	if report.Text() != want || !slices.Equal(report.Notes, []string{"Could not read composer.json."}) {
		t.Errorf("got %q with notes %q", report.Text(), report.Notes)
	}
}

func TestStoppedDetectionCannotTell(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if report := detect(ctx, t, "models/a.js", "views/a.ejs", "controllers/a.js"); report.Pattern != Unknown {
		t.Errorf("got %+v", report)
	}
}
