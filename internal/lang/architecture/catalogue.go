package architecture

import "chainguard/internal/lang/manifest"

// A Kind is what a framework is for.
type Kind string

// The kinds of framework.
const (
	Server  Kind = "server"
	Browser Kind = "browser"
	App     Kind = "app"
	Data    Kind = "data"
)

// A known framework is recognised by any of its packages, spelt in lower case.
// A package also stands for its major versions in Go, and with a final "*" for every name with that prefix.
type known struct {
	name     string
	kind     Kind
	packages string
}

func catalogue(ecosystem manifest.Ecosystem) []known {
	switch ecosystem {
	case manifest.Npm:
		return []known{
			{"Next.js", Browser, "next"}, {"Nuxt", Browser, "nuxt"}, {"Remix", Browser, "@remix-run/react"},
			{"SvelteKit", Browser, "@sveltejs/kit"}, {"Astro", Browser, "astro"}, {"React", Browser, "react"},
			{"Vue", Browser, "vue"}, {"Angular", Browser, "@angular/core"}, {"Svelte", Browser, "svelte"},
			{"Solid", Browser, "solid-js"}, {"React Native", App, "react-native"}, {"Electron", App, "electron"},
			{"NestJS", Server, "@nestjs/core"}, {"Express", Server, "express"}, {"Fastify", Server, "fastify"},
			{"Koa", Server, "koa"}, {"Hono", Server, "hono"}, {"AdonisJS", Server, "@adonisjs/core"},
			{"tRPC", Server, "@trpc/server"}, {"Apollo Server", Server, "@apollo/server apollo-server*"},
			{"Prisma", Data, "@prisma/client"}, {"TypeORM", Data, "typeorm"}, {"Drizzle", Data, "drizzle-orm"},
			{"Sequelize", Data, "sequelize"}, {"Mongoose", Data, "mongoose"},
		}
	case manifest.PyPI:
		return []known{
			{"Django", Server, "django"}, {"Django REST framework", Server, "djangorestframework"},
			{"Flask", Server, "flask"}, {"FastAPI", Server, "fastapi"}, {"Starlette", Server, "starlette"},
			{"Litestar", Server, "litestar"}, {"Tornado", Server, "tornado"}, {"Pyramid", Server, "pyramid"},
			{"Streamlit", Browser, "streamlit"}, {"Qt", App, "pyqt5 pyqt6 pyside6"}, {"SQLAlchemy", Data, "sqlalchemy flask-sqlalchemy"},
		}
	case manifest.Composer:
		return []known{
			{"Laravel", Server, "laravel/framework laravel/lumen-framework"}, {"Symfony", Server, "symfony/framework-bundle symfony/symfony"},
			{"WordPress", Server, "roots/wordpress johnpbloch/wordpress"}, {"Drupal", Server, "drupal/core drupal/core-recommended"},
			{"Slim", Server, "slim/slim"}, {"CakePHP", Server, "cakephp/cakephp"}, {"CodeIgniter", Server, "codeigniter4/framework"},
			{"Yii", Server, "yiisoft/yii2"}, {"API Platform", Server, "api-platform/core api-platform/symfony api-platform/laravel"},
			{"Livewire", Browser, "livewire/livewire"}, {"Doctrine", Data, "doctrine/orm"},
		}
	case manifest.Go:
		return []known{
			{"Gin", Server, "github.com/gin-gonic/gin"}, {"Echo", Server, "github.com/labstack/echo"},
			{"Fiber", Server, "github.com/gofiber/fiber"}, {"chi", Server, "github.com/go-chi/chi"},
			{"Gorilla", Server, "github.com/gorilla/mux"}, {"GORM", Data, "gorm.io/gorm"}, {"Ent", Data, "entgo.io/ent"},
		}
	case manifest.Cargo:
		return []known{
			{"Axum", Server, "axum"}, {"Actix Web", Server, "actix-web"}, {"Rocket", Server, "rocket"}, {"warp", Server, "warp"},
			{"Leptos", Browser, "leptos"}, {"Yew", Browser, "yew"}, {"Tauri", App, "tauri"},
			{"Diesel", Data, "diesel"}, {"SQLx", Data, "sqlx"}, {"SeaORM", Data, "sea-orm"},
		}
	case manifest.NuGet:
		return []known{
			{"ASP.NET Core", Server, "microsoft.net.sdk.web microsoft.aspnetcore.app"},
			{"ASP.NET", Server, "microsoft.aspnet.mvc microsoft.aspnet.webapi*"},
			{"Blazor", Browser, "microsoft.net.sdk.blazorwebassembly microsoft.aspnetcore.components.webassembly"},
			{"WPF", App, "usewpf"}, {"Windows Forms", App, "usewindowsforms"}, {".NET MAUI", App, "usemaui"},
			{"WinUI", App, "usewinui microsoft.ui.xaml"}, {"Xamarin.Forms", App, "xamarin.forms"}, {"Avalonia", App, "avalonia"},
			{"MVVM Toolkit", App, "communitytoolkit.mvvm microsoft.toolkit.mvvm"},
			{"Entity Framework", Data, "microsoft.entityframeworkcore* entityframework"},
		}
	}
	return nil
}
