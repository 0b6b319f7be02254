package endpoint

import (
	"bytes"
	"path"
	"regexp"
	"strings"

	"chainguard/internal/base/textfile"
	"chainguard/internal/project/filekind"
)

// A classifier tells route and controller files from others. It compiles a
// language's pattern when it first meets that language.
type classifier map[string]*regexp.Regexp

// serves reports whether a file declares routes or handles requests.
func (c classifier) serves(file string, content []byte) bool {
	place := "/" + file
	if filekind.IsTest(file) || strings.Contains(place, "/node_modules/") || strings.HasPrefix(file, "vendor/") || strings.HasSuffix(file, ".d.ts") {
		return false
	}
	if servesByPlace(place) {
		return true
	}
	pattern := servingCode(path.Ext(file))
	if pattern == "" {
		return false
	}
	if c[pattern] == nil {
		c[pattern] = regexp.MustCompile(pattern)
	}
	// Rust keeps a file's tests at its end.
	code, _, _ := bytes.Cut(textfile.Decode(content), []byte("\n#[cfg(test)]\nmod tests {"))
	return c[pattern].Match(withoutCommentLines(code))
}

// servesByPlace knows the frameworks that find such files by their path.
func servesByPlace(file string) bool {
	ext := path.Ext(file)
	stem := strings.TrimSuffix(path.Base(file), ext)
	in := func(folder string) bool { return strings.Contains(file, "/"+folder+"/") }
	configured := in("config/routes") || strings.HasSuffix(file, "/config/routes"+ext)
	switch ext {
	case ".php":
		return configured || in("Http/Controllers") || in("src/Controller") || strings.HasSuffix(stem, "Controller")
	case ".yaml", ".yml", ".xml":
		return configured
	case ".rb":
		return configured || in("app/controllers")
	case ".js", ".jsx", ".mjs", ".ts", ".tsx":
		return in("pages/api") || in("app") && stem == "page" && ext != ".ts" || in("app/api") && stem == "route" || stem == "+server" || stem == "+page.server"
	}
	return false
}

// servingCode is a pattern for what only a route or a handler has.
func servingCode(ext string) string {
	switch ext {
	case ".php":
		return `\bRoute::(get|post|put|patch|delete|any|match|view|redirect|resources?|apiResources?|group|middleware|prefix|controller)\(` +
			`|#\[Route\(|\bextends\s+\w*Controller\b|\$(app|router|routes|group)->(get|post|put|patch|delete)\(\s*['"]/`
	case ".py":
		return `(?m)^urlpatterns\b|^\s*@\w+\.(route|api_route|websocket)\(|^\s*@\w+\.(get|post|put|patch|delete)\(\s*(path=)?['"][/'"]` +
			`|\.(add_url_rule|add_api_route|include_router|register_blueprint|add_resource)\(|^\s*@(api_view|login_required)\b|^from django\.(shortcuts|views)\b` +
			`|^class \w+\([^)]*(APIView|ViewSet|MethodView|(Template|List|Detail|Form|Create|Update|Delete|Redirect|Login)View)\b` +
			`|^\s+(async )?def (get|post|put|patch|delete)\(self, request\b|\breturn (render\(\s*request|JsonResponse\(|HttpResponse\w*\(|TemplateResponse\()`
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return `\b(app|server|fastify|routes|\w*[rR]outer)\s*\.(get|post|put|patch|delete|all|use|route)(<[^(]*>)?\(\s*['"\x60][/*]` +
			`|\bexpress\.Router\(|\b(app|server|fastify)\.route\(\s*\{|\b(public|protected)Procedure\s*\.(input|query|mutation)\(|\(\s*_?req(uest)?(: [\w.<>]+)?,\s*(res|response|reply)\b|@Controller\(` +
			`|\bexport (async )?(function|const) (GET|POST|PUT|PATCH|DELETE|getServerSideProps)\b|\bas (GET|POST)\b`
	case ".cs":
		return `\bclass \w+[^{;]*:\s*(Controller|ControllerBase|PageModel)\b|\[(ApiController|Http(Get|Post|Put|Patch|Delete))\b` +
			`|\.Map(Get|Post|Put|Patch|Delete|Group|Methods|ControllerRoute)\(`
	case ".go":
		return `\*gin\.Context\b|\becho\.Context\b|\bfiber\.Ctx\b|\w http\.ResponseWriter\b|\.(GET|POST|PUT|PATCH|DELETE|HandleFunc)\(\s*"` +
			`|\b(r|app|mux|\w*[rR]outer)\.(Get|Post|Put|Patch|Delete|Handle|Mount|Route)\(\s*"/[^"]*",`
	case ".java", ".kt":
		return `@(RestController|Controller|(Get|Post|Put|Patch|Delete|Request)Mapping)\b`
	case ".rs":
		return `\.(route|nest)\(\s*"/|\bRouter::new\(\)\s*\.(route|nest|merge)\(|#\[(get|post|put|patch|delete)\("|\basync fn [^{;]*(IntoResponse|\b(State|Path|Query|Json|Form|Html)<)`
	}
	return ""
}

func withoutCommentLines(content []byte) []byte {
	var code []byte
	for line := range bytes.Lines(content) {
		text := string(bytes.TrimSpace(line))
		comment := strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*") || strings.HasPrefix(text, "* ") ||
			strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "#[")
		if !comment {
			code = append(code, line...)
		}
	}
	return code
}
