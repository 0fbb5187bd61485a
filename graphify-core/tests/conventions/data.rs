use graphify_core::{Kind, PathKind};

use crate::check;

#[test]
fn mybatis() {
    let graph = check(
        r#"
--- inn/GuestMapper.java
package inn;
interface GuestMapper {
    int count(); ==> GuestMapper.count > GuestMapper.xml#count
    void move(); ==> > GuestMapper.xml#move
    @Delete("delete from room where id = #{id}") void clear(); ==> GuestMapper.clear writes> room
}
class Guest {}
--- GuestMapper.xml
<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "mybatis-3-mapper.dtd">
<mapper namespace="inn.GuestMapper">
  <sql id="all">select extract(year from born) from `guest` g</sql>
  <select id="count" resultType="inn.Guest"> ==> reads> guest; reads> room; > Guest
    <include refid="all"/> left join room r on r.id = g.room <!-- from nowhere --> ==> > GuestMapper.xml#all
  </select>
  <update id="move">update guest <set>room = 'from here'</set></update> ==> writes> guest
</mapper>
--- schema.sql
-- create table old (id int);
CREATE TABLE IF NOT EXISTS inn.guest (id int);
--- other.xml
<beans/>"#,
    );
    let tables = graph.nodes().filter(|(_, node)| node.kind == Kind::Table);
    let mut tables: Vec<_> = tables
        .map(|(_, node)| (node.name(), graph.path(node.file), node.lines.name))
        .collect();
    tables.sort();
    assert_eq!(
        tables,
        [("guest", "schema.sql", 2), ("room", "GuestMapper.xml", 0)]
    );
}

#[test]
fn sql_in_strings_and_not_prose() {
    check(
        r#"
--- store.py
def report(table):
    run("WITH late AS (SELECT * FROM loan) SELECT 1 FROM late, card c " + "JOIN branch ON 1") ==> reads> loan; reads> card; reads> branch
    run(f"INSERT INTO fine (a) VALUES (1) ON CONFLICT DO UPDATE SET a = 2") ==> writes> fine
    run(f"SELECT * FROM {table}")
    say("Select a book from shelves, or leave.")
    say("delete from disk when done")"#,
    );
}

#[test]
fn models_and_their_queries() {
    check(
        r#"
--- Owner.java
@Entity @Table(name = "owners")
class Owner {} ==> Owner > owners
interface Owners extends JpaRepository<Owner, Long> {} ==> Owners > owners
class Desk {
    Owners ownerRepository;
    void join() { ownerRepository.save(null); } ==> Desk.join writes> owners
    void look() { ownerRepository.findAll(); } ==> reads> owners
}
--- polls/models.py
class Vote(models.Model): ==> Vote > polls_vote
    def undo(self):
        Vote.objects.filter(a=1).delete() ==> writes> polls_vote
        self.save() ==> writes> polls_vote
class Hero(SQLModel, table=True): ==> Hero > hero
    pass
def add(session, hero: Hero, names):
    session.add(hero) ==> writes> hero
    session.exec(select(Hero)) ==> reads> hero
    names.add(hero)
--- user.go
package shop
type SysUser struct { gorm.Model } ==> SysUser > sys_users
func rename() {
	db.Model(&SysUser{}).Where("id = 1").Update("a", 1) ==> writes> sys_users
	var all []SysUser
	db.Find(&all) ==> reads> sys_users
}
--- story.rb
class Story < ApplicationRecord ==> Story > stories
  def self.purge = Story.where(a: 1).destroy_all ==> writes> stories
end
--- Page.php
<?php
class Page extends Model { protected $table = 'sheets'; } ==> Page > sheets
function all() { return Page::where('a', 1); } ==> reads> sheets
--- schema.prisma
model CatToy {
  @@map("toys")
}
model CatBed {
}
--- cat.ts
@Entity({ name: 'cats' })
export class Cat {} ==> Cat > cats
export class Cats {
  constructor(private catRepository: Repository<Cat>) {}
  add() { this.catRepository.save({}) } ==> writes> cats
  list() { prisma.catToy.findMany() } ==> reads> toys
  give(tx) { tx.catBed.create({ data }) } ==> writes> CatBed
  fed() { db.with('all', (q) => q.selectFrom('catFood').where('a')).selectFrom('all') } ==> reads> cat_food
}"#,
    );
}

