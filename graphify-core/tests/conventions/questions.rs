//! What a user asks of an application.

use graphify_core::{
    Budget, ChangeSet, Codebase, Graph, Kind, PathOptions, Project, TestReason, TextIndex, Walk,
    render,
};

use crate::{check, index, write};

const INN: &str = r#"
--- web/api.js
export function evict(id) { return request({ url: '/guests/' + id, method: 'delete' }) }
--- web/Desk.vue
<template><button @click="leave" /></template>
<script setup>
import { evict } from './api'
function leave() { evict(7) }
</script>
--- inn/Guests.java
package inn;
import org.springframework.web.bind.annotation.*;
@RequestMapping("/guests")
class Guests {
    Service service;
    @DeleteMapping("/{id}")
    void remove() { service.remove(); }
    @GetMapping("/count")
    void count() {}
}
interface Service { void remove(); }
class ServiceImpl implements Service {
    GuestMapper mapper;
    public void remove() { mapper.erase(); }
}
interface GuestMapper { void erase(); void all(); }
--- inn/GuestMapper.xml
<mapper namespace="inn.GuestMapper">
  <delete id="erase">delete from guest where id = #{id}</delete>
  <select id="all">select * from guest</select>
</mapper>
--- test/LeavingTest.java
class LeavingTest { void leaves() { mockMvc.perform(delete("/guests/7")); } }
--- test/CountingTest.java
class CountingTest { void counts() { mockMvc.perform(get("/guests/count")); } }"#;

fn ask(graph: &Graph, question: &str) -> String {
    render::ask(graph, question, &Walk::default(), Budget::default()).to_string()
}

#[test]
fn a_path_leads_from_a_button_to_its_table_and_impact_leads_back_to_the_test() {
    let graph = index(INN);
    let [page, table] = ["Desk", "guest"].map(|name| graph.find(name).unwrap());
    let path = graph
        .shortest_path(page, table, PathOptions::default())
        .unwrap();
    let names: Vec<_> = path
        .hops
        .iter()
        .map(|hop| &*graph[hop.to].qualified_name)
        .collect();
    assert_eq!(
        names.join(" > "),
        "Desk.leave > evict > DELETE /guests/{id} > Guests.remove > Service.remove > ServiceImpl.remove > \
         GuestMapper.erase > GuestMapper.xml#erase > guest"
    );

    let impact = graph.impact(&ChangeSet::of(table));
    assert!(
        impact
            .dependents
            .iter()
            .any(|dependent| dependent.node == page)
    );
    let tests: Vec<_> = impact
        .tests
        .iter()
        .map(|file| (graph.path(file.file), file.reason))
        .collect();
    let route = graph.find("DELETE /guests/7").unwrap();
    assert_eq!(
        tests,
        [("test/LeavingTest.java", TestReason::Requests(route))]
    );
}

#[test]
fn routes_and_tables_are_asked_for_in_words() {
    let graph = index(INN);
    let questions = [
        "routes",
        "who handles DELETE http://localhost:8080/api/guests/7?",
        "who writes to table guest",
        "谁读取 guest 表",
    ];
    let mut text = questions
        .map(|question| format!("> {question}\n{}", ask(&graph, question)))
        .join("\n\n");
    text += &format!(
        "\n\n> callers\n{}",
        render::callers(&graph, "Guests.remove", Budget::default())
    );
    insta::assert_snapshot!(text);
    assert!(!ask(&graph, "POST /guests/7").contains("route for it"));
}

