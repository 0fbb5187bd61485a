//! Values that come from a framework's generic base keep their type.

use crate::check;

#[test]
fn djangos_managers_query_sets_and_relations_give_their_models() {
    check(
        r#"
--- models.py
from django.db import models
from django.shortcuts import get_object_or_404
class Customer(models.Model):
    def total(self): ...
class OrderQuerySet(models.QuerySet):
    def paid(self): ...
class OpenManager(models.Manager):
    def stale(self): ...
class Order(models.Model):
    objects = OrderQuerySet.as_manager()
    open = OpenManager() ==> OpenManager
    customer = models.ForeignKey("shop.Customer", on_delete=models.CASCADE)
    def total(self): ...
def report():
    Customer.objects.filter(x=1).order_by("x").first().total() ==> Customer.total
    for order in Order.objects.filter(x=1):
        order.total() ==> Order.total
    Order.objects.filter(x=1).paid() ==> OrderQuerySet.paid
    Order.open.stale() ==> OpenManager.stale
    Order.open.get(pk=1).customer.total() ==> Customer.total
    customer, _ = Customer.objects.get_or_create(pk=1)
    customer.total() ==> Customer.total
    get_object_or_404(Order, pk=1).total() ==> Order.total
"#,
    );
}

#[test]
fn a_project_that_has_the_frameworks_source_links_to_it() {
    check(
        "
--- django/__init__.py
--- django/db/__init__.py
--- django/db/models/__init__.py
class QuerySet:
    def filter(self): ...
    def first(self): ...
class BaseManager:
    @classmethod
    def from_queryset(cls, queryset): ...
class Manager(BaseManager.from_queryset(QuerySet)): ... ==> BaseManager.from_queryset
class Model: ...
--- app.py
from django.db import models
class Order(models.Model):
    def total(self): ...
Order.objects.filter().first().total() ==> QuerySet.filter, QuerySet.first, Order.total
",
    );
}

#[test]
fn spring_data_repositories_and_mybatis_plus_give_their_entities() {
    check(
        "
--- Shop.java
class Order { int total() { return 0; } }
class Cart { int total() { return 0; } }
interface Orders extends JpaRepository<Order, Long> {}
interface CartMapper extends BaseMapper<Cart> { Cart newest(); }
class Carts extends ServiceImpl<CartMapper, Cart> {
    void run(Orders orders, CartMapper mapper, Object page) {
        orders.findById(1L).orElseThrow().total(); ==> Order.total
        orders.findAll().forEach(order -> order.total()); ==> Order.total
        orders.findAll(page).getContent().get(0).total(); ==> Order.total
        orders.findAll().stream().map(order -> order.total()); ==> Order.total
        mapper.selectById(1).total(); ==> Cart.total
        mapper.selectPage(page, null).getRecords().get(0).total(); ==> Cart.total
        getById(1).total(); ==> Cart.total
        this.lambdaQuery().eq(1, 2).one().total(); ==> Cart.total
        baseMapper.newest(); ==> CartMapper.newest
    }
}
",
    );
}
