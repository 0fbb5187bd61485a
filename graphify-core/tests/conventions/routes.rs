use graphify_core::Kind;

use crate::{check, index};

#[test]
fn spring() {
    check(
        r#"
--- Paths.java
package shop;
class Paths { static final String ORDERS = "/orders"; }
--- Orders.java
package shop;
import org.springframework.web.bind.annotation.*;
@RestController @RequestMapping(Paths.ORDERS)
class Orders {
    @PostMapping("/{id:\\d+}/refund") ==> POST /orders/{id}/refund > Orders.refund
    void refund() {}
    @GetMapping(value = {"", "/all"}) ==> GET /orders > Orders.all; GET /orders/all > Orders.all
    void all() {}
    @RequestMapping(path = "x", method = {RequestMethod.PUT, RequestMethod.PATCH}) ==> PUT|PATCH /orders/x > Orders.x
    void x() {}
}
--- Security.java
class Security { void rules() { http.requestMatchers(HttpMethod.GET, "/orders/all"); } }
--- Remote.java
package shop;
@FeignClient(name = "shop", path = "/orders")
interface Remote {
    @PostMapping("/{id}/refund") ==> Remote.refund > POST /orders/{id}/refund
    void refund();
}
--- Carts.kt
package shop
@RequestMapping("/carts")
class Carts {
    @GetMapping("/{id}") ==> GET /carts/{id} > Carts.one
    fun one() {}
}
--- src/test/OrdersTest.java
class OrdersTest {
    void refunds() { mockMvc.perform(post("/orders/{id}/refund", 7)); } ==> OrdersTest.refunds > POST /orders/{id}/refund
    void lists() { client.get().uri("/orders/all"); } ==> > GET /orders/all
    void asks() { rest.exchange("/orders/x", HttpMethod.PUT, null); } ==> > PUT|PATCH /orders/x
}"#,
    );
}

#[test]
fn fastapi_prefixes_add_up() {
    check(
        r#"
--- app/config.py
class Settings:
    API: str = "/api/v1"
settings = Settings()
--- app/kites.py
from fastapi import APIRouter
router = APIRouter(prefix="/kites")
@router.get("/{kite_id}") ==> GET /api/v1/shop/kites/{kite_id} > show
def show(kite_id): ...
@router.get("/new") ==> GET /api/v1/shop/kites/new > new
def new(): ...
--- app/main.py
from fastapi import APIRouter, FastAPI
from app import kites
from app.config import settings
shop = APIRouter()
shop.include_router(kites.router, prefix="/shop")
def create():
    app = FastAPI()
    app.include_router(shop, prefix=settings.API)
--- tests/test_kites.py
from app.config import settings
@mock.patch("time.sleep")
def test_show(client, n):
    client.get(f"{settings.API}/shop/kites/{n}") ==> test_show > GET /api/v1/shop/kites/{kite_id}
    client.get("/api/v1/shop/kites/new?full=1") ==> > GET /api/v1/shop/kites/new
    client.post("/api/v1/shop/kites/new")
    client.get("/api/v1/shop/reels/3")"#,
    );
}

#[test]
fn flask() {
    check(
        r#"
--- site.py
from flask import Blueprint, Flask, url_for
admin = Blueprint("admin", __name__, url_prefix="/unused")
@admin.route("/users/<int:user_id>", methods=["GET", "POST"]) ==> GET|POST /admin/users/{user_id} > user
def user(user_id):
    return url_for("admin.user") ==> user > GET|POST /admin/users/{user_id}
tags = Namespace("tags")
@tags.route("/<tag>") ==> DELETE /labels/{tag} > Tag.delete
class Tag:
    def delete(self): ...
app = Flask(__name__)
app.register_blueprint(admin, url_prefix="/admin")
api = Api(app)
api.add_namespace(tags, "/labels")"#,
    );
}