#[test]
fn the_tests_of_a_change_come_before_those_that_only_pass_through_it() {
    let mut project = String::from(
        "\n--- shop/refund.py\ndef refund(): ...\n--- shop/app.py\nfrom shop.refund import refund\ndef start(): refund()\
         \n--- tests/test_money.py\nfrom shop.refund import refund\ndef test_back(): refund()\
         \n--- tests/test_refund.py\ndef test_cli(): run('shop refund')",
    );
    for number in 0..15 {
        project += &format!(
            "\n--- tests/test_page{number}.py\nfrom shop.app import start\ndef test_it(): start()"
        );
    }
    let graph = index(&project);
    let [refund, start] = ["shop/refund.py::refund", "start"].map(|name| graph.find(name).unwrap());
    let tests = graph.impact(&ChangeSet::of(refund)).tests;
    let mut best: Vec<_> = tests[..2]
        .iter()
        .map(|file| (graph.path(file.file), file.reason))
        .collect();
    best.sort_by_key(|&(path, _)| path);
    let expected = [
        ("tests/test_money.py", TestReason::Uses(refund)),
        ("tests/test_refund.py", TestReason::NamedAfter(refund)),
    ];
    assert_eq!(best, expected);
    assert_eq!(tests[2].reason, TestReason::Through(start));
    assert_eq!(tests.iter().filter(|file| file.is_likely).count(), 10);
    assert_eq!(tests.len(), 17);
}

#[test]
fn an_edit_of_a_prefix_moves_the_routes_and_requests_of_other_files() {
    let root = tempfile::tempdir().unwrap();
    let project = |prefix: &str| {
        format!(
            "\n--- names.py\nPREFIX = '{prefix}'\
             \n--- kites.py\nfrom fastapi import APIRouter\nrouter = APIRouter()\n@router.get('/all')\ndef kites(): ...\
             \n--- main.py\nimport kites, names\napp = FastAPI()\napp.include_router(kites.router, prefix=names.PREFIX)\
             \n--- test_it.py\ndef test_it(client): client.get('/toys/all')"
        )
    };
    write(root.path(), &project("/kites"));
    let opened = Project::open(root.path()).unwrap();
    for (prefix, requests) in [("/kites", 0), ("/toys", 1), ("/reels/old", 0)] {
        write(root.path(), &project(prefix));
        let graph = opened.current(None, &Default::default()).unwrap().graph;
        let routes = graph.routes();
        assert_eq!(graph[routes[0]].name(), format!("GET {prefix}/all"));
        assert_eq!(graph.callers(&routes).direct.len(), requests);
    }
}

#[test]
fn a_token_in_a_path_stays_out_of_the_graph() {
    let graph = check(
        r#"
--- bot.js
const express = require('express')
const TOKEN = 'aZ3kQ9xLm2Pw7Rt5Yb8Nc4Vd'
express().post('/hook/' + TOKEN, () => {}) ==> POST /hook/{} > handler of POST /hook/{}"#,
    );
    assert!(graph.nodes().any(|(_, node)| node.kind == Kind::Route));
    assert!(
        graph
            .nodes()
            .all(|(_, node)| !format!("{node:?}").contains("aZ3k"))
    );
}

#[test]
fn events_templates_and_fields_are_asked_for_in_words() {
    let root = tempfile::tempdir().unwrap();
    write(
        root.path(),
        r#"
--- bus.js
function refresh() {}
function other() {}
bus.on('page.refresh', refresh)
bus.on('page.close', other)
function reload() {
  bus.emit('page.close')
  bus.emit(
    'page.refresh')
}
--- Guest.java
class Guest {
    String name;
    String getName() { return name; }
}
class Desk { void greet(Guest guest) { guest.getName(); } }
--- web.php
<?php
function show() { return view('shop.cart'); }
--- resources/views/shop/cart.blade.php
<hr>"#,
    );
    let graph = graphify_core::index(root.path()).unwrap();
    let text = TextIndex::in_memory(root.path()).unwrap();
    let questions = [
        "who listens to page.refresh?",
        "what renders shop.cart",
        "who reads Guest.name",
        "who writes to table guest",
    ];
    let answers = questions.map(|question| {
        let codebase = Codebase::new(&graph, &text);
        let answer = render::ask(codebase, question, &Walk::default(), Budget::default());
        format!("> {question}\n{answer}")
    });
    insta::assert_snapshot!(answers.join("\n\n"));
}