#[test]
fn queries_through_relations_and_variables() {
    check(
        r#"
--- polls/models.py
from django.db import models
class Poll(models.Model): ==> > polls_poll
    def reset(self, data):
        self.vote_set.all().delete() ==> writes> polls_vote
        self.options.create() ==> writes> polls_option
        data.options.update(a=1)
        late = Vote.objects.filter(poll__open=False) ==> reads> polls_vote; > Vote.poll
        late.update(poll=None) ==> writes> polls_vote
class Vote(models.Model): ==> > polls_vote
    poll = models.ForeignKey(Poll)
class Option(models.Model): ==> > polls_option
    poll = models.ForeignKey(Poll, related_name="options")
--- story.rb
class Hiding < ApplicationRecord; end ==> > hidings
class Story < ApplicationRecord ==> > stories
  has_many :hides, class_name: "Hiding"
  has_many :notes, class_name: "Hiding"
end
class User < ApplicationRecord ==> > users
  has_many :notes, class_name: "Story"
  def hide(params)
    Story.find(1).hides.create! ==> writes> hidings
    @story.update!(a: 1) ==> writes> stories
    params.hides.delete(1)
    notes.destroy_all
  end
end
--- Page.php
<?php
class Watch extends Model {} ==> > watches
class Page extends Model { ==> > pages
    function watchers() { return $this->hasMany(Watch::class); }
    function own() { return Watch::query()->where('a', 1); } ==> reads> watches
    function clear($other) {
        $other->watchers()->delete(); ==> writes> watches
        $this->own()->delete(); ==> writes> watches
    }
}"#,
    );
}

#[test]
fn generic_repositories_jpql_and_query_builders() {
    check(
        r#"
--- Orders.cs
class Order {}
interface IRepository<T> { void AddAsync(T one); }
class Shop { public DbSet<Order> Orders { get; set; } } ==> > Orders
class Till {
    IRepository<Order> _orderRepository;
    Shop _context;
    void Ring() { _orderRepository.AddAsync(null); } ==> Till.Ring writes> Orders
    void Look() { _context.Orders.Where(a); } ==> reads> Orders
}
--- Pets.java
import org.springframework.data.jpa.repository.Query;
@Entity @Table(name = "animals") class Pet {} ==> > animals
@Entity class Owner {} ==> > owner
interface Pets {
    @Query("select p from Pet p left join fetch p.owner") void all(); ==> Pets.all reads> animals
    @Query("update Pet p set p.age = 1") void reset(); ==> writes> animals
}
--- books.py
class Book(Base): ==> > books
    __tablename__ = "books"
class Repository(Generic[Schema, Model]):
    def create(self): ...
class Books(Repository[dict, Book]): ... ==> Books > books
def add(book_repo: Books):
    book_repo.create() ==> writes> books
--- drizzle.ts
export const kites = pgTable('kite_rows', {}) ==> kites > kite_rows
export function use() {
  db.insert(kites).values({}) ==> use writes> kite_rows
  db.select().from(kites).where(a) ==> reads> kite_rows
  db.query.kites.findMany() ==> reads> kite_rows
  Array.from(kites)
}
--- model/ban.go
package model
type Ban struct { Until int `gorm:"index"` } ==> Ban > bans
func lift() {
	b := query.Ban
	b.Where(b.Until.Lt(1)).Delete() ==> writes> bans
}"#,
    );
}

#[test]
fn queries_that_a_comment_names() {
    let graph = check(
        r#"
--- lists.sql
-- name: delete-lists
DELETE FROM lists WHERE id = $1; ==> lists.sql#delete-lists writes> lists
-- name: GetList :one
SELECT * FROM lists; ==> lists.sql#GetList reads> lists
--- queries.go
package shop
type Queries struct {
	Delete *sqlx.Stmt `query:"delete-lists"` ==> Queries.Delete > lists.sql#delete-lists
}
const getList = `-- name: GetList :one ==> getList > lists.sql#GetList
SELECT * FROM lists`
func remove(q Queries) { q.Delete.Exec(1) }"#,
    );
    let [from, to] = ["remove", "lists"].map(|name| graph.find(name).unwrap());
    let path = graph.shortest_path(from, to, Default::default()).unwrap();
    assert_eq!((path.hops.len(), path.kind), (3, PathKind::Calls));
}