#[test]
fn django_and_its_rest_framework() {
    let graph = check(
        r#"
--- site/urls.py
from django.urls import include, path
urlpatterns = [path("polls/", include("polls.urls")), path("old/", include("polls.urls"))]
--- polls/views.py
def detail(request): ...
class Results:
    def get_queryset(self): ...
class VoteViewSet:
    def create(self): ...
    @action(detail=True, methods=["post"]) ==> POST /polls/api/votes/{pk}/take_back/ > VoteViewSet.take_back
    def take_back(self): ...
--- polls/urls.py
from polls import views
app_name = "polls"
router = DefaultRouter()
urlpatterns = [
    path("<int:pk>/", login_required(views.detail), name="detail"), ==> ANY /polls/{pk}/ > detail
    path("by/", include([
        re_path(r"^year/(?P<year>[0-9]{4})/$", views.Results.as_view()), ==> ANY /polls/by/year/{year}/ > Results; > Results.get_queryset
    ])),
    path("api/", include(router.urls)),
]
router.register("votes", views.VoteViewSet) ==> POST /polls/api/votes/ > VoteViewSet.create; GET /polls/api/votes/ > VoteViewSet; POST /polls/api/votes/ > VoteViewSet; GET /polls/api/votes/{pk}/ > VoteViewSet; PUT /polls/api/votes/{pk}/ > VoteViewSet; PATCH /polls/api/votes/{pk}/ > VoteViewSet; DELETE /polls/api/votes/{pk}/ > VoteViewSet
--- polls/tests.py
class Case:
    def setUp(self):
        self.url = "/old/%d/" % 3
    def test(self):
        self.client.get(self.url) ==> Case.test > ANY /polls/{pk}/
        reverse("polls:detail") ==> > ANY /polls/{pk}/
        reverse("vote-take-back") ==> > POST /polls/api/votes/{pk}/take_back/"#,
    );
    let detail = graph
        .nodes()
        .find(|(_, node)| node.name() == "ANY /polls/{pk}/")
        .unwrap()
        .1;
    assert_eq!(&*detail.signature, "ANY /polls/{pk}/, ANY /old/{pk}/");
}

#[test]
fn express() {
    let graph = check(
        r#"
--- users.js
const express = require('express')
const router = express.Router()
function show() {}
function auth() {}
function save() {}
router.route('/:id').get(auth(), wrap(show)) ==> GET /v1/users/{id} > show; > auth
router.post('/', (req, res) => { ==> POST /v1/users > handler of POST /
  save()
})
module.exports = router
--- app.js
const express = require('express')
const users = require('./users')
const v1 = express.Router()
for (const entry of [{ path: '/users', router: users }]) v1.use(entry.path, entry.router)
const app = express()
app.use('/v1', v1)
app.get('view engine')
--- users.test.js
it('shows', () => request(app).get(`/v1/users/${id}`)) ==> > GET /v1/users/{id}"#,
    );
    let (caller, ..) = graph
        .edges()
        .find(|(_, to, edge)| graph[*to].name() == "save" && edge.line == 8)
        .unwrap();
    assert_eq!(graph[caller].name(), "handler of POST /");
}

#[test]
fn a_convention_is_off_in_a_project_that_lacks_its_framework() {
    let routes = |project| {
        index(project)
            .nodes()
            .filter(|(_, node)| node.kind == Kind::Route)
            .count()
    };
    assert_eq!(
        routes("\n--- a.js\nfunction f() {}\nrouter.get('/x', f)"),
        0
    );
    let manifest = "\n--- package.json\n{\"dependencies\": {\"express\": \"4\"}}\n--- a.js\nfunction f() {}\nrouter.get('/x', f)";
    assert_eq!(routes(manifest), 1);
}

#[test]
fn routers_that_are_mounted_in_each_other_end() {
    check(
        r#"
--- a.js
const express = require('express')
const a = express.Router(), b = express.Router()
a.use('/b', b)
b.use('/a', a)
function f() {}
a.get('/x', f) ==> GET /b/a/x > f"#,
    );
}

#[test]
fn nestjs_and_routes_in_file_names() {
    check(
        r#"
--- api/main.ts
import { NestFactory } from '@nestjs/core'
app.setGlobalPrefix('api')
--- api/cats.ts
@Controller({ path: 'cats', version: '2' })
export class Cats {
  @Get(':id') ==> GET /api/v2/cats/{id} > Cats.one
  @Other()
  one() {}
}
--- web/app/(shop)/carts/[id]/route.ts
import { NextResponse } from 'next/server'
export async function DELETE() {} ==> DELETE /carts/{id} > DELETE
--- web/pages/api/files/[...path].ts
export default function serve() {} ==> ANY /api/files/{*path} > serve"#,
    );
}

