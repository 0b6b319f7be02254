package endpoint

import "testing"

func TestRouteFilesAreToldByWhatTheyAre(t *testing.T) {
	serving := map[string]string{
		"routes/web.php":                      "<?php\nRoute::get('/cart', [CartController::class, 'show']);",
		"app/Http/Controllers/Checkout.php":   "<?php class Checkout {}",
		"src/Shop/Pay.php":                    "<?php\n#[Route('/pay')]\nclass Pay {}",
		"config/routes.yaml":                  "cart: {path: /cart}",
		"shop/urls.py":                        "\ufeffurlpatterns = []\r\n",
		"shop/views.py":                       "def cart(request):\n    return render(request, 'cart.html')",
		"shop/pages.py":                       "class Cart(LoginRequiredMixin, ListView):\n    model = Item",
		"shop/api.py":                         "class Items(viewsets.ModelViewSet): ...",
		"shop/moved/views.py":                 "from django.shortcuts import redirect\ndef old(request):\n    return redirect('new')",
		"flask_app.py":                        "@bp.route('/cart')\ndef cart(): ...",
		"main.py":                             "@router.post(\n    \"\",\n)\nasync def add(): ...",
		"config/routes.rb":                    "resources :carts",
		"app/controllers/carts_controller.rb": "class CartsController; end",
		"server.js":                           "app.get('/cart', show)",
		"src/cart.ts":                         "export const show = async (req: Request, res: Response) => res.json({})",
		"src/app/cart/route.ts":               "export async function GET() {}",
		"app/cart/page.tsx":                   "export default function Page() {}",
		"pages/api/cart.js":                   "export default handler",
		"Api/Carts.cs":                        "public class Carts(Db db) : ControllerBase {}",
		"Program.cs":                          `app.MapGet("/", () => "hi");`,
		"cart.go":                             "func show(c *gin.Context) {}",
		"chi.go":                              `r.Get("/cart", show)`,
		"Carts.java":                          "@RestController class Carts {}",
		"src/posts.ts":                        "list: publicProcedure\n  .query(() => db.posts)",
		"src/plugin.js":                       "fastify.route({method: 'GET', url: '/', handler})",
		"app/api/auth/route.ts":               "export const { GET, POST } = handlers",
		"src/merged.rs":                       "Router::new().merge(carts())",
		"router.go":                           `r.POST("/cart", add)`,
		"src/main.rs":                         `Router::new().route("/", get(root))`,
		"src/cart.rs":                         "pub async fn show(\n    State(db): State<Db>,\n) -> String {}",
	}
	others := map[string]string{
		"package.json":               `{"scripts": {"route": "app.get('/x')"}}`,
		"docs/routes.md":             "app.get('/cart', show)",
		"routes/console.php":         "<?php Artisan::command('x', fn () => 1);",
		"app/Models/Route.php":       "<?php class Route extends Model {}",
		"tests/CartController.php":   "<?php class CartController {}",
		"test_views.py":              "@app.route('/x')\ndef x(): ...",
		"shop/models.py":             "# @app.route('/old')\nprice = table.get('/x')",
		"shop/mocks.py":              "@mock.patch('shop.pay')\ndef f(): ...",
		"gui/views.py":               "class Window(QGraphicsView): ...",
		"src/client.js":              "axios.get('/cart'); api.post('/cart'); router.push('/cart')",
		"src/controllers/gamepad.js": "export class GamepadController {}",
		"PlayerController.cs":        "class PlayerController : MonoBehaviour {}",
		"types.d.ts":                 "type Handler = (req: Request, res: Response) => void",
		"src/form.rs":                "struct Form;\n#[cfg(test)]\nmod tests {\n    fn app() { Router::new().route(\"/\", get(f)); }\n}",
		"client.go":                  `http.Get("http://localhost/cart") // like r.Group`,
		"src/lib.rs":                 `fn route(path: &Path) { map.get("/x"); }`,
	}
	kinds := classifier{}
	for want, files := range map[bool]map[string]string{true: serving, false: others} {
		for file, content := range files {
			if kinds.serves(file, []byte(content)) != want {
				t.Errorf("%s: want %t", file, want)
			}
		}
	}
}