#[test]
fn a_result_map_writes_fields() {
    check(
        r#"
--- Guest.java
class Guest { String name; }
--- GuestMapper.xml
<mapper namespace="GuestMapper">
  <resultMap id="row" type="inn.Guest"> ==> > Guest
    <result column="full_name" property="name"/> ==> GuestMapper.xml#row writes> Guest.name
  </resultMap>
</mapper>"#,
    );
}

#[test]
fn tables_whose_names_are_derived_quoted_or_in_constants() {
    check(
        r#"
--- tags.py
class TagType(Base): ==> > tag_type
    id = Column(Integer, primary_key=True)
class TagForm: ==> TagForm > tag_type
    class Meta:
        model = TagType
def remove(db_session):
    tag = db_session.query(TagType).one() ==> reads> tag_type
    db_session.delete(tag) ==> writes> tag_type
--- Rule.php
<?php
#[ORM\Table(name: '`rule`')]
class Rule {} ==> > rule
class RuleRepository { ==> > rule
    function __construct($registry) { parent::__construct($registry, Rule::class); }
}
function all(RuleRepository $ruleRepository) { $ruleRepository->findAll(); } ==> reads> rule
--- role.go
package shop
type Role struct{} ==> > role
func (Role) TableName() string { return config.Prefixed("role") }
--- names.ts
export const TableAlias = 'alias'
--- aliases.ts
import { TableAlias } from './names'
function clear(transaction) { transaction(TableAlias).where(a).del() } ==> writes> alias"#,
    );
}

#[test]
fn a_method_of_a_generic_base_runs_the_statement_of_its_receiver() {
    check(
        r#"
--- Layers.java
class Guest {}
class Room {}
interface Base<T> { void insert(T row); }
interface GuestMapper extends Base<Guest> {
    void findAll(); ==> > GuestMapper.xml#findAll
}
interface RoomMapper extends Base<Room> {}
interface Crud<T> { void save(T row); }
interface GuestService extends Crud<Guest> { void deleteRooms(); }
class Desk {
    GuestMapper mainMapper;
    GuestService guestService;
    void a() { mainMapper.insert(null); } ==> > GuestMapper.xml#insert; writes> guest
    void b() { mainMapper.findAll(); }
    void c() { guestService.save(null); } ==> writes> guest
    void d() { guestService.deleteRooms(); }
}
--- GuestMapper.xml
<mapper namespace="GuestMapper">
  <insert id="insert" parameterType="Guest">insert into guest values (1)</insert> ==> > Guest; writes> guest
  <select id="findAll">select * from guest</select> ==> reads> guest
</mapper>
--- RoomMapper.xml
<mapper namespace="RoomMapper">
  <insert id="insert">insert into room values (1)</insert> ==> writes> room
</mapper>"#,
    );
}

#[test]
fn pop_and_xorm() {
    check(
        r#"
--- models/rows.go
package models
import "github.com/gobuffalo/pop/v6"
type Email struct { ==> > emails
	ID int `db:"id"`
}
type Label struct{} ==> > labels
func (*Label) TableName() string { return "labels" }
func add(db *pop.Connection, email Email) { db.ValidateAndCreate(&email) } ==> writes> emails
func (l *Label) Create(s *xorm.Session) { s.Insert(l) } ==> writes> labels"#,
    );
}

#[test]
fn a_row_of_sqlmodel_is_known_by_where_it_came_from() {
    check(
        r#"
--- items.py
class Item(SQLModel, table=True): ... ==> > item
def create(session, given):
    row = Item.model_validate(given)
    session.add(row) ==> writes> item
def remove(session):
    row = session.get(Item, 1) ==> reads> item
    session.delete(row) ==> writes> item"#,
    );
}