#[test]
fn go_routers() {
    check(
        r#"
--- go.mod
module shop
--- main.go
package main
import "github.com/gin-gonic/gin"
func main() {
	r := gin.New()
	api := r.Group("/api")
	users(api.Group("v1"))
}
func users(parent *gin.RouterGroup) {
	g := parent.Group("users").Use(auth)
	h := Users{}
	g.POST(":id", auth, h.Save) ==> POST /api/v1/users/{id} > Users.Save; > auth
}
func auth() {}
type Users struct{}
func (Users) Save() {}
--- chi.go
package main
import "github.com/go-chi/chi"
func root() {
	r := chi.NewRouter()
	r.Mount("/admin", admin())
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health/{part}", auth) ==> GET /health/{part} > auth
	cache.Get("key", value)
}
func admin() chi.Router {
	r := chi.NewRouter()
	r.Route("/jobs", func(r chi.Router) {
		r.Get("/{id}", auth) ==> GET /admin/jobs/{id} > auth
	})
	return r
}
--- main_test.go
package main
func TestSave() {
	httptest.NewRequest(http.MethodPost, fmt.Sprintf("/api/v1/users/%d", 1), nil) ==> TestSave > POST /api/v1/users/{id}
}"#,
    );
}

#[test]
fn axum_and_tauri() {
    check(
        r#"
--- Cargo.toml
[package]
name = "shop"
[dependencies]
axum = "0.8"
tauri = "2"
--- src/main.rs
fn app() -> Router { Router::new().nest("/api", notes()).layer(trace) }
fn notes() -> Router {
    Router::new().route("/notes/:id", get(show).put(save)) ==> GET /api/notes/{id} > show; PUT /api/notes/{id} > save
}
fn show() {}
#[tauri::command]
fn save() {}
--- ui.ts
export function store() { invoke('save') } ==> store > save"#,
    );
}

#[test]
fn asp_net() {
    check(
        r#"
--- Api.cs
[Route("api/[controller]")]
public class BaseController : ControllerBase {}
public class OrdersController : BaseController {
    [HttpGet("{id:int}")] public void One() {} ==> GET /api/Orders/{id} > OrdersController.One
}
public class HomeController : Controller {
    public void About() {} ==> ANY /Home/About > HomeController.About
    private void Helper() {}
}
class Program {
    static void List() {}
    static void Main() {
        var carts = app.MapGroup("/carts").WithTags("x");
        carts.MapGet("/all", List); ==> GET /carts/all > Program.List
    }
}
--- Api.Tests/OrdersTests.cs
class OrdersTests { void One() { client.GetAsync($"api/orders/{id}"); } } ==> > GET /api/Orders/{id}"#,
    );
}

#[test]
fn laravel() {
    check(
        r#"
--- app/Photos.php
<?php
namespace App;
class Photos { function index() {} function show() {} function crop() {} }
--- routes/api.php
<?php
use App\Photos;
Route::prefix('admin')->name('admin.')->group(function () {
    Route::resource('photos', Photos::class)->except(['index']); ==> GET /api/admin/photos/{photo} > Photos.show
    Route::post('crop/{id}', 'Photos@crop')->name('crop'); ==> POST /api/admin/crop/{id} > Photos.crop
});
--- routes/staff.php
<?php
Route::get('photos', 'Photos@index'); ==> GET /back/office/photos > Photos.index
--- app/RouteServiceProvider.php
<?php
Route::prefix('back')->group(function () {
    Route::middleware('web')->prefix('/office')->group(base_path('routes/staff.php'));
});
Route::group(['prefix' => 'api'], function () { require base_path('routes/api.php'); });
--- tests/PhotosTest.php
<?php
class PhotosTest { function test() {
    $this->getJson("/api/admin/photos/{$photo->id}"); ==> > GET /api/admin/photos/{photo}
    $this->postAs('api/admin/crop/1'); ==> > POST /api/admin/crop/{id}
    $this->post(route('admin.crop', 1)); ==> > POST /api/admin/crop/{id}
} }"#,
    );
}

#[test]
fn rails() {
    check(
        r#"
--- app/controllers/admin/stories_controller.rb
class Admin::StoriesController
  def show; end
  def hide; end
end
--- config/routes.rb
Rails.application.routes.draw do
  namespace :admin do
    resources :stories do ==> GET /admin/stories/{id} > StoriesController.show
      post :hide, on: :member ==> POST /admin/stories/{id}/hide > StoriesController.hide
    end
  end
  get "/top(/:length)" => "admin/stories#show" ==> GET /top/{length?} > StoriesController.show
end
--- spec/stories_spec.rb
describe Admin::StoriesController do
  it { post hide_admin_story_path(story) } ==> > POST /admin/stories/{id}/hide
  it { get "/top" } ==> > GET /top/{length?}
  it { get :show } ==> > StoriesController.show
end"#,
    );
}
