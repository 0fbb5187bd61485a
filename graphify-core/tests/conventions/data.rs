use graphify_core::Kind;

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
--- cat.ts
@Entity({ name: 'cats' })
export class Cat {} ==> Cat > cats
export class Cats {
  constructor(private catRepository: Repository<Cat>) {}
  add() { this.catRepository.save({}) } ==> writes> cats
  list() { prisma.catToy.findMany() } ==> reads> cat_toy
  fed() { db.with('all', (q) => q.selectFrom('catFood').where('a')).selectFrom('all') } ==> reads> cat_food
}"#,
    );
}
