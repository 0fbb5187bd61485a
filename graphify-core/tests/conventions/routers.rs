//! The routers that are written like one in `routes.rs`, each as its own guide has it.

use crate::check;

#[test]
fn echo_fiber_and_gorilla() {
    check(
        r#"
--- go.mod
module shop
--- echo.go
package main
import "github.com/labstack/echo/v4"
func show() {}
func auth() {}
func withEcho() {
	e := echo.New()
	g := e.Group("/echo", auth)
	g.GET("/users/:id", show, auth) ==> GET /echo/users/{id} > show; > auth
}
--- fiber.go
package main
import "github.com/gofiber/fiber/v2"
func withFiber() {
	app := fiber.New()
	api := app.Group("/fiber")
	api.Get("/users/:id?", auth, show) ==> GET /fiber/users/{id?} > show; > auth
	api.Route("/carts", func(carts fiber.Router) {
		carts.Post("/", show) ==> POST /fiber/carts/ > show
	})
}
--- gorilla.go
package main
import "github.com/gorilla/mux"
func withGorilla() {
	r := mux.NewRouter()
	s := r.PathPrefix("/mux").Subrouter()
	s.HandleFunc("/users/{id:[0-9]+}", show).Methods("GET", http.MethodPut) ==> GET|PUT /mux/users/{id} > show
	s.HandleFunc("/all", show).Name("all").Methods("POST") ==> POST /mux/all > show
	s.Path("/new").HandlerFunc(show).Methods("GET") ==> GET /mux/new > show
	s.Methods(http.MethodDelete).Path("/old").Handler(http.HandlerFunc(show)) ==> DELETE /mux/old > show
}"#,
    );
}

#[test]
fn koa_fastify_and_hono() {
    check(
        r#"
--- koa.js
import Router from '@koa/router'
function show() {}
const users = new Router({ prefix: '/users' })
users.get('/:id', show) ==> GET /koa/users/{id} > show
users.get('user list', '/', show) ==> GET /koa/users > show
const api = new Router()
api.use('/koa', users.routes(), users.allowedMethods())
--- carts.js
function list() {}
export default async function carts(fastify) {
  fastify.get('/all', { schema }, list) ==> GET /fastify/all > list
  fastify.post('/new', { schema, handler: list }) ==> POST /fastify/new > list
  fastify.route({ method: ['PUT'], url: '/:id', handler: list }) ==> PUT /fastify/{id} > list
}
--- fastify.js
import Fastify from 'fastify'
import carts from './carts'
const app = Fastify()
app.register(carts, { prefix: '/fastify' })
--- hono.ts
import { Hono } from 'hono'
function find() {}
const books = new Hono().get('/:id', find) ==> GET /hono/books/{id} > find
const app = new Hono().basePath('/hono')
app.route('/books', books)"#,
    );
}

#[test]
fn versions_and_modules_of_nestjs() {
    check(
        r#"
--- main.ts
import { NestFactory } from '@nestjs/core'
app.enableVersioning({ defaultVersion: '1', type: VersioningType.URI })
app.setGlobalPrefix('api')
--- modules.ts
@Controller('dogs') class Dogs { @Get() all() {} } ==> GET /api/v1/admin/pets/dogs > Dogs.all
@Module({ controllers: [Dogs] }) class Pets {}
RouterModule.register([{ path: 'admin', children: [{ path: 'pets', module: Pets }] }])
--- cats.ts
@Controller('cats')
export class Cats {
  @Get() all() {} ==> GET /api/v1/cats > Cats.all
  @Get() @Version('2') newer() {} ==> GET /api/v2/cats > Cats.newer
  @Get('ping') @Version(VERSION_NEUTRAL) ping() {} ==> GET /api/cats/ping > Cats.ping
}"#,
    );
}

#[test]
fn jax_rs_and_symfony() {
    check(
        r#"
--- Fruits.java
import jakarta.ws.rs.*;
@Path("/fruits")
class Fruits {
    @GET void all() {} ==> GET /fruits > Fruits.all
    @DELETE @Path("{id: \\d+}") void remove() {} ==> DELETE /fruits/{id} > Fruits.remove
}
--- BlogController.php
<?php
#[Route('/blog', name: 'blog_')]
class BlogController {
    #[Route('/{slug}', name: 'show', methods: ['GET', 'HEAD'])] ==> GET|HEAD /blog/{slug} > BlogController.show
    public function show() {}
    #[Route(path: '/page/{page<\d+>}')] ==> ANY /blog/page/{page} > BlogController.page
    public function page() { return $this->redirectToRoute('blog_show'); } ==> > GET|HEAD /blog/{slug}
}"#,
    );
}

#[test]
fn actix_web_and_rocket() {
    check(
        r#"
--- Cargo.toml
[package]
name = "shop"
[dependencies]
actix-web = "4"
rocket = "0.5"
--- src/main.rs
use actix_web::{App, web};
mod notes;
#[get("/users/{id}")] ==> GET /api/users/{id} > user
async fn user() {}
async fn save() {}
fn carts(config: &mut web::ServiceConfig) {
    config.service(web::resource("/carts").route(web::put().to(save))); ==> PUT /api/carts > save
}
fn actix() {
    App::new().service(web::scope("/api").service(user).configure(carts))
        .route("/ping", web::post().to(save)); ==> POST /ping > save
}
#[get("/hello/<name>?<age>")] ==> GET /rocket/hello/{name} > hello
fn hello() {}
fn launch() { rocket::build().mount("/rocket", routes![hello]).mount("/notes", notes::routes()); }
--- src/notes.rs
pub fn routes() -> Vec<Route> { routes![add] }
#[post("/new", data = "<note>")] ==> POST /notes/new > add
fn add() {}"#,
    );
}

#[test]
fn nuxt_sveltekit_and_razor_pages() {
    check(
        r#"
--- package.json
{"dependencies": {"nuxt": "3", "@sveltejs/kit": "2"}}
--- server/api/users/[id].delete.ts
export default defineEventHandler(async (event) => {}) ==> DELETE /api/users/{id} > [id].delete
--- server/routes/feed.ts
export default defineEventHandler(() => {}) ==> ANY /feed > feed
--- src/routes/(shop)/carts/[id]/+server.ts
export const POST = async () => {} ==> POST /carts/{id} > POST
--- Pages/Basket/Index.cshtml.cs
class IndexModel : PageModel { ==> IndexModel > Index.cshtml
    public void OnGet() {} ==> GET /Basket/ > IndexModel.OnGet
    public async Task OnPostAsync() {} ==> POST /Basket/ > IndexModel.OnPostAsync
}
--- Pages/Basket/Index.cshtml
@page"#,
    );
}
