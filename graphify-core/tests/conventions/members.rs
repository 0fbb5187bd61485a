//! The members that templates reach through their variables.

use crate::check;

#[test]
fn angular_follows_types_from_the_component() {
    check(
        r#"
--- order.ts
export interface Line { price: number }
export class Order { lines: Line[]; note: string; total() {} }
export class Page { close() {} }
--- cart.ts
import { Component, input } from '@angular/core'
import { Order, Page } from './order'
@Component({ templateUrl: './cart.html' }) ==> Cart > cart.html
export class Cart extends Page {
  order: Order
  saved = input<Order | null>(null)
  history$: Observable<Order[]>
  date = 1
}
--- cart.html
<button (click)="close()"></button> ==> > Page.close
{{ order?.total() | date }} ==> > Cart.order; > Order.total
@for (line of order.lines; track $index) { ==> > Cart.order; > Order.lines
  <b [ngClass]="{ date: line.price }">{{ 'order.note' | translate }}</b> ==> > Line.price
}
@if (saved(); as last) { ==> > Cart.saved
  {{ last.note }} ==> > Order.note
}
<p *ngFor="let past of history$ | async"> ==> > Cart.history$
  {{ past.note }}</p> ==> > Order.note"#,
    );
}

#[test]
fn razor_follows_types_from_the_model() {
    check(
        r#"
--- Cart.cs
public class Line { public decimal Price { get; set; } }
public class Cart { public List<Line> Lines { get; set; } public string Note { get; set; } }
--- Views/Cart/Index.cshtml
@model Cart ==> > Cart
<input asp-for="Note"> ==> > Cart.Note
@foreach (var line in Model.Lines) { ==> > Cart.Lines
  <b>@line.Price</b> ==> > Line.Price
}"#,
    );
}

#[test]
fn elsewhere_a_variable_is_of_the_class_that_it_is_named_after() {
    check(
        r#"
--- shop/models.py
class Base:
    def link(self): ...
class Order(Base):
    note = ""
    def total(self): ...
--- templates/cart.html
{{ order.total }} {{ order.link }} ==> > Order.total; > Base.link
{% for one in user.orders %}{{ one.note|upper }}{% endfor %} ==> > Order.note
{{ invoice.total }} {{ order.unknown }} {% trans "order.note" %}
--- app/models/story.rb
class Story
  def hidden?; end
  def title; end
  def self.best; end
end
--- app/views/stories/index.html.erb
<%= @story.title if @story&.hidden? %> ==> > Story.title; > Story.hidden?
<% @stories.each do |s| %><%= s.title %><% end %> ==> > Story.title
<%= Story.best %> <%= t("story.title") %> ==> > Story.best
--- app/Page.php
<?php
class Page { public $name; function getUrl() {} }
--- resources/views/page.blade.php
{{ $page->getUrl('/edit') }} ==> > Page.getUrl
@foreach($pages as $child) {{ $child->name }} ==> > Page.name
--- templates/page.html.twig
{{ page.url }} ==> > Page.getUrl
--- Pet.java
class Pet { private String name; }
--- templates/pets.html
<b th:each="one : ${owner.pets}" th:text="${one.name}"></b> ==> > Pet.name"#,
    );
}
