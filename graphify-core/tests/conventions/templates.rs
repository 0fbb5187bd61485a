use crate::check;

#[test]
fn angular() {
    check(
        r#"
--- poll.component.ts
import { Component } from '@angular/core'
@Component({ selector: 'app-poll', templateUrl: './poll.component.html' }) ==> Poll > poll.component.html
export class Poll {
  vote() {}
  other() {}
}
@Component({ selector: 'app-bar', template: '<b (click)="grow()"></b>' }) ==> Bar > Bar.grow
export class Bar { grow() {} }
@Pipe({ name: 'share' }) export class Share { transform() {} }
--- poll.component.html
<button (click)="vote()">other</button> ==> > Poll.vote
<app-bar>{{ poll.other | share }}</app-bar> ==> > Bar; > Share.transform"#,
    );
}

#[test]
fn django_and_jinja() {
    check(
        r#"
--- polls/views.py
from django.urls import path
def index(request):
    return render(request, "polls/index.html") ==> index > index.html
@register.filter
def share(votes): ...
urlpatterns = [path("polls/", index, name="index")] ==> > index
--- polls/templates/polls/index.html
{% extends "base.html" %} ==> index.html > base.html
{{ share }}
{{ votes|share }} ==> > share
<a href="{% url 'index' %}"> ==> > ANY /polls/
--- templates/base.html
<html></html>"#,
    );
}

#[test]
fn erb_and_blade() {
    check(
        r#"
--- app/controllers/polls_controller.rb
class PollsController
  def show; end ==> PollsController.show > show.html.erb
end
--- app/helpers/polls_helper.rb
module PollsHelper
  def share_of(votes); end
end
--- app/views/polls/show.html.erb
<p>share_of</p>
<%= share_of(@votes) %> <%= render "bar" %> ==> > PollsHelper.share_of; > _bar.html.erb
--- app/views/polls/_bar.html.erb
<hr>
--- web.php
<?php
function price() {}
function show() { return view('shop.cart'); } ==> show > cart.blade.php
--- resources/views/shop/cart.blade.php
@include('shop.row') ==> > row.blade.php
{{ price(1) }} {{ $cart->show() }} ==> > price
--- resources/views/shop/row.blade.php
<hr>"#,
    );
}

#[test]
fn razor_and_xaml() {
    check(
        r#"
--- Dates.cs
public static class Dates { public static string Label() => ""; }
class Visits { object Index() { return View(); } } ==> Visits.Index > Index.cshtml
class MainViewModel { [RelayCommand] void Save() {} }
--- Views/Visits/Index.cshtml
<p>@Dates.Label()</p> ==> > Dates.Label
--- Main.xaml.cs
partial class Main { void Print_Click() {} } ==> Main > Main.xaml
--- Main.xaml
<Window x:Class="Main">
  <Button Click="Print_Click" Command="{Binding SaveCommand}" /> ==> > Main.Print_Click; > MainViewModel.Save
</Window>"#,
    );
}

#[test]
fn haml_and_slim() {
    check(
        r#"
--- app/helpers/polls_helper.rb
module PollsHelper
  def share_of(votes); end
  def title; end
end
--- app/views/polls/show.html.haml
%p title
%a{href: "/", class: share_of(1)} text ==> > PollsHelper.share_of
= render "row" ==> > _row.html.slim
--- app/views/polls/_row.html.slim
a href="title" share_of
- if title ==> > PollsHelper.title
p Votes: #{share_of(2)} ==> > PollsHelper.share_of"#,
    );
}

#[test]
fn templates_of_go_and_the_jvm() {
    check(
        r#"
--- main.go
package main
func page() { c.Render(http.StatusOK, "sign-up", nil) } ==> page > join.html
--- static/join.html
{{ define "sign-up" }}
{{ template "header" . }} ==> > parts.html
{{ end }}
--- static/parts.html
{{ define "header" }}{{ end }}
--- Mail.java
class Mail {
    void greet() { send(user, "mail/welcome"); } ==> Mail.greet > welcome.html
    void remind() { templateEngine.process("due", context); } ==> > due.html
    void other() { send(user, "due"); }
}
--- templates/mail/welcome.html
<hr>
--- templates/due.html
<hr>"#,
    );
}

#[test]
fn forms_and_inline_scripts_request_their_routes() {
    check(
        r#"
--- web.php
<?php
function save() {}
Route::post('/books/{id}', 'save'); ==> > save
Route::delete('/books/{id}', 'save'); ==> > save
Route::get('/search', 'save'); ==> > save
--- resources/views/book.blade.php
<form action="{{ url("/books/{$book->id}") }}" method="POST"> ==> > DELETE /books/{id}
  @method('DELETE')
</form>
<form method="post" action="/books/{{ $id }}"></form> ==> > POST /books/{id}
<form action="{{ url('/books/' . $id) }}" method="post"></form> ==> > POST /books/{id}
<input hx-get="/search"> ==> > GET /search
<script>$.ajax({ type: 'DELETE', url: '/books/' + id }); fetch('/search?q=1')</script> ==> > DELETE /books/{id}; > GET /search
<form action="search"></form>
<form action="{{ $url }}/search"></form>"#,
    );
}

#[test]
fn inertia() {
    check(
        r#"
--- resources/js/Pages/Books/Show.vue
<script setup>
import { Link } from '@inertiajs/vue3'
</script>
--- Books.php
<?php
function show() { return Inertia::render('Books/Show'); } ==> show > Show"#,
    );
}

#[test]
fn a_generic_view_renders_the_template_of_its_model() {
    check(
        r#"
--- shop/kinds.py
class Kite:
    span = 2
--- shop/views.py
class Kites(ListView):
    model = Kite ==> Kites > kite_list.html
class Named(ListView):
    model = Kite
    template_name = other
--- shop/templates/shop/kite_list.html
{% for kite in object_list %}
{{ kite.span }} ==> > Kite.span
{% endfor %}"#,
    );
}
