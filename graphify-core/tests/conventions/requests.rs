use crate::check;

const SERVER: &str = r#"
--- server/api.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/users") ==> > users
def users(): ...
@app.post("/api/users") ==> > add
def add(): ...
@app.get("/api/users/{id}") ==> > user
def user(): ...
@app.put("/api/users/me/lock") ==> > lock
def lock(): ...
@app.get("/users") ==> > page
def page(): ...
@app.get("/{*rest}") ==> > fallback
def fallback(): ..."#;

#[test]
fn clients_in_the_browser() {
    check(&format!(
        "{SERVER}{}",
        r#"
--- web/http.ts
export const client = axios.create({ baseURL: '/api' })
export function change(path: string) { return fetch('/api' + path, { method: 'PUT' }) }
export enum Api { Users = '/api/users' }
--- web/users.ts
import { Api, change, client } from './http'
fetch('/api/users') ==> > GET /api/users
fetch(`${HOST}/api/users?page=${page}`, { method: 'POST' }) ==> > POST /api/users
client.get('/users') ==> > GET /api/users
request({ url: '/api/users/' + id, method: 'get' }) ==> > GET /api/users/{id}
http.post({ url: Api.Users }) ==> > POST /api/users
change('/users/me/lock') ==> > PUT /api/users/me/lock
axios.get('/users/7') ==> > GET /api/users/{id}
axios.put(`/api/users/me/${action}`) ==> >? PUT /api/users/me/lock
--- web/Page.vue
<template><button @click="load" /></template>
<script setup>
function load() { return $fetch('/api/users') } ==> Page.load > GET /api/users
</script>"#
    ));
}

#[test]
fn a_base_from_the_configuration_may_end_in_any_prefix() {
    check(
        r#"
--- server/api.py
from fastapi import FastAPI
app = FastAPI()
@app.post("/staff/kites/create") ==> > create
def create(): ...
@app.get("/staff/kites/list") ==> > every
def every(): ...
@app.get("/mobile/kites/list") ==> > some
def some(): ...
@app.get("/staff/health") ==> > health
def health(): ...
@app.get("/api/{tenant}/tags") ==> > tags
def tags(): ...
--- web/kites.ts
const client = axios.create({ baseURL: process.env.BASE })
client.post('/kites/create') ==> > POST /staff/kites/create
client.get('/kites/list') ==> >? GET /staff/kites/list; >? GET /mobile/kites/list
client.get('/health')
new GetRequestBuilder('kites/create')
new PostRequestBuilder('kites/create') ==> > POST /staff/kites/create
client.get('/tags') ==> >? GET /api/{tenant}/tags
fetch('/kites/create', { method: 'POST' })"#,
    );
}

#[test]
fn what_only_looks_like_a_request_is_none() {
    check(&format!(
        "{SERVER}{}",
        r#"
--- web/other.ts
router.push('/users')
path.join('/api/users', name)
fetch('https://example.com/api/users')
fetch('/api/groups')
axios.delete('/api/users')
cache.get('users')
--- web/other.test.ts
nock(host).get('/api/users')
harness.visit('/users')
harness.renderTemplate({ url: '/users' })
http.get('/api/users', () => json([]))"#
    ));
}

#[test]
fn a_server_that_calls_a_configured_host_may_mean_another() {
    check(&format!(
        "{SERVER}{}",
        r#"
--- server/sync.py
def pull(host):
    requests.get(f"{host}/api/users") ==> >? GET /api/users"#
    ));
}

#[test]
fn a_path_may_be_put_together_in_a_base_class() {
    check(&format!(
        "{SERVER}{}",
        r#"
--- web/base.ts
export abstract class Crud {
  abstract baseRoute: string
  add() { return this.http.post(this.baseRoute) }
}
export class Resource {
  constructor(private name: string) {}
  one(id) { return this.http.get(`/api/${this.name}/${id}`) }
}
--- web/users.ts
import { Crud, Resource } from './base'
const routes = { users: '/api/users' }
class Users extends Crud { baseRoute = routes.users }
class Groups extends Crud { baseRoute = '/api/groups' }
class Admins extends Crud { constructor() { super(); this.baseRoute = '/api/users' } }
class People extends Resource { constructor() { super('users') } }
const members = new Resource('users')
function save(users: Users, groups: Groups, admins: Admins, people: People) {
  users.add() ==> save > POST /api/users
  groups.add()
  admins.add() ==> > POST /api/users
  people.one(1) ==> > GET /api/users/{id}
  members.one(1) ==> > GET /api/users/{id}
}"#
    ));
}

#[test]
fn a_path_may_be_added_to() {
    check(&format!(
        "{SERVER}{}",
        r#"
--- web/users.ts
function find(id) {
  let url = '/api/users?a=1'
  url += '&b=2'
  getRequest(url) ==> > GET /api/users
  let other = '/api/users'
  if (id) other += '/' + id
  fetch(other)
}
class Users {
  url = this.config.getEndpointFor('api/users')
  add() { this.http.post(this.url) } ==> > POST /api/users
}
--- Admin.cs
class Http { void HttpGet(string uri, int id) { client.GetAsync($"api/{uri}/{id}"); } }
class Admin { Http http; void Show() { http.HttpGet("users", 1); } } ==> Admin.Show > GET /api/users/{id}"#
    ));
}