#[test]
fn which_asks_for_one_kind_across_the_layers() {
    let seeds = "\n--- seeds.sql\nCREATE TABLE room (id int);\nINSERT INTO guest VALUES (1);\n--- Rooms.java\n\
                 class Rooms { @GetMapping(\"/rooms\") void all() { run(\"SELECT id FROM room\"); } }";
    let graph = index(&format!("{INN}{seeds}"));
    let questions = [
        "which endpoints write to the guest table?",
        "which routes read table guest",
        "which Vue pages call DELETE /guests/7",
        "which API endpoints does Desk call",
        "which tables does Guests.remove write?",
        "what SQL does GuestMapper.erase run",
        "哪些接口写入 guest 表",
        "routes under /api/v1/guests/count",
        "PUT /guests/7",
    ];
    let answers = questions.map(|question| format!("> {question}\n{}", ask(&graph, question)));
    insta::assert_snapshot!(answers.join("\n\n"));
    // A table's name in a path is not what is asked about.
    assert!(!ask(&graph, "who calls inn/guest_book.go::Insert").contains("found to write"));
}

#[test]
fn jobs_and_undeclared_attributes_are_asked_for_in_the_passive() {
    let root = tempfile::tempdir().unwrap();
    write(
        root.path(),
        r#"
--- story.rb
class Story < ApplicationRecord
  def hide
    self.is_hidden = true
  end
  def show
    update!(is_hidden: false)
    CardJob.perform_later(self)
  end
  def shown? = is_hidden == false
end
class CardJob
  def perform(story) = nil
end
--- web.php
<?php
Route::get('/cart', function () {})->name('shop.cart');
function back() { return route('shop.cart'); }
--- Guest.java
class Guest { String name; void rename() { name = "x"; } }"#,
    );
    let graph = graphify_core::index(root.path()).unwrap();
    let text = TextIndex::in_memory(root.path()).unwrap();
    let questions = [
        "where is CardJob enqueued?",
        "who writes Story.is_hidden",
        "where is Guest.name set?",
        "which methods trigger CardJob#perform",
        "what is the route named shop.cart",
    ];
    let answers = questions.map(|question| {
        let codebase = Codebase::new(&graph, &text);
        let answer = render::ask(codebase, question, &Walk::default(), Budget::default());
        format!("> {question}\n{answer}")
    });
    insta::assert_snapshot!(answers.join("\n\n"));
}

#[test]
fn a_request_that_no_route_serves_is_told_so() {
    let answer = ask(&index(INN), "DELETE /rooms/7");
    assert!(
        answer.starts_with("No known route serves DELETE /rooms/7."),
        "{answer}"
    );
}

#[test]
fn an_event_that_is_published_through_a_variable_has_its_publisher() {
    let graph = index(
        "
--- Inn.java
import org.springframework.context.event.EventListener;
class Left { static Left now() { return new Left(); } }
class Desk {
    void leave() {
        Left event = Left.now();
        publisher.publishEvent(event);
    }
    @EventListener
    void clean(Left event) {}
}",
    );
    let answer = ask(&graph, "who listens to Left");
    assert!(
        answer.contains("Publish Left:\n  Desk.leave Inn.java:6"),
        "{answer}"
    );
}

#[test]
fn a_table_with_no_known_writer_lists_what_is_given_its_model() {
    let graph = index(
        "
--- inn.py
from sqlalchemy.orm import DeclarativeBase
class Guest(DeclarativeBase):
    __tablename__ = 'guests'
def guests(session):
    return Repository(session, Guest)",
    );
    let answer = ask(&graph, "who writes to table guests");
    assert!(
        answer.contains("another way:\n  guests inn.py:5"),
        "{answer}"
    );
}

#[test]
fn a_relative_path_that_fits_below_two_bases_is_ambiguous() {
    check(
        "
--- server.js
const app = require('express')()
function publicly() {}
function privately() {}
app.delete('/api/v2/notes/:id', publicly) ==> DELETE /api/v2/notes/{id} > publicly
app.delete('/api/private/notes/:id', privately) ==> DELETE /api/private/notes/{id} > privately
--- web/notes.js
function erase(id) { api.delete('notes/' + id) } ==> erase >? DELETE /api/v2/notes/{id}; erase >? DELETE /api/private/notes/{id}",
    );
}
