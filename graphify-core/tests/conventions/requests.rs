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
--- web/kites.ts
const client = axios.create({ baseURL: process.env.BASE })
client.post('/kites/create') ==> > POST /staff/kites/create
client.get('/kites/list') ==> >? GET /staff/kites/list; >? GET /mobile/kites/list
client.get('/health')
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
